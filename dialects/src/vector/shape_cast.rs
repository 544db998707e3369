//! `shape_cast`.

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, Fold, MatchResult, Op, Pattern, Rewriter, Value, ensure, ops};

use super::broadcast::{is_broadcastable, replace_by_broadcast};
use super::masks::Bounds;
use super::types::{Dimension, VECTOR, Vector, check_same_element, same_capacity};
use super::{Broadcast, Transpose};
use crate::tensor::constants::reshaped;
use crate::tensor::producer;
use crate::ub::is_poison;

ops! {
    /// Gives the same elements, in the same order, another shape.
    pub op ShapeCast = "vector.shape_cast" {
        operand source: VECTOR;
        result result: VECTOR;
        .pure()
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify)
        .fold(|cast, constants| fold(cast, constants[0]))
        .pattern(Pattern::new("ShapeCastCreateMaskFolderTrailingOneDim", shorten_mask))
        .pattern(Pattern::new("ShapeCastBroadcastFolder", merge_with_broadcast).fed_by(ShapeCast::SOURCE, Broadcast::KEY))
    }
}

fn verify(cast: ShapeCast<'_>) -> Verdict {
    check_same_element(&cast, cast.source(), cast.result())?;
    let [from, to] = [cast.source(), cast.result()].map(|value| Vector::of(cast.body, value).dims);
    cast.require(same_capacity(&from, &to), "cannot change the number of elements or of scalable dimensions")
}

/// Ends a pattern by replacing an op's one result with a `shape_cast`.
pub(super) fn replace_by_shape_cast(rewriter: &mut Rewriter<'_>, op: Op, source: Value) -> MatchResult {
    let ty = rewriter.ty(rewriter.result(op, 0));
    ShapeCast::build(rewriter, source).result(ty).replace(op);
    Ok(())
}

fn fold(cast: ShapeCast<'_>, constant: Option<Attr>) -> Fold {
    let (ctx, source, ty) = (cast.ctx(), cast.source(), cast.type_of(cast.result()));
    if cast.type_of(source) == ty {
        return source.into();
    }
    let same_elements = producer(&cast, source, ShapeCast::of).map(ShapeCast::source).or_else(|| {
        producer(&cast, source, Transpose::of).filter(|it| it.keeps_order()).map(Transpose::vector)
    });
    if let Some(earlier) = same_elements.filter(|&earlier| earlier != source) {
        return Fold::update(move |body, op| body.set_operand(op, ShapeCast::SOURCE, earlier));
    }
    let repeated = Broadcast::defining(cast.body, source).map(Broadcast::source);
    if let Some(original) = repeated.filter(|&original| cast.type_of(original) == ty) {
        return original.into();
    }
    constant.and_then(|it| if is_poison(ctx, it) { Some(it) } else { reshaped(ctx, it, ty) }).into()
}

/// Makes a mask without the trailing dimensions of size 1 that the cast drops, if those are set.
fn shorten_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = ShapeCast::new(rewriter, op);
    let bounds = Bounds::of(rewriter, cast.source()).ok_or("the source is no mask with bounds")?;
    let [from, to] = [cast.source(), cast.result()].map(|value| Vector::of(rewriter, value).dims);
    let kept = from.iter().rposition(|&dim| dim != Dimension::UNIT).map_or(1, |last| last + 1);
    ensure(from.get(..kept) == Some(&to[..]), "it does more than drop the trailing unit dimensions")?;
    ensure(
        bounds.entries()[kept..].iter().all(|bound| bound.is(rewriter, 1)),
        "a dropped dimension may be clear",
    )?;
    bounds.select(0..kept).replace(rewriter, op);
    Ok(())
}

fn merge_with_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = ShapeCast::new(rewriter, op);
    let original = Broadcast::defining(rewriter, cast.source()).ok_or("the source is no broadcast")?.source();
    let [from, between, to] =
        [original, cast.source(), cast.result()].map(|value| Vector::of(rewriter, value).dims);
    if VECTOR.accepts(rewriter.ctx(), rewriter.ty(original)) && same_capacity(&from, &to) {
        return replace_by_shape_cast(rewriter, op, original);
    }
    ensure(is_broadcastable(&from, &to), "no broadcast gives the result's type")?;
    // A dimension that is not repeated must advance after as many elements as before.
    let keeps_stride = |(inner_dims, &dim): (usize, &Dimension)| {
        dim == Dimension::UNIT
            || same_capacity(&between[between.len() - inner_dims..], &to[to.len() - inner_dims..])
    };
    ensure(from.iter().rev().enumerate().all(keeps_stride), "a broadcast would give another order")?;
    replace_by_broadcast(rewriter, op, original)
}
