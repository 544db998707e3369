//! Simplifying the blocks of regions.

mod dead_code;
mod merge;

use isopass_ir::{Block, Body, Op, Region, Use, Value, WalkOrder};
use isopass_runtime::{Rewrite, Task};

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
        for block in body.blocks(region).skip(1).collect::<Vec<_>>() {
            let common = |index: usize| {
                let mut passed = body.block_uses(block).map(|edge| forwarded(body, edge)?.nth(index));
                passed.next()?.filter(|&first| {
                    passed.all(|value| value == Some(first)) && body.value_block(first) != Some(block)
                })
            };
            let values: Vec<Option<Value>> = (0..body.args(block).len()).map(common).collect();
            if values.iter().any(Option::is_some) {
                task.rewrite(&REDUNDANT, body, op, |body| {
                    let replaced: Vec<_> = body
                        .args(block)
                        .iter()
                        .zip(&values)
                        .filter_map(|(&old, &new)| Some((old, new?)))
                        .collect();
                    replaced.into_iter().for_each(|(old, new)| body.replace_uses(old, new));
                    stop_forwarding(body, &[block], |target, index| {
                        target == block && values[index].is_some()
                    });
                    body.erase_args(block, |index| values[index].is_some()).is_ok()
                });
            }
        }
    }
}

/// The operands that a branch passes along an edge, if its definition tells.
fn forwarded(body: &Body, edge: Use) -> Option<isopass_ir::Operands<'_>> {
    Some(body.operands(edge.op).slice(body.info(edge.op).branch()?.forwarded(body, edge.op, edge.index)))
}

fn set_forwarded(body: &mut Body, edge: Use, values: &[Value]) {
    let ctx = body.ctx().clone();
    if let Some(branch) = ctx.op_info(body.info(edge.op).id()).branch() {
        branch.set_forwarded(body, edge.op, edge.index, values);
    }
}

/// Has each branch to the blocks leave out the operands for the `dropped` arguments. Each is edited once.
fn stop_forwarding(body: &mut Body, blocks: &[Block], dropped: impl Fn(Block, usize) -> bool) {
    let (ctx, mut seen) = (body.ctx().clone(), hashbrown::HashSet::new());
    let edges = blocks.iter().flat_map(|&block| body.block_uses(block));
    for op in edges.map(|edge| edge.op).filter(|&op| seen.insert(op)).collect::<Vec<_>>() {
        let Some(branch) = ctx.op_info(body.info(op).id()).branch() else { continue };
        let kept = |(block, range)| {
            let passed = body.operands(op).slice(range).enumerate();
            passed.filter(|&(index, _)| !dropped(block, index)).map(|(_, value)| value).collect()
        };
        let lists: Vec<Vec<Value>> =
            body.successors(op).zip(branch.all_forwarded(body, op)).map(kept).collect();
        branch.set_all_forwarded(body, op, &lists);
    }
}
