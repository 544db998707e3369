//! Promoting slots to values, one at a time, at a cost that follows the slot's uses and not the size of its region.

mod arguments;
mod flow;
mod frontiers;
mod reaching;
mod users;

use std::collections::VecDeque;

use hashbrown::HashMap;
use isopass_ir::{Body, InsertPoint, Op, Region, Rewriter, Slot, SlotRole, SlotScope, Value};
use isopass_runtime::{Rewrite, Task};

use self::arguments::NewArguments;
use self::flow::{Flow, UNREACHED};
use self::reaching::Reaching;
use self::users::{Access, Users};
use super::allocation;
use crate::tags;

/// The branches get their operands last, so the IR is valid again only when the whole region is done.
static PROMOTE: Rewrite = Rewrite::new(tags::PROMOTE_SLOTS, "promote-slots");

#[derive(Default)]
pub(super) struct Counts {
    pub(super) slots: u64,
    pub(super) arguments: u64,
}

pub(super) fn promote_all(
    task: &mut Task<'_>,
    body: &mut Body,
    slots: &[Op],
    scope: &SlotScope<'_>,
) -> Counts {
    let (mut counts, mut places) = (Counts::default(), vec![UNREACHED; body.block_slots()]);
    for (region, queue) in by_region(body, slots) {
        let owner = body.region_op(region).expect("the region lies under the anchor");
        task.rewrite(&PROMOTE, body, owner, |body| {
            let mut promotion = Promotion {
                scope,
                flow: Flow::new(body, region, &mut places),
                queue,
                blocked: HashMap::new(),
                users: Users::default(),
                reaching: Reaching::default(),
                arguments: NewArguments::default(),
            };
            let before = counts.slots;
            while let Some(slot) = promotion.queue.pop_front() {
                counts.slots += u64::from(promotion.promote(body, slot).is_some());
            }
            counts.arguments += promotion.arguments.pass_along_branches(body);
            if counts.slots > before { Ok(()) } else { Err("each slot escapes, or is not used as one value") }
        });
    }
    counts
}

fn by_region(body: &Body, slots: &[Op]) -> Vec<(Region, VecDeque<Op>)> {
    let (mut groups, mut numbers) = (Vec::<(Region, VecDeque<Op>)>::new(), HashMap::new());
    for (slot, region) in slots.iter().filter_map(|&slot| Some((slot, body.region_of(slot)?))) {
        let number = *numbers.entry(region).or_insert_with(|| {
            groups.push((region, VecDeque::new()));
            groups.len() - 1
        });
        groups[number].1.push_back(slot);
    }
    groups
}

/// The work on one region.
struct Promotion<'a> {
    scope: &'a SlotScope<'a>,
    flow: Flow<'a>,
    queue: VecDeque<Op>,
    /// The slots that an op keeps in memory. If it stores their address in a slot that goes, they get another turn.
    blocked: HashMap<Op, Vec<Op>>,
    users: Users,
    reaching: Reaching,
    arguments: NewArguments,
}

impl Promotion<'_> {
    fn promote(&mut self, body: &mut Body, op: Op) -> Option<()> {
        let hooks = allocation(body, op)?;
        let slot = Slot { ty: (hooks.value_type)(body, op)?, scope: self.scope };
        if let Err(user) = self.users.find(body, op, slot, &self.flow) {
            self.blocked.entry(user).or_default().push(op);
            return None;
        }
        self.reaching.plan(body, (op, slot.ty, hooks), &self.users.accesses, &mut self.flow)?;
        for number in 0..self.users.accesses.len() {
            self.replace(body, self.users.accesses[number], slot);
        }
        while let Some((block, argument)) = self.reaching.next_new_argument() {
            let sources: Vec<u32> = body.predecessors(block).map(|from| self.flow.place(from)).collect();
            let passed: Vec<Value> =
                sources.into_iter().map(|from| self.reaching.value(body, from, &self.flow)).collect();
            self.arguments.add(body, block, &passed);
            self.describe(body, InsertPoint::Start(block), argument);
        }
        for &(variable, _) in &self.users.variables {
            body.erase(variable).expect("it has no result");
        }
        self.users.bystanders.erase_with(body, op, hooks);
        Some(())
    }

    #[inline]
    fn replace(&mut self, body: &mut Body, Access { op, place, role }: Access, slot: Slot<'_>) {
        let new = match role {
            SlotRole::Read(read) => {
                let value = self.reaching.value(body, place, &self.flow);
                return read(&mut Rewriter::before(body, op), op, value, slot);
            }
            SlotRole::Write(write) => write(&mut Rewriter::before(body, op), op, slot),
            SlotRole::Update(update) => {
                let old = self.reaching.value(body, place, &self.flow);
                update(&mut Rewriter::before(body, op), op, old, slot)
            }
            _ => unreachable!("an access reads or writes"),
        };
        self.reaching.write(place, new);
        self.describe(body, InsertPoint::Before(op), new);
        body.erase(op).expect("a write has no result");
        self.queue.extend(self.blocked.remove(&op).into_iter().flatten());
    }

    /// Tells a debugger that the variables in the slot have this value from here on.
    fn describe(&self, body: &mut Body, point: InsertPoint, value: Value) {
        for &(variable, describe) in &self.users.variables {
            let loc = body.loc(variable);
            describe(&mut Rewriter::new(body, point, loc), variable, value);
        }
    }
}
