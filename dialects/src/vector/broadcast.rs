//! `broadcast`.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{Attr, Body, Fold, MatchResult, Op, Pattern, Rewriter, Value, ops};

use super::ShapeCast;
use super::constants::{from_scalars, uniform};
use super::types::{Dimension, VECTOR, Vector, is_vector};
use crate::tensor::producer;

ops! {
    /// Repeats a scalar or a vector along new leading dimensions, and along those of size 1.
    pub op Broadcast = "vector.broadcast" {
        operand source: TypeConstraint::ANY;
        result vector: VECTOR;
        .pure()
        .format("$source attr-dict `:` type($source) `to` type($vector)")
        .verify(verify)
        .fold(|broadcast, constants| fold(broadcast, constants[0]))
        .pattern(Pattern::new("BroadcastFolder", merge).fed_by(Broadcast::SOURCE, Broadcast::KEY))
    }
}

/// Whether `broadcast` can make a vector with the dimensions `to` of one with the dimensions `from`.
pub fn is_broadcastable(from: &[Dimension], to: &[Dimension]) -> bool {
    let fits = |(from, to): (&Dimension, &Dimension)| from == to || *from == Dimension::UNIT;
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(fits)
}

fn verify(broadcast: Broadcast<'_>) -> Verdict {
    let [from, to] = [broadcast.source(), broadcast.vector()].map(|value| Vector::of(broadcast.body, value));
    broadcast
        .require(from.element == to.element, "needs a scalar or a vector of its result's element type")?;
    broadcast.require(
        is_broadcastable(&from.dims, &to.dims),
        "needs each dimension of its source to be 1, or that of its result, counting from the last",
    )
}

/// The scalar that a value is a broadcast of.
pub(super) fn splatted_scalar(body: &Body, value: Value) -> Option<Value> {
    let source = Broadcast::defining(body, value)?.source();
    (!is_vector(body.ctx(), body.ty(source))).then_some(source)
}

/// The scalar that both values are broadcasts of.
pub(super) fn shared_scalar(body: &Body, a: Value, b: Value) -> Option<Value> {
    splatted_scalar(body, a).filter(|&scalar| splatted_scalar(body, b) == Some(scalar))
}

/// What a value is a broadcast of. A `shape_cast` that only adds leading dimensions of size 1 counts as one.
pub(super) fn broadcast_source(body: &Body, value: Value) -> Option<Value> {
    if let Some(broadcast) = Broadcast::defining(body, value) {
        return Some(broadcast.source());
    }
    let source = ShapeCast::defining(body, value)?.source();
    Vector::of(body, value).dims.ends_with(&Vector::of(body, source).dims).then_some(source)
}

/// Ends a pattern by replacing an op's one result with a broadcast.
pub(super) fn replace_by_broadcast(rewriter: &mut Rewriter<'_>, op: Op, source: Value) -> MatchResult {
    let ty = rewriter.ty(rewriter.result(op, 0));
    Broadcast::build(rewriter, source).result(ty).replace(op);
    Ok(())
}

fn fold(broadcast: Broadcast<'_>, constant: Option<Attr>) -> Fold {
    let (ctx, ty) = (broadcast.ctx(), broadcast.type_of(broadcast.vector()));
    if broadcast.type_of(broadcast.source()) == ty {
        return broadcast.source().into();
    } else if let Some(source) = before_shape_cast(broadcast) {
        return Fold::update(move |body, op| body.set_operand(op, Broadcast::SOURCE, source));
    }
    constant
        .and_then(|constant| uniform(ctx, constant, ty).or_else(|| from_scalars(ctx, ty, &[constant])))
        .into()
}

/// The source of a `shape_cast` that only adds or drops leading dimensions of size 1, which a broadcast need not.
fn before_shape_cast(broadcast: Broadcast<'_>) -> Option<Value> {
    let source = producer(&broadcast, broadcast.source(), ShapeCast::of)?.source();
    let [before, after, result] =
        [source, broadcast.source(), broadcast.vector()].map(|value| Vector::of(broadcast.body, value).dims);
    let keeps_trailing = before.ends_with(&after) || after.ends_with(&before);
    (keeps_trailing && is_broadcastable(&before, &result) && source != broadcast.source()).then_some(source)
}

fn merge(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Broadcast::new(rewriter, op);
    let source =
        producer(&outer, outer.source(), Broadcast::of).ok_or("the source is no broadcast")?.source();
    replace_by_broadcast(rewriter, op, source)
}
