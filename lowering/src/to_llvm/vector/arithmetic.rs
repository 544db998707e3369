//! Reductions, and the other ops that compute on a row.

use isopass_dialects::llvm::{self, ICmpPredicate, fastmath};
use isopass_dialects::vector::{CombiningKind, Reduction, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::{MatchResult, Op, Type, ensure};
use isopass_passes::conversion::Converter;

use super::{ensure_row, ensure_unmasked, lanes};
use crate::to_llvm::counterpart::fastmath_flags;
use crate::to_llvm::elementwise::ensure_computable;
use crate::to_llvm::{LlvmTypes, emit};
use crate::vector::ensure_few_elements;

const FMULADD: OpKey = OpKey::new("llvm.intr.fmuladd");
const VSCALE: OpKey = OpKey::new("llvm.intr.vscale");
const STEP_VECTOR: OpKey = OpKey::new("llvm.intr.stepvector");

/// How a reduction takes in its accumulator.
enum Accumulation {
    /// As its first operand, which is this number if there is none.
    Start(f64),
    /// By another op.
    After(&'static str),
}

fn intrinsics(kind: CombiningKind, is_float: bool) -> (&'static str, Accumulation) {
    use Accumulation::{After, Start};
    match kind {
        CombiningKind::Add if is_float => ("llvm.intr.vector.reduce.fadd", Start(0.0)),
        CombiningKind::Mul if is_float => ("llvm.intr.vector.reduce.fmul", Start(1.0)),
        CombiningKind::Add => ("llvm.intr.vector.reduce.add", After("llvm.add")),
        CombiningKind::Mul => ("llvm.intr.vector.reduce.mul", After("llvm.mul")),
        CombiningKind::And => ("llvm.intr.vector.reduce.and", After("llvm.and")),
        CombiningKind::Or => ("llvm.intr.vector.reduce.or", After("llvm.or")),
        CombiningKind::Xor => ("llvm.intr.vector.reduce.xor", After("llvm.xor")),
        CombiningKind::MinUI => ("llvm.intr.vector.reduce.umin", After("llvm.intr.umin")),
        CombiningKind::MinSI => ("llvm.intr.vector.reduce.smin", After("llvm.intr.smin")),
        CombiningKind::MaxUI => ("llvm.intr.vector.reduce.umax", After("llvm.intr.umax")),
        CombiningKind::MaxSI => ("llvm.intr.vector.reduce.smax", After("llvm.intr.smax")),
        CombiningKind::MinNumF => ("llvm.intr.vector.reduce.fmin", After("llvm.intr.minnum")),
        CombiningKind::MaxNumF => ("llvm.intr.vector.reduce.fmax", After("llvm.intr.maxnum")),
        CombiningKind::MinimumF => ("llvm.intr.vector.reduce.fminimum", After("llvm.intr.minimum")),
        CombiningKind::MaximumF => ("llvm.intr.vector.reduce.fmaximum", After("llvm.intr.maximum")),
    }
}

pub(super) fn convert_reduction(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    ensure_unmasked(cx, op)?;
    ensure_computable(cx, op)?;
    let this = Reduction::new(cx, op);
    let (kind, row, accumulator, mut flags) =
        (this.kind(), this.vector(), this.acc(), fastmath_flags(this.fastmath()));
    let (ty, row) = (cx.converted_type(cx.ty(this.dest()))?, cx.converted(row)?);
    let accumulator = accumulator.map(|accumulator| cx.converted(accumulator)).transpose()?;
    let is_float = cx.ctx().float_format(ty).is_some();
    let (name, accumulation) = intrinsics(kind, is_float);
    let (start, after) = match accumulation {
        Accumulation::Start(neutral) => {
            (Some(accumulator.unwrap_or_else(|| emit::float(cx, ty, neutral))), None)
        }
        Accumulation::After(combine) => (None, accumulator.map(|accumulator| (combine, accumulator))),
    };
    if start.is_some() && types.options().reassociate_reductions {
        flags |= fastmath::REASSOCIATE;
    }
    let slot = cx.ctx().op_info(cx.ctx().op_name(name)).prop_slot(b"fastmathFlags");
    let mut reduction = cx.build(name).operands(start).operand(row).result(ty);
    if let Some(slot) = slot {
        reduction = reduction.set(slot, flags);
    }
    let mut value = reduction.value();
    if let Some((combine, accumulator)) = after {
        value = cx.build(combine).operand(accumulator).operand(value).result(ty).value();
    }
    cx.replace_converted(op, &[value]);
    Ok(())
}

pub(super) fn convert_fma(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    ensure_computable(cx, op)?;
    convert_to(cx, op, FMULADD)
}

pub(super) fn convert_bitcast(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let [from, to] = [cx.operand(op, 0), cx.result(op, 0)].map(|value| Vector::of(cx, value));
    let is_number = |ty| cx.ctx().storage_width(ty).is_some() || cx.ctx().float_format(ty).is_some();
    ensure(is_number(from.element) && is_number(to.element), "its elements are not numbers")?;
    ensure(from.is_scalable() == to.is_scalable(), "only one of its vectors is scalable")?;
    convert_to(cx, op, llvm::Bitcast::KEY)
}

pub(super) fn convert_vscale(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    convert_to(cx, op, VSCALE)
}

pub(super) fn convert_step(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    convert_to(cx, op, STEP_VECTOR)
}

/// For an op with the same operands, and a result that is a scalar or a row.
fn convert_to(cx: &mut Converter<'_>, op: Op, counterpart: OpKey) -> MatchResult {
    ensure_row(cx, cx.result(op, 0))?;
    let (ty, operands) = (cx.converted_type(cx.ty(cx.result(op, 0)))?, cx.converted_operands(op)?);
    let value = cx.build(counterpart).operands(operands).result(ty).value();
    cx.replace_converted(op, &[value]);
    Ok(())
}

pub(super) fn convert_scalable_mask(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let mask = Vector::of(cx, cx.result(op, 0));
    ensure(mask.rank() == 1 && mask.is_scalable(), "it is not a scalable row")?;
    ensure_few_elements(&mask.dims)?;
    let bound = cx.converted(cx.operand(op, 0))?;
    let lane: Type = cx.ty(bound);
    let ty = Vector { element: lane, ..mask }.intern(cx.ctx());
    let (numbers, bounds) = (cx.build(STEP_VECTOR).result(ty).value(), lanes::splat(cx, ty, bound));
    let value = emit::compare(cx, ICmpPredicate::Slt, numbers, bounds);
    cx.replace_converted(op, &[value]);
    Ok(())
}
