//! What an op's record carries for the interpreter, and which operands an op consumes.

use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, Body, Op, Pattern, Value};

use super::Marks;
use crate::{Outcome, TransformCx};

type Apply = dyn Fn(&mut TransformCx<'_, '_, '_>) -> Outcome + Send + Sync;
type Patterns = dyn Fn(&Body, Op) -> Vec<Pattern> + Send + Sync;

/// What an op does in a script. Attach it with [`OpDef::extension`](isopass_ir::def::OpDef::extension).
pub struct Semantics {
    pub(crate) apply: Box<Apply>,
    pub(crate) access: Access,
    pub(crate) consumes: Consumes,
    pub(crate) is_matcher: bool,
    /// Whether a handle that it consumes may list an op twice.
    pub(crate) allows_repeats: bool,
}

isopass_ir::interface!(Semantics);

/// What an op itself does to the payload, apart from the ops of the script that it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// It erases and replaces nothing.
    Reads,
    /// Handles follow its edits.
    Edits,
    /// Handles to what it erases become invalid.
    Destroys,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Consumes {
    Nothing,
    FirstOperand,
    /// The operands whose block arguments are consumed.
    AsItsBody,
    /// The operands that the sequence in its `target` marks.
    AsItsCallee,
}

impl Semantics {
    /// An op that erases and replaces nothing in the payload.
    pub fn reading(apply: impl Fn(&mut TransformCx<'_, '_, '_>) -> Outcome + Send + Sync + 'static) -> Self {
        Self {
            apply: Box::new(apply),
            access: Access::Reads,
            consumes: Consumes::Nothing,
            is_matcher: false,
            allows_repeats: false,
        }
    }

    /// An op whose edits handles follow: an erased op leaves them, and a replaced one gives way to its successor.
    pub fn editing(apply: impl Fn(&mut TransformCx<'_, '_, '_>) -> Outcome + Send + Sync + 'static) -> Self {
        Self { access: Access::Edits, ..Self::reading(apply) }
    }

    /// An op that consumes its first operand, and so may do anything to the ops in it.
    pub fn consuming(
        apply: impl Fn(&mut TransformCx<'_, '_, '_>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self { access: Access::Destroys, consumes: Consumes::FirstOperand, ..Self::reading(apply) }
    }

    /// Lets the op stand in the matchers of `foreach_match` and `collect_matching`.
    #[must_use]
    pub fn matcher(self) -> Self {
        Self { is_matcher: true, ..self }
    }

    pub(crate) fn allowing_repeats(self) -> Self {
        Self { allows_repeats: true, ..self }
    }

    pub(crate) fn consumes(self, consumes: Consumes) -> Self {
        Self { consumes, ..self }
    }

    pub(crate) fn of(body: &Body, op: Op) -> Option<&Self> {
        body.info(op).interface()
    }
}

/// The patterns that an op stands for in the body of `transform.apply_patterns`. Attach it like [`Semantics`].
pub struct PatternSource(pub(crate) Box<Patterns>);

isopass_ir::interface!(PatternSource);

impl PatternSource {
    /// `patterns` gets the op of the script, and is asked once in a run of it.
    pub fn new(patterns: impl Fn(&Body, Op) -> Vec<Pattern> + Send + Sync + 'static) -> Self {
        Self(Box::new(patterns))
    }
}

/// Finds the named sequence that a symbol reference names.
pub(crate) type Lookup<'l, 'a> = &'l dyn Fn(Attr) -> Option<(&'a Body, Op)>;

/// Whether an op of a script consumes one of its operands.
pub(crate) fn consumes(body: &Body, op: Op, operand: usize, lookup: Lookup<'_, '_>) -> bool {
    match Semantics::of(body, op).map_or(Consumes::Nothing, |semantics| semantics.consumes) {
        Consumes::Nothing => false,
        Consumes::FirstOperand => operand == 0,
        Consumes::AsItsBody => {
            let block = body.regions(op).first().and_then(|&region| body.entry_block(region));
            let argument = block.and_then(|block| body.args(block).get(operand));
            argument.is_some_and(|&argument| with_stack(|| is_consumed(body, argument, lookup)))
        }
        Consumes::AsItsCallee => {
            let callee = body.prop(op, crate::ops::Include::TARGET).and_then(lookup);
            callee.is_some_and(|(holder, callee)| Marks::of(holder, callee, operand).consumed)
        }
    }
}

/// Whether an op of the block that defines a handle consumes it.
pub(crate) fn is_consumed(body: &Body, handle: Value, lookup: Lookup<'_, '_>) -> bool {
    let mut uses = body.uses(handle).filter(|found| body.block_of(found.op) == body.value_block(handle));
    uses.any(|found| consumes(body, found.op, found.index, lookup))
}
