//! The `tensor` dialect: making tensors, asking their sizes, and taking them apart.
//!
//! It also has two interfaces for the ops of other dialects, [`DestinationStyle`] and [`ResultSizes`].
//!
//! A rewrite never leaves an op that would not verify, even where the program is undefined at run time.

mod access;
mod cast;
mod concat;
pub mod constants;
mod create;
mod destination;
mod dim;
mod extract_slice;
mod gather;
mod insert_slice;
mod pad;
mod pad_chains;
mod regroup;
mod reshape;
mod sizes;
mod types;

use isopass_ir::def::Dialect;
use isopass_ir::{Body, MatchResult, Op, OpRef, Rewriter, Value, ensure};

pub use access::{Extract, Insert};
pub use cast::{Bitcast, Cast, cast, more_static};
pub use concat::Concat;
pub use create::{Empty, FromElements, Generate, Splat, Yield, empty};
pub use destination::{DestinationStyle, absorb_casts_if};
pub use dim::{Dim, Rank, ask_first_init};
pub use extract_slice::{ExtractSlice, kept_dimensions};
pub use gather::{Gather, Scatter};
pub use insert_slice::{InsertSlice, ParallelInsertSlice, SliceInsertion};
pub use pad::Pad;
pub use regroup::{CollapseShape, ExpandShape, Regrouping};
pub use reshape::Reshape;
pub use sizes::{ResultSizes, size, sizes};
pub use types::{
    RANKED, Ranked, TENSOR, have_compatible_shapes, is_tensor, join_shapes, only_forgets, tensor_type,
};

pub(crate) use cast::replace_and_cast;
pub(crate) use create::{check_dynamic_sizes, declared_sizes, with_constant_sizes};

/// The dialect's definition. Its folds and patterns make ops of [`crate::affine`], [`crate::arith`],
/// [`crate::complex`] and [`crate::memref`], so register those too.
pub fn dialect() -> Dialect {
    Dialect::new("tensor")
        .ops([Bitcast::definition(), Cast::definition(), Dim::definition(), Rank::definition()])
        .ops([Empty::definition(), FromElements::definition(), Splat::definition()])
        .ops([Generate::definition(), Pad::definition(), Yield::definition(), Concat::definition()])
        .ops([Extract::definition(), Insert::definition(), Gather::definition(), Scatter::definition()])
        .ops([ExtractSlice::definition(), InsertSlice::definition(), ParallelInsertSlice::definition()])
        .ops([CollapseShape::definition(), ExpandShape::definition(), Reshape::definition()])
        .constants(crate::complex::materialize)
        .inlinable()
}

/// Views the op that defines an operand of `user`. It is never `user`, which in a graph region may use itself.
#[inline]
pub(crate) fn producer<'b, V>(
    user: &OpRef<'b>,
    operand: Value,
    view: impl FnOnce(&'b Body, Op) -> Option<V>,
) -> Option<V> {
    let definition = user.body.defining_op(operand).filter(|&definition| definition != user.op)?;
    view(user.body, definition)
}

/// Ends a pattern by replacing an op's one result with a value that exists.
pub(crate) fn replace_by(rewriter: &mut Rewriter<'_>, op: Op, value: Value) -> MatchResult {
    ensure(rewriter.defining_op(value) != Some(op), "the ops form a cycle")?;
    rewriter.replace_op(op, &[value]);
    Ok(())
}
