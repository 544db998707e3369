//! `pad`.

use isopass_ir::def::{RegionShape, Traits, Verdict};
use isopass_ir::{
    DYNAMIC, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Shape, Type, Value, ensure, ops,
};

use super::cast::{more_static, replace_and_cast};
use super::create::check_element_region;
use super::sizes::sum;
use super::types::{RANKED, Ranked, join_shapes, only_forgets};
use super::{Cast, ExtractSlice, ResultSizes, Yield, pad_chains, size};
use crate::shaped::{LEAST_STATIC, are_natural, plus};

ops! {
    /// A tensor with elements added at both ends of each dimension, which a region computes.
    pub op Pad = "tensor.pad" {
        operand source: RANKED;
        mixed low: static_low;
        mixed high: static_high;
        flag nofold;
        result result: RANKED;
        region region: RegionShape::OneBlock;
        .recursive_effects()
        .traits(Traits::RECURSIVELY_SPECULATABLE)
        .implicit_terminator(Yield::KEY)
        .format(
            "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
             `high` `` custom<DynamicIndexList>($high, $static_high) \
             $region attr-dict `:` type($source) `to` type($result)",
        )
        .named_results(&["padded"])
        .verify(verify)
        .verify_regions(|pad| check_element_region(&pad, pad.region(), pad.result()))
        .extension(ResultSizes(|rewriter, op, _, dimension| {
            let pad = Pad::new(rewriter, op);
            let (source, low, high) = (pad.source(), pad.low()[dimension], pad.high()[dimension]);
            let inner = size(rewriter, source, dimension);
            Some(sum(rewriter, &[inner, low, high]))
        }))
        .fold(|pad, _| keeps_static_type(pad).then(|| pad.source()).into())
        .pattern(crate::linalg::patterns::fill::of_tensor_pad())
        .pattern(Pattern::new("FoldStaticZeroPadding", cast_unpadded))
        .pattern(Pattern::new("FoldSourceTensorCast", pad_before_cast).fed_by(Pad::SOURCE, Cast::KEY))
        .pattern(Pattern::new("FoldTargetTensorCast", absorb_later_cast))
        .pattern(
            Pattern::new("FoldOrthogonalPaddings", pad_chains::join_across_slice).fed_by(Pad::SOURCE, ExtractSlice::KEY),
        )
        .pattern(Pattern::new("FoldStaticPadding", make_static))
        .pattern(Pattern::new("FoldConsecutiveConstantPadding", pad_chains::join).fed_by(Pad::SOURCE, Pad::KEY))
    }
}

impl Pad<'_> {
    /// The value of each added element, if it is a constant or comes from outside the region.
    pub fn constant_padding(self) -> Option<Value> {
        let value = Yield::ending(self.body, self.region())?.value();
        (self.body.constant(value).is_some() || !self.body.is_defined_within(value, self.op)).then_some(value)
    }

    /// Whether it may cut elements off: an amount is a negative constant.
    pub(super) fn crops(self) -> bool {
        let is_negative = |amount: &Mixed| amount.constant(self.body).is_some_and(|amount| amount < 0);
        self.low().iter().chain(self.high().iter()).any(is_negative)
    }
}

/// The shape of a padded tensor, as far as the static amounts tell it.
pub(super) fn padded_shape(source: &[i64], low: &[Mixed], high: &[Mixed]) -> Shape {
    let padded =
        |((&size, low), high): ((&i64, &Mixed), &Mixed)| plus(plus(size, low.number()), high.number());
    source.iter().zip(low).zip(high).map(padded).collect()
}

/// Whether a result of this shape has each size that follows from its source and the amounts.
pub(super) fn has_padded_shape(result: &[i64], padded: &[i64]) -> bool {
    join_shapes(result, padded).is_some_and(|joined| *joined == *result)
}

/// Builds a `pad` that takes over the region, the flag and the discardable attributes of `old`.
pub(super) fn rebuild(
    rewriter: &mut Rewriter<'_>,
    old: Op,
    source: Value,
    [low, high]: [&MixedList; 2],
    ty: Type,
) -> Value {
    let pad = Pad::new(rewriter, old);
    let (old_region, nofold, attrs) = (pad.region(), pad.nofold(), rewriter.discardable_attrs(old).to_vec());
    let new =
        Pad::build(rewriter, source, low, high).set(Pad::NOFOLD, nofold).attrs(attrs).result(ty).finish();
    let new = Pad::new(rewriter, new);
    let (region, result) = (new.region(), new.result());
    rewriter.take_blocks(old_region, region);
    result
}

fn verify(pad: Pad<'_>) -> Verdict {
    let [source, result] = [pad.source(), pad.result()].map(|tensor| Ranked::of(pad.body, tensor));
    let (low, high, rank) = (pad.low(), pad.high(), source.rank());
    pad.require(
        low.len() == rank && high.len() == rank,
        format_args!("needs {rank} low and {rank} high amounts"),
    )?;
    let padded = padded_shape(source.shape, &low, &high);
    pad.require(are_natural(&padded), "cannot give a negative size")?;
    if has_padded_shape(result.shape, &padded) {
        return Ok(());
    }
    let wanted = pad.ctx().type_to_string(result.with_shape(pad.ctx(), &padded));
    Err(pad.error(format_args!("needs a result that has the sizes of '{wanted}'")))
}

fn keeps_static_type(pad: Pad<'_>) -> bool {
    let keeps_type = pad.type_of(pad.source()) == pad.type_of(pad.result());
    keeps_type
        && Ranked::of(pad.body, pad.result()).is_static()
        && !pad.nofold()
        && !pad.crops()
        && is_pure(pad)
}

fn is_pure(pad: Pad<'_>) -> bool {
    pad.body.is_removable(pad.op)
}

fn cast_unpadded(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    ensure(pad.low().all_are(rewriter, 0) && pad.high().all_are(rewriter, 0), "it may add elements")?;
    ensure(!pad.nofold(), "it is marked nofold")?;
    let source = pad.source();
    ensure(source != pad.result(), "it pads itself")?;
    replace_and_cast(rewriter, op, rewriter.ty(source), |_| source)
}

/// The type of the result with the sizes that follow from this source and these amounts.
fn refined_type(pad: Pad<'_>, source: Value, [low, high]: [&MixedList; 2]) -> Result<Type, &'static str> {
    let result = Ranked::of(pad.body, pad.result());
    let padded = padded_shape(Ranked::of(pad.body, source).shape, low, high);
    let shape = join_shapes(result.shape, &padded).filter(|shape| are_natural(shape));
    Ok(result.with_shape(pad.ctx(), &shape.ok_or("the sizes contradict the result's type")?))
}

fn pad_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    let source = more_static(rewriter, pad.source()).ok_or("the source is no cast that forgets sizes")?;
    let (low, high) = (pad.low(), pad.high());
    let ty = refined_type(pad, source, [&low, &high])?;
    if ty == rewriter.ty(pad.result()) {
        rewriter.set_operand(op, Pad::SOURCE, source);
        return Ok(());
    }
    replace_and_cast(rewriter, op, ty, |rewriter| rebuild(rewriter, op, source, [&low, &high], ty))
}

/// Takes the sizes that the one user of the result asserts, unless something guards that.
fn absorb_later_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    ensure(rewriter.has_one_use(pad.result()), "the result has several uses")?;
    let cast = rewriter
        .users(pad.result())
        .find_map(|user| Cast::of(rewriter, user))
        .ok_or("the user is no cast")?;
    let (cast, ty) = (cast.op, rewriter.ty(cast.dest()));
    ensure(only_forgets(rewriter.ctx(), ty, rewriter.ty(pad.result())), "the cast forgets something")?;
    ensure(rewriter.block_of(cast) == rewriter.block_of(op), "the cast may not run")?;
    let (source, low, high) = (pad.source(), pad.low(), pad.high());
    let padded = rebuild(rewriter, op, source, [&low, &high], ty);
    rewriter.replace_op(cast, &[padded]);
    rewriter.erase_op(op);
    Ok(())
}

/// Makes the constant amounts static, if that makes a size of the result static.
fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    ensure(Ranked::of(rewriter, pad.result()).shape.contains(&DYNAMIC), "the result is static")?;
    let [low, high] = [pad.low(), pad.high()].map(|amounts| amounts.folded(rewriter, LEAST_STATIC));
    let (source, ty) = (pad.source(), refined_type(pad, pad.source(), [&low, &high])?);
    ensure(ty != rewriter.ty(pad.result()), "no size becomes static")?;
    replace_and_cast(rewriter, op, ty, |rewriter| rebuild(rewriter, op, source, [&low, &high], ty))
}
