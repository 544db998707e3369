//! Casts between float types, and between floats and integers.

use isopass_ir::def::{AttrConstraint, OpDef, OpKey};
use isopass_ir::num::{Float, FloatFormat, Int, Rounding};
use isopass_ir::{Attr, Body, Fold, Pattern, Type, Value, ensure, keywords, ops};

use super::elements::fold_unary;
use super::families::{CastRule, FIXED_INT_LIKE, FLOAT_LIKE, casting, element_width, verify_cast};
use super::flags::{CONTRACT, fastmath_attr};
use super::int_casts::{recast, recast_with};
use super::{Cast, EXTF, SITOFP, UITOFP};

keywords! {
    /// How a float is rounded to a narrower type.
    pub enum RoundingMode {
        ToNearestEven = 0 => "to_nearest_even",
        Downward = 1 => "downward",
        Upward = 2 => "upward",
        TowardZero = 3 => "toward_zero",
        ToNearestAway = 4 => "to_nearest_away",
    }
}

// The flags of these ops have no default, so they print even `fastmath<none>`.
ops! {
    /// Widens a float.
    pub op ExtF = "arith.extf": Cast {
        optional_prop fastmath as u64: fastmath_attr();
        .with(casting(FLOAT_LIKE, FLOAT_LIKE, CastRule::Widens))
        .format("$in (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .fold(fold_extension)
    }

    /// Rounds a float to a narrower type.
    pub op TruncF = "arith.truncf": Cast {
        optional_prop roundingmode as RoundingMode: rounding_mode();
        optional_prop fastmath as u64: fastmath_attr();
        .with(casting(FLOAT_LIKE, FLOAT_LIKE, CastRule::Narrows))
        .format("$in ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
        .fold(fold_truncation)
        .pattern(convert_directly("TruncFSIToFPToSIToFP", SITOFP))
        .pattern(convert_directly("TruncFUIToFPToUIToFP", UITOFP))
    }

    /// Widens a float and multiplies it by a scale.
    pub op ScalingExtF = "arith.scaling_extf": Cast {
        operand scale: FLOAT_LIKE;
        optional_prop fastmath as u64: fastmath_attr();
        .constrain(&["in", "out"], FLOAT_LIKE)
        .format(
            "$in `,` $scale (`fastmath` `` $fastmath^)? attr-dict \
             `:` type($in) `,` type($scale) `to` type($out)",
        )
        .verify(|this| verify_cast(&this, CastRule::Widens))
    }

    /// Divides a float by a scale and narrows it.
    pub op ScalingTruncF = "arith.scaling_truncf": Cast {
        operand scale: FLOAT_LIKE;
        optional_prop roundingmode as RoundingMode: rounding_mode();
        optional_prop fastmath as u64: fastmath_attr();
        .constrain(&["in", "out"], FLOAT_LIKE)
        .format(
            "$in `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict \
             `:` type($in) `,` type($scale) `to` type($out)",
        )
        .verify(|this| verify_cast(&this, CastRule::Narrows))
    }

    /// The float nearest to a signed integer.
    pub op SIToFP = "arith.sitofp": Cast {
        .with(casting(FIXED_INT_LIKE, FLOAT_LIKE, CastRule::Any))
        .fold(|this, constants| fold_from_int(&this, constants, true))
    }

    /// The float nearest to an unsigned integer.
    pub op UIToFP = "arith.uitofp": Cast {
        .with(casting(FIXED_INT_LIKE, FLOAT_LIKE, CastRule::Any))
        .fold(|this, constants| fold_from_int(&this, constants, false))
    }

    /// The whole part of a float, as a signed integer.
    pub op FPToSI = "arith.fptosi": Cast {
        .with(casting(FLOAT_LIKE, FIXED_INT_LIKE, CastRule::Any))
        .fold(|this, constants| fold_to_int(&this, constants, true))
    }

    /// The whole part of a float, as an unsigned integer.
    pub op FPToUI = "arith.fptoui": Cast {
        .with(casting(FLOAT_LIKE, FIXED_INT_LIKE, CastRule::Any))
        .fold(|this, constants| fold_to_int(&this, constants, false))
    }
}

pub(super) fn ops() -> [OpDef; 8] {
    [
        ExtF::definition(),
        TruncF::definition(),
        ScalingExtF::definition(),
        ScalingTruncF::definition(),
        SIToFP::definition(),
        UIToFP::definition(),
        FPToSI::definition(),
        FPToUI::definition(),
    ]
}

fn rounding_mode() -> AttrConstraint {
    AttrConstraint::keyword(RoundingMode::cases("rounding mode"), Type::I32)
}

fn fold_from_int(this: &Cast<'_>, constants: &[Option<Attr>], signed: bool) -> Fold {
    let convert = |value: &Int| {
        let format = format_of(this.body, this.out())?;
        let has_its_sign = format.has_sign() || !signed || !value.is_negative();
        has_its_sign.then(|| Float::from_int(format, value, signed))
    };
    fold_unary(this, constants, convert).into()
}

fn fold_to_int(this: &Cast<'_>, constants: &[Option<Attr>], signed: bool) -> Fold {
    let convert = |value: &Float| value.to_int(element_width(this.ctx(), this.result_type()), signed);
    fold_unary(this, constants, convert).into()
}

fn format_of(body: &Body, value: Value) -> Option<FloatFormat> {
    body.ctx().float_format(body.ctx().scalar_type(body.ty(value)))
}

/// Only a conversion that loses nothing is folded, so the rounding mode does not matter.
fn fold_constant(this: &Cast<'_>, constants: &[Option<Attr>]) -> Fold {
    let convert = |value: &Float| {
        let (converted, status) = value.convert(format_of(this.body, this.out())?, Rounding::NearestEven);
        (!status.loses_info()).then_some(converted)
    };
    fold_unary(this, constants, convert).into()
}

fn fold_extension(this: ExtF<'_>, constants: &[Option<Attr>]) -> Fold {
    let contracts = |fastmath: Option<u64>| fastmath.is_some_and(|flags| flags & CONTRACT != 0);
    if let Some(inner) = TruncF::defining(this.body, this.r#in())
        && this.type_of(inner.r#in()) == this.result_type()
        && contracts(this.fastmath())
        && contracts(inner.fastmath())
    {
        return inner.r#in().into();
    }
    fold_constant(&this, constants)
}

fn fold_truncation(this: TruncF<'_>, constants: &[Option<Attr>]) -> Fold {
    if let Some(original) = this.before(EXTF)
        && let (Some(narrow), Some(wide)) =
            (format_of(this.body, original), format_of(this.body, this.r#in()))
        && holds_all_of(wide, narrow)
    {
        if narrow.width() > element_width(this.ctx(), this.result_type()) {
            return recast(original);
        } else if this.type_of(original) == this.result_type() {
            return original.into();
        }
    }
    fold_constant(&this, constants)
}

fn holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool {
    wide.precision() >= narrow.precision()
        && wide.max_exponent() >= narrow.max_exponent()
        && wide.min_exponent() <= narrow.min_exponent()
        && (wide.has_negative_zero() || !narrow.has_negative_zero())
}

/// Converts an integer straight to the narrow type, where rounding twice gives the same as rounding once.
///
/// An `i16` goes through `f32` exactly. An `i64` does not, but on the way to `f16` all that `f32` rounds overflows
/// anyway. From `i64` through `f32` to `bf16`, the first rounding can make a tie for the second, so that stays.
fn convert_directly(name: &'static str, convert: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = TruncF::new(rewriter, op);
        let integer = this.before(convert).ok_or("the operand is not such a conversion")?;
        ensure(this.roundingmode().is_none(), "a rounding mode is given")?;
        let formats = format_of(rewriter, this.r#in()).zip(format_of(rewriter, this.out()));
        let (wide, narrow) = formats.ok_or("the types are not floats")?;
        let magnitude_bits =
            element_width(rewriter.ctx(), rewriter.ty(integer)) as i32 - i32::from(convert == SITOFP);
        // Up to this power of two the wide type holds every integer. Beyond, the narrow one must overflow anyway.
        let exact_bits = wide.max_exponent().min(wide.precision() as i32);
        let overflows_first = narrow.max_exponent() < exact_bits && wide.has_infinity();
        let rounds_once = wide.has_zero() && (magnitude_bits <= exact_bits || overflows_first);
        ensure(rounds_once, "the integer would be rounded twice")?;
        recast_with(rewriter, op, convert, integer)
    })
}
