//! Merging blocks that do the same. Where they use different outer values, the one that stays gets an argument.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use isopass_ir::{Block, Body, Op, Use, Value, ValueDef};
use isopass_runtime::{Rewrite, Task};

use super::{branching_regions, edit_forwarded};
use crate::equivalence::{hash_kind, same_kind};
use crate::tags;

static MERGE: Rewrite = Rewrite::new(tags::SIMPLIFY_REGION, "merge-blocks");

/// A merge that adds arguments rebuilds each branch to its blocks. A switch with thousands of pairs of targets would
/// be rebuilt thousands of times, so one run may rebuild only this many edges for each block.
const REBUILT_EDGES_FOR_EACH_BLOCK: usize = 64;

pub(crate) fn merge_identical_blocks(task: &mut Task<'_>, body: &mut Body, root: Op) {
    for (op, region) in branching_regions(body, root) {
        let mut candidates: Vec<Block> = body.blocks(region).skip(1).collect();
        let places: HashMap<Block, usize> = candidates.iter().copied().zip(0..).collect();
        let mut edges_left = REBUILT_EDGES_FOR_EACH_BLOCK * candidates.len();
        while !candidates.is_empty() {
            let mut leaders = Vec::new();
            for cluster in clusters(body, &candidates) {
                let merged =
                    task.rewrite(&MERGE, body, op, |body| merge(body, &cluster, &mut edges_left)).flatten();
                leaders.extend(merged.map(|()| cluster[0]));
            }
            // Merging blocks can make their predecessors identical.
            let edges = leaders.iter().flat_map(|&leader| body.block_uses(leader));
            let predecessors = edges.filter_map(|edge| body.block_of(edge.op));
            candidates =
                predecessors.chain(leaders.iter().copied()).filter(|it| places.contains_key(it)).collect();
            candidates.sort_unstable_by_key(|block| places[block]);
            candidates.dedup();
        }
    }
}

/// Where an operand comes from, in terms that do not depend on the block.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Argument(usize),
    Result { place: usize, number: usize },
    Outer(isopass_ir::Type),
}

/// Lists of at least two blocks that differ only in outer values, in the order of their first blocks.
fn clusters(body: &Body, blocks: &[Block]) -> Vec<Vec<Block>> {
    let (mut clusters, mut by_shape) = (Vec::<Vec<Block>>::new(), HashMap::<_, Vec<usize>>::new());
    for block in blocks.iter().copied().filter(|&block| is_self_contained(body, block)) {
        let successors = body.last_op(block).map(|last| body.successors(last).to_vec());
        let kinds = body.ops(block).fold(0u64, |sum, op| {
            let mut hasher = hash_kind(body, op);
            sum.hash(&mut hasher);
            hasher.finish()
        });
        let shape = (successors, kinds, body.arg_types(block).collect::<Vec<_>>(), sources(body, block));
        let alike = |&cluster: &usize| {
            let leader = clusters[cluster][0];
            body.block_len(leader) == body.block_len(block)
                && body.ops(leader).zip(body.ops(block)).all(|(a, b)| same_kind(body, a, b))
        };
        let candidates = by_shape.entry(shape).or_default();
        match candidates.iter().copied().find(alike) {
            Some(cluster) => clusters[cluster].push(block),
            None => {
                candidates.push(clusters.len());
                clusters.push(vec![block]);
            }
        }
    }
    clusters.retain(|cluster| cluster.len() > 1);
    clusters
}

/// Whether the block has no nested blocks, and nothing outside it uses its values.
fn is_self_contained(body: &Body, block: Block) -> bool {
    let is_flat = |op: Op| {
        body.nested(op).is_none() && body.regions(op).iter().all(|&region| body.entry_block(region).is_none())
    };
    let mut values = body.args(block).iter().copied().chain(body.ops(block).flat_map(|op| body.results(op)));
    body.keyword_args(block).len() == 0
        && body.ops(block).all(is_flat)
        && values.all(|value| body.users(value).all(|user| body.block_of(user) == Some(block)))
}

fn sources(body: &Body, block: Block) -> Vec<Source> {
    let places: HashMap<Op, usize> = body.ops(block).zip(0..).collect();
    let source = |value| match body.value_def(value) {
        ValueDef::Argument(owner, number) if owner == block => Source::Argument(number),
        ValueDef::Result(op, number) if places.contains_key(&op) => {
            Source::Result { place: places[&op], number }
        }
        _ => Source::Outer(body.ty(value)),
    };
    body.ops(block).flat_map(|op| body.operands(op)).map(source).collect()
}

/// An earlier merge may have given the blocks more operands, so this looks at them as they are now.
fn merge(body: &mut Body, cluster: &[Block], edges_left: &mut usize) -> Option<()> {
    let (&leader, others) = cluster.split_first()?;
    let shape = sources(body, leader);
    let still_alike = |&block: &Block| {
        is_self_contained(body, block)
            && sources(body, block) == shape
            && body
                .ops(leader)
                .zip(body.ops(block))
                .all(|(a, b)| same_kind(body, a, b) && body.successors(a).eq(body.successors(b)))
    };
    cluster.iter().all(still_alike).then_some(())?;

    // Each operand in which the blocks differ, with the new argument that it will name.
    let operands: Vec<Vec<Value>> =
        cluster.iter().map(|&block| body.ops(block).flat_map(|op| body.operands(op)).collect()).collect();
    let slots =
        body.ops(leader).flat_map(|op| (0..body.operands(op).len()).map(move |index| Use { op, index }));
    let (mut columns, mut numbers, mut differing) = (Vec::<Vec<Value>>::new(), HashMap::new(), Vec::new());
    for (place, slot) in slots.enumerate().filter(|&(place, _)| matches!(shape[place], Source::Outer(_))) {
        let column: Vec<Value> = operands.iter().map(|values| values[place]).collect();
        if column.iter().any(|&value| value != column[0]) {
            let number = *numbers.entry(column.clone()).or_insert_with(|| {
                columns.push(column);
                columns.len() - 1
            });
            differing.push((slot, number));
        }
    }
    let edges: Vec<(usize, Use)> = cluster
        .iter()
        .enumerate()
        .flat_map(|(row, &block)| body.block_uses(block).map(move |edge| (row, edge)))
        .collect();
    let members: hashbrown::HashSet<Block> = cluster.iter().copied().collect();
    let can_pass = |&(row, edge): &(usize, Use)| {
        let from_cluster = body.block_of(edge.op).is_some_and(|from| members.contains(&from));
        !from_cluster
            && body.info(edge.op).branch().is_some()
            && columns.iter().all(|column| body.defining_op(column[row]) != Some(edge.op))
    };
    if !columns.is_empty() {
        edges.iter().all(can_pass).then_some(())?;
        let branches: hashbrown::HashSet<Op> = edges.iter().map(|(_, edge)| edge.op).collect();
        *edges_left = edges_left.checked_sub(branches.iter().map(|&op| body.successors(op).len()).sum())?;
    }

    let args: Vec<Value> = columns
        .iter()
        .map(|column| body.add_arg(leader, body.ty(column[0]), body.value_loc(column[0])))
        .collect();
    differing.into_iter().for_each(|(slot, number)| body.set_operand(slot.op, slot.index, args[number]));
    if !columns.is_empty() {
        let rows: HashMap<Block, usize> = cluster.iter().copied().zip(0..).collect();
        edit_forwarded(body, cluster, |target, passed| {
            passed
                .extend(rows.get(&target).into_iter().flat_map(|&row| columns.iter().map(move |it| it[row])));
        });
    }
    others.iter().for_each(|&block| body.replace_block_uses(block, leader));
    body.erase_together(&[], others).ok()
}
