//! Casts between integer types, to and from `index`, and `arith.bitcast`.

use isopass_ir::def::{OpDef, OpKey, Traits, TypeConstraint};
use isopass_ir::num::{Float, FloatFormat, Int};
use isopass_ir::{
    Attr, Body, Context, Fold, MatchResult, Op, Pattern, Rewriter, Type, TypeKind, Value, ensure, ops,
};

use super::elements::fold_unary;
use super::families::{CastRule, FIXED_INT_LIKE, casting, element_or_self, element_width, is_int_or_index};
use super::flags::{NO_OVERFLOW_FLAGS, NUW, overflow_attr};
use super::matching::{before_cast, feeder, fuse_locations, is_int, replace};
use super::{
    BITCAST, Binary, Cast, EXTSI, EXTUI, Exact, INDEX_CAST, INDEX_CASTUI, SHRSI, SHRUI, ShRSI, TRUNCI, cast,
    constant,
};

const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector, tensor or memref of those", |ctx, ty| {
        is_int_or_index(ctx, castable_element(ctx, ty))
    });
const BITCASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or float, or a vector, tensor or memref of those", |ctx, ty| {
        let element = castable_element(ctx, ty);
        ctx.is_signless_int(element) || ctx.float_format(element).is_some()
    });

ops! {
    /// Widens an integer with zeros.
    pub op ExtUI = "arith.extui": Cast {
        .with(casting(FIXED_INT_LIKE, FIXED_INT_LIKE, CastRule::Widens))
        .fold(|extend, constants| fold_extension(&extend, constants, EXTUI, Int::zext_or_trunc))
    }

    /// Widens an integer with its sign.
    pub op ExtSI = "arith.extsi": Cast {
        .with(casting(FIXED_INT_LIKE, FIXED_INT_LIKE, CastRule::Widens))
        .fold(|extend, constants| fold_extension(&extend, constants, EXTSI, Int::sext_or_trunc))
        .pattern(shortcut("ExtSIOfExtUI", EXTUI, EXTUI))
    }

    /// Keeps the low bits of an integer.
    pub op TruncI = "arith.trunci": Cast {
        prop overflowFlags as u64: overflow_attr() = NO_OVERFLOW_FLAGS;
        .with(casting(FIXED_INT_LIKE, FIXED_INT_LIKE, CastRule::Narrows))
        .format("$in (`overflow` `` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)")
        .fold(fold_truncation)
        .pattern(extend_less("TruncIExtSIToExtSI", EXTSI))
        .pattern(extend_less("TruncIExtUIToExtUI", EXTUI))
        .pattern(Pattern::new("TruncIShrSIToTrunciShrUI", take_high_bits).fed_by(Cast::IN, SHRSI))
    }

    /// Casts a signed integer to or from index.
    pub op IndexCast = "arith.index_cast": Cast {
        .with(casting(INDEX_CASTABLE, INDEX_CASTABLE, CastRule::ToOrFromIndex))
        .fold(|this, constants| fold_constant(&this, constants, Int::sext_or_trunc))
        .pattern(round_trip("IndexCastOfIndexCast", INDEX_CAST))
        .pattern(shortcut("IndexCastOfExtSI", EXTSI, INDEX_CAST))
    }

    /// Casts an unsigned integer to or from index.
    pub op IndexCastUI = "arith.index_castui": Cast {
        .with(casting(INDEX_CASTABLE, INDEX_CASTABLE, CastRule::ToOrFromIndex))
        .fold(|this, constants| fold_constant(&this, constants, Int::zext_or_trunc))
        .pattern(round_trip("IndexCastUIOfIndexCastUI", INDEX_CASTUI))
        .pattern(shortcut("IndexCastUIOfExtUI", EXTUI, INDEX_CASTUI))
    }

    /// Reads the same bits as another type.
    pub op Bitcast = "arith.bitcast": Cast {
        .with(casting(BITCASTABLE, BITCASTABLE, CastRule::KeepsWidth))
        .traits(Traits::CAST)
        .fold(|this, constants| constants[Cast::IN].and_then(|_| fold_bitcast(&this, constants)).into())
        .pattern(shortcut("BitcastOfBitcast", BITCAST, BITCAST))
        .pattern(crate::complex::arith_bitcast_pattern())
    }
}

pub(super) fn ops() -> [OpDef; 6] {
    [
        ExtUI::definition(),
        ExtSI::definition(),
        TruncI::definition(),
        IndexCast::definition(),
        IndexCastUI::definition(),
        Bitcast::definition(),
    ]
}

impl Cast<'_> {
    /// What its operand was before the cast of this name that defines it.
    #[inline(always)]
    pub(super) fn before(self, inner: OpKey) -> Option<Value> {
        before_cast(&self, self.r#in(), inner)
    }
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
    Fold::update(move |body, op| body.set_operand(op, Cast::IN, value))
}

type Resize = fn(&Int, u32) -> Int;

#[inline]
fn fold_constant(this: &Cast<'_>, constants: &[Option<Attr>], resize: Resize) -> Fold {
    fold_unary(this, constants, |value| Some(resize(value, width(this.body, this.out())))).into()
}

/// Two extensions of one kind are one.
fn fold_extension(this: &Cast<'_>, constants: &[Option<Attr>], key: OpKey, resize: Resize) -> Fold {
    this.before(key).map_or_else(|| fold_constant(this, constants, resize), recast)
}

fn fold_truncation(outer: TruncI<'_>, constants: &[Option<Attr>]) -> Fold {
    let body = outer.body;
    if let Some(original) = outer.before(EXTUI).or_else(|| outer.before(EXTSI)) {
        if width(body, original) > width(body, outer.out()) {
            return recast(original);
        } else if body.ty(original) == outer.result_type() {
            return original.into();
        }
    }
    if let Some(inner) = feeder(&outer, outer.r#in(), TRUNCI).map(|inner| TruncI::new(body, inner)) {
        // The op now also drops the bits that the inner one did, so it promises only what both did.
        let (original, kept) = (inner.r#in(), outer.overflow_flags() & inner.overflow_flags());
        return Fold::update(move |body, op| {
            body.set_operand(op, Cast::IN, original);
            body.set(op, TruncI::OVERFLOW_FLAGS, kept);
        });
    }
    fold_constant(&outer, constants, Int::zext_or_trunc)
}

fn fold_bitcast(this: &Cast<'_>, constants: &[Option<Attr>]) -> Option<Attr> {
    let format = |value| this.ctx().float_format(element_or_self(this.ctx(), this.type_of(value)));
    let bits = |value: &Float| Int::from_u128(value.format().width(), value.bits());
    match (format(this.r#in()), format(this.out())) {
        (None, None) => fold_unary(this, constants, |value: &Int| Some(value.clone())),
        (Some(_), None) => fold_unary(this, constants, |value| Some(bits(value))),
        (None, Some(to)) => fold_unary(this, constants, |value: &Int| exactly(to, value.to_u128()?)),
        (Some(_), Some(to)) => fold_unary(this, constants, |value: &Float| exactly(to, value.bits())),
    }
}

/// An `f80` constant cannot hold every bit pattern.
fn exactly(format: FloatFormat, bits: u128) -> Option<Float> {
    Some(Float::from_bits(format, bits)).filter(|value| value.bits() == bits)
}

/// Replaces a cast of an `inner` cast with one `direct` cast.
fn shortcut(name: &'static str, inner: OpKey, direct: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = Cast::new(rewriter, op);
        let original = this.before(inner).ok_or("the operand is not such a cast")?;
        recast_with(rewriter, op, direct, original)
    })
    .fed_by(Cast::IN, inner)
}

pub(super) fn recast_with(rewriter: &mut Rewriter<'_>, op: Op, key: OpKey, original: Value) -> MatchResult {
    let this = Cast::new(rewriter, op);
    let (skipped, ty) = (this.r#in(), this.result_type());
    fuse_locations(rewriter, op, &[skipped]);
    replace(rewriter, op, |rewriter| cast(rewriter, key, original, ty))
}

/// A truncation that drops only some of the bits that an extension added is a shorter extension.
fn extend_less(name: &'static str, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = Cast::new(rewriter, op);
        let original = this.before(extend).ok_or("the operand is not such an extension")?;
        let widens = width(rewriter, original) < width(rewriter, this.out());
        ensure(widens, "the result is no wider than what was extended")?;
        recast_with(rewriter, op, extend, original)
    })
    .fed_by(Cast::IN, extend)
}

/// A cast there and back does nothing, unless the type in between loses bits.
fn round_trip(name: &'static str, key: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = Cast::new(rewriter, op);
        let original = this.before(key).ok_or("the operand is not such a cast")?;
        let result = this.out();
        ensure(original != result && rewriter.ty(original) == rewriter.ty(result), "the types differ")?;
        let lossless = width(rewriter, this.r#in()) >= width(rewriter, original);
        ensure(lossless, "the first cast drops bits")?;
        replace(rewriter, op, |_| original)
    })
    .fed_by(Cast::IN, key)
}

/// A signed shift may be unsigned if the truncation drops all the bits that it shifts in.
fn take_high_bits(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let truncate = TruncI::new(rewriter, op);
    let shift = ShRSI::defining(rewriter, truncate.r#in()).ok_or("the operand is not a signed shift")?;
    let [value, amount] = shift.pair();
    let dropped = u64::from(width(rewriter, value) - width(rewriter, truncate.out()));
    let exact_fit = is_int(rewriter, amount, |amount| amount.to_u64() == Some(dropped));
    ensure(exact_fit, "the shift is not by the number of dropped bits")?;
    // After an unsigned shift, `nsw` needs a value that is not negative, which only `nuw` promised.
    let kept = if truncate.overflow_flags() & NUW == 0 { 0 } else { truncate.overflow_flags() };
    let (is_exact, wide, narrow) = (shift.is_exact(), rewriter.ty(value), truncate.result_type());
    fuse_locations(rewriter, op, &[amount]);
    let bits = rewriter.constant(amount).ok_or("the amount is not constant")?;
    let amount = constant(rewriter, bits);
    let high =
        Binary::build(rewriter, SHRUI, value, amount).set(Exact::IS_EXACT, is_exact).result(wide).value();
    Cast::build(rewriter, TRUNCI, high).set(TruncI::OVERFLOW_FLAGS, kept).result(narrow).replace(op);
    Ok(())
}
