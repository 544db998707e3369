//! The ops of the `bufferization` dialect.

use isopass_dialects::bufferization::{
    AllocTensor, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor,
};
use isopass_dialects::memref;
use isopass_ir::{Body, Op};
use smallvec::smallvec;

use super::{Entry, entry};
use crate::bufferize::{Behavior, BufferRewriter, Buffers, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(AllocTensor::KEY, describe_alloc, alloc),
    entry(DeallocTensor::KEY, describe_dealloc, dealloc),
    entry(MaterializeInDestination::KEY, describe_materialize, materialize),
    entry(ToBuffer::KEY, describe_to_buffer, to_buffer),
    entry(ToTensor::KEY, describe_to_tensor, to_tensor),
];

fn describe_alloc(body: &Body, op: Op, behavior: &mut Behavior) {
    if AllocTensor::new(body, op).copy().is_none() {
        behavior.leaves_undefined(0);
    }
}

fn alloc(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let alloc = AllocTensor::new(rewriter, op);
    let (ty, sizes, space) =
        (rewriter.ty(alloc.result()), alloc.dynamic_sizes().to_vec(), alloc.memory_space());
    let Some(original) = alloc.copy() else { return Ok(smallvec![rewriter.allocate(ty, &sizes, space)?]) };
    let buffer = rewriter.allocate_like(original, space)?;
    rewriter.copy(original, buffer);
    Ok(smallvec![buffer])
}

fn describe_dealloc(_: &Body, _: Op, behavior: &mut Behavior) {
    behavior.ignores_elements(DeallocTensor::TENSOR);
    behavior.keeps(DeallocTensor::TENSOR);
}

fn dealloc(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let buffer = DeallocTensor::new(rewriter, op).tensor();
    memref::Dealloc::build(rewriter, buffer).finish();
    Ok(Buffers::new())
}

fn describe_materialize(body: &Body, op: Op, behavior: &mut Behavior) {
    let (source, dest) = (MaterializeInDestination::SOURCE, MaterializeInDestination::DEST);
    if MaterializeInDestination::new(body, op).result().is_some() {
        behavior.updates(dest, 0);
        behavior.ignores_elements(dest);
        behavior.pins(dest);
        behavior.in_lockstep([source, dest]);
    }
}

fn materialize(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let materialize = MaterializeInDestination::new(rewriter, op);
    let (source, dest, result) = (materialize.source(), materialize.dest(), materialize.result());
    rewriter.copy(source, dest);
    Ok(result.map(|_| dest).into_iter().collect())
}

fn describe_to_buffer(body: &Body, op: Op, behavior: &mut Behavior) {
    behavior.keeps(ToBuffer::TENSOR);
    if !ToBuffer::new(body, op).read_only() {
        behavior.writes(ToBuffer::TENSOR);
    }
}

fn to_buffer(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let to_buffer = ToBuffer::new(rewriter, op);
    let (buffer, ty) = (to_buffer.tensor(), rewriter.ty(to_buffer.buffer()));
    Ok(smallvec![rewriter.convert(buffer, ty)?])
}

fn describe_to_tensor(body: &Body, op: Op, behavior: &mut Behavior) {
    if !ToTensor::new(body, op).writable() {
        behavior.gives_read_only(0);
    }
}

fn to_tensor(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let to_tensor = ToTensor::new(rewriter, op);
    if !to_tensor.restrict() && rewriter.is_used(to_tensor.result()) {
        return Err(rewriter.cannot("without 'restrict', other tensors may lie in its buffer"));
    }
    Ok(smallvec![to_tensor.buffer()])
}
