//! The functions that are folded by the host's C library, as in mlir-opt: only for `f32` and `f64`, and with
//! the last bit that this library gives.

use isopass_ir::OpRef;
use isopass_ir::def::OpDef;
use isopass_ir::num::{Float, FloatFormat};

use super::c_library as c;
use crate::arith::elements::{fold_binary, fold_unary};
use crate::arith::{FloatBinary, FloatUnary};

/// The arguments for which a function is folded.
type Domain = fn(Float) -> bool;
/// An op's name, summary and domain, and its function for each of the two types.
type Function = (&'static str, &'static str, Domain, fn(f32) -> f32, fn(f64) -> f64);

const ALL: Domain = |_| true;
const NOT_NEGATIVE: Domain = |x| !x.is_negative();
const FROM_MINUS_ONE: Domain = |x| !Float::one(x.format()).add(x).is_negative();

const FUNCTIONS: [Function; 24] = [
    ("math.acos", "The inverse cosine", ALL, f32::acos, f64::acos),
    ("math.acosh", "The inverse hyperbolic cosine", ALL, |x| c::acoshf(x), |x| c::acosh(x)),
    ("math.asin", "The inverse sine", ALL, f32::asin, f64::asin),
    ("math.asinh", "The inverse hyperbolic sine", ALL, |x| c::asinhf(x), |x| c::asinh(x)),
    ("math.atan", "The inverse tangent", ALL, f32::atan, f64::atan),
    ("math.atanh", "The inverse hyperbolic tangent", ALL, |x| c::atanhf(x), |x| c::atanh(x)),
    ("math.cos", "The cosine", ALL, f32::cos, f64::cos),
    ("math.cosh", "The hyperbolic cosine", ALL, f32::cosh, f64::cosh),
    ("math.erf", "The error function", ALL, |x| c::erff(x), |x| c::erf(x)),
    ("math.erfc", "One minus the error function", ALL, |x| c::erfcf(x), |x| c::erfc(x)),
    ("math.exp", "A power of e", ALL, f32::exp, f64::exp),
    ("math.exp2", "A power of two", ALL, f32::exp2, f64::exp2),
    ("math.expm1", "A power of e, minus one", ALL, f32::exp_m1, f64::exp_m1),
    ("math.log", "The natural logarithm", NOT_NEGATIVE, f32::ln, f64::ln),
    ("math.log10", "The logarithm to base ten", NOT_NEGATIVE, f32::log10, f64::log10),
    ("math.log1p", "The natural logarithm of one plus a float", FROM_MINUS_ONE, f32::ln_1p, f64::ln_1p),
    ("math.log2", "The logarithm to base two", NOT_NEGATIVE, f32::log2, f64::log2),
    ("math.round", "The nearest whole number, ties away from zero", ALL, f32::round, f64::round),
    ("math.sin", "The sine", ALL, f32::sin, f64::sin),
    ("math.sinh", "The hyperbolic sine", ALL, f32::sinh, f64::sinh),
    ("math.sqrt", "The square root", NOT_NEGATIVE, f32::sqrt, f64::sqrt),
    ("math.tan", "The tangent", ALL, f32::tan, f64::tan),
    ("math.tanh", "The hyperbolic tangent", ALL, f32::tanh, f64::tanh),
    ("math.trunc", "The whole part of a float", ALL, f32::trunc, f64::trunc),
];

pub(super) fn ops() -> impl Iterator<Item = OpDef> {
    let unary = FUNCTIONS.into_iter().map(|(name, summary, domain, single, double)| {
        FloatUnary::define(name, summary).fold(move |body, op, constants| {
            let compute = |&x: &Float| on_host([x], |[x]| single(x), |[x]| double(x)).filter(|_| domain(x));
            fold_unary(&OpRef::new(body, op), constants, compute).into()
        })
    });
    let power =
        FloatBinary::define("math.powf", "A float to the power of a float").fold(|body, op, constants| {
            fold_binary(&OpRef::new(body, op), constants, |&x, &y| {
                on_host([x, y], |[x, y]| x.powf(y), |[x, y]| x.powf(y))
            })
            .into()
        });
    let angle =
        FloatBinary::define("math.atan2", "The angle of the point (rhs, lhs)").fold(|body, op, constants| {
            // Lowerings disagree at the origin: C gives zero or pi, and a polynomial approximation NaN.
            let compute = |&y: &Float, &x: &Float| {
                on_host([y, x], |[y, x]| y.atan2(x), |[y, x]| y.atan2(x))
                    .filter(|_| !x.is_zero() || !y.is_zero())
            };
            fold_binary(&OpRef::new(body, op), constants, compute).into()
        });
    unary.chain([power, angle])
}

fn on_host<const N: usize>(
    arguments: [Float; N],
    single: impl FnOnce([f32; N]) -> f32,
    double: impl FnOnce([f64; N]) -> f64,
) -> Option<Float> {
    let format = arguments[0].format();
    let bits = match format {
        FloatFormat::F32 => single(arguments.map(|x| f32::from_bits(x.bits() as u32))).to_bits().into(),
        FloatFormat::F64 => double(arguments.map(Float::to_f64)).to_bits().into(),
        _ => return None,
    };
    Some(Float::from_bits(format, bits))
}
