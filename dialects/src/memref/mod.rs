//! The `memref` dialect: buffers, views of them, and accesses to their elements.
//!
//! A rewrite never leaves an op that would not verify, even where the program is undefined at run time.

mod access;
mod alloc;
mod atomic;
mod cast;
mod constraints;
mod dma;
mod global;
mod metadata;
mod regroup;
mod regrouped_types;
mod reinterpret;
mod scope;
mod slots;
mod subview;
mod syntax;
mod types;
mod views;

use isopass_ir::def::Dialect;
use isopass_ir::{Body, Op, OpRef, Value};

pub use access::{Copy, Load, Prefetch, Store};
pub use alloc::{Alloc, Alloca, Allocation, Dealloc, Realloc};
pub use atomic::{AtomicKind, AtomicRmw, AtomicYield, GenericAtomicRmw};
pub use cast::{Cast, MemorySpaceCast};
pub use dma::{DmaStart, DmaWait};
pub use global::{GetGlobal, Global};
pub use metadata::{Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank};
pub use regroup::{CollapseShape, ExpandShape, Regrouping};
pub use regrouped_types::{collapsed_type, expanded_type};
pub use reinterpret::ReinterpretCast;
pub use scope::{AllocaScope, AllocaScopeReturn};
pub use subview::SubView;
pub use types::{Geometry, Ranked};
pub use views::{AssumeAlignment, DistinctObjects, Reshape, Transpose, View};

keys! {
    ALLOC = Alloc,
    ALLOCA = Alloca,
    ALLOCA_SCOPE = AllocaScope,
    ALLOCA_SCOPE_RETURN = AllocaScopeReturn,
    ASSUME_ALIGNMENT = AssumeAlignment,
    ATOMIC_RMW = AtomicRmw,
    ATOMIC_YIELD = AtomicYield,
    CAST = Cast,
    COLLAPSE_SHAPE = CollapseShape,
    COPY = Copy,
    DEALLOC = Dealloc,
    DIM = Dim,
    DISTINCT_OBJECTS = DistinctObjects,
    DMA_START = DmaStart,
    DMA_WAIT = DmaWait,
    EXPAND_SHAPE = ExpandShape,
    EXTRACT_ALIGNED_POINTER_AS_INDEX = ExtractAlignedPointerAsIndex,
    EXTRACT_STRIDED_METADATA = ExtractStridedMetadata,
    GENERIC_ATOMIC_RMW = GenericAtomicRmw,
    GET_GLOBAL = GetGlobal,
    GLOBAL = Global,
    LOAD = Load,
    MEMORY_SPACE_CAST = MemorySpaceCast,
    PREFETCH = Prefetch,
    RANK = Rank,
    REALLOC = Realloc,
    REINTERPRET_CAST = ReinterpretCast,
    RESHAPE = Reshape,
    STORE = Store,
    SUBVIEW = SubView,
    TRANSPOSE = Transpose,
    VIEW = View,
}

/// The dialect's definition. Its folds and patterns make `arith` ops, so register [`crate::arith`] too.
pub fn dialect() -> Dialect {
    Dialect::new("memref")
        .ops(access::ops())
        .ops(alloc::ops())
        .ops(atomic::ops())
        .ops(cast::ops())
        .ops(dma::ops())
        .ops(global::ops())
        .ops(metadata::ops())
        .ops(regroup::ops())
        .op(ReinterpretCast::definition())
        .ops(scope::ops())
        .op(SubView::definition())
        .directives([views::bare_map_directive()])
        .ops(views::ops())
        .constants(crate::arith::materialize)
        .inlinable()
}

/// Views the op that defines an operand of `user`. It is never `user`, which in a graph region may use itself.
#[inline]
fn producer<'b, V>(
    user: &OpRef<'b>,
    operand: Value,
    view: impl FnOnce(&'b Body, Op) -> Option<V>,
) -> Option<V> {
    let definition = user.body.defining_op(operand).filter(|&definition| definition != user.op)?;
    view(user.body, definition)
}
