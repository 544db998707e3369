//! `vscale`, `step`, and the parts of scalable vectors.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::{Body, InsertPoint, MatchResult, Op, OpRef, Pattern, Rewriter, Type, Value, ops};

use super::types::{Vector, check_same_element, is_vector_with};
use crate::arith::{self, CmpI, IntPredicate, MulI, constant_i64};
use crate::tensor::constants::splat_element;

const ROW: TypeConstraint = TypeConstraint::new("a vector with one dimension", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, _| scalable.len() == 1)
});
const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a vector with one scalable dimension", |ctx, ty| {
        is_vector_with(ctx, ty, |scalable, _| scalable == [true])
    });
const INDEX_ROW: TypeConstraint = TypeConstraint::new("a vector of index with one dimension", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, element| scalable.len() == 1 && element == Type::INDEX)
});

ops! {
    /// The machine's factor for the size of each scalable dimension.
    pub op VScale = "vector.vscale" {
        result res: TypeConstraint::INDEX;
        .pure()
        .named_results(&["vscale"])
        .format("attr-dict")
    }

    /// The indices 0, 1, 2 and so on.
    pub op Step = "vector.step" {
        result result: INDEX_ROW;
        .pure()
        .format("attr-dict `:` type($result)")
        .pattern(Pattern::new("StepCompareFolder", decide_comparisons))
    }

    /// Takes a run of elements from a scalable vector.
    pub op ScalableExtract = "vector.scalable.extract" {
        operand source: SCALABLE_ROW;
        prop pos as i64: AttrConstraint::I64;
        result result: ROW;
        .pure()
        .format("$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)")
        .verify(|extract| check_run(&extract, extract.result(), extract.source(), extract.pos()))
    }

    /// Gives a copy of a scalable vector with another run of elements.
    pub op ScalableInsert = "vector.scalable.insert" {
        operand valueToStore: ROW;
        operand dest: SCALABLE_ROW;
        prop pos as i64: AttrConstraint::I64;
        result result: SCALABLE_ROW;
        .same_types(["dest", "result"])
        .pure()
        .format("$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)")
        .verify(|insert| check_run(&insert, insert.value_to_store(), insert.dest(), insert.pos()))
    }
}

fn check_run(op: &OpRef<'_>, run: Value, whole: Value, start: i64) -> Verdict {
    check_same_element(op, run, whole)?;
    let length = Vector::of(op.body, run).dims[0].size;
    op.require(
        (start as u64).is_multiple_of(length as u64),
        "needs a position that is a multiple of the run's length",
    )
}

/// The constant by which a value is a multiple of `vscale`.
pub(super) fn vscale_factor(body: &Body, value: Value) -> Option<i64> {
    let is_vscale = |value| VScale::defining(body, value).is_some();
    match MulI::defining(body, value).map(|product| (product.lhs(), product.rhs())) {
        Some((lhs, rhs)) if is_vscale(lhs) => constant_i64(body, rhs),
        Some((lhs, rhs)) if is_vscale(rhs) => constant_i64(body, lhs),
        _ => is_vscale(value).then_some(1),
    }
}

/// Names the result of an `arith.muli` of 4 and `vscale` `%c4_vscale`.
pub(crate) fn name_vscale_multiple(body: &Body, product: Op, _: usize, out: &mut Vec<u8>) {
    let result = body.result(product, 0);
    if body.ty(result) == Type::INDEX
        && let Some(factor) = vscale_factor(body, result)
    {
        out.extend(format!("c{factor}_vscale").bytes());
    }
}

/// Makes constants of the comparisons with a bound that no index reaches.
fn decide_comparisons(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let step = Step::new(rewriter, op).result();
    let last = Vector::of(rewriter, step).fixed_count().ok_or("its length is not known")? as i64 - 1;
    let decided: Vec<(Op, bool)> =
        rewriter.users(step).filter_map(|user| Some((user, outcome(rewriter, user, step, last)?))).collect();
    decided.first().ok_or("no comparison is decided")?;
    for (comparison, holds) in decided {
        let ty = rewriter.ty(CmpI::new(rewriter, comparison).result());
        rewriter.set_point(InsertPoint::Before(comparison));
        rewriter.set_default_loc(rewriter.loc(comparison));
        let constant = arith::int_constant(rewriter, ty, holds.into());
        rewriter.replace_op(comparison, &[constant]);
    }
    Ok(())
}

/// What a comparison gives for every index up to `last`, if that is the same.
fn outcome(body: &Body, user: Op, step: Value, last: i64) -> Option<bool> {
    let comparison = CmpI::of(body, user).filter(|comparison| comparison.lhs() == step)?;
    let bound = body.ctx().as_i64(splat_element(body.ctx(), body.constant(comparison.rhs())?)?)?;
    match comparison.predicate() {
        IntPredicate::Ult | IntPredicate::Ne if last < bound => Some(true),
        IntPredicate::Uge | IntPredicate::Eq if last < bound => Some(false),
        IntPredicate::Ule if last <= bound => Some(true),
        IntPredicate::Ugt if last <= bound => Some(false),
        _ => None,
    }
}
