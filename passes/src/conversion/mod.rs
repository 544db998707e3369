//! Conversion: rewriting ops until all are legal, while the types of their values change.
//!
//! There is no rollback. A pattern checks, and then edits in place. Where a value of a new type meets a user that
//! expects the old one, a cast joins them, so the IR itself holds the mapping from old values to new:
//!
//! ```text
//! %a = old.make : index        %0 = new.make : i64            %0 = new.make : i64
//! old.use %a : index     ==>   %a = cast %0 : i64 to index    new.use %0 : i64
//!                              old.use %a : index       ==>
//! ```
//!
//! The second pattern asks for its [converted](Converter::converted) operand and gets `%0`. The cast loses its
//! last user, and goes.

mod casts;
mod converter;
mod driver;
mod pattern;
mod reconcile;
mod target;
mod types;

use std::sync::Arc;

pub use converter::{Converter, Values};
use isopass_ir::def::{OpInfo, Text};
use isopass_ir::{Body, OnceTable, Op};
use isopass_runtime::{Failure, PassCx, PassDef, PassSetup, PipelineError, Rewrite, Tag, Task};
pub use pattern::ConversionPattern;
pub(crate) use reconcile::pass as reconcile_pass;
pub use reconcile::reconcile_casts;
pub use target::{Legality, Target};
pub use types::TypeConverter;

/// A target, a type converter and patterns, for the ops of one context. All threads share it.
///
/// ```
/// # use isopass_ir::Type;
/// # use isopass_passes::conversion::*;
/// let pass = conversion_pass("toy-to-low", "Lowers toy", |_setup| {
///     let types = TypeConverter::one_to_one(|_, ty| Some(if ty == Type::INDEX { Type::I64 } else { ty }));
///     let negate = ConversionPattern::new("Negate", "toy.neg", |cx, op| {
///         let input = cx.converted(cx.operand(op, 0))?;
///         let ty = cx.ty(input);
///         let negated = cx.build("low.neg").operand(input).result(ty).value();
///         cx.replace_converted(op, &[negated]);
///         Ok(())
///     });
///     Ok(Conversion::new(Target::partial().illegal_dialect("toy"), types).patterns([negate]))
/// });
/// ```
pub struct Conversion {
    target: Target,
    types: TypeConverter,
    patterns: hashbrown::HashMap<String, Vec<ConversionPattern>>,
    for_any_op: Vec<ConversionPattern>,
    is_backward: bool,
    folds: bool,
    folds_first: Option<fn(&OpInfo) -> bool>,
    takes_isolated_ops: bool,
    is_sealed: fn(&OpInfo) -> bool,
    /// By the index of the op's name.
    plans: OnceTable<Plan, 256>,
}

/// What to do with one kind of op.
struct Plan {
    legality: Option<Legality>,
    fold: Option<Rewrite>,
    /// The fold to try before any op is converted.
    first_fold: Option<Rewrite>,
    /// Whether one of its patterns splits blocks.
    splits_blocks: bool,
    /// Whether the ops in its regions stay.
    is_sealed: bool,
    /// The highest benefit first.
    patterns: Vec<(ConversionPattern, Rewrite)>,
}

impl Conversion {
    /// A conversion with no patterns yet.
    pub fn new(target: Target, types: TypeConverter) -> Self {
        let (patterns, for_any_op, plans) = Default::default();
        Self {
            target,
            types,
            patterns,
            for_any_op,
            is_backward: false,
            folds: false,
            folds_first: None,
            takes_isolated_ops: false,
            is_sealed: |_| false,
            plans,
        }
    }

    /// Adds patterns, which may be ordinary ones. Those of equal benefit are tried in this order.
    #[must_use]
    pub fn patterns<P: Into<ConversionPattern>>(mut self, patterns: impl IntoIterator<Item = P>) -> Self {
        for pattern in patterns.into_iter().map(Into::into) {
            match pattern.root_name() {
                Some(root) => self.patterns.entry_ref(root).or_default().push(pattern),
                None => self.for_any_op.push(pattern),
            }
        }
        self
    }

    /// Visits the last op first, and inner ops before the op around them. Patterns that split blocks need this to
    /// be linear, since a split moves all that follows it.
    #[must_use]
    pub fn backward(self) -> Self {
        Self { is_backward: true, ..self }
    }

    /// Tries to fold an op that has patterns before it tries those.
    #[must_use]
    pub fn folding(self) -> Self {
        Self { folds: true, ..self }
    }

    /// Folds the ops that are not legal before it converts any, while no cast hides a constant. A fold is left
    /// out if the constant that it makes is not legal and could not be converted.
    #[must_use]
    pub fn folding_first(self) -> Self {
        self.folding_first_if(|_| true)
    }

    /// Like [`Self::folding_first`], for only some kinds of op.
    #[must_use]
    pub fn folding_first_if(self, is_folded: fn(&OpInfo) -> bool) -> Self {
        Self { folds_first: Some(is_folded), ..self }
    }

    /// Leaves the ops that lie directly in an op of these kinds, whose verifier asks for just those ops.
    #[must_use]
    pub fn not_inside(self, is_sealed: fn(&OpInfo) -> bool) -> Self {
        Self { is_sealed, ..self }
    }

    /// Also converts the ops that have a nested body, from the body around them, so that a pattern can replace one.
    /// What is in their regions still takes a run of its own, through [`Self::apply`].
    #[must_use]
    pub fn with_isolated_ops(self) -> Self {
        Self { takes_isolated_ops: true, ..self }
    }

    /// Converts the ops under `root`, without entering nested bodies.
    ///
    /// # Errors
    /// If an op stays illegal, or the run is cancelled.
    pub fn apply(&self, task: &mut Task<'_>, body: &mut Body, root: Op) -> Result<(), Failure> {
        driver::run(self, task, body, root, false)
    }

    /// Converts what a [body-local](PassDef::body_local) pass is given. A function that lies under the pass's anchor
    /// is converted too, by a pattern that [redefines](Body::redefine) it.
    ///
    /// # Errors
    /// As [`Self::apply`].
    pub fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        let (anchor, with_anchor) = (cx.anchor(), cx.is_part());
        let (task, body) = cx.split();
        driver::run(self, task, body, anchor, with_anchor)
    }

    /// An op with a nested body is usually converted there, by its own task.
    #[inline(always)]
    fn takes(&self, body: &Body, op: Op) -> bool {
        body.is_plain(op) || self.takes_isolated_ops || body.nested(op).is_none()
    }

    #[inline(always)]
    fn plan(&self, info: &OpInfo) -> &Plan {
        self.plans.get_or_init(info.id().index(), || self.make_plan(info))
    }

    #[cold]
    fn make_plan(&self, info: &OpInfo) -> Plan {
        let rooted = self.patterns.get(info.name()).into_iter().flatten();
        let mut patterns: Vec<&ConversionPattern> = rooted.chain(&self.for_any_op).collect();
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.benefit()));
        let named = |pattern: &ConversionPattern| {
            (pattern.clone(), Rewrite::named(Tag::APPLY_PATTERN, pattern.name()))
        };
        let legality = self.target.legality(info);
        let can_fold = info.can_fold() && !info.traits().contains(isopass_ir::def::Traits::CONSTANT);
        let fold_if = |wanted: bool| (wanted && can_fold).then(|| Rewrite::named(Tag::FOLD, info.name()));
        let folds_first = self.folds_first.is_some_and(|is_folded| is_folded(info));
        Plan {
            fold: fold_if(self.folds && !patterns.is_empty()),
            first_fold: fold_if(folds_first && !matches!(legality, Some(Legality::Legal))),
            legality,
            splits_blocks: patterns.iter().any(|pattern| pattern.splits_blocks),
            is_sealed: (self.is_sealed)(info),
            patterns: patterns.into_iter().map(named).collect(),
        }
    }
}

/// A pass that applies a conversion to all functions in parallel. `make` reads the pass's options.
///
/// If its patterns [request symbols](Body::request_symbol), say so with [`PassDef::adding_symbols`].
pub fn conversion_pass(
    name: impl Into<Text>,
    summary: impl Into<Text>,
    make: impl Fn(&PassSetup<'_>) -> Result<Conversion, PipelineError> + Send + Sync + 'static,
) -> PassDef {
    let pass = PassDef::new(name, summary, move |setup| {
        let conversion = Arc::new(make(setup)?);
        Ok(move |cx: &mut PassCx<'_>| conversion.run(cx))
    });
    pass.body_local()
}
