//! `reshape`, whose new shape is a tensor.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{Attr, Context, Fold, Type, Value, ops};

use super::constants::resized_splat;
use super::types::{Ranked, TENSOR};
use super::{Dim, FromElements, producer};
use crate::arith::constant_i64;

const SIZES: TypeConstraint =
    TypeConstraint::new("a tensor of rank 1 of signless integers or indices", |ctx, ty| {
        let holds_sizes =
            |tensor: Ranked<'_>| tensor.element == Type::INDEX || ctx.is_signless_int(tensor.element);
        Ranked::new(ctx, ty).is_some_and(|tensor| tensor.rank() == 1 && holds_sizes(tensor))
    });

ops! {
    /// The elements of a tensor in a shape that another tensor holds.
    pub op Reshape = "tensor.reshape" {
        operand source: TENSOR;
        operand shape: SIZES;
        result result: TENSOR;
        .pure()
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        .named_results(&["reshape"])
        .verify(verify)
        .fold(|reshape, known| fold(reshape, known[Reshape::SOURCE]))
    }
}

fn may_hold_as_many(ctx: &Context, a: Type, b: Type) -> bool {
    ctx.element_count(a).zip(ctx.element_count(b)).is_none_or(|(a, b)| a == b)
}

fn verify(reshape: Reshape<'_>) -> Verdict {
    let (ctx, from, to) =
        (reshape.ctx(), reshape.type_of(reshape.source()), reshape.type_of(reshape.result()));
    reshape.require(ctx.element_type(from) == ctx.element_type(to), "cannot change the element type")?;
    reshape.require(may_hold_as_many(ctx, from, to), "cannot change the number of elements")?;
    let length = Ranked::of(reshape.body, reshape.shape()).shape[0];
    let has_rank = ctx.shape(to).is_none_or(|shape| shape.len() as i64 == length);
    reshape.require(has_rank, "needs a shape operand whose length is static, and is the rank of its result")
}

fn fold(reshape: Reshape<'_>, constant: Option<Attr>) -> Fold {
    let (ctx, source, ty) = (reshape.ctx(), reshape.source(), reshape.type_of(reshape.result()));
    if let Some(splat) = constant.and_then(|constant| resized_splat(ctx, constant, ty)) {
        return Fold::constant(splat);
    }
    let earlier = producer(&reshape, source, Reshape::of).map(Reshape::source);
    match earlier.filter(|&earlier| earlier != source && may_hold_as_many(ctx, reshape.type_of(earlier), ty))
    {
        Some(earlier) => Fold::update(move |body, op| body.set_operand(op, Reshape::SOURCE, earlier)),
        None => (reshape.type_of(source) == ty && keeps_shape(reshape)).then_some(source).into(),
    }
}

fn keeps_shape(reshape: Reshape<'_>) -> bool {
    let (body, source) = (reshape.body, reshape.source());
    let Some(shape) = reshape.ctx().shape(body.ty(source)) else { return false };
    let is_old_size = |(dimension, size): (usize, Value)| match constant_i64(body, size) {
        Some(size) => size >= 0 && size == shape[dimension],
        None => Dim::defining(body, size)
            .is_some_and(|dim| dim.source() == source && dim.dimension() == Some(dimension)),
    };
    let lists_old_sizes = |from: FromElements<'_>| from.elements().enumerate().all(is_old_size);
    shape.len() <= 1 || FromElements::defining(body, reshape.shape()).is_some_and(lists_old_sizes)
}
