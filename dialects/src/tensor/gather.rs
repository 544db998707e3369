//! `gather` and `scatter`.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::{NeedsGuard, OpRef, Shape, Type, Value, ops};

use super::constants::resized_splat;
use super::types::{RANKED, Ranked};

const COORDINATES: TypeConstraint =
    TypeConstraint::new("a ranked tensor of signless integers or indices", |ctx, ty| {
        Ranked::new(ctx, ty)
            .is_some_and(|tensor| tensor.element == Type::INDEX || ctx.is_signless_int(tensor.element))
    });

ops! {
    /// Collects the slices of a tensor that lie at given coordinates.
    pub op Gather = "tensor.gather" {
        operand source: RANKED;
        operand indices: COORDINATES;
        prop gather_dims as Shape: AttrConstraint::I64_ARRAY;
        flag unique;
        result result: RANKED;
        .pure()
        .extension(NeedsGuard(|_, _| true))
        .format(
            "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? \
             attr-dict `:` functional-type(operands, results)",
        )
        .named_results(&["gather"])
        .verify(|gather| {
            check_slices(&gather, gather.source(), gather.indices(), &gather.gather_dims(), gather.result())
        })
        .fold(|gather, known| {
            let ty = gather.type_of(gather.result());
            known[Gather::SOURCE].and_then(|source| resized_splat(gather.ctx(), source, ty)).into()
        })
    }

    /// A tensor with the slices at given coordinates replaced.
    pub op Scatter = "tensor.scatter" {
        operand source: RANKED;
        operand dest: RANKED;
        operand indices: COORDINATES;
        prop scatter_dims as Shape: AttrConstraint::I64_ARRAY;
        flag unique;
        result result: RANKED;
        .pure()
        .extension(NeedsGuard(|_, _| true))
        .format(
            "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? \
             attr-dict `:` functional-type(operands, results)",
        )
        .named_results(&["scatter"])
        .verify(|scatter| {
            scatter.require(scatter.unique(), "must say that its coordinates are 'unique'")?;
            check_slices(&scatter, scatter.dest(), scatter.indices(), &scatter.scatter_dims(), scatter.source())
        })
    }
}

/// Checks that `slices` has a slice of `whole` for each row of `coordinates`, which index the `dimensions`.
///
/// With `4x5x6`, dimensions `[0, 2]` and coordinates `7x2`, that is `7x1x5x1`, or else `7x5`.
fn check_slices(
    op: &OpRef<'_>,
    whole: Value,
    coordinates: Value,
    dimensions: &[i64],
    slices: Value,
) -> Verdict {
    let [whole, coordinates] = [whole, coordinates].map(|tensor| Ranked::of(op.body, tensor));
    op.require(!dimensions.is_empty(), "needs at least one indexed dimension")?;
    let exists = |&dimension: &i64| (0..whole.rank() as i64).contains(&dimension);
    op.require(dimensions.iter().all(exists), "indexes a dimension that the tensor lacks")?;
    op.require(dimensions.is_sorted_by(|a, b| a < b), "needs its dimensions in increasing order")?;
    let batch = coordinates.shape.strip_suffix(&[dimensions.len() as i64]);
    let batch =
        batch.ok_or_else(|| op.error("needs indices whose last size is the number of indexed dimensions"))?;

    let slices_type = |indexed_size: Option<i64>| {
        let size_of = |(dimension, &size): (usize, &i64)| {
            if dimensions.binary_search(&(dimension as i64)).is_ok() { indexed_size } else { Some(size) }
        };
        let shape: Shape =
            batch.iter().copied().chain(whole.shape.iter().enumerate().filter_map(size_of)).collect();
        whole.with_shape(op.ctx(), &shape)
    };
    let fitting = [slices_type(Some(1)), slices_type(None)];
    if fitting.contains(&op.type_of(slices)) {
        return Ok(());
    }
    let [full, reduced] = fitting.map(|ty| op.ctx().type_to_string(ty));
    Err(op.error(format_args!("needs slices of type '{full}' or '{reduced}'")))
}
