//! `cast` and `bitcast`, and how other ops look through a cast.

use isopass_ir::def::{Traits, TypeConstraint, Verdict};
use isopass_ir::{
    Body, Context, DYNAMIC, MatchResult, Mixed, Op, Pattern, Rewriter, Shape, Type, Value, ensure, ops,
};

use super::create::{Empty, declared_sizes};
use super::extract_slice::{ExtractSlice, kept_dimensions};
use super::producer;
use super::types::{Ranked, TENSOR, have_compatible_shapes, is_tensor, join_shapes, only_forgets};

const OF_NUMBERS: TypeConstraint = TypeConstraint::new("a tensor of integers or floats", |ctx, ty| {
    is_tensor(ctx, ty) && element_width(ctx, ty).is_some()
});

ops! {
    /// Changes what the type says of a tensor's sizes.
    pub op Cast = "tensor.cast" {
        operand source: TENSOR;
        result dest: TENSOR;
        .pure()
        .traits(Traits::CAST)
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .named_results(&["cast"])
        .verify(|cast| {
            let (ctx, from, to) = (cast.ctx(), cast.type_of(cast.source()), cast.type_of(cast.dest()));
            cast.require(ctx.element_type(from) == ctx.element_type(to), "cannot change the element type")?;
            cast.require(have_compatible_shapes(ctx, from, to), "has shapes that contradict each other")
        })
        .pattern(crate::linalg::patterns::structured::of_tensor_cast())
        .pattern(Pattern::new("ChainedTensorCast", join_casts).fed_by(Cast::SOURCE, Cast::KEY))
        .pattern(Pattern::new("TensorCastExtractSlice", refine_slice).fed_by(Cast::SOURCE, ExtractSlice::KEY))
        .pattern(Pattern::new("FoldEmptyTensorWithCastOp", refine_empty).fed_by(Cast::SOURCE, Empty::KEY))
    }

    /// Reads the bits of each element as another type.
    pub op Bitcast = "tensor.bitcast" {
        operand source: OF_NUMBERS;
        result dest: OF_NUMBERS;
        .pure()
        .traits(Traits::CAST)
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .verify(verify_bitcast)
        .pattern(Pattern::new("ChainedTensorBitcast", join_bitcasts).fed_by(Bitcast::SOURCE, Bitcast::KEY))
    }
}

/// The tensor as one of a compatible type: itself, or a new `cast`.
pub fn cast(rewriter: &mut Rewriter<'_>, tensor: Value, ty: Type) -> Value {
    if rewriter.ty(tensor) == ty { tensor } else { Cast::build(rewriter, tensor).result(ty).value() }
}

/// The tensor that a value is a cast of, if its type says all that the value's does.
#[inline]
pub fn more_static(body: &Body, value: Value) -> Option<Value> {
    let source = Cast::defining(body, value)?.source();
    (source != value && only_forgets(body.ctx(), body.ty(source), body.ty(value))).then_some(source)
}

/// Ends a pattern: replaces the op's result with a new value of type `ty`, cast to the old type if that differs.
/// Fails before `build` runs if there is no such cast.
pub(crate) fn replace_and_cast(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    ty: Type,
    build: impl FnOnce(&mut Rewriter<'_>) -> Value,
) -> MatchResult {
    let (ctx, old) = (rewriter.ctx(), rewriter.result_types(op).next().ok_or("it has no result")?);
    let is_castable = ctx.element_type(ty) == ctx.element_type(old) && have_compatible_shapes(ctx, ty, old);
    ensure(is_castable, "the new type contradicts the old one")?;
    let value = build(rewriter);
    let value = cast(rewriter, value, old);
    rewriter.replace_op(op, &[value]);
    Ok(())
}

fn element_width(ctx: &Context, tensor: Type) -> Option<u32> {
    let element = ctx.element_type(tensor)?;
    ctx.int_width(element).or_else(|| ctx.float_format(element).map(|format| format.width()))
}

fn verify_bitcast(cast: Bitcast<'_>) -> Verdict {
    let (ctx, from, to) = (cast.ctx(), cast.type_of(cast.source()), cast.type_of(cast.dest()));
    cast.require(
        element_width(ctx, from) == element_width(ctx, to),
        "cannot change the width of the elements",
    )?;
    cast.require(have_compatible_shapes(ctx, from, to), "has shapes that contradict each other")
}

fn join_bitcasts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Bitcast::new(rewriter, op);
    let source = producer(&outer, outer.source(), Bitcast::of).ok_or("the source is no bitcast")?.source();
    let ty = rewriter.ty(outer.dest());
    ensure(
        have_compatible_shapes(rewriter.ctx(), rewriter.ty(source), ty),
        "the ends contradict each other",
    )?;
    Bitcast::build(rewriter, source).result(ty).replace(op);
    Ok(())
}

/// Makes one cast of two, unless the type between them asserts a size that neither end does.
fn join_casts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Cast::new(rewriter, op);
    let source = producer(&outer, outer.source(), Cast::of).ok_or("the source is no cast")?.source();
    let [from, middle, to] =
        [source, outer.source(), outer.dest()].map(|tensor| rewriter.ctx().shape(rewriter.ty(tensor)));
    let ends = match (from, to) {
        (Some(from), Some(to)) => Some(join_shapes(from, to).ok_or("the ends contradict each other")?),
        _ => from.or(to).map(Shape::from),
    };
    let adds_nothing =
        |middle| ends.as_ref().is_some_and(|ends| join_shapes(ends, middle).as_ref() == Some(ends));
    ensure(middle.is_none_or(adds_nothing), "the type in the middle says more than the ends")?;
    let ty = rewriter.ty(outer.dest());
    Cast::build(rewriter, source).result(ty).replace(op);
    Ok(())
}

/// The shape of a cast that only adds sizes.
fn refined_shape(cast: Cast<'_>) -> Result<&[i64], &'static str> {
    let only_adds = only_forgets(cast.ctx(), cast.type_of(cast.dest()), cast.type_of(cast.source()));
    if only_adds { Ok(Ranked::of(cast.body, cast.dest()).shape) } else { Err("the cast forgets something") }
}

fn refine_slice(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = Cast::new(rewriter, op);
    let extract = ExtractSlice::defining(rewriter, cast.source()).ok_or("the source is no slice")?;
    let (shape, old_shape) = (refined_shape(cast)?, Ranked::of(rewriter, cast.source()).shape);
    ensure(shape != old_shape, "the cast adds no size")?;
    let (source, mut slice, ty) = (extract.source(), extract.slice(), rewriter.ty(cast.dest()));
    let kept = kept_dimensions(&slice.sizes.numbers(), old_shape).ok_or("the slice is malformed")?;
    for (&dimension, &size) in kept.iter().zip(shape).filter(|&(_, &size)| size != DYNAMIC) {
        slice.sizes[dimension] = Mixed::Static(size);
    }
    ensure(slice.overrun(Ranked::of(rewriter, source).shape).is_none(), "the slice is out of bounds")?;
    ExtractSlice::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides)
        .result(ty)
        .replace(op);
    Ok(())
}

fn refine_empty(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = Cast::new(rewriter, op);
    let empty = Empty::defining(rewriter, cast.source()).ok_or("the source is not empty")?;
    let old_sizes = declared_sizes(rewriter, empty.result(), empty.dynamic_sizes());
    let still_dynamic = old_sizes.iter().zip(refined_shape(cast)?).filter(|&(_, &size)| size == DYNAMIC);
    let sizes: Vec<Value> = still_dynamic.filter_map(|(size, _)| size.value()).collect();
    let ty = rewriter.ty(cast.dest());
    Empty::build(rewriter, &sizes).result(ty).replace(op);
    Ok(())
}
