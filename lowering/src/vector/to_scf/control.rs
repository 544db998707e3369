//! Loops and conditionals that carry at most one value, and the checks of a transfer's bounds.

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::scf::{For, If};
use isopass_dialects::vector::Dimension;
use isopass_ir::{InsertPoint, Rewriter, Value};

use crate::vector::access::Access;
use crate::vector::build;

/// A loop along a dimension. `step` gets the index and what is carried, and gives what is carried on.
pub(super) fn repeat(
    rewriter: &mut Rewriter<'_>,
    dim: Dimension,
    initial: Option<Value>,
    step: impl FnOnce(&mut Rewriter<'_>, Value, Option<Value>) -> Option<Value>,
) -> Option<Value> {
    let [zero, one] = [0, 1].map(|number| arith::index_constant(rewriter, number));
    let length = build::length(rewriter, dim);
    let op = For::build_with_block(rewriter, [zero, length, one], initial.as_slice());
    let this = For::new(rewriter, op);
    let (index, carried, end) =
        (this.induction_variable(), this.iter_args().first().copied(), this.terminator());
    let next = step(&mut rewriter.at(InsertPoint::Before(end)), index, carried);
    rewriter.set_operands(end, next.as_slice());
    rewriter.results(op).next()
}

/// What `then` gives if the condition holds or there is none, and else `otherwise`.
pub(super) fn guard(
    rewriter: &mut Rewriter<'_>,
    condition: Option<Value>,
    otherwise: Option<Value>,
    then: impl FnOnce(&mut Rewriter<'_>) -> Option<Value>,
) -> Option<Value> {
    let Some(condition) = condition else { return then(rewriter) };
    let ty = otherwise.map(|value| rewriter.ty(value));
    let op = If::build_with_blocks(rewriter, condition, ty.as_slice(), ty.is_some());
    let this = If::new(rewriter, op);
    let (then_end, else_end) = (this.then_yield(), this.else_yield());
    let value = then(&mut rewriter.at(InsertPoint::Before(then_end)));
    rewriter.set_operands(then_end, value.as_slice());
    if let Some(end) = else_end {
        rewriter.set_operands(end, otherwise.as_slice());
    }
    rewriter.results(op).next()
}

pub(super) fn both(
    rewriter: &mut Rewriter<'_>,
    first: Option<Value>,
    second: Option<Value>,
) -> Option<Value> {
    [first, second]
        .into_iter()
        .flatten()
        .reduce(|first, second| arith::binary(rewriter, arith::ANDI, first, second))
}

/// The access to the part at a position of the vector, and whether that lies in the base if it may not. The part's mask
/// and value are left to the caller.
pub(super) fn part_at(
    rewriter: &mut Rewriter<'_>,
    whole: &Access,
    position: &[Value],
) -> (Access, Option<Value>) {
    let (mut part, mut is_inside) = (whole.clone(), None);
    part.vector.dims.drain(..position.len());
    for (run, &offset) in part.runs.drain(..position.len()).zip(position) {
        let axis = run.axis.expect("the access is in order");
        let index = arith::binary(rewriter, arith::ADDI, whole.indices[axis], offset);
        part.indices[axis] = index;
        if !run.is_in_bounds {
            let limit = whole.limit(rewriter, axis);
            let fits = arith::cmpi(rewriter, IntPredicate::Slt, index, limit);
            is_inside = both(rewriter, is_inside, Some(fits));
        }
    }
    (part, is_inside)
}
