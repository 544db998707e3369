//! Shuffles, interleaving, and parts of scalable vectors.

use isopass_dialects::llvm::StructType;
use isopass_dialects::vector::{
    Deinterleave, Interleave, POISON_INDEX, ScalableExtract, ScalableInsert, Shuffle, Vector,
};
use isopass_ir::def::OpKey;
use isopass_ir::{MatchResult, Op, Type, Value};
use isopass_passes::conversion::Converter;

use super::{ensure_row, lanes};
use crate::to_llvm::{LlvmTypes, emit};
use crate::vector::ensure_few_elements;

const INTERLEAVE: OpKey = OpKey::new("llvm.intr.vector.interleave2");
const DEINTERLEAVE: OpKey = OpKey::new("llvm.intr.vector.deinterleave2");
const EXTRACT: OpKey = OpKey::new("llvm.intr.vector.extract");
const INSERT: OpKey = OpKey::new("llvm.intr.vector.insert");

pub(super) fn convert_shuffle(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Shuffle::new(cx, op);
    let (first, second, picks, result) = (this.v1(), this.v2(), this.mask(), this.vector());
    let (shape, element) = (Vector::of(cx, first).shape(), Vector::of(cx, first).element);
    let (ty, sources) = (cx.converted_type(cx.ty(result))?, [cx.converted(first)?, cx.converted(second)?]);
    let first_length = shape.first().copied().unwrap_or(1);
    let origin =
        |pick| if pick < first_length { (sources[0], pick) } else { (sources[1], pick - first_length) };

    let value = if shape.len() > 1 {
        let empty = emit::poison(cx, ty);
        picks.iter().zip(0..).filter(|(pick, _)| **pick != POISON_INDEX).fold(
            empty,
            |whole, (&pick, place)| {
                let (source, index) = origin(pick);
                let part = emit::extract(cx, source, &[index]);
                emit::insert(cx, whole, part, &[place])
            },
        )
    } else if cx.ty(first) == cx.ty(second) && picks.iter().all(|&pick| i32::try_from(pick).is_ok()) {
        lanes::shuffle(cx, sources, picks.iter().copied())
    } else {
        let element = cx.converted_type(element)?;
        let pick = |&pick: &i64| match origin(pick) {
            (_, POISON_INDEX) => emit::poison(cx, element),
            (source, index) => lanes::element(cx, source, index),
        };
        let elements: Vec<Value> = picks.iter().map(pick).collect();
        lanes::row_of(cx, ty, &elements)
    };
    cx.replace_converted(op, &[value]);
    Ok(())
}

pub(super) fn convert_interleave(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Interleave::new(cx, op);
    let (lhs, rhs, result) = (this.lhs(), this.rhs(), this.result());
    ensure_row(cx, result)?;
    let dims = Vector::of(cx, result).dims;
    ensure_few_elements(&dims)?;
    let (ty, halves) = (cx.converted_type(cx.ty(result))?, [cx.converted(lhs)?, cx.converted(rhs)?]);
    let value = if dims[0].is_scalable {
        cx.build(INTERLEAVE).operands(halves).result(ty).value()
    } else {
        let half = dims[0].size / 2;
        lanes::shuffle(cx, halves, (0..half).flat_map(|lane| [lane, half + lane]))
    };
    cx.replace_converted(op, &[value]);
    Ok(())
}

pub(super) fn convert_deinterleave(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Deinterleave::new(cx, op);
    let (source, half) = (this.source(), cx.converted_type(cx.ty(this.res1()))?);
    ensure_row(cx, source)?;
    let dims = Vector::of(cx, source).dims;
    ensure_few_elements(&dims)?;
    let row = cx.converted(source)?;
    let halves = if dims[0].is_scalable {
        let pair_type = StructType::literal(cx.ctx(), &[half; 2]);
        let pair = cx.build(DEINTERLEAVE).operand(row).result(pair_type).value();
        [0, 1].map(|field| emit::extract(cx, pair, &[field]))
    } else {
        [0, 1].map(|first| lanes::shuffle(cx, [row; 2], (first..dims[0].size).step_by(2)))
    };
    cx.replace_converted(op, &halves);
    Ok(())
}

pub(super) fn convert_scalable_extract(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = ScalableExtract::new(cx, op);
    let (source, offset) = (this.source(), this.pos());
    move_part(cx, op, EXTRACT, &[source], offset)
}

pub(super) fn convert_scalable_insert(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = ScalableInsert::new(cx, op);
    let (whole, part, offset) = (this.dest(), this.value_to_store(), this.pos());
    move_part(cx, op, INSERT, &[whole, part], offset)
}

fn move_part(
    cx: &mut Converter<'_>,
    op: Op,
    intrinsic: OpKey,
    operands: &[Value],
    offset: i64,
) -> MatchResult {
    let (ty, operands) = (cx.converted_type(cx.ty(cx.result(op, 0)))?, cx.converted_all(operands)?);
    let offset = cx.ctx().i64_attr(Type::I64, offset);
    let value = cx.build(intrinsic).operands(operands).attr("pos", offset).result(ty).value();
    cx.replace_converted(op, &[value]);
    Ok(())
}
