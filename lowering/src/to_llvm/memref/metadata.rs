//! Ops that read a descriptor.

use isopass_dialects::llvm::{self, ICmpPredicate};
use isopass_dialects::memref;
use isopass_ir::{MatchResult, Op, Rewriter, Value};
use isopass_passes::conversion::{Converter, Values};

use super::AnyDescriptor;
use crate::to_llvm::{Descriptor, LlvmTypes, emit};

pub(super) fn convert_dim(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let dim = memref::Dim::new(cx, op);
    let (source, dimension) = (dim.source(), dim.index());
    let known = cx.constant_behind(dimension).and_then(|attr| usize::try_from(cx.ctx().as_i64(attr)?).ok());
    let (source, dimension) = (AnyDescriptor::of(cx, types, source)?, cx.converted(dimension)?);
    let size = match (source, known) {
        (AnyDescriptor::Ranked(source), Some(known)) if known < source.layout.rank() => {
            source.size(cx, known)
        }
        (AnyDescriptor::Ranked(source), _) => chosen_size(cx, source, dimension),
        (AnyDescriptor::Unranked(source), _) => {
            let sizes = source.sizes(cx);
            let address = emit::advance(cx, sizes, source.layout.index, dimension);
            emit::load(cx, address, source.layout.index)
        }
    };
    cx.replace_converted(op, &[size]);
    Ok(())
}

/// Selects among the sizes. Indexing a copy of them would take more stack on each trip through a loop.
fn chosen_size(rewriter: &mut Rewriter<'_>, source: Descriptor<'_>, dimension: Value) -> Value {
    let first = source.size(rewriter, 0);
    (1..source.layout.rank()).fold(first, |otherwise, candidate| {
        let number = source.layout.constant(rewriter, candidate as i64);
        let is_meant = emit::compare(rewriter, ICmpPredicate::Eq, dimension, number);
        let size = source.size(rewriter, candidate);
        emit::select(rewriter, is_meant, size, otherwise)
    })
}

pub(super) fn convert_rank(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let memref = memref::Rank::new(cx, op).memref();
    let rank = match AnyDescriptor::of(cx, types, memref)? {
        AnyDescriptor::Ranked(ranked) => types.index_constant(cx, ranked.layout.rank() as i64),
        AnyDescriptor::Unranked(unranked) => unranked.rank,
    };
    cx.replace_converted(op, &[rank]);
    Ok(())
}

pub(super) fn convert_aligned_pointer(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let (source, index) = (memref::ExtractAlignedPointerAsIndex::new(cx, op).source(), types.index(cx.ctx()));
    let aligned = AnyDescriptor::of(cx, types, source)?.aligned(cx);
    let address = emit::cast(cx, llvm::PtrToInt::KEY, aligned, index);
    cx.replace_converted(op, &[address]);
    Ok(())
}

pub(super) fn convert_strided_metadata(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let extraction = memref::ExtractStridedMetadata::new(cx, op);
    let (source, base_layout) =
        (extraction.source(), types.ranked(cx.ctx(), cx.ty(extraction.base_buffer()))?);
    let fields = Descriptor::of(cx, types, source)?.fields(cx);
    let no_offset = types.index_constant(cx, 0);
    let base = emit::pack(cx, base_layout.descriptor, &[fields.allocated, fields.aligned, no_offset]);
    let results: Values =
        [base, fields.offset].into_iter().chain(fields.sizes).chain(fields.strides).collect();
    cx.replace_converted(op, &results);
    Ok(())
}
