//! Loads, stores, and hints about them.

use isopass_dialects::{llvm, memref};
use isopass_ir::def::OpKey;
use isopass_ir::{MatchResult, Op, Rewriter, Type, Value};
use isopass_passes::conversion::Converter;

use crate::to_llvm::{Descriptor, LlvmTypes, emit};

const PREFETCH: OpKey = OpKey::new("llvm.intr.prefetch");

pub(super) fn convert_load(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let load = memref::Load::new(cx, op);
    let (memref, indices) = (load.memref(), load.indices().to_vec());
    let (alignment, is_nontemporal) = (load.alignment(), load.nontemporal());
    let (descriptor, indices) = (Descriptor::of(cx, types, memref)?, cx.converted_all(&indices)?);
    let address = descriptor.address_in_bounds(cx, &indices);
    let element = llvm::Load::build(cx, address)
        .set(llvm::Load::ALIGNMENT, alignment)
        .set(llvm::Load::NONTEMPORAL, is_nontemporal)
        .result(descriptor.layout.element)
        .value();
    cx.replace_converted(op, &[element]);
    Ok(())
}

pub(super) fn convert_store(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let store = memref::Store::new(cx, op);
    let (value, memref, indices) = (store.value(), store.memref(), store.indices().to_vec());
    let (alignment, is_nontemporal) = (store.alignment(), store.nontemporal());
    let (descriptor, indices) = (Descriptor::of(cx, types, memref)?, cx.converted_all(&indices)?);
    let value = cx.converted(value)?;
    let address = descriptor.address_in_bounds(cx, &indices);
    llvm::Store::build(cx, value, address)
        .set(llvm::Store::ALIGNMENT, alignment)
        .set(llvm::Store::NONTEMPORAL, is_nontemporal)
        .replace(op);
    Ok(())
}

pub(super) fn convert_prefetch(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let prefetch = memref::Prefetch::new(cx, op);
    let (memref, indices, locality) =
        (prefetch.memref(), prefetch.indices().to_vec(), prefetch.locality_hint());
    let [is_write, is_data] =
        [prefetch.is_write(), prefetch.is_data_cache()].map(|flag| cx.ctx().i64_attr(Type::I32, flag.into()));
    let (descriptor, indices) = (Descriptor::of(cx, types, memref)?, cx.converted_all(&indices)?);
    let address = descriptor.address(cx, &indices);
    cx.build(PREFETCH)
        .operand(address)
        .attr("rw", is_write)
        .attr("hint", locality)
        .attr("cache", is_data)
        .replace(op);
    Ok(())
}

pub(super) fn convert_assume_alignment(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let assumption = memref::AssumeAlignment::new(cx, op);
    let (memref, alignment) = (assumption.memref(), assumption.alignment());
    let descriptor = Descriptor::of(cx, types, memref)?;
    let start = descriptor.start(cx);
    let (truth, alignment) = (emit::integer(cx, Type::I1, 1), types.index_constant(cx, alignment));
    assume(cx, truth, "align", [start, alignment]);
    cx.replace_converted(op, &[descriptor.value]);
    Ok(())
}

pub(super) fn convert_distinct_objects(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let memrefs = cx.operands(op).to_vec();
    let descriptors: Vec<Descriptor<'_>> =
        memrefs.iter().map(|&memref| Descriptor::of(cx, types, memref)).collect::<Result<_, _>>()?;
    if descriptors.len() > 1 {
        let starts: Vec<Value> = descriptors.iter().map(|descriptor| descriptor.start(cx)).collect();
        let truth = emit::integer(cx, Type::I1, 1);
        for (number, &first) in starts.iter().enumerate() {
            for &second in &starts[number + 1..] {
                assume(cx, truth, "separate_storage", [first, second]);
            }
        }
    }
    let unchanged: Vec<Value> = descriptors.iter().map(|descriptor| descriptor.value).collect();
    cx.replace_converted(op, &unchanged);
    Ok(())
}

/// Tells LLVM a fact about two values, as an operand bundle of `assume(true)`.
fn assume(rewriter: &mut Rewriter<'_>, truth: Value, fact: &str, values: [Value; 2]) {
    let (sizes, tags) = (rewriter.ctx().i32_array_attr(&[2]), [rewriter.ctx().string_attr(fact)]);
    llvm::Assume::build(rewriter, truth, &values)
        .prop(llvm::Assume::OP_BUNDLE_SIZES, sizes)
        .set(llvm::Assume::OP_BUNDLE_TAGS, &tags[..])
        .finish();
}
