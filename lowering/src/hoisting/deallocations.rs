//! Where `optimize-allocation-liveness` puts a `memref.dealloc`.

use isopass_dialects::memref::{self, Dealloc};
use isopass_ir::{Body, InsertPoint, Op};

use crate::buffer_flow::{self, BufferFlow};

/// A `dealloc` in the block of its allocation goes right behind the last op that may use the buffer.
pub(super) fn to_last_uses(body: &Body, function: Op, flow: &BufferFlow) -> Vec<(Op, InsertPoint)> {
    let plan = |dealloc: Dealloc<'_>| {
        let block = body.block_of(dealloc.op);
        let is_here = |&op: &Op| body.block_of(op) == block;
        let allocation = body.defined_by(dealloc.memref(), memref::ALLOC).filter(is_here)?;
        let family = Some(flow.family(dealloc.memref())).filter(|family| !family.escapes)?;
        let last_user = match family.last_use {
            Some((_, user)) => body.ancestors(user).find(is_here)?,
            None => allocation,
        };
        // The last use may be that of another buffer in the family.
        let last = if body.is_before(last_user, allocation) { allocation } else { last_user };
        let has_gap = body.next_op(last).is_some_and(|next| body.is_before(next, dealloc.op));
        has_gap.then_some((dealloc.op, InsertPoint::After(last)))
    };
    let reachable = buffer_flow::ops_of(body, function).filter(|&op| flow.reaches(body, op));
    reachable.filter_map(|op| Dealloc::of(body, op)).filter_map(plan).collect()
}
