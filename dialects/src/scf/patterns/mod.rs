//! The folds and canonicalization patterns of `scf`, and the edits that they share.

pub(super) mod channels;
mod combine_ifs;
pub(super) mod conditionals;
pub(super) mod counted;
pub(super) mod forall;
pub(super) mod regions;
pub(super) mod tensor_casts;
pub(super) mod while_loop;

use isopass_ir::{Block, Body, InsertPoint, Op, OpSpec, Rewriter, Value};
use smallvec::SmallVec;

use super::block_end;
use crate::ub;

type Values = SmallVec<[Value; 4]>;

/// Moves a block's ops, without its terminator, before `op`. Gives the operands that the terminator had.
fn unwrap_block(rewriter: &mut Rewriter<'_>, block: Block, op: Op, arguments: &[Value]) -> Values {
    let last = block_end(rewriter, block);
    rewriter.splice_block(block, InsertPoint::Before(op), arguments);
    let yielded = rewriter.operands(last).to_vec();
    rewriter.erase_op(last);
    yielded
}

/// Replaces an op by the ops of one of its blocks, and its results by what that block yields.
fn replace_by_block(rewriter: &mut Rewriter<'_>, op: Op, block: Block, arguments: &[Value]) {
    let yielded = unwrap_block(rewriter, block, op, arguments);
    replace_by_values(rewriter, op, yielded);
}

/// Replaces an op. In a graph region a result may come out as itself: such a one has no value, and becomes poison.
fn replace_by_values(rewriter: &mut Rewriter<'_>, op: Op, mut values: Values) {
    for value in &mut values {
        if rewriter.defining_op(*value) == Some(op) {
            *value = ub::poison(rewriter, rewriter.ty(*value));
        }
    }
    rewriter.replace_op(op, &values);
}

/// Builds an op from `spec`, and moves the blocks of `old` into it.
fn rebuild(rewriter: &mut Rewriter<'_>, old: Op, mut spec: OpSpec) -> Op {
    spec.regions = (0..rewriter.regions(old).len()).map(|_| rewriter.new_region()).collect();
    let new = rewriter.add(&spec);
    for (number, &region) in spec.regions.iter().enumerate() {
        rewriter.take_blocks(rewriter.region(old, number), region);
    }
    new
}

/// Erases `old`. Those of its results that are `kept` become the results of `new`, and the others must be unused.
fn replace_kept(rewriter: &mut Rewriter<'_>, old: Op, new: Op, kept: impl Fn(usize) -> bool) {
    let results = rewriter.results(old).enumerate().filter(|&(number, _)| kept(number));
    for ((_, result), replacement) in results.zip(rewriter.results(new)) {
        rewriter.replace_uses(result, replacement);
    }
    rewriter.erase_op(old);
}

/// Whether a value that a terminator of the op can see is defined in the op's regions.
#[inline]
fn is_local(body: &Body, value: Value, op: Op) -> bool {
    body.value_block(value).and_then(|block| body.block_op(block)) == Some(op)
}

/// Whether the block holds only its terminator.
#[inline]
fn is_idle(body: &Body, block: Block) -> bool {
    body.block_len(block) == 1
}
