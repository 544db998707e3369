//! Destination style: ops whose results are updated copies of some of their operands.

use std::ops::Range;

use isopass_ir::{Body, Mapping, MatchResult, Op, Pattern, Rewriter, Value, ValueDef, ensure, interface};
use smallvec::SmallVec;

use super::cast::{cast, more_static};

/// An interface that gives the numbers of an op's *inits*, the operands into which it writes.
///
/// Inits that are tensors have a result each, in order, of the same type and sizes. Those that are memrefs are
/// written in place, and have none.
#[derive(Clone, Copy, Debug)]
pub struct DestinationStyle(pub fn(&Body, Op) -> Range<usize>);

interface!(DestinationStyle);

impl DestinationStyle {
    /// The numbers of the op's inits, if it is in destination style.
    #[inline]
    pub fn inits(body: &Body, op: Op) -> Option<Range<usize>> {
        body.info(op).interface::<Self>().map(|inits| inits.0(body, op))
    }

    /// The init of which a value is the updated copy.
    pub fn tied_init(body: &Body, result: Value) -> Option<Value> {
        let ValueDef::Result(op, number) = body.value_def(result) else { return None };
        Self::inits(body, op)?.nth(number).map(|operand| body.operand(op, operand))
    }

    /// The updated copy of the operand with this number, if that is an init and a tensor.
    pub fn tied_result(body: &Body, op: Op, operand: usize) -> Option<Value> {
        let inits = Self::inits(body, op).filter(|inits| inits.contains(&operand))?;
        body.results(op).get(operand - inits.start)
    }

    /// The pattern that has an op bypass the casts of its operands that only forget sizes, and casts its results
    /// back. It suits an op whose regions do not depend on those types, and is the first of its patterns.
    pub fn absorb_casts() -> Pattern {
        Pattern::new("FoldTensorCastProducerOp", |rewriter, op| absorb_casts_if(rewriter, op, |_, _| true))
    }
}

/// [`DestinationStyle::absorb_casts`] for an op whose verifier compares static sizes. Those behind the casts may
/// contradict each other in code that never runs, so `fits` is asked whether the op would verify with them.
pub fn absorb_casts_if(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    fits: impl FnOnce(&Body, &[Value]) -> bool,
) -> MatchResult {
    let is_cast = |operand| more_static(rewriter, operand).is_some();
    ensure(rewriter.operands(op).any(is_cast), "no operand is a cast that forgets sizes")?;
    let bypass = |operand| more_static(rewriter, operand).unwrap_or(operand);
    let operands: SmallVec<[Value; 4]> = rewriter.operands(op).map(bypass).collect();
    ensure(fits(rewriter, &operands), "the sizes behind the casts do not suit the op")?;
    let inits = DestinationStyle::inits(rewriter, op).ok_or("the op is not in destination style")?;

    let precise = rewriter.add_clone(op, &mut Mapping::new());
    rewriter.set_operands(precise, &operands);
    let mut results = rewriter.results(precise).to_vec();
    for (result, &init) in results.iter_mut().zip(&operands[inits]) {
        let (old_type, new_type) = (rewriter.ty(*result), rewriter.ty(init));
        rewriter.set_type(*result, new_type);
        *result = cast(rewriter, *result, old_type);
    }
    rewriter.replace_op(op, &results);
    Ok(())
}
