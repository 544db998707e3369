//! Patterns that make one `pad` of two.

use isopass_ir::{Body, DYNAMIC, MatchResult, Mixed, MixedList, Op, Rewriter, ensure};

use super::pad::{has_padded_shape, padded_shape, rebuild};
use super::sizes::sum;
use super::types::Ranked;
use super::{ExtractSlice, Pad, producer, replace_by};
use crate::shaped::{LEAST_STATIC, index_value, plus};

/// Adds up the amounts of two `pad`s in a row that add the same value.
pub(super) fn join(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let second = Pad::new(rewriter, op);
    let first = producer(&second, second.source(), Pad::of).ok_or("the source is not padded")?;
    ensure(first.source() != first.result(), "the first pads itself")?;
    ensure(!first.nofold() && !second.nofold(), "one is marked nofold")?;
    let value = second.constant_padding();
    ensure(value.is_some() && value == first.constant_padding(), "they may add different values")?;
    ensure(!first.crops() && !second.crops(), "one cuts elements off")?;
    let (source, ty) = (first.source(), rewriter.ty(second.result()));
    let pairs = |second: MixedList, first: MixedList| -> Vec<[Mixed; 2]> {
        let [second, first] = [second, first].map(|amounts| amounts.folded(rewriter, LEAST_STATIC));
        second.iter().zip(first.iter()).map(|(&second, &first)| [second, first]).collect()
    };
    let (low, high) = (pairs(second.low(), first.low()), pairs(second.high(), first.high()));

    let overflows = |[a, b]: &[Mixed; 2]| a.number().max(0).checked_add(b.number().max(0)).is_none();
    ensure(!low.iter().chain(&high).any(overflows), "an amount overflows")?;
    let known = |pairs: &[[Mixed; 2]]| -> MixedList {
        pairs.iter().map(|[a, b]| plus(a.number(), b.number())).collect()
    };
    let padded = padded_shape(Ranked::of(rewriter, source).shape, &known(&low), &known(&high));
    ensure(
        has_padded_shape(Ranked::of(rewriter, second.result()).shape, &padded),
        "the result lacks static sizes",
    )?;
    let mut add = |pair: &[Mixed; 2]| match sum(rewriter, pair) {
        // Were two values to add up to a static amount, the result's type would have to change.
        total if pair.iter().any(|amount| amount.value().is_some()) => index_value(rewriter, total).into(),
        total => total,
    };
    let [high, low] = [high, low].map(|pairs| pairs.iter().map(&mut add).collect::<MixedList>());
    let joint = rebuild(rewriter, op, source, [&low, &high], ty);
    replace_by(rewriter, op, joint)
}

/// Makes one slice and one `pad` of a slice, a `pad`, a slice and a `pad` that work on different dimensions, as
/// tiling one dimension after another leaves them.
///
/// Taking `[16, 0] [%rows, 64]` and padding its rows to 8, then taking `[0, 4] [8, %columns]` of that and padding
/// its columns, is taking `[16, 4] [%rows, %columns]` and padding both.
pub(super) fn join_across_slice(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    const NO_CHAIN: &str = "the source is no slice of a padded slice";
    let body: &Body = rewriter;
    let second_pad = Pad::new(body, op);
    let second_slice = ExtractSlice::defining(body, second_pad.source()).ok_or(NO_CHAIN)?;
    let first_pad = producer(&second_pad, second_slice.source(), Pad::of).ok_or(NO_CHAIN)?;
    let first_slice = ExtractSlice::defining(body, first_pad.source()).ok_or(NO_CHAIN)?;
    ensure(!first_pad.nofold(), "the first pad is marked nofold")?;
    let (source, ty) = (first_slice.source(), body.ty(second_pad.result()));
    let (whole, middle) = (Ranked::of(body, source), Ranked::of(body, first_pad.result()));
    ensure(whole.rank() == Ranked::of(body, second_pad.source()).rank(), "a slice drops dimensions")?;
    let (first, mut joint) = (first_slice.slice(), second_slice.slice());
    ensure(first.strides.all_are(body, 1) && joint.strides.all_are(body, 1), "a stride is not 1")?;
    ensure(
        first_pad.low().all_are(body, 0) && second_pad.low().all_are(body, 0),
        "a pad adds at the low end",
    )?;
    let [first_value, second_value] =
        [first_pad, second_pad].map(|pad| body.constant(pad.constant_padding()?));
    ensure(first_value.is_some() && first_value == second_value, "they may add different values")?;

    let (first_high, low, mut high) = (first_pad.high(), second_pad.low(), second_pad.high());
    for dimension in 0..whole.rank() {
        let [first_pads, second_pads] = [&first_high, &high].map(|amounts| !amounts[dimension].is(body, 0));
        ensure(!(first_pads && second_pads), "both pad one dimension")?;
        if !second_pads && joint.offsets[dimension].is(body, 0) {
            joint.offsets[dimension] = first.offsets[dimension];
        } else {
            ensure(!first_pads && first.offsets[dimension].is(body, 0), "both slices may have an offset")?;
        }
        if first_pads {
            let padded_size = middle.shape[dimension];
            let takes_all = padded_size != DYNAMIC && joint.sizes[dimension].is(body, padded_size);
            ensure(takes_all, "the second slice may take a part of a padded dimension")?;
            (joint.sizes[dimension], high[dimension]) = (first.sizes[dimension], first_high[dimension]);
        } else if !second_pads {
            high[dimension] = Mixed::Static(0);
        }
    }
    let shape = joint.sizes.numbers();
    ensure(joint.overrun(whole.shape).is_none(), "the joint slice is out of bounds")?;
    let fits =
        has_padded_shape(Ranked::of(body, second_pad.result()).shape, &padded_shape(&shape, &low, &high));
    ensure(fits, "the result lacks static sizes")?;

    let slice_type = whole.with_shape(body.ctx(), &shape);
    let slice = ExtractSlice::build(rewriter, source, &joint.offsets, &joint.sizes, &joint.strides);
    let slice = slice.result(slice_type).value();
    let padded = rebuild(rewriter, op, slice, [&low, &high], ty);
    replace_by(rewriter, op, padded)
}
