//! Dead code that no single op shows: values that only feed each other, around loops or in graph regions.

use std::ops::Range;

use hashbrown::HashMap;
use isopass_ir::def::Traits;
use isopass_ir::{Block, Body, Op, Use, Value, ValueDef, WalkOrder};
use isopass_runtime::{Rewrite, Task};

use super::{branching_regions, stop_forwarding};
use crate::tags;

static DEAD_CODE: Rewrite = Rewrite::new(tags::SIMPLIFY_REGION, "erase-dead-values");

/// Whether each argument that a branch passes under `root` plainly leads to an op that stays, where no single op is
/// dead. It follows only one use of each value, which is far quicker than [`erase_dead_code`], and may miss a way.
pub(crate) fn all_arguments_are_needed(body: &Body, root: Op) -> bool {
    let later = branching_regions(body, root).into_iter().flat_map(|(_, region)| body.blocks(region).skip(1));
    // For each value, the search that met it first.
    let mut met_by = Vec::new();
    for (mut value, search) in later.flat_map(|block| body.args(block)).copied().zip(1u32..) {
        met_by.resize(body.value_slots(), 0);
        loop {
            match std::mem::replace(&mut met_by[value.index()], search) {
                0 => {}
                earlier if earlier < search => break,
                _ => return false,
            }
            let Some(Use { op, index }) = body.uses(value).next() else { return false };
            let next = match body.info(op).branch() {
                Some(_) if body.successors(op).len() > 2 => return false,
                Some(branch) => (body.successors(op).zip(branch.all_forwarded(body, op)))
                    .find(|(_, range)| range.contains(&index))
                    .and_then(|(block, range)| body.args(block).get(index - range.start).copied()),
                None if body.is_plain(op) && !body.is_removable(op) => None,
                None => body.results(op).find(|&result| body.is_used(result)),
            };
            let Some(next) = next else { break };
            value = next;
        }
    }
    true
}

/// Erases the ops and block arguments under `root` that nothing with an effect needs, as one change.
pub(crate) fn erase_dead_code(task: &mut Task<'_>, body: &mut Body, root: Op) {
    let mut liveness = Liveness {
        body,
        ops: vec![false; body.op_slots()],
        values: vec![false; body.value_slots()],
        pending: Vec::new(),
        switches: HashMap::new(),
    };
    for op in body.walk(root, WalkOrder::Pre) {
        if op != root && !body.is_removable(op) {
            liveness.keep(op);
        }
    }
    liveness.propagate();
    let Liveness { ops: live_ops, values: live_values, .. } = liveness;

    let (mut dead, mut blocks, mut next) = (Vec::new(), Vec::<Block>::new(), Some(root));
    while let Some(op) = next {
        let stays = op == root || live_ops[op.index()];
        if stays {
            let later = body.regions(op).iter().flat_map(|&region| body.blocks(region).skip(1));
            blocks.extend(
                later.filter(|&block| body.args(block).iter().any(|value| !live_values[value.index()])),
            );
        } else {
            dead.push(op);
        }
        next = body.first_inside(op).filter(|_| stays).or_else(|| body.next_outside(op, root));
    }
    if dead.is_empty() && blocks.is_empty() {
        return;
    }
    let dead_args = |body: &Body, block| {
        body.args(block).iter().map(|value| !live_values[value.index()]).collect::<Vec<bool>>()
    };
    task.rewrite(&DEAD_CODE, body, root, |body| {
        let dropped: Vec<Vec<bool>> = blocks.iter().map(|&block| dead_args(body, block)).collect();
        let by_block: HashMap<Block, &Vec<bool>> = blocks.iter().copied().zip(&dropped).collect();
        stop_forwarding(body, &blocks, |block, index| {
            by_block.get(&block).is_some_and(|dropped| dropped[index])
        });
        body.erase_together(&dead, &[]).expect("only dead ops use dead ops");
        for (&block, dropped) in blocks.iter().zip(&dropped) {
            body.erase_args(block, |index| dropped[index]).expect("only dead ops use dead arguments");
        }
    });
}

struct Liveness<'a> {
    body: &'a Body,
    ops: Vec<bool>,
    values: Vec<bool>,
    pending: Vec<Value>,
    /// What each branch with more than two successors passes to each: asking for one is slow there.
    switches: HashMap<Op, Vec<Range<usize>>>,
}

impl Liveness<'_> {
    /// Keeps an op and what it needs. An operand that a branch only passes on lives if the argument does.
    fn keep(&mut self, op: Op) {
        let body = self.body;
        if std::mem::replace(&mut self.ops[op.index()], true) {
            return;
        }
        let Some(branch) = body.info(op).branch().filter(|_| body.has_traits(op, Traits::TERMINATOR)) else {
            body.operands(op).for_each(|value| self.need(value));
            return body
                .successors(op)
                .flat_map(|block| body.args(block))
                .for_each(|&value| self.need(value));
        };
        let mut passed = smallvec::SmallVec::<[bool; 16]>::from_elem(false, body.operands(op).len());
        let ranges = branch.all_forwarded(body, op);
        ranges.iter().for_each(|range| passed[range.clone()].fill(true));
        if ranges.len() > 2 {
            self.switches.insert(op, ranges.into_vec());
        }
        body.operands(op).zip(passed).filter(|(_, passed)| !passed).for_each(|(value, _)| self.need(value));
    }

    #[inline]
    fn need(&mut self, value: Value) {
        if !std::mem::replace(&mut self.values[value.index()], true) {
            self.pending.push(value);
        }
    }

    fn propagate(&mut self) {
        let body = self.body;
        while let Some(value) = self.pending.pop() {
            match body.value_def(value) {
                ValueDef::Result(op, _) => self.keep(op),
                ValueDef::Argument(block, index) => {
                    for edge in body.block_uses(block) {
                        let known = self.switches.get(&edge.op).map(|ranges| ranges[edge.index].clone());
                        let asked =
                            || Some(body.info(edge.op).branch()?.forwarded(body, edge.op, edge.index));
                        let passed = known.or_else(asked).map(|range| body.operands(edge.op).slice(range));
                        if let Some(value) = passed.and_then(|all| all.get(index)) {
                            self.need(value);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
