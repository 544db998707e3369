//! Splitting slots into the parts that their users touch.

mod partition;
mod touches;

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use isopass_ir::{Body, Op, Rewriter, Slot, SlotPart, SlotScope};
use isopass_runtime::{Rewrite, Task};

use self::partition::{overlapping, partition};
use self::touches::{Kind, Touches};
use super::allocation;
use crate::tags;

static SPLIT: Rewrite = Rewrite::new(tags::SPLIT_SLOT, "split-slot");

/// A copy or a fill that would become more ops than this keeps its slot whole.
const MOST_PARTS_OF_BULK: usize = 64;
/// How often a part of a part is split again. Copies at shifted offsets would else cut each other down to bytes.
const MOST_GENERATIONS: u8 = 3;

/// Says how many slots it split.
pub(super) fn split_all(task: &mut Task<'_>, body: &mut Body, slots: &[Op], scope: &SlotScope<'_>) -> u64 {
    let queue = slots.iter().map(|&op| Candidate { op, generation: 0 }).collect();
    let mut splitting = Splitting { scope, queue, waiting: HashMap::new(), idle: HashSet::new() };
    let mut count = 0;
    while let Some(candidate) = splitting.queue.pop_front() {
        count += u64::from(splitting.split(task, body, candidate).is_some());
    }
    count
}

#[derive(Clone, Copy)]
struct Candidate {
    op: Op,
    generation: u8,
}

struct Splitting<'a> {
    scope: &'a SlotScope<'a>,
    queue: VecDeque<Candidate>,
    /// For a copy, a slot at one end that had no reason to be split. It may have one when the other end is.
    waiting: HashMap<Op, Vec<Candidate>>,
    /// The slots that wait and are not in the queue.
    idle: HashSet<Op>,
}

impl Splitting<'_> {
    fn split(&mut self, task: &mut Task<'_>, body: &mut Body, candidate: Candidate) -> Option<()> {
        let Candidate { op, generation } = candidate;
        let hooks = allocation(body, op)?;
        let (ty, len) = (hooks.extent)(body, op, self.scope)?;
        let slot = Slot { ty, scope: self.scope };
        let Touches { touches, bystanders } = Touches::find(body, op, slot, len)?;
        let plan = partition(&touches);
        let bulks = || touches.iter().filter(|touch| matches!(touch.kind, Kind::Bulk { .. }));
        if let [(range, part_type)] = &plan[..]
            && *range == (0..len)
            && (part_type.is_none() || touches.iter().any(|touch| touch.kind == Kind::Value(ty)))
        {
            bulks().for_each(|bulk| self.waiting.entry(bulk.at.op).or_default().push(candidate));
            self.idle.insert(op);
            return None;
        }
        if bulks().any(|bulk| overlapping(&plan, |part| &part.0, &bulk.range).len() > MOST_PARTS_OF_BULK) {
            return None;
        }
        let mut parts = Vec::new();
        task.rewrite(&SPLIT, body, op, |body| {
            for (range, ty) in plan {
                let rewriter = &mut Rewriter::before(body, op);
                let address = (hooks.allocate_part)(rewriter, op, range.clone(), ty, slot.scope);
                parts.push(SlotPart { address, range });
            }
            for touch in &touches {
                let touched = overlapping(&parts, |part| &part.range, &touch.range);
                let rewriter = &mut Rewriter::before(body, touch.at.op);
                (touch.redirect)(rewriter, touch.at, touch.range.start, touched, slot);
            }
            bystanders.erase_with(body, op, hooks);
        })?;
        let woken = bulks().filter_map(|bulk| self.waiting.remove(&bulk.at.op)).flatten();
        self.queue.extend(woken.filter(|other| self.idle.remove(&other.op)));
        if generation + 1 < MOST_GENERATIONS {
            let new = parts.iter().filter_map(|part| body.defining_op(part.address));
            self.queue.extend(new.map(|op| Candidate { op, generation: generation + 1 }));
        }
        Some(())
    }
}
