//! The ops that do the same to each row.

use isopass_dialects::vector::{
    Bitcast, Deinterleave, Fma, FromElements, Gather, Interleave, Scatter, ToElements, Vector,
};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, Value, ensure};
use isopass_passes::conversion::Values;

use super::build::{self, assemble, positions, replace, result_of};
use super::{unrolling, vectors_of};

const IS_A_ROW: &str = "it is on a single row";

pub(super) fn patterns() -> [Pattern; 8] {
    [
        unrolling("UnrollBitCastOp", Bitcast::KEY, repeat_for_each_row),
        unrolling("UnrollDeinterleaveOp", Deinterleave::KEY, repeat_for_each_row),
        unrolling("UnrollFMAOp", Fma::KEY, repeat_for_each_row),
        unrolling("UnrollGather", Gather::KEY, repeat_for_each_row),
        unrolling("UnrollInterleaveOp", Interleave::KEY, repeat_for_each_row),
        unrolling("UnrollScatter", Scatter::KEY, |rewriter, op| {
            ensure(rewriter.results(op).is_empty(), "it writes to a tensor")?;
            repeat_for_each_row(rewriter, op)
        }),
        unrolling("UnrollFromElements", FromElements::KEY, list_each_row),
        unrolling("UnrollToElements", ToElements::KEY, split_each_row),
    ]
}

/// For an op whose vectors differ at most in their last dimension. Its other operands go to each copy.
fn repeat_for_each_row(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut outer = vectors_of(rewriter, op).next().filter(|it| it.rank() > 1).ok_or(IS_A_ROW)?.dims;
    outer.pop();
    let mut spec = rewriter.spec_of(op);
    let operands = spec.operands.clone();
    let mut results = Values::new();
    for (result, ty) in rewriter.results(op).zip(&mut spec.results) {
        let whole = Vector::of(rewriter, result);
        *ty = build::vector_type(rewriter.ctx(), &whole.dims[outer.len()..], whole.element);
        results.push(build::poison(rewriter, &whole.dims, whole.element));
    }
    for position in positions(&outer) {
        for (row, &operand) in spec.operands.iter_mut().zip(&operands) {
            if Vector::of(rewriter, operand).rank() > 0 {
                *row = build::extract(rewriter, operand, &position);
            }
        }
        let copy = rewriter.add(&spec);
        for (whole, row) in results.iter_mut().zip(rewriter.results(copy)) {
            *whole = build::insert(rewriter, row, *whole, &position);
        }
    }
    rewriter.replace_op(op, &results);
    Ok(())
}

fn list_each_row(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (elements, whole) = (rewriter.operands(op).to_vec(), result_of(rewriter, op));
    ensure(whole.rank() > 1, IS_A_ROW)?;
    let (outer, row) = whole.dims.split_at(whole.rank() - 1);
    let (ty, length) = (build::vector_type(rewriter.ctx(), row, whole.element), row[0].size as usize);
    let value = assemble(rewriter, &whole, outer.len(), |rewriter, position| {
        let start = build::number_of(position, outer) as usize * length;
        FromElements::build(rewriter, &elements[start..start + length]).result(ty).value()
    });
    replace(rewriter, op, value)
}

fn split_each_row(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let source = ToElements::new(rewriter, op).source();
    let whole = Vector::of(rewriter, source);
    ensure(whole.rank() > 1, IS_A_ROW)?;
    let (outer, row) = whole.dims.split_at(whole.rank() - 1);
    let mut elements: Vec<Value> = Vec::new();
    for position in positions(outer) {
        let part = build::extract(rewriter, source, &position);
        let types = std::iter::repeat_n(whole.element, row[0].size as usize);
        let split = ToElements::build(rewriter, part).results(types).finish();
        elements.extend(rewriter.results(split));
    }
    rewriter.replace_op(op, &elements);
    Ok(())
}
