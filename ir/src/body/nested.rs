//! The bodies of isolated ops inside a body, and copies of whole bodies.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::error::require;
use super::{Body, BodyId, Changes, EditError, Op, OpSpec, WalkOrder};
use crate::Loc;
use crate::definition::OpName;
use crate::limits::with_stack;

/// A slot is emptied when its op goes, and used again.
#[derive(Default)]
pub(super) struct NestedBodies {
    slots: Vec<Option<Box<Body>>>,
    free: Vec<u32>,
    /// Of all the bodies, until one is lent out to be edited.
    totals: OnceLock<Box<Totals>>,
}

/// The edits, and the ops beside the root.
pub(super) type Totals = (Changes, usize);

impl NestedBodies {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.slots.len() == self.free.len()
    }

    pub(super) fn any(&self, test: impl Fn(&Body) -> bool) -> bool {
        self.slots.iter().flatten().any(|body| test(body))
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut Vec<Option<Box<Body>>> {
        self.totals.take();
        &mut self.slots
    }

    #[inline(never)]
    fn totals(&self) -> Totals {
        let bodies = self.slots.iter().enumerate().filter_map(|(slot, body)| {
            super::prefetch::bodies_after(&self.slots, slot);
            body.as_deref()
        });
        **self
            .totals
            .get_or_init(|| Box::new(with_stack(|| bodies.map(Body::totals).fold(Totals::default(), add))))
    }
}

#[inline]
fn add(a: Totals, b: Totals) -> Totals {
    (a.0.combine(b.0, u64::wrapping_add), a.1 + b.1)
}

/// The state of a body, to go back to with [`Body::restore`].
#[derive(Debug)]
pub struct Snapshot(Body);

impl Body {
    /// The body of an isolated op.
    #[inline(always)]
    #[track_caller]
    pub fn nested(&self, op: Op) -> Option<&Body> {
        let slot = self.nested_slot(op)?;
        super::prefetch::bodies_after(&self.nested.slots, slot);
        self.nested.slots[slot].as_deref()
    }

    /// The body of an isolated op, to edit.
    #[track_caller]
    pub fn nested_mut(&mut self, op: Op) -> Option<&mut Body> {
        self.nested(op)?;
        self.lend_listeners(op, false);
        self.nested_unwatched(op)
    }

    /// The bodies of several ops, to edit at once. Call [`Self::join_nested`] afterwards.
    ///
    /// # Panics
    /// If an op has no nested body, or is listed twice.
    #[track_caller]
    pub fn nested_many_mut(&mut self, ops: &[Op]) -> Vec<&mut Body> {
        ops.iter().for_each(|&op| self.lend_listeners(op, true));
        let mut order: Vec<(usize, usize)> =
            ops.iter().map(|&op| self.nested_slot(op).expect("the op has no nested body")).zip(0..).collect();
        order.sort_unstable();
        let mut bodies: Vec<Option<&mut Body>> = ops.iter().map(|_| None).collect();
        let (mut slots, mut passed) = (self.nested.slots_mut().iter_mut(), 0);
        for (slot, place) in order {
            let skipped = slot.checked_sub(passed).expect("an op is listed twice");
            (bodies[place], passed) = (slots.nth(skipped).and_then(|body| body.as_deref_mut()), slot + 1);
        }
        bodies.into_iter().flatten().collect()
    }

    /// Whether any op here has a nested body.
    #[inline]
    pub fn has_nested(&self) -> bool {
        !self.nested.is_empty()
    }

    /// The ops at or under `op` that have a nested body, in IR order.
    pub fn nested_ops(&self, op: Op) -> Vec<Op> {
        if self.nested.is_empty() {
            return Vec::new();
        }
        self.walk(op, WalkOrder::Pre).filter(|&op| self.nested(op).is_some()).collect()
    }

    /// The body that holds the op's regions, and the op's handle there.
    #[inline(always)]
    #[track_caller]
    pub fn resolve(&self, op: Op) -> (&Body, Op) {
        self.nested(op).map_or((self, op), |body| (body, body.root()))
    }

    /// Like [`Self::resolve`], to edit.
    #[inline]
    #[track_caller]
    pub fn resolve_mut(&mut self, op: Op) -> (&mut Body, Op) {
        if self.nested(op).is_none() {
            return (self, op);
        }
        let root = self.root();
        (self.nested_mut(op).expect("it was just found"), root)
    }

    /// Takes in a body whose root has no results, and gives the detached op that stands for it.
    pub fn adopt(&mut self, body: Body) -> Result<Op, EditError> {
        require(body.ctx == self.ctx, EditError::WrongContext)?;
        require(body.results(body.root()).is_empty(), EditError::CountMismatch)?;
        let op = self.create_stub(body.info(body.root()).id());
        self.set_nested(op, body);
        Ok(op)
    }

    /// Unlinks an op that has a nested body, and hands that over alive.
    pub fn release(&mut self, op: Op) -> Result<Body, EditError> {
        require(self.has_op(op), EditError::Stale)?;
        require(self.nested(op).is_some(), EditError::Detached)?;
        if self.block_of(op).is_some() {
            self.take(op)?;
        }
        let body = self.take_nested(op).ok_or(EditError::Detached)?;
        self.erase_moved(op);
        Ok(body)
    }

    /// A copy of the present state.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.duplicate(true))
    }

    /// Goes back to a snapshot of this body. Handles from before it are valid again, later ones are stale for
    /// good, and listeners stay with the ops that survive.
    ///
    /// # Panics
    /// If the snapshot is of another body.
    pub fn restore(&mut self, Snapshot(mut older): Snapshot) {
        assert_eq!(older.id, self.id, "the snapshot is of another body");
        let (before, count) = (self.changes(), self.op_count() as u64);
        older.succeed(self);
        let restored = older.op_count() as u64;
        let step = Changes {
            edits: 1,
            added: restored.saturating_sub(count),
            erased: count.saturating_sub(restored),
        };
        let missing = before.combine(step, u64::wrapping_add).since(older.changes());
        older.changes = older.changes.combine(missing, u64::wrapping_add);
        *self = older;
    }

    /// Prepares this older state to take the place of `newer`.
    fn succeed(&mut self, newer: &mut Body) {
        newer.hand_listeners_to(self);
        self.burn_handles_of(newer);
        self.changes = newer.changes;
        self.count_edit();
        self.journal = newer.journal.take();
        let mut later: HashMap<BodyId, &mut Box<Body>> =
            newer.nested.slots_mut().iter_mut().flatten().map(|body| (body.id, body)).collect();
        for body in self.nested.slots_mut().iter_mut().flatten() {
            match later.remove(&body.id) {
                Some(newer) => with_stack(|| body.succeed(newer)),
                None => body.renew_ids(),
            }
        }
    }

    /// Gives new identities to a body that was erased, since nothing remembers which handles it issued.
    fn renew_ids(&mut self) {
        self.id = crate::BodyId(self.ctx.fresh_body_id());
        self.nested.slots_mut().iter_mut().flatten().for_each(|body| with_stack(|| body.renew_ids()));
    }

    fn duplicate(&self, same_identity: bool) -> Body {
        let copy = |body: &Body| with_stack(|| Box::new(body.duplicate(same_identity)));
        let slots = self.nested.slots.iter().map(|slot| slot.as_deref().map(copy)).collect();
        Body {
            ctx: self.ctx.clone(),
            id: if same_identity { self.id } else { crate::BodyId(self.ctx.fresh_body_id()) },
            ops: self.ops.clone(),
            values: self.values.clone(),
            links: self.links.clone(),
            blocks: self.blocks.clone(),
            regions: self.regions.clone(),
            extras: self.extras.clone(),
            prop_pool: self.prop_pool.clone(),
            keyword_args: self.keyword_args.clone(),
            nested: NestedBodies { slots, free: self.nested.free.clone(), totals: OnceLock::new() },
            free: self.free.clone(),
            reuses_slots: self.reuses_slots,
            growth: self.growth,
            live_ops: self.live_ops,
            root_symbol: self.root_symbol,
            marks: self.marks,
            changes: self.changes,
            journal: None,
            watchers: None,
            news: self.news.clone().filter(|_| same_identity),
            verified: Default::default(),
        }
    }

    /// Appends the `wanted` bodies at or under `op` that hold no other, in IR order.
    pub(crate) fn collect_leaves<'a>(
        &'a self,
        op: Op,
        wanted: impl Fn(&Body) -> bool + Copy,
        leaves: &mut Vec<&'a Body>,
    ) {
        if self.nested.is_empty() {
            return;
        }
        for body in self.walk(op, WalkOrder::Pre).filter_map(|op| self.nested(op)) {
            if body.has_nested() {
                with_stack(|| body.collect_leaves(body.root(), wanted, leaves))
            } else if wanted(body) {
                leaves.push(body)
            }
        }
    }

    #[inline(always)]
    pub(super) fn totals(&self) -> Totals {
        let own = (self.changes, self.live_ops - 1);
        if self.nested.is_empty() { own } else { add(own, self.nested.totals()) }
    }

    #[inline(always)]
    #[track_caller]
    fn nested_slot(&self, op: Op) -> Option<usize> {
        (self.extra(self.op_data(op))?.nested as usize).checked_sub(1)
    }

    /// The nested body, without lending it the listeners around it.
    #[inline]
    pub(crate) fn nested_unwatched(&mut self, op: Op) -> Option<&mut Body> {
        let slot = self.nested_slot(op)?;
        self.nested.slots_mut()[slot].as_deref_mut()
    }

    /// Makes an op that will stand for a nested body.
    pub(crate) fn create_stub(&mut self, name: OpName) -> Op {
        // These come by the thousand and on one thread, so their arenas double, which copies them far less often.
        self.ops.reserve(1);
        let op = self.create_unchecked(&OpSpec::new(name, Loc::UNKNOWN));
        self.op_data_mut(op).props = 0;
        op
    }

    /// The totals of [`Self::changes`] go on as if the body's ops had been made here.
    pub(crate) fn set_nested(&mut self, op: Op, body: impl Into<Box<Body>>) {
        let body = body.into();
        self.changes = self.changes.since(body.changes());
        self.changes.added = self.changes.added.wrapping_add(body.op_count() as u64);
        let slot = self.nested.free.pop().unwrap_or_else(|| {
            self.nested.slots.push(None);
            self.nested.slots.len() as u32 - 1
        });
        self.nested.slots_mut()[slot as usize] = Some(body);
        self.extras.reserve(1);
        self.extra_mut(op).nested = slot + 1;
    }

    /// The totals of [`Self::changes`] go on as if the body's ops had been erased here.
    pub(super) fn take_nested(&mut self, op: Op) -> Option<Body> {
        let slot = self.nested_slot(op)?;
        let mut body = *self.nested.slots_mut()[slot].take()?;
        self.nested.free.push(slot as u32);
        self.extra_mut(op).nested = 0;
        self.reclaim_listeners(&mut body);
        self.changes = self.changes.combine(body.changes(), u64::wrapping_add);
        self.changes.erased = self.changes.erased.wrapping_add(body.op_count() as u64);
        Some(body)
    }

    pub(super) fn discard_nested(&mut self, op: Op) {
        drop(self.take_nested(op));
    }
}

/// The copy has an identity of its own and no listeners. Every handle names the corresponding part in it.
impl Clone for Body {
    fn clone(&self) -> Self {
        self.duplicate(false)
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.note_dropped();
        }
        if !self.nested.is_empty() {
            with_stack(|| self.nested.slots.clear());
        }
    }
}
