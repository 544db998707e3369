//! The vector ops that read and write tensors.

use isopass_dialects::tensor::Ranked;
use isopass_dialects::vector::{
    Dimension, Gather, Mask, Scatter, Transfer, TransferRead, TransferWrite, Vector,
};
use isopass_ir::{Body, InsertPoint, Mixed, Op, TypeList, Value};

use super::{Entry, control, entry, only_reads};
use crate::bufferize::{Behavior, BufferRewriter, Buffers, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(TransferRead::KEY, only_reads, read),
    entry(Gather::KEY, only_reads, read),
    entry(TransferWrite::KEY, describe_write, |rewriter, op| write(rewriter, op, TransferWrite::BASE)),
    entry(Scatter::KEY, describe_scatter, |rewriter, op| write(rewriter, op, Scatter::BASE)),
    entry(Mask::KEY, control::choice, mask),
];

fn read(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    // It stays in its `vector.mask`.
    rewriter.set_point(InsertPoint::Before(op));
    let types: TypeList = rewriter.result_types(op).collect();
    let new = rewriter.rebuild(op, &types);
    Ok(rewriter.results(new).collect())
}

fn write(rewriter: &mut BufferRewriter<'_>, op: Op, base: usize) -> Rewritten {
    rewriter.set_point(InsertPoint::Before(op));
    rewriter.rebuild(op, &[]);
    Ok(rewriter.results(op).map(|_| rewriter.operand(op, base)).collect())
}

fn describe_write(body: &Body, op: Op, behavior: &mut Behavior) {
    if body.results(op).is_empty() {
        return;
    }
    behavior.updates(TransferWrite::BASE, 0);
    let Some(write) = Transfer::of(body, op) else { return };
    let (tensor, vector) = (Ranked::of(body, write.base), Vector::new(body.ctx(), body.ty(write.vector)));
    let has_its_shape = |vector: Vector| {
        vector.element == tensor.element
            && vector.dims.into_iter().eq(tensor.shape.iter().map(|&it| Dimension::fixed(it)))
    };
    let is_masked = write.mask.is_some() || Mask::around(body, op).is_some();
    let starts_at_origin = write.indices.clone().all(|index| Mixed::Dynamic(index).is(body, 0));
    if !is_masked && starts_at_origin && write.map.is_identity() && vector.is_some_and(has_its_shape) {
        behavior.ignores_elements(TransferWrite::BASE);
    }
}

fn describe_scatter(body: &Body, op: Op, behavior: &mut Behavior) {
    if !body.results(op).is_empty() {
        behavior.updates(Scatter::BASE, 0);
    }
}

/// The masked op has lost its tensor results, so the mask no longer yields them.
fn mask(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let block = rewriter.entry_block(rewriter.region(op, 0)).expect("a mask has a block");
    let terminator = rewriter.last_op(block).expect("a mask has a terminator");
    let (yielded, has_op) = (rewriter.operands(terminator).to_vec(), rewriter.block_len(block) > 1);
    let is_kept = |body: &Body, value: Value| !has_op || body.value_block(value) == Some(block);
    let kept: Vec<Value> = yielded.iter().copied().filter(|&value| is_kept(rewriter, value)).collect();
    rewriter.set_operands(terminator, &kept);
    let types: TypeList = rewriter.operand_types(terminator).collect();
    let new = rewriter.rebuild(op, &types);
    let mut results = rewriter.results(new);
    let pick =
        |value| if is_kept(rewriter, value) { results.next().expect("there is one for each") } else { value };
    Ok(yielded.into_iter().map(pick).collect::<Buffers>())
}
