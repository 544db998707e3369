//! The float ops that fold exactly in every format, and those that do not fold.

use isopass_ir::def::{OpDef, Traits};
use isopass_ir::num::{Float, Int, Rounding};
use isopass_ir::{Fold, OpRef, ops};

use crate::arith::elements::{all_are, fold_binary, fold_unary};
use crate::arith::families::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE, bools_like, elementwise};
use crate::arith::flags::{NO_FASTMATH, fastmath_attr};
use crate::arith::{FloatBinary, FloatUnary};

ops! {
    /// An op that tests what kind of number each float is.
    pub family FloatClass {
        operand operand: FLOAT_LIKE;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result result: BOOL_LIKE;
        .with(elementwise)
        .derived_type("result", "operand", bools_like)
        .format("$operand attr-dict `:` type($operand)")
    }

    /// A product plus a float, rounded once.
    pub op Fma = "math.fma" {
        operand a: FLOAT_LIKE;
        operand b: FLOAT_LIKE;
        operand c: FLOAT_LIKE;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result result: FLOAT_LIKE;
        .with(elementwise)
        .same_types(["a", "b", "c", "result"])
        .traits(Traits::COMPATIBLE_OPERANDS)
        .format("$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// A float, limited to a range.
    pub op ClampF = "math.clampf" {
        operand value: FLOAT_LIKE;
        operand min: FLOAT_LIKE;
        operand max: FLOAT_LIKE;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result result: FLOAT_LIKE;
        .with(elementwise)
        .same_types(["value", "min", "max", "result"])
        .traits(Traits::COMPATIBLE_OPERANDS)
        .format(
            "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        )
    }

    /// The sine and the cosine.
    pub op SinCos = "math.sincos" {
        operand operand: FLOAT_LIKE;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result sin: FLOAT_LIKE;
        result cos: FLOAT_LIKE;
        .with(elementwise)
        .traits(Traits::SAME_SHAPE)
        .same_types(["operand", "sin", "cos"])
        .named_results(&["sin", "cos"])
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)")
    }

    /// A float to the power of a signed integer.
    pub op FPowI = "math.fpowi" {
        operand lhs: FLOAT_LIKE;
        operand rhs: INT_LIKE;
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        result result: FLOAT_LIKE;
        .with(elementwise)
        .traits(Traits::SAME_SHAPE)
        .same_types(["lhs", "result"])
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
    }
}

pub(super) fn ops() -> [OpDef; 15] {
    [
        FloatUnary::define("math.absf", "The magnitude of a float").fold(|body, op, constants| {
            fold_unary(&OpRef::new(body, op), constants, |x: &Float| Some(x.abs())).into()
        }),
        FloatBinary::define("math.copysign", "One float with the sign of another").fold(
            |body, op, constants| {
                fold_binary(&OpRef::new(body, op), constants, |x: &Float, &y| Some(x.copysign(y))).into()
            },
        ),
        rounding("math.ceil", "Rounds up to a whole number", Rounding::TowardPositive),
        rounding("math.floor", "Rounds down to a whole number", Rounding::TowardNegative),
        rounding("math.roundeven", "The nearest whole number, ties to even", Rounding::NearestEven),
        class("math.isfinite", "Whether a float is neither infinite nor NaN", Float::is_finite),
        class("math.isinf", "Whether a float is infinite", Float::is_infinite),
        class("math.isnan", "Whether a float is NaN", Float::is_nan),
        class("math.isnormal", "Whether a float is finite, and neither zero nor subnormal", |x| {
            x.is_finite() && !x.is_zero() && !x.is_subnormal()
        }),
        FloatUnary::define("math.cbrt", "The cube root"),
        FloatUnary::define("math.rsqrt", "One over the square root"),
        Fma::definition(),
        ClampF::definition(),
        SinCos::definition(),
        FPowI::definition(),
    ]
}

fn class(name: &'static str, summary: &'static str, test: fn(Float) -> bool) -> OpDef {
    FloatClass::define(name, summary).fold(move |body, op, constants| {
        if !all_are(body, constants[FloatClass::OPERAND], |_: &Float| true) {
            return Fold::Unchanged;
        }
        fold_unary(&OpRef::new(body, op), constants, |&x| Some(Int::from_bool(test(x)))).into()
    })
}

fn rounding(name: &'static str, summary: &'static str, direction: Rounding) -> OpDef {
    FloatUnary::define(name, summary).fold(move |body, op, constants| {
        // The narrowest formats lack some whole numbers, and give a fraction in their place.
        let round = |x: &Float| Some(x.round_to_integral(direction)).filter(|whole| is_whole(*whole));
        fold_unary(&OpRef::new(body, op), constants, round).into()
    })
}

fn is_whole(x: Float) -> bool {
    x.format().has_infinity() || x.is_nan() || x.to_f64().fract() == 0.0
}
