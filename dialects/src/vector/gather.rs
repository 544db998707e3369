//! `gather` and `scatter`.

use isopass_ir::def::{Effects, TypeConstraint, Verdict};
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Value, ensure, ops};

use super::memory::{MIXED_MASK, check_base, check_same_shape, has_unit_stride};
use super::types::{
    ALIGNMENT, MEMREF_OR_TENSOR, NON_0D, NON_0D_MASK, Vector, is_int_or_index, is_vector_with,
};
use super::{LoadWithMask, Mask, Maskable, MaskedLoad, MaskedStore, Step, StoreWithMask, uniform_mask};
use crate::tensor::{self, replace_by};

const INDICES: TypeConstraint = TypeConstraint::new("a vector of integers with a dimension", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, element| !scalable.is_empty() && is_int_or_index(ctx, element))
});

ops! {
    /// Reads each element that a mask sets from its own distance behind a place.
    pub op Gather = "vector.gather" {
        operand base: MEMREF_OR_TENSOR;
        variadic_operand offsets: TypeConstraint::INDEX;
        operand indices: INDICES;
        operand mask: NON_0D_MASK;
        operand pass_thru: NON_0D;
        optional_prop alignment as i64: ALIGNMENT;
        result result: NON_0D;
        .same_types(["pass_thru", "result"])
        .effect_on("base", Effects::READ)
        .extension(Maskable {
            mask_dims: |body, op| Vector::of(body, Gather::new(body, op).indices()).dims,
            takes_passthru: false,
        })
        .format(
            "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` \
             type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        )
        .verify(verify_gather)
        .pattern(Pattern::new("GatherFolder", gather_nothing))
        .pattern(Pattern::new("FoldContiguousGather", gather_neighbours))
    }

    /// Writes each element that a mask sets at its own distance behind a place.
    pub op Scatter = "vector.scatter" {
        operand base: MEMREF_OR_TENSOR;
        variadic_operand offsets: TypeConstraint::INDEX;
        operand indices: INDICES;
        operand mask: NON_0D_MASK;
        operand valueToStore: NON_0D;
        optional_prop alignment as i64: ALIGNMENT;
        optional_result result: tensor::RANKED;
        .effect_on("base", Effects::WRITE)
        .format(
            "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` \
             type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?",
        )
        .verify(verify_scatter)
        .pattern(Pattern::new("ScatterFolder", scatter_nothing))
        .pattern(Pattern::new("FoldContiguousScatter", scatter_neighbours))
    }
}

fn verify_gather(gather: Gather<'_>) -> Verdict {
    check_base(&gather, gather.base(), gather.offsets(), gather.result())?;
    check_same_shape(&gather, gather.indices(), gather.result(), "indices")?;
    check_same_shape(&gather, gather.mask(), gather.result(), "mask")
}

fn verify_scatter(scatter: Scatter<'_>) -> Verdict {
    let value = scatter.value_to_store();
    check_base(&scatter, scatter.base(), scatter.offsets(), value)?;
    check_same_shape(&scatter, scatter.indices(), value, "indices")?;
    check_same_shape(&scatter, scatter.mask(), value, "mask")
}

fn gather_nothing(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let gather = Gather::new(rewriter, op);
    let pass_thru = gather.pass_thru();
    ensure(uniform_mask(rewriter, gather.mask()) == Some(false), MIXED_MASK)?;
    replace_by(rewriter, op, pass_thru)
}

fn scatter_nothing(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let scatter = Scatter::new(rewriter, op);
    let base = scatter.base();
    ensure(uniform_mask(rewriter, scatter.mask()) == Some(false), MIXED_MASK)?;
    let Some(result) = scatter.result() else {
        rewriter.erase_op(op);
        return Ok(());
    };
    ensure(rewriter.ty(result) == rewriter.ty(base), "the result has another type than the base")?;
    replace_by(rewriter, op, base)
}

/// Checks that the indices are 0, 1, 2 and so on, in a memref in which those are neighbours.
fn check_neighbours(body: &Body, base: Value, indices: Value) -> MatchResult {
    let (ctx, vector) = (body.ctx(), Vector::of(body, indices));
    let count = vector.fixed_count().filter(|_| vector.rank() == 1).ok_or("the indices are no fixed row")?;
    let counts_up = || {
        let numbers = ctx.as_dense(body.constant(indices)?)?.ints(ctx)?;
        Some(numbers.iter().map(|number| number.to_i64()).eq((0..count as i64).map(Some)))
    };
    ensure(
        Step::defining(body, indices).is_some() || counts_up() == Some(true),
        "the indices may not count up",
    )?;
    ensure(has_unit_stride(ctx, body.ty(base)), "the base is no memref with a stride of 1")
}

fn gather_neighbours(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let gather = Gather::new(rewriter, op);
    check_neighbours(rewriter, gather.base(), gather.indices())?;
    ensure(Mask::around(rewriter, op).is_none(), "a vector.mask cannot hold a maskedload")?;
    let (base, offsets, mask, pass_thru) =
        (gather.base(), gather.offsets().to_vec(), gather.mask(), gather.pass_thru());
    let ty = rewriter.ty(pass_thru);
    LoadWithMask::build(rewriter, MaskedLoad::KEY, base, &offsets, mask, pass_thru).result(ty).replace(op);
    Ok(())
}

fn scatter_neighbours(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let scatter = Scatter::new(rewriter, op);
    check_neighbours(rewriter, scatter.base(), scatter.indices())?;
    ensure(scatter.result().is_none(), "it has a result")?;
    let (base, offsets, mask, value) =
        (scatter.base(), scatter.offsets().to_vec(), scatter.mask(), scatter.value_to_store());
    StoreWithMask::build(rewriter, MaskedStore::KEY, base, &offsets, mask, value).replace(op);
    Ok(())
}
