//! Casts between kinds of memrefs, and between memory spaces.

use isopass_dialects::{llvm, memref};
use isopass_ir::{MatchResult, Op, Rewriter, Value};
use isopass_passes::conversion::Converter;

use super::AnyDescriptor;
use crate::to_llvm::unranked::is_unranked;
use crate::to_llvm::{Descriptor, LlvmTypes, UnrankedDescriptor, UnrankedLayout, emit};

pub(super) fn convert_cast(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let cast = memref::Cast::new(cx, op);
    let (source, target_type) = (cast.source(), cx.ty(cast.dest()));
    let converted_type = cx.converted_type(target_type)?;
    let result = match [cx.ty(source), target_type].map(|ty| is_unranked(cx.ctx(), ty)) {
        [false, true] => Descriptor::of(cx, types, source)?.to_unranked(cx),
        [true, false] => {
            let address = UnrankedDescriptor::of(cx, types, source)?.ranked;
            emit::load(cx, address, converted_type)
        }
        _ => cx.converted(source)?,
    };
    cx.replace_converted(op, &[result]);
    Ok(())
}

pub(super) fn convert_memory_space_cast(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let cast = memref::MemorySpaceCast::new(cx, op);
    let (source, target_type) = (cast.source(), cx.ty(cast.dest()));
    cx.converted_type(target_type)?;
    let result = match AnyDescriptor::of(cx, types, source)? {
        AnyDescriptor::Ranked(source) => {
            let layout = types.ranked(cx.ctx(), target_type)?;
            let mut fields = source.fields(cx);
            for pointer in [&mut fields.allocated, &mut fields.aligned] {
                *pointer = emit::cast(cx, llvm::AddrSpaceCast::KEY, *pointer, layout.pointer);
            }
            fields.pack(cx, layout)
        }
        AnyDescriptor::Unranked(source) => {
            let layout = types.unranked(cx.ctx(), target_type)?;
            unranked_in_other_space(cx, source, layout)
        }
    };
    cx.replace_converted(op, &[result]);
    Ok(())
}

/// The pointers of the two spaces may differ in size, so the ranked descriptor is made anew.
fn unranked_in_other_space(
    rewriter: &mut Rewriter<'_>,
    source: UnrankedDescriptor,
    layout: UnrankedLayout,
) -> Value {
    let target = UnrankedDescriptor::on_stack(rewriter, layout, source.rank);
    let [allocated, aligned] = [source.allocated(rewriter), source.aligned(rewriter)]
        .map(|pointer| emit::cast(rewriter, llvm::AddrSpaceCast::KEY, pointer, layout.pointer));
    let offset = source.offset(rewriter);
    target.set_start(rewriter, allocated, aligned, offset);

    let numbers = emit::binary(rewriter, llvm::Add::KEY, source.rank, source.rank);
    let bytes = emit::size_in_bytes(rewriter, layout.index, layout.index, numbers);
    let (from, to) = (source.sizes(rewriter), target.sizes(rewriter));
    emit::copy_bytes(rewriter, to, from, bytes);
    target.pack(rewriter)
}
