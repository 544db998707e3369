//! Finding all that is done with a slot.

use isopass_ir::{Body, Op, Rewriter, Slot, SlotRole, SlotUser, Value};

use super::flow::{Flow, UNREACHED};
use crate::memory_slots::Bystanders;

/// A read, a write or an update.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) op: Op,
    /// That of its block in the [`Flow`].
    pub(super) place: u32,
    pub(super) role: SlotRole,
}

type Describe = fn(&mut Rewriter<'_>, Op, Value);

/// The users of one slot. The lists are kept from slot to slot for their memory.
#[derive(Default)]
pub(super) struct Users {
    /// Each comes behind those that dominate it.
    pub(super) accesses: Vec<Access>,
    pub(super) variables: Vec<(Op, Describe)>,
    pub(super) bystanders: Bystanders,
}

impl Users {
    /// Lists the users of the slot that `allocation` makes, or gives one that needs it in memory.
    pub(super) fn find(
        &mut self,
        body: &Body,
        allocation: Op,
        slot: Slot<'_>,
        flow: &Flow<'_>,
    ) -> Result<(), Op> {
        self.accesses.clear();
        self.variables.clear();
        self.bystanders.clear();
        let (mut next, mut followed) = (Some(allocation), 0);
        while let Some(source) = next {
            for found in body.uses(body.result(source, 0)) {
                let op = found.op;
                let user = body.info(op).interface::<SlotUser>().ok_or(op)?;
                match (user.role)(body, found, slot).ok_or(op)? {
                    SlotRole::Alias => self.bystanders.aliases.push(op),
                    SlotRole::Marker => self.bystanders.markers.push(op),
                    SlotRole::Mention => self.bystanders.mentions.push(found),
                    SlotRole::Variable(describe) => self.variables.push((op, describe)),
                    role => {
                        let block = body.block_of(op).filter(|&block| flow.has(body, block)).ok_or(op)?;
                        self.accesses.push(Access { op, place: flow.place(block), role });
                    }
                }
            }
            next = self.bystanders.aliases.get(followed).copied();
            followed += 1;
        }
        self.sort(body)
    }

    fn sort(&mut self, body: &Body) -> Result<(), Op> {
        // No order is needed among unreachable blocks, as long as it is one.
        let stray_block = |access: &Access| {
            (access.place == UNREACHED).then(|| body.block_of(access.op).map(|block| block.index()))
        };
        self.accesses.reverse();
        self.accesses.sort_by(|a, b| {
            let within_block = || body.is_before(b.op, a.op).cmp(&body.is_before(a.op, b.op));
            a.place.cmp(&b.place).then_with(|| stray_block(a).cmp(&stray_block(b))).then_with(within_block)
        });
        // A copy from the slot to itself cannot be replaced twice.
        self.accesses.windows(2).find(|pair| pair[0].op == pair[1].op).map_or(Ok(()), |pair| Err(pair[0].op))
    }
}
