//! Takes control flow apart.

use super::ops;
use super::values::StandIns;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, DominatorTree, InsertPoint, Mapping, Op, Region, Value, Visibility};

/// Whether the op is a terminator, or is unregistered and stands where one would.
pub(super) fn may_end_block(body: &Body, op: Op) -> bool {
    let needs_no_terminator =
        body.parent_op(op).is_some_and(|parent| body.has_traits(parent, Traits::NO_TERMINATOR));
    body.next_op(op).is_none()
        && body.info(op).might_have(Traits::TERMINATOR)
        && body.regions(op).is_empty()
        && !needs_no_terminator
}

/// Each argument of the blocks directly in the op: its block and its number.
pub(super) fn arguments(body: &Body, op: Op) -> impl Iterator<Item = (Block, usize)> {
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    blocks.flat_map(|block| (0..body.args(block).len()).map(move |number| (block, number)))
}

/// The ops with which control leaves the region.
pub(super) fn exits(body: &Body, region: Region) -> Vec<Op> {
    let lasts = body.blocks(region).filter_map(|block| body.last_op(block));
    lasts.filter(|&last| may_end_block(body, last) && body.successors(last).is_empty()).collect()
}

pub(super) fn unwrap(body: &mut Body, mut op: Op, index: usize, stand_ins: &StandIns) -> Option<()> {
    if body.nested(op).is_some() {
        // An inner module may go, but the ops of a function do not belong in a module.
        if !body.has_traits(op, Traits::SYMBOL_TABLE) {
            return None;
        }
        op = body.dissolve(op, &mut Mapping::new()).ok()?;
    }
    let block = body.only_block(*body.regions(op).get(index)?)?;
    for argument in body.args(block).to_vec() {
        stand_ins.replace(body, op, argument);
    }
    let terminator = body.last_op(block).filter(|&last| may_end_block(body, last));
    for inner in body.ops(block).filter(|&inner| Some(inner) != terminator).collect::<Vec<_>>() {
        body.move_op(inner, InsertPoint::Before(op)).ok()?;
    }
    let yielded: Vec<Value> = terminator.into_iter().flat_map(|last| body.operands(last)).collect();
    for (result, value) in body.results(op).zip(yielded) {
        if body.ty(result) == body.ty(value) && body.defining_op(value) != Some(op) {
            body.replace_uses(result, value);
        }
    }
    ops::erase(body, op, stand_ins)
}

pub(super) fn empty_region(body: &mut Body, op: Op, index: usize) -> Option<()> {
    let (body, op) = body.resolve_mut(op);
    body.clear_region(body.region(op, index)).ok()?;
    if body.is_declaration(op) {
        body.set_visibility(op, Visibility::Private);
    }
    Some(())
}

pub(super) fn erase_unreachable(body: &mut Body, region: Region) -> Option<()> {
    body.next_block(body.entry_block(region)?)?;
    let tree = DominatorTree::new(body, region);
    let unreachable: Vec<Block> = body.blocks(region).filter(|&block| !tree.is_reachable(block)).collect();
    body.erase_together(&[], &unreachable).ok()
}

/// Only a successor with no other way into it can join the branch's block.
pub(super) fn take_branch(body: &mut Body, branch: Op, index: usize, stand_ins: &StandIns) -> Option<()> {
    let (block, region) = (body.block_of(branch)?, body.region_of(branch)?);
    let target = body.successors(branch).get(index)?;
    if target == block || body.predecessors(target).any(|other| other != block) {
        return None;
    }
    let arguments: Vec<Value> = match body.info(branch).branch() {
        Some(interface) => body.operands(branch).slice(interface.forwarded(body, branch, index)).collect(),
        None => {
            let types: Vec<_> = body.arg_types(target).collect();
            types.into_iter().map(|ty| stand_ins.before(body, branch, ty)).collect()
        }
    };
    ops::erase(body, branch, stand_ins)?;
    body.inline_block(target, InsertPoint::End(block), &arguments).ok()?;
    erase_unreachable(body, region)
}

/// This is what opens a loop, whose header has two ways into it.
pub(super) fn leave_early(body: &mut Body, branch: Op, stand_ins: &StandIns) -> Option<()> {
    let region = body.region_of(branch)?;
    let mut lasts = body.blocks(region).rev().filter_map(|block| body.last_op(block));
    let exit = lasts.find(|&last| body.successors(last).is_empty())?;
    let mut spec = body.spec_of(exit);
    for operand in &mut spec.operands {
        *operand = stand_ins.before(body, branch, body.ty(*operand));
    }
    let copy = body.create(&spec);
    body.insert(copy, InsertPoint::After(branch)).ok()?;
    ops::erase(body, branch, stand_ins)
}

/// Drops an unused argument of a block that is no entry, and what the branches pass to it.
pub(super) fn drop_argument(body: &mut Body, block: Block, number: usize) -> Option<()> {
    body.erase_args(block, |it| it == number).ok()?;
    for edge in body.block_uses(block).collect::<Vec<_>>() {
        // Of an unregistered branch, a later edit drops the operand.
        let Some(interface) = body.info(edge.op).branch() else { continue };
        let forwarded = interface.forwarded(body, edge.op, edge.index);
        ops::drop_operand(body, edge.op, forwarded.start + number)?;
    }
    Some(())
}
