//! The `arith` dialect.

use isopass_dialects::arith::{self, RoundingMode};
use isopass_dialects::llvm::{self, StructType};
use isopass_ir::def::OpKey;
use isopass_ir::{MatchResult, Op, Rewriter, Type, TypeKind, Value, ensure};
use isopass_passes::conversion::{ConversionPattern, Converter};

use super::counterpart::replace_with_spec;
use super::elementwise::ensure_computable;
use super::{Counterpart, LlvmTypes, division, elementwise, emit};

const COUNTERPARTS: &[(&str, &str)] = &[
    ("arith.addf", "llvm.fadd"),
    ("arith.addi", "llvm.add"),
    ("arith.andi", "llvm.and"),
    ("arith.cmpf", "llvm.fcmp"),
    ("arith.cmpi", "llvm.icmp"),
    ("arith.divf", "llvm.fdiv"),
    ("arith.divsi", "llvm.sdiv"),
    ("arith.divui", "llvm.udiv"),
    ("arith.extf", "llvm.fpext"),
    ("arith.extsi", "llvm.sext"),
    ("arith.extui", "llvm.zext"),
    ("arith.fptosi", "llvm.fptosi"),
    ("arith.fptoui", "llvm.fptoui"),
    ("arith.maximumf", "llvm.intr.maximum"),
    ("arith.maxnumf", "llvm.intr.maxnum"),
    ("arith.maxsi", "llvm.intr.smax"),
    ("arith.maxui", "llvm.intr.umax"),
    ("arith.minimumf", "llvm.intr.minimum"),
    ("arith.minnumf", "llvm.intr.minnum"),
    ("arith.minsi", "llvm.intr.smin"),
    ("arith.minui", "llvm.intr.umin"),
    ("arith.mulf", "llvm.fmul"),
    ("arith.muli", "llvm.mul"),
    ("arith.negf", "llvm.fneg"),
    ("arith.ori", "llvm.or"),
    ("arith.remf", "llvm.frem"),
    ("arith.remsi", "llvm.srem"),
    ("arith.remui", "llvm.urem"),
    ("arith.shli", "llvm.shl"),
    ("arith.shrsi", "llvm.ashr"),
    ("arith.shrui", "llvm.lshr"),
    ("arith.sitofp", "llvm.sitofp"),
    ("arith.subf", "llvm.fsub"),
    ("arith.subi", "llvm.sub"),
    ("arith.trunci", "llvm.trunc"),
    ("arith.uitofp", "llvm.uitofp"),
    ("arith.xori", "llvm.xor"),
];

const ADD_WITH_CARRY: OpKey = OpKey::new("llvm.intr.uadd.with.overflow");
const ROUNDING_TRUNCATION: OpKey = OpKey::new("llvm.intr.experimental.constrained.fptrunc");

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    let [constant, select, bitcast, truncation] =
        [llvm::Constant::KEY, llvm::Select::KEY, llvm::Bitcast::KEY, llvm::FPTrunc::KEY]
            .map(Counterpart::new);
    let mut patterns = types.each_one_to_one(COUNTERPARTS);
    patterns.extend([
        types.pattern(arith::CONSTANT, move |cx, _, op| convert_constant(cx, op, &constant)),
        types.pattern(arith::SELECT, move |cx, _, op| select.replace(cx, op)),
        types.pattern(arith::BITCAST, move |cx, _, op| convert_bitcast(cx, op, &bitcast)),
        types.pattern(arith::TRUNCF, move |cx, _, op| convert_truncf(cx, op, &truncation)),
        resizing(types, arith::INDEX_CAST, llvm::SExt::KEY),
        resizing(types, arith::INDEX_CASTUI, llvm::ZExt::KEY),
        division::pattern(types, arith::CEILDIVUI, division::unsigned_ceiling),
        division::pattern(types, arith::CEILDIVSI, division::signed_ceiling),
        division::pattern(types, arith::FLOORDIVSI, division::signed_floor),
        types.pattern(arith::ADDUI_EXTENDED, |cx, _, op| elementwise(cx, op, sum_and_carry)),
        extended_product(types, arith::MULSI_EXTENDED, llvm::SExt::KEY),
        extended_product(types, arith::MULUI_EXTENDED, llvm::ZExt::KEY),
    ]);
    patterns
}

fn convert_constant(cx: &mut Converter<'_>, op: Op, constant: &Counterpart) -> MatchResult {
    let ty = cx.ty(arith::Constant::new(cx, op).result());
    let is_buffer =
        cx.ctx().element_type(ty).is_some() && !matches!(cx.ctx().type_kind(ty), TypeKind::Vector { .. });
    ensure(!is_buffer, "only scalars and vectors can be constants")?;
    constant.redefine(cx, op)
}

/// Nothing is left to do between memrefs, or between a small float and the integer that holds it.
fn convert_bitcast(cx: &mut Converter<'_>, op: Op, bitcast: &Counterpart) -> MatchResult {
    let cast = arith::Cast::new(cx, op);
    let (input, output) = (cast.r#in(), cast.out());
    if cx.converted_type(cx.ty(input))? != cx.converted_type(cx.ty(output))? {
        return bitcast.replace(cx, op);
    }
    let input = cx.converted(input)?;
    cx.replace_converted(op, &[input]);
    Ok(())
}

fn convert_truncf(cx: &mut Converter<'_>, op: Op, plain: &Counterpart) -> MatchResult {
    ensure_computable(cx, op)?;
    let rounding = match arith::TruncF::new(cx, op).roundingmode() {
        None => return plain.replace(cx, op),
        Some(RoundingMode::ToNearestEven) => llvm::RoundingMode::ToNearest,
        Some(RoundingMode::Downward) => llvm::RoundingMode::Downward,
        Some(RoundingMode::Upward) => llvm::RoundingMode::Upward,
        Some(RoundingMode::TowardZero) => llvm::RoundingMode::TowardZero,
        Some(RoundingMode::ToNearestAway) => llvm::RoundingMode::ToNearestAway,
    };
    let (ctx, mut spec) = (cx.ctx(), Counterpart::new(ROUNDING_TRUNCATION).spec(cx, op));
    let ignore = llvm::ExceptionBehavior::Ignore as i64;
    for (name, case) in [("roundingmode", rounding as i64), ("fpExceptionBehavior", ignore)] {
        spec.set_attr(ctx, ctx.ident(name), ctx.i64_attr(Type::I64, case));
    }
    replace_with_spec(cx, op, &spec)
}

/// The pattern for a cast to or from `index`.
pub(super) fn resizing(types: &LlvmTypes, root: OpKey, extension: OpKey) -> ConversionPattern {
    types.pattern(root, move |cx, _, op| {
        elementwise(cx, op, |rewriter, operands, types| {
            [emit::resize(rewriter, extension, operands[0], types[0])]
        })
    })
}

fn sum_and_carry(rewriter: &mut Rewriter<'_>, operands: &[Value], types: &[Type]) -> [Value; 2] {
    let pair = StructType::literal(rewriter.ctx(), types);
    let both = rewriter.build(ADD_WITH_CARRY).operands(operands.iter().copied()).result(pair).value();
    [0, 1].map(|field| emit::extract(rewriter, both, &[field]))
}

/// Multiplies at twice the width, and gives the halves.
fn extended_product(types: &LlvmTypes, root: OpKey, extension: OpKey) -> ConversionPattern {
    types.pattern(root, move |cx, _, op| {
        let scalar = cx.converted_type(cx.ctx().scalar_type(cx.ty(cx.operand(op, 0))))?;
        let width = cx.ctx().int_width(scalar).ok_or("it does not multiply integers")?;
        ensure((1..1 << 23).contains(&width), "no integer is twice as wide")?;
        elementwise(cx, op, |rewriter, operands, types| {
            let (ctx, narrow) = (rewriter.ctx(), types[0]);
            let wide = ctx.with_element_type(narrow, ctx.int_type(2 * width));
            let [lhs, rhs] =
                [operands[0], operands[1]].map(|value| emit::cast(rewriter, extension, value, wide));
            let product = emit::binary(rewriter, llvm::Mul::KEY, lhs, rhs);
            let low = emit::cast(rewriter, llvm::Trunc::KEY, product, narrow);
            let distance = emit::integer(rewriter, wide, width.into());
            let shifted = emit::binary(rewriter, llvm::LShr::KEY, product, distance);
            [low, emit::cast(rewriter, llvm::Trunc::KEY, shifted, narrow)]
        })
    })
}
