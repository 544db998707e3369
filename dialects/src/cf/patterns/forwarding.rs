//! Branching past blocks that only branch on.

use isopass_ir::{Block, Body, Op, Rewriter, ValueDef};
use smallvec::SmallVec;

use super::Target;
use crate::cf::{BR, Br};

/// How many blocks that do something the search for an endless loop follows. Skipping is sound either way.
const LOOKAHEAD: usize = 32;

/// Whether the block only branches on, and not into a cycle of unconditional branches.
#[inline]
pub(super) fn can_skip(body: &Body, block: Block) -> bool {
    forwarder(body, block).is_some() && !leads_into_cycle(body, block)
}

/// Where control really goes from a target whose block [can be skipped](can_skip).
///
/// The blocks on the way are made to go straight there too, so a long chain is followed only once.
pub(super) fn skip(rewriter: &mut Rewriter<'_>, target: Target) -> Target {
    let next = |&branch: &Op| forwarder(rewriter, Br::new(rewriter, branch).dest());
    let chain: SmallVec<[Op; 4]> = std::iter::successors(forwarder(rewriter, target.block), next).collect();
    for pair in chain.windows(2).rev() {
        let direct = step(rewriter, &Target::of(rewriter, pair[0], Br::DEST), pair[1]);
        rewriter.set_operands(pair[0], &direct.operands);
        rewriter.set_successor(pair[0], Br::DEST, direct.block);
    }
    chain.first().map_or_else(|| target.clone(), |&branch| step(rewriter, &target, branch))
}

/// The block's `cf.br`, if that is its only op and the only user of its arguments.
#[inline]
fn forwarder(body: &Body, block: Block) -> Option<Op> {
    let branch = body.first_op(block).filter(|&op| body.is(op, BR))?;
    let is_private = |&argument| body.users(argument).all(|user| user == branch);
    (body.args(block).iter().all(is_private) && body.keyword_args(block).len() == 0).then_some(branch)
}

/// Where `branch`, the only op of the target's block, goes.
fn step(body: &Body, target: &Target, branch: Op) -> Target {
    let mut next = Target::of(body, branch, Br::DEST);
    for operand in &mut next.operands {
        if let ValueDef::Argument(block, number) = body.value_def(*operand)
            && block == target.block
        {
            *operand = target.operands[number];
        }
    }
    next
}

/// Brent's method: the mark moves up after each power of two steps, and a cycle comes back to it.
///
/// On `a -> b -> c -> d -> c` the mark goes from `a` to `b` and, after two steps, to `c`. The fourth step reaches it.
fn leads_into_cycle(body: &Body, start: Block) -> bool {
    let (mut block, mut mark) = (start, start);
    let (mut steps, mut busy_blocks) = (0_usize, 0);
    while let Some(branch) = body.last_op(block).filter(|&op| busy_blocks < LOOKAHEAD && body.is(op, BR)) {
        busy_blocks += usize::from(body.block_len(block) > 1);
        block = Br::new(body, branch).dest();
        if block == mark {
            return true;
        }
        steps += 1;
        if steps.is_power_of_two() {
            mark = block;
        }
    }
    false
}
