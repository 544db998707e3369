//! The tensor ops that read and write elements and slices.

use isopass_dialects::memref;
use isopass_dialects::shaped::{LEAST_STATIC, Slice};
use isopass_dialects::tensor::{
    Dim, Extract, Insert, InsertSlice, ParallelInsertSlice, Rank, Ranked, SliceInsertion,
};
use isopass_ir::{Body, Op, Shape, Type, Value};
use smallvec::smallvec;

use super::{Entry, entry, only_reads};
use crate::bufferize::{Behavior, BufferRewriter, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(Dim::KEY, |_, _, op| op.ignores_elements(Dim::SOURCE), dim),
    entry(Rank::KEY, |_, _, op| op.ignores_elements(Rank::TENSOR), rank),
    entry(Extract::KEY, only_reads, extract),
    entry(Insert::KEY, |_, _, op| op.updates(Insert::DEST, 0), insert),
    entry(InsertSlice::KEY, describe_insert_slice, insert_slice),
    entry(ParallelInsertSlice::KEY, describe_parallel_insert_slice, insert_slice),
];

fn dim(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let dim = Dim::new(rewriter, op);
    let (buffer, index) = (dim.source(), dim.index());
    Ok(smallvec![memref::Dim::build(rewriter, buffer, index).result(Type::INDEX).value()])
}

fn rank(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let buffer = Rank::new(rewriter, op).tensor();
    Ok(smallvec![memref::Rank::build(rewriter, buffer).result(Type::INDEX).value()])
}

fn extract(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let extract = Extract::new(rewriter, op);
    let (buffer, indices, ty) = (extract.tensor(), extract.indices().to_vec(), rewriter.ty(extract.result()));
    Ok(smallvec![memref::Load::build(rewriter, buffer, &indices).result(ty).value()])
}

fn insert(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let insert = Insert::new(rewriter, op);
    let (scalar, buffer, indices) = (insert.scalar(), insert.dest(), insert.indices().to_vec());
    memref::Store::build(rewriter, scalar, buffer, &indices).finish();
    Ok(smallvec![buffer])
}

fn describe_insert_slice(body: &Body, op: Op, behavior: &mut Behavior) {
    let insertion = SliceInsertion::new(body, op);
    behavior.inserts(body, SliceInsertion::SOURCE, SliceInsertion::DEST, &insertion.slice());
    behavior.updates(SliceInsertion::DEST, 0);
    if insertion.slice().covers(body, Ranked::of(body, insertion.dest()).shape) {
        behavior.ignores_elements(SliceInsertion::DEST);
    }
}

fn describe_parallel_insert_slice(body: &Body, op: Op, behavior: &mut Behavior) {
    behavior.inserts(
        body,
        SliceInsertion::SOURCE,
        SliceInsertion::DEST,
        &SliceInsertion::new(body, op).slice(),
    );
    behavior.pins(SliceInsertion::DEST);
}

fn insert_slice(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let insertion = SliceInsertion::new(rewriter, op);
    let (source, dest, slice) = (insertion.source(), insertion.dest(), insertion.slice());
    if !is_slice(rewriter, source, &slice, dest) {
        let shape: Shape = memref::Ranked::of(rewriter, source).shape.into();
        let target = rewriter.subview(dest, &slice, &shape)?;
        rewriter.copy(source, target);
    }
    Ok(rewriter.results(op).map(|_| dest).collect())
}

/// Whether `part` is this slice of `whole`, so that there is nothing to copy.
fn is_slice(body: &Body, part: Value, slice: &Slice, whole: Value) -> bool {
    let folded = |slice: &Slice| slice.lists().map(|list| list.folded(body, LEAST_STATIC));
    memref::SubView::defining(body, part)
        .is_some_and(|view| view.source() == whole && folded(&view.slice()) == folded(slice))
}
