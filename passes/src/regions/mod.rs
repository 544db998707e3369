//! Simplifying the blocks of regions.

mod dead_code;
mod merge;

use std::ops::Range;

use hashbrown::HashMap;
use isopass_ir::{Block, Body, Op, Region, Value, WalkOrder};
use isopass_runtime::{Rewrite, Task};
use smallvec::SmallVec;

use crate::tags;

pub(crate) use dead_code::{all_arguments_are_needed, erase_dead_code};
pub(crate) use merge::merge_identical_blocks;

static UNREACHABLE: Rewrite = Rewrite::new(tags::SIMPLIFY_REGION, "erase-unreachable-blocks");
static REDUNDANT: Rewrite = Rewrite::new(tags::SIMPLIFY_REGION, "drop-redundant-argument");

/// The regions under `root` that have several blocks, each with its op.
fn branching_regions(body: &Body, root: Op) -> Vec<(Op, Region)> {
    if root != body.root() {
        let regions = body
            .walk(root, WalkOrder::Pre)
            .flat_map(|op| body.regions(op).iter().map(move |&region| (op, region)));
        return regions.filter(|&(_, region)| body.blocks(region).nth(1).is_some()).collect();
    }
    body.branching_regions().filter_map(|region| Some((body.region_op(region)?, region))).collect()
}

/// The last op of each block under `root` that has siblings.
pub(crate) fn branches(body: &Body, root: Op) -> impl Iterator<Item = Op> {
    let blocks = branching_regions(body, root).into_iter().flat_map(|(_, region)| body.blocks(region).rev());
    blocks.filter_map(|block| body.last_op(block))
}

pub(crate) fn erase_unreachable_blocks(task: &mut Task<'_>, body: &mut Body, root: Op) {
    let mut reached = vec![false; body.block_slots()];
    for (op, region) in branching_regions(body, root) {
        if !body.has_region(region) {
            continue;
        }
        let mut pending: Vec<Block> = body.entry_block(region).into_iter().collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                pending.extend(body.last_op(block).into_iter().flat_map(|last| body.successors(last)));
            }
        }
        let unreached: Vec<Block> = body.blocks(region).filter(|block| !reached[block.index()]).collect();
        if !unreached.is_empty() {
            task.rewrite(&UNREACHABLE, body, op, |body| body.erase_together(&[], &unreached).is_ok());
        }
    }
}

/// Replaces each block argument that gets the same value from every branch.
pub(crate) fn drop_redundant_arguments(task: &mut Task<'_>, body: &mut Body, root: Op) {
    for (op, region) in branching_regions(body, root) {
        // The branches are edited once, at the end. Until then, no operand moves.
        let mut ranges = HashMap::<Op, Option<SmallVec<[Range<usize>; 2]>>>::new();
        let mut redundant = HashMap::<Block, Vec<Option<Value>>>::new();
        let mut blocks = Vec::new();
        for block in body.blocks(region).skip(1).collect::<Vec<_>>() {
            if body.args(block).is_empty() {
                continue;
            }
            let mut values: Option<Vec<Option<Value>>> = None;
            for edge in body.block_uses(block) {
                let all = || Some(body.info(edge.op).branch()?.all_forwarded(body, edge.op));
                let range =
                    ranges.entry(edge.op).or_insert_with(all).as_ref().map(|all| all[edge.index].clone());
                let mut passed = body.operands(edge.op).slice(range.unwrap_or_default());
                let outer = |value: &Value| body.value_block(*value) != Some(block);
                match &mut values {
                    None => {
                        values = Some(body.args(block).iter().map(|_| passed.next().filter(outer)).collect())
                    }
                    Some(values) => values.iter_mut().for_each(|value| {
                        let other = passed.next();
                        value.take_if(|value| Some(*value) != other);
                    }),
                }
            }
            let Some(values) = values.filter(|values| values.iter().any(Option::is_some)) else { continue };
            let replace = |body: &mut Body| {
                for (old, &new) in body.args(block).to_vec().into_iter().zip(&values) {
                    new.into_iter().for_each(|new| body.replace_uses(old, new));
                }
                true
            };
            if task.rewrite(&REDUNDANT, body, op, replace).is_some() {
                redundant.insert(block, values);
                blocks.push(block);
            }
        }
        let is_redundant = |block, index: usize| redundant.get(&block).is_some_and(|it| it[index].is_some());
        stop_forwarding(body, &blocks, is_redundant);
        blocks.iter().for_each(|&block| {
            body.erase_args(block, |index| is_redundant(block, index)).expect("they are unused")
        });
    }
}

/// Has each branch to the blocks leave out the operands for the `dropped` arguments.
fn stop_forwarding(body: &mut Body, blocks: &[Block], dropped: impl Fn(Block, usize) -> bool) {
    edit_forwarded(body, blocks, |target, passed| {
        let mut indices = 0..;
        passed.retain(|_| !indices.next().is_some_and(|index| dropped(target, index)));
    });
}

/// Lets `edit` change what each branch to the blocks passes to each of its successors. A branch is rebuilt once.
fn edit_forwarded(body: &mut Body, blocks: &[Block], edit: impl Fn(Block, &mut Vec<Value>)) {
    let (ctx, mut seen) = (body.ctx().clone(), hashbrown::HashSet::new());
    let edges = blocks.iter().flat_map(|&block| body.block_uses(block));
    for op in edges.map(|edge| edge.op).filter(|&op| seen.insert(op)).collect::<Vec<_>>() {
        let Some(branch) = ctx.op_info(body.info(op).id()).branch() else { continue };
        let edited = |(block, range)| {
            let mut passed = body.operands(op).slice(range).collect();
            edit(block, &mut passed);
            passed
        };
        let lists: Vec<Vec<Value>> =
            body.successors(op).zip(branch.all_forwarded(body, op)).map(edited).collect();
        branch.set_all_forwarded(body, op, &lists);
    }
}
