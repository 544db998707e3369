//! The `memref` dialect. `subview`, `expand_shape` and `collapse_shape` are for `expand-strided-metadata`, and stay.

mod access;
mod allocation;
mod atomics;
mod casts;
mod copy;
mod globals;
mod metadata;
mod views;

use isopass_dialects::memref;
use isopass_ir::{NoMatch, Value};
use isopass_passes::conversion::{ConversionPattern, Converter};

use super::unranked::is_unranked;
use super::{Descriptor, LlvmTypes, UnrankedDescriptor};

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        types.pattern(memref::LOAD, access::convert_load),
        types.pattern(memref::STORE, access::convert_store),
        types.pattern(memref::PREFETCH, access::convert_prefetch),
        types.pattern(memref::ASSUME_ALIGNMENT, access::convert_assume_alignment),
        types.pattern(memref::DISTINCT_OBJECTS, access::convert_distinct_objects),
        types.pattern(memref::ALLOC, allocation::convert_alloc),
        types.pattern(memref::ALLOCA, allocation::convert_alloca),
        types.pattern(memref::ALLOCA_SCOPE, allocation::convert_scope),
        types.pattern(memref::DEALLOC, allocation::convert_dealloc),
        types.pattern(memref::ATOMIC_RMW, atomics::convert_update).splitting_blocks(),
        types.pattern(memref::GENERIC_ATOMIC_RMW, atomics::convert_generic_update).splitting_blocks(),
        types.pattern(memref::CAST, casts::convert_cast),
        types.pattern(memref::MEMORY_SPACE_CAST, casts::convert_memory_space_cast),
        types.pattern(memref::COPY, copy::convert),
        types.pattern(memref::GLOBAL, globals::convert_global),
        types.pattern(memref::GET_GLOBAL, globals::convert_get_global),
        types.pattern(memref::DIM, metadata::convert_dim),
        types.pattern(memref::RANK, metadata::convert_rank),
        types.pattern(memref::EXTRACT_ALIGNED_POINTER_AS_INDEX, metadata::convert_aligned_pointer),
        types.pattern(memref::EXTRACT_STRIDED_METADATA, metadata::convert_strided_metadata),
        types.pattern(memref::REINTERPRET_CAST, views::convert_reinterpret_cast),
        types.pattern(memref::RESHAPE, views::convert_reshape).splitting_blocks(),
        types.pattern(memref::TRANSPOSE, views::convert_transpose),
        types.pattern(memref::VIEW, views::convert_view),
    ]
}

/// A converted memref of either kind.
#[derive(Clone, Copy)]
enum AnyDescriptor<'t> {
    Ranked(Descriptor<'t>),
    Unranked(UnrankedDescriptor),
}

impl<'t> AnyDescriptor<'t> {
    fn of(cx: &mut Converter<'_>, types: &'t LlvmTypes, memref: Value) -> Result<Self, NoMatch> {
        match is_unranked(cx.ctx(), cx.ty(memref)) {
            true => UnrankedDescriptor::of(cx, types, memref).map(Self::Unranked),
            false => Descriptor::of(cx, types, memref).map(Self::Ranked),
        }
    }

    fn allocated(self, cx: &mut Converter<'_>) -> Value {
        match self {
            Self::Ranked(ranked) => ranked.allocated(cx),
            Self::Unranked(unranked) => unranked.allocated(cx),
        }
    }

    fn aligned(self, cx: &mut Converter<'_>) -> Value {
        match self {
            Self::Ranked(ranked) => ranked.aligned(cx),
            Self::Unranked(unranked) => unranked.aligned(cx),
        }
    }

    fn offset(self, cx: &mut Converter<'_>) -> Value {
        match self {
            Self::Ranked(ranked) => ranked.offset(cx),
            Self::Unranked(unranked) => unranked.offset(cx),
        }
    }
}
