//! The `memref` dialect: buffers, views of them, and accesses to their elements.
//!
//! A rewrite never leaves an op that would not verify, even where the program is undefined at run time.

mod access;
mod alloc;
mod atomic;
mod cast;
mod compose;
mod constraints;
mod dma;
mod global;
mod keys;
mod metadata;
mod mixed;
mod reassociation;
mod regroup;
mod reinterpret;
mod scope;
mod slice;
mod subview;
mod syntax;
mod types;
mod views;

use isopass_ir::def::{Dialect, OpKey, Verdict};
use isopass_ir::{Body, Op};
pub use keys::{
    ALLOC, ALLOCA, ALLOCA_SCOPE, ALLOCA_SCOPE_RETURN, ASSUME_ALIGNMENT, ATOMIC_RMW, ATOMIC_YIELD, CAST,
    COLLAPSE_SHAPE, COPY, DEALLOC, DIM, DISTINCT_OBJECTS, DMA_START, DMA_WAIT, EXPAND_SHAPE,
    EXTRACT_ALIGNED_POINTER_AS_INDEX, EXTRACT_STRIDED_METADATA, GENERIC_ATOMIC_RMW, GET_GLOBAL, GLOBAL, LOAD,
    MEMORY_SPACE_CAST, PREFETCH, RANK, REALLOC, REINTERPRET_CAST, RESHAPE, STORE, SUBVIEW, TRANSPOSE, VIEW,
};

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
        .op(reinterpret::op())
        .ops(scope::ops())
        .op(subview::op())
        .ops(views::ops())
        .constants(crate::arith::materialize)
        .inlinable()
}

/// Fails a verifier with "'NAME' op PROBLEM" unless the condition holds.
#[inline]
fn require(body: &Body, op: Op, condition: bool, problem: &str) -> Verdict {
    if condition { Ok(()) } else { Err(body.op_error(op, problem)) }
}

/// The op of this name that defines the first operand. It is never `op`, which in a graph region may use itself.
#[inline]
fn producer(body: &Body, op: Op, key: OpKey) -> Option<Op> {
    body.defined_by(body.operand(op, 0), key).filter(|&producer| producer != op)
}
