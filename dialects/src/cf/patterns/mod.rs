//! The canonicalization patterns of `cf`.

pub(super) mod conditional;
mod forwarding;
pub(super) mod switch;

use isopass_ir::{Block, Body, MatchResult, Op, Pattern, Rewriter, Use, Value, ensure};
use smallvec::SmallVec;

use super::{Assert, Br, blocks};
use crate::arith;

/// mlir-opt has no names for the patterns of `cf.assert`, `cf.br` and `cf.switch`, so these are our own.
pub(super) fn of_assert() -> [Pattern; 1] {
    [Pattern::new("EraseTrueAssert", |rewriter, op| {
        ensure(arith::constant_bool(rewriter, Assert::new(rewriter, op).arg()) == Some(true), "it may fail")?;
        rewriter.erase_op(op);
        Ok(())
    })]
}

pub(super) fn of_br() -> [Pattern; 2] {
    [
        Pattern::new("SimplifyBrToBlockWithSinglePred", merge_successor),
        Pattern::new("SimplifyPassThroughBr", pass_through),
    ]
}

/// A successor, with the operands that go to it.
#[derive(Clone, PartialEq, Eq)]
struct Target {
    block: Block,
    operands: SmallVec<[Value; 4]>,
}

impl Target {
    /// That of a `cf` terminator.
    fn of(body: &Body, op: Op, successor: usize) -> Self {
        let range = body.info(op).branch().map_or(0..0, |branch| branch.forwarded(body, op, successor));
        Self { block: successor_of(body, op, successor), operands: body.operands(op).slice(range).to_vec() }
    }

    /// Replaces a terminator by a `cf.br` to here.
    fn jump_instead_of(self, rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
        Br::build(rewriter, &self.operands, self.block).replace(op);
        Ok(())
    }
}

#[inline]
fn successor_of(body: &Body, op: Op, number: usize) -> Block {
    body.successors(op).get(number).expect("a verified branch has this successor")
}

/// The only way into the op's block, if it comes from an op of the same kind that tests the same value, which is
/// the operand of this number.
#[inline]
fn earlier_test(body: &Body, op: Op, tested: usize) -> Option<Use> {
    let way = body.only_block_use(body.block_of(op)?)?;
    let is_same_kind = body.info(way.op).id() == body.info(op).id();
    (is_same_kind && body.operand(way.op, tested) == body.operand(op, tested)).then_some(way)
}

fn merge_successor(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (block, successor) = (rewriter.block_of(op).ok_or("it is detached")?, Br::new(rewriter, op).dest());
    ensure(
        successor != block && rewriter.only_block_use(successor).is_some(),
        "the successor has other ways in",
    )?;
    // That can only be so in a cycle that is never reached.
    let is_own = |value| rewriter.value_block(value) == Some(successor);
    ensure(!rewriter.operands(op).any(is_own), "the successor gets a value of its own")?;
    let operands = rewriter.operands(op).to_vec();
    rewriter.erase_op(op);
    blocks::join(rewriter, block, successor, &operands);
    Ok(())
}

fn pass_through(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(
        forwarding::can_skip(rewriter, Br::new(rewriter, op).dest()),
        "the successor does more than branch on",
    )?;
    let target = Target::of(rewriter, op, Br::DEST);
    forwarding::skip(rewriter, target).jump_instead_of(rewriter, op)
}
