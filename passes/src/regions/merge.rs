//! Merging blocks that do the same. Where they use different outer values, the one that stays gets an argument.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;
use isopass_ir::{Block, Body, Op, Region, Use, Value, ValueDef};
use isopass_runtime::{Rewrite, Task};

use super::{branching_regions, forwarded, set_forwarded};
use crate::equivalence::{hash_kind, same_kind};
use crate::tags;

static MERGE: Rewrite = Rewrite::new(tags::SIMPLIFY_REGION, "merge-blocks");

pub(crate) fn merge_identical_blocks(task: &mut Task<'_>, body: &mut Body, root: Op) {
    for (op, region) in branching_regions(body, root) {
        // Merging blocks can make their predecessors identical.
        let mut merged = true;
        while std::mem::take(&mut merged) {
            for cluster in clusters(body, region) {
                merged |= task.rewrite(&MERGE, body, op, |body| merge(body, &cluster)).flatten().is_some();
            }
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
fn clusters(body: &Body, region: Region) -> Vec<Vec<Block>> {
    let (mut clusters, mut by_shape) = (Vec::<Vec<Block>>::new(), HashMap::<_, Vec<usize>>::new());
    for block in body.blocks(region).skip(1).filter(|&block| is_self_contained(body, block)) {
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
fn merge(body: &mut Body, cluster: &[Block]) -> Option<()> {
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
            && forwarded(body, edge).is_some()
            && columns.iter().all(|column| body.defining_op(column[row]) != Some(edge.op))
    };
    (columns.is_empty() || edges.iter().all(can_pass)).then_some(())?;

    let args: Vec<Value> = columns
        .iter()
        .map(|column| body.add_arg(leader, body.ty(column[0]), body.value_loc(column[0])))
        .collect();
    differing.into_iter().for_each(|(slot, number)| body.set_operand(slot.op, slot.index, args[number]));
    for (row, edge) in edges.into_iter().filter(|_| !columns.is_empty()) {
        let passed: Vec<Value> = forwarded(body, edge)
            .into_iter()
            .flatten()
            .chain(columns.iter().map(|column| column[row]))
            .collect();
        set_forwarded(body, edge, &passed);
    }
    others.iter().for_each(|&block| body.replace_block_uses(block, leader));
    body.erase_together(&[], others).ok()
}
