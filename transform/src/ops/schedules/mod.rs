//! The ops that schedule computations on tensors. The work is that of `isopass-lowering`.

mod bufferization;
mod fusion;
mod patterns;
mod sizes;
mod structured;
mod tiling;

use std::fmt::Display;

pub use bufferization::{BoundaryLayout, EliminateEmptyTensors, OneShotBufferize};
pub use fusion::{Fuse, FuseIntoContaining};
use isopass_ir::def::OpDef;
use isopass_ir::{Body, Loc, Op, OpRef};
pub use patterns::*;
pub use structured::{Generalize, Interchange};
pub use tiling::{TileUsingFor, TileUsingForall};

use crate::{Item, PayloadOp, TransformCx, TransformError};

pub(super) fn definitions() -> Vec<OpDef> {
    let families = [
        tiling::definitions,
        fusion::definitions,
        structured::definitions,
        patterns::definitions,
        bufferization::definitions,
    ];
    families.into_iter().flat_map(|definitions| definitions()).collect()
}

/// The silenceable failure "cannot VERB an op, because REASON".
fn refusal(this: &OpRef<'_>, verb: &str, payload: Loc, reason: impl Display) -> TransformError {
    let error = this.error(format_args!("cannot {verb} an op, because {reason}"));
    TransformError::silenceable(error.with_note(payload, "the payload op is here"))
}

/// Names an op that has no body of its own.
fn name(body: &Body, op: Op) -> PayloadOp {
    PayloadOp { body: body.id(), op }
}

/// Sets a result to those of the ops that are left: a later target may have held an earlier one.
fn set_ops(cx: &mut TransformCx<'_, '_, '_>, result: usize, ops: impl IntoIterator<Item = PayloadOp>) {
    let items: Vec<Item> = ops.into_iter().map(Item::Op).filter(|&item| cx.payload.contains(item)).collect();
    cx.set_result(result, items);
}
