//! Finding which range of a slot each user touches.

use std::ops::Range;

use hashbrown::HashSet;
use isopass_ir::{Body, Op, Redirect, Slot, SlotReach, SlotUser, Type, Use};

use crate::memory_slots::Bystanders;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Value(Type),
    Bulk { reads: bool },
    Variable,
}

pub(super) struct Touch {
    pub(super) at: Use,
    pub(super) range: Range<u64>,
    pub(super) kind: Kind,
    pub(super) redirect: Redirect,
}

#[derive(Default)]
pub(super) struct Touches {
    pub(super) touches: Vec<Touch>,
    pub(super) bystanders: Bystanders,
}

impl Touches {
    /// Those of the slot that `allocation` makes, if each is known to stay within its length.
    pub(super) fn find(body: &Body, allocation: Op, slot: Slot<'_>, slot_len: u64) -> Option<Self> {
        let (mut all, mut bulks) = (Self::default(), HashSet::new());
        let mut addresses = vec![(allocation, 0_u64)];
        while let Some((source, start)) = addresses.pop() {
            for at in body.uses(body.result(source, 0)) {
                let user = body.info(at.op).interface::<SlotUser>()?;
                let (start, len, kind, redirect) = match (user.reach)(body, at, slot)? {
                    SlotReach::Value { offset, len, ty, redirect } => {
                        (start.checked_add(offset)?, len, Kind::Value(ty), redirect)
                    }
                    // A copy within the slot cannot be replaced twice.
                    SlotReach::Bulk { .. } if !bulks.insert(at.op) => return None,
                    SlotReach::Bulk { len, reads, redirect } => (start, len, Kind::Bulk { reads }, redirect),
                    SlotReach::Variable(redirect) => (start, slot_len - start, Kind::Variable, redirect),
                    SlotReach::Offset(offset) => {
                        addresses
                            .push((at.op, start.checked_add_signed(offset).filter(|&it| it <= slot_len)?));
                        all.bystanders.aliases.push(at.op);
                        continue;
                    }
                    SlotReach::Marker => {
                        all.bystanders.markers.push(at.op);
                        continue;
                    }
                    SlotReach::Mention => {
                        all.bystanders.mentions.push(at);
                        continue;
                    }
                };
                let end = start.checked_add(len).filter(|&end| end <= slot_len)?;
                all.touches.push(Touch { at, range: start..end, kind, redirect });
            }
        }
        Some(all)
    }
}
