//! The patterns of `cf.cond_br`.

use isopass_ir::{MatchResult, Op, Pattern, Rewriter, ensure};
use smallvec::SmallVec;

use super::{Target, earlier_test, forwarding, successor_of};
use crate::cf::CondBr;
use crate::{arith, condition, ub};

const SIDES: [usize; 2] = [CondBr::TRUE_DEST, CondBr::FALSE_DEST];

pub(in crate::cf) fn all() -> [Pattern; 6] {
    [
        Pattern::new("SimplifyConstCondBranchPred", constant_condition),
        Pattern::new("SimplifyPassThroughCondBranch", pass_through),
        Pattern::new("SimplifyCondBranchIdenticalSuccessors", identical_successors),
        Pattern::new("SimplifyCondBranchFromCondBranchOnSameCondition", tested_before),
        Pattern::new("CondBranchTruthPropagation", propagate_truth),
        Pattern::new("DropUnreachableCondBranch", drop_unreachable),
    ]
}

fn always_take(rewriter: &mut Rewriter<'_>, op: Op, successor: usize) -> MatchResult {
    Target::of(rewriter, op, successor).jump_instead_of(rewriter, op)
}

fn constant_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let holds = arith::constant_bool(rewriter, CondBr::new(rewriter, op).condition())
        .ok_or("the condition is not constant")?;
    always_take(rewriter, op, CondBr::successor_for(holds))
}

fn pass_through(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let skipped = SIDES.map(|side| forwarding::can_skip(rewriter, successor_of(rewriter, op, side)));
    ensure(skipped.contains(&true), "both successors do more than branch on")?;
    let [yes, no] = SIDES.map(|side| {
        let target = Target::of(rewriter, op, side);
        if skipped[side] { forwarding::skip(rewriter, target) } else { target }
    });
    let old = CondBr::new(rewriter, op);
    let (condition, weights) = (old.condition(), old.branch_weights());
    let new = CondBr::build(rewriter, condition, &yes.operands, &no.operands, yes.block, no.block);
    new.set(CondBr::BRANCH_WEIGHTS, weights).replace(op);
    Ok(())
}

/// Operands that differ become selects, but only where the two blocks can then be merged.
fn identical_successors(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let branch = CondBr::new(rewriter, op);
    ensure(branch.true_dest() == branch.false_dest(), "the successors differ")?;
    let [mut yes, no] = SIDES.map(|side| Target::of(rewriter, op, side));
    let is_only_way = || rewriter.block_uses(yes.block).all(|way| way.op == op);
    ensure(yes == no || is_only_way(), "the successor has other predecessors")?;
    let condition = CondBr::new(rewriter, op).condition();
    for (first, &second) in yes.operands.iter_mut().zip(&no.operands).filter(|(a, b)| **a != **b) {
        *first = arith::select(rewriter, condition, *first, second);
    }
    yes.jump_instead_of(rewriter, op)
}

fn tested_before(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let way =
        earlier_test(rewriter, op, CondBr::CONDITION).ok_or("the way here does not test the condition")?;
    always_take(rewriter, op, way.index)
}

/// In a block that only one side of the branch leads to, the condition is known.
fn propagate_truth(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let condition = CondBr::new(rewriter, op).condition();
    ensure(!rewriter.has_one_use(condition), "nothing else uses the condition")?;
    ensure(arith::constant_bool(rewriter, condition).is_none(), "the condition is constant")?;
    let uses = SIDES.map(|side| {
        let block = successor_of(rewriter, op, side);
        if rewriter.only_block_use(block).is_none() || rewriter.block_of(op) == Some(block) {
            return SmallVec::new();
        }
        condition::known_uses(rewriter, condition, rewriter.ops(block), |user| {
            rewriter.block_of(user) == Some(block)
        })
    });
    ensure(condition::settle(rewriter, uses), "no successor of its own uses the condition")
}

fn drop_unreachable(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let first_op = |side| rewriter.first_op(successor_of(rewriter, op, side));
    let dead = (0..2).find(|&side| first_op(side).is_some_and(|first| rewriter.is(first, ub::UNREACHABLE)));
    always_take(rewriter, op, 1 - dead.ok_or("both successors may be reached")?)
}
