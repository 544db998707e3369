//! Casts between integer types, to and from `index`, and `arith.bitcast`.

use isopass_ir::def::{OpDef, OpKey, Traits, TypeConstraint};
use isopass_ir::num::{Float, FloatFormat, Int};
use isopass_ir::{
    Attr, Body, Context, Fold, MatchResult, Op, Pattern, Rewriter, Type, TypeKind, Value, ensure,
};

use super::elements::fold_unary;
use super::families::{self, CastRule, FIXED_INT_LIKE, element_or_self, element_width, is_int_or_index};
use super::flags::{self, NUW};
use super::matching::{feeder, fuse_locations, is_int, pair, replace, result_type, source};
use super::{BITCAST, EXTSI, EXTUI, INDEX_CAST, INDEX_CASTUI, SHRSI, SHRUI, TRUNCI, cast, constant};

const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector, tensor or memref of those", |ctx, ty| {
        is_int_or_index(ctx, castable_element(ctx, ty))
    });
const BITCASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or float, or a vector, tensor or memref of those", |ctx, ty| {
        let element = castable_element(ctx, ty);
        ctx.is_signless_int(element) || ctx.float_format(element).is_some()
    });

pub(super) fn ops() -> [OpDef; 6] {
    let extension = |key, summary, resize: Resize| {
        families::cast(key, summary, [FIXED_INT_LIKE; 2], CastRule::Widens).fold(
            move |body, op, constants| {
                source(body, op, 0, key).map_or_else(|| fold_constant(body, op, constants, resize), recast)
            },
        )
    };
    let index_cast = |key, summary, resize: Resize| {
        families::cast(key, summary, [INDEX_CASTABLE; 2], CastRule::ToOrFromIndex)
            .fold(move |body, op, constants| fold_constant(body, op, constants, resize))
    };
    [
        extension(EXTUI, "Widens an integer with zeros", Int::zext_or_trunc),
        extension(EXTSI, "Widens an integer with its sign", Int::sext_or_trunc).pattern(shortcut(
            "ExtSIOfExtUI",
            EXTUI,
            EXTUI,
        )),
        families::cast(TRUNCI, "Keeps the low bits of an integer", [FIXED_INT_LIKE; 2], CastRule::Narrows)
            .prop(flags::overflow())
            .format("$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)")
            .fold(fold_truncation)
            .pattern(extend_less("TruncIExtSIToExtSI", EXTSI))
            .pattern(extend_less("TruncIExtUIToExtUI", EXTUI))
            .pattern(Pattern::new("TruncIShrSIToTrunciShrUI", take_high_bits).fed_by(0, SHRSI)),
        index_cast(INDEX_CAST, "Casts a signed integer to or from index", Int::sext_or_trunc)
            .pattern(round_trip("IndexCastOfIndexCast", INDEX_CAST))
            .pattern(shortcut("IndexCastOfExtSI", EXTSI, INDEX_CAST)),
        index_cast(INDEX_CASTUI, "Casts an unsigned integer to or from index", Int::zext_or_trunc)
            .pattern(round_trip("IndexCastUIOfIndexCastUI", INDEX_CASTUI))
            .pattern(shortcut("IndexCastUIOfExtUI", EXTUI, INDEX_CASTUI)),
        families::cast(
            BITCAST,
            "Reads the same bits as another type",
            [BITCASTABLE; 2],
            CastRule::KeepsWidth,
        )
        .traits(Traits::CAST)
        .fold(|body, op, constants| constants[0].and_then(|_| fold_bitcast(body, op, constants)).into())
        .pattern(shortcut("BitcastOfBitcast", BITCAST, BITCAST)),
    ]
}

/// The element of any shaped type but an unranked memref.
fn castable_element(ctx: &Context, ty: Type) -> Type {
    if matches!(ctx.type_kind(ty), TypeKind::UnrankedMemRef { .. }) { ty } else { element_or_self(ctx, ty) }
}

#[inline]
fn width(body: &Body, value: Value) -> u32 {
    element_width(body.ctx(), body.ty(value))
}

/// Has the op cast another value.
pub(super) fn recast(value: Value) -> Fold {
    Fold::update(move |body, op| body.set_operand(op, 0, value))
}

type Resize = fn(&Int, u32) -> Int;

#[inline]
fn fold_constant(body: &Body, op: Op, constants: &[Option<Attr>], resize: Resize) -> Fold {
    fold_unary(body, op, constants, |value| Some(resize(value, width(body, body.result(op, 0))))).into()
}

fn fold_truncation(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    if let Some(original) = source(body, op, 0, EXTUI).or_else(|| source(body, op, 0, EXTSI)) {
        if width(body, original) > width(body, body.result(op, 0)) {
            return recast(original);
        } else if body.ty(original) == result_type(body, op) {
            return original.into();
        }
    }
    if let Some(inner) = feeder(body, op, 0, TRUNCI) {
        // The op now also drops the bits that the inner one did, so it promises only what both did.
        let (original, kept) =
            (body.operand(inner, 0), flags::restricted(body, op, flags::of(body, inner, 0)));
        return Fold::update(move |body, op| {
            body.set_operand(op, 0, original);
            body.set_prop(op, 0, kept);
        });
    }
    fold_constant(body, op, constants, Int::zext_or_trunc)
}

fn fold_bitcast(body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Attr> {
    let format = |value| body.ctx().float_format(element_or_self(body.ctx(), body.ty(value)));
    let bits = |value: &Float| Int::from_u128(value.format().width(), value.bits());
    match (format(body.operand(op, 0)), format(body.result(op, 0))) {
        (None, None) => fold_unary(body, op, constants, |value: &Int| Some(value.clone())),
        (Some(_), None) => fold_unary(body, op, constants, |value| Some(bits(value))),
        (None, Some(to)) => fold_unary(body, op, constants, |value: &Int| exactly(to, value.to_u128()?)),
        (Some(_), Some(to)) => fold_unary(body, op, constants, |value: &Float| exactly(to, value.bits())),
    }
}

/// An `f80` constant cannot hold every bit pattern.
fn exactly(format: FloatFormat, bits: u128) -> Option<Float> {
    Some(Float::from_bits(format, bits)).filter(|value| value.bits() == bits)
}

/// Replaces a cast of an `inner` cast with one `direct` cast.
fn shortcut(name: &'static str, inner: OpKey, direct: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let original = source(rewriter, op, 0, inner).ok_or("the operand is not such a cast")?;
        recast_with(rewriter, op, direct, original)
    })
    .fed_by(0, inner)
}

pub(super) fn recast_with(rewriter: &mut Rewriter<'_>, op: Op, key: OpKey, original: Value) -> MatchResult {
    let ty = result_type(rewriter, op);
    fuse_locations(rewriter, op, &[rewriter.operand(op, 0)]);
    replace(rewriter, op, |rewriter| cast(rewriter, key, original, ty))
}

/// A truncation that drops only some of the bits that an extension added is a shorter extension.
fn extend_less(name: &'static str, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let original = source(rewriter, op, 0, extend).ok_or("the operand is not such an extension")?;
        let widens = width(rewriter, original) < width(rewriter, rewriter.result(op, 0));
        ensure(widens, "the result is no wider than what was extended")?;
        recast_with(rewriter, op, extend, original)
    })
    .fed_by(0, extend)
}

/// A cast there and back does nothing, unless the type in between loses bits.
fn round_trip(name: &'static str, key: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let original = source(rewriter, op, 0, key).ok_or("the operand is not such a cast")?;
        let result = rewriter.result(op, 0);
        ensure(original != result && rewriter.ty(original) == rewriter.ty(result), "the types differ")?;
        let lossless = width(rewriter, rewriter.operand(op, 0)) >= width(rewriter, original);
        ensure(lossless, "the first cast drops bits")?;
        replace(rewriter, op, |_| original)
    })
    .fed_by(0, key)
}

/// A signed shift may be unsigned if the truncation drops all the bits that it shifts in.
fn take_high_bits(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let shift = feeder(rewriter, op, 0, SHRSI).ok_or("the operand is not a signed shift")?;
    let [value, amount] = pair(rewriter, shift);
    let dropped = u64::from(width(rewriter, value) - width(rewriter, rewriter.result(op, 0)));
    let exact_fit = is_int(rewriter, amount, |amount| amount.to_u64() == Some(dropped));
    ensure(exact_fit, "the shift is not by the number of dropped bits")?;
    // After an unsigned shift, `nsw` needs a value that is not negative, which only `nuw` promised.
    let kept = if flags::of(rewriter, op, 0) & NUW == 0 { None } else { rewriter.prop(op, 0) };
    let (exact, wide, narrow) = (rewriter.prop(shift, 0), rewriter.ty(value), result_type(rewriter, op));
    fuse_locations(rewriter, op, &[amount]);
    let bits = rewriter.constant(amount).ok_or("the amount is not constant")?;
    let amount = constant(rewriter, bits);
    let high = rewriter.build(SHRUI).operands([value, amount]).prop(0, exact).result(wide).value();
    rewriter.build(TRUNCI).operand(high).prop(0, kept).result(narrow).replace(op);
    Ok(())
}
