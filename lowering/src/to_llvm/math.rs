//! The `math` dialect. Ops for which LLVM has no intrinsic, such as `erf`, stay.

use isopass_dialects::llvm::{self, StructType};
use isopass_dialects::math;
use isopass_ir::def::OpKey;
use isopass_ir::{Type, ensure};
use isopass_passes::conversion::ConversionPattern;

use super::counterpart::{instantiate, replace_with_spec};
use super::elementwise::ensure_computable;
use super::{Counterpart, LlvmTypes, elementwise, emit};

const COUNTERPARTS: &[(&str, &str)] = &[
    ("math.absf", "llvm.intr.fabs"),
    ("math.absi", "llvm.intr.abs"),
    ("math.acos", "llvm.intr.acos"),
    ("math.asin", "llvm.intr.asin"),
    ("math.atan", "llvm.intr.atan"),
    ("math.atan2", "llvm.intr.atan2"),
    ("math.ceil", "llvm.intr.ceil"),
    ("math.copysign", "llvm.intr.copysign"),
    ("math.cos", "llvm.intr.cos"),
    ("math.cosh", "llvm.intr.cosh"),
    ("math.ctlz", "llvm.intr.ctlz"),
    ("math.ctpop", "llvm.intr.ctpop"),
    ("math.cttz", "llvm.intr.cttz"),
    ("math.exp", "llvm.intr.exp"),
    ("math.exp2", "llvm.intr.exp2"),
    ("math.floor", "llvm.intr.floor"),
    ("math.fma", "llvm.intr.fma"),
    ("math.log", "llvm.intr.log"),
    ("math.log10", "llvm.intr.log10"),
    ("math.log2", "llvm.intr.log2"),
    ("math.powf", "llvm.intr.pow"),
    ("math.round", "llvm.intr.round"),
    ("math.roundeven", "llvm.intr.roundeven"),
    ("math.sin", "llvm.intr.sin"),
    ("math.sinh", "llvm.intr.sinh"),
    ("math.sqrt", "llvm.intr.sqrt"),
    ("math.tan", "llvm.intr.tan"),
    ("math.tanh", "llvm.intr.tanh"),
    ("math.trunc", "llvm.intr.trunc"),
];

/// The masks that `llvm.intr.is.fpclass` takes. Its bits are: two kinds of NaN, then the negative infinity, normal
/// numbers, subnormal numbers and zero, then the positive ones of those in the opposite order.
const CLASS_TESTS: [(&str, i64); 4] = [
    ("math.isnan", 0b00_0000_0011),
    ("math.isinf", 0b10_0000_0100),
    ("math.isnormal", 0b01_0000_1000),
    ("math.isfinite", 0b01_1111_1000),
];

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    let mut patterns = types.each_one_to_one(COUNTERPARTS);
    patterns.extend([expm1(types), rsqrt(types), sincos(types), fpowi(types)]);
    patterns.extend(CLASS_TESTS.map(|(name, mask)| class_test(types, OpKey::new(name), mask)));
    patterns.extend(types.options().approximate_log1p.then(|| log1p(types)));
    patterns
}

fn intrinsic(name: &'static str) -> Counterpart {
    Counterpart::new(OpKey::new(name))
}

/// `exp(x) - 1`
fn expm1(types: &LlvmTypes) -> ConversionPattern {
    let (exp, subtract) = (intrinsic("llvm.intr.exp"), Counterpart::new(llvm::FSub::KEY));
    types.pattern(OpKey::new("math.expm1"), move |cx, _, op| {
        let (exp, subtract) = (exp.spec(cx, op), subtract.spec(cx, op));
        elementwise(cx, op, |rewriter, operands, types| {
            let one = emit::float(rewriter, types[0], 1.0);
            let power = instantiate(rewriter, &exp, operands, types[0]);
            [instantiate(rewriter, &subtract, &[power, one], types[0])]
        })
    })
}

/// `log(1 + x)`
fn log1p(types: &LlvmTypes) -> ConversionPattern {
    let (add, log) = (Counterpart::new(llvm::FAdd::KEY), intrinsic("llvm.intr.log"));
    types.pattern(OpKey::new("math.log1p"), move |cx, _, op| {
        let (add, log) = (add.spec(cx, op), log.spec(cx, op));
        elementwise(cx, op, |rewriter, operands, types| {
            let one = emit::float(rewriter, types[0], 1.0);
            let sum = instantiate(rewriter, &add, &[one, operands[0]], types[0]);
            [instantiate(rewriter, &log, &[sum], types[0])]
        })
    })
}

/// `1 / sqrt(x)`
fn rsqrt(types: &LlvmTypes) -> ConversionPattern {
    let (sqrt, divide) = (intrinsic("llvm.intr.sqrt"), Counterpart::new(llvm::FDiv::KEY));
    types.pattern(OpKey::new("math.rsqrt"), move |cx, _, op| {
        let (sqrt, divide) = (sqrt.spec(cx, op), divide.spec(cx, op));
        elementwise(cx, op, |rewriter, operands, types| {
            let one = emit::float(rewriter, types[0], 1.0);
            let root = instantiate(rewriter, &sqrt, operands, types[0]);
            [instantiate(rewriter, &divide, &[one, root], types[0])]
        })
    })
}

fn sincos(types: &LlvmTypes) -> ConversionPattern {
    let sincos = intrinsic("llvm.intr.sincos");
    types.pattern(math::SinCos::KEY, move |cx, _, op| {
        let sincos = sincos.spec(cx, op);
        elementwise(cx, op, |rewriter, operands, types| {
            let pair = StructType::literal(rewriter.ctx(), types);
            let both = instantiate(rewriter, &sincos, operands, pair);
            [0, 1].map(|field| emit::extract(rewriter, both, &[field]))
        })
    })
}

fn fpowi(types: &LlvmTypes) -> ConversionPattern {
    let powi = intrinsic("llvm.intr.powi");
    types.pattern(math::FPowI::KEY, move |cx, _, op| {
        ensure_computable(cx, op)?;
        let exponent = cx.ty(math::FPowI::new(cx, op).rhs());
        ensure(cx.ctx().scalar_type(exponent) == exponent, "LLVM's powi takes no vector of exponents")?;
        powi.redefine(cx, op)
    })
}

fn class_test(types: &LlvmTypes, root: OpKey, mask: i64) -> ConversionPattern {
    let test = intrinsic("llvm.intr.is.fpclass");
    types.pattern(root, move |cx, _, op| {
        ensure_computable(cx, op)?;
        let (ctx, mut spec) = (cx.ctx(), test.spec(cx, op));
        spec.set_attr(ctx, ctx.ident("bit"), ctx.i64_attr(Type::I32, mask));
        replace_with_spec(cx, op, &spec)
    })
}
