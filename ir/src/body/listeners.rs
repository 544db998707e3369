//! Listeners: code that hears of edits to an op, or to everything under one.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Block, Body, BodyId, Edit, Mapping, Op, Value, WalkOrder};
use crate::definition::OpName;
use crate::{Ident, Loc};

/// Hears of edits. Each method is called at once, on the thread that edits, and may only read; the exception is
/// [`Self::recorded`]. Listeners of one op are called in the order in which they were added.
#[allow(unused_variables)]
pub trait Listener: Send + Sync {
    /// The op is now in block `to`. `from` is the block that it left, with that block's body, unless it is new.
    fn inserted(&self, body: &Body, op: Op, from: Option<(BodyId, Block)>, to: Block) {}

    /// The op is about to be unlinked from its block. It may live on and be inserted again.
    fn removed(&self, body: &Body, op: Op) {}

    /// The op is about to be destroyed, alone, with an ancestor or with its body. This comes exactly once.
    fn destroyed(&self, body: &Body, op: Op) {}

    /// The op's operands, attributes, successors or result types have changed in place.
    fn modified(&self, body: &Body, op: Op) {}

    /// The uses of the op's results are about to move to `values`.
    fn replaced(&self, body: &Body, op: Op, values: &[Value]) {}

    /// The op has moved to another body, and so has a new handle. `old` is the one that it had.
    fn relocated(&self, body: &Body, op: Op, old: (BodyId, Op)) {}

    /// An edit in a nested body during a fan-out, for a listener outside that body. It comes at the join, on
    /// the joining thread, in IR order, and in place of the call above. The op may be gone by then.
    fn recorded(&self, record: &OpEventRecord) {}
}

/// What a listener watches.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Scope {
    /// The op itself.
    Op,
    /// Every op under it, at any depth.
    Subtree,
}

/// What happened to an op. Each case stands for the [`Listener`] method of its name.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the listener's methods describe them")]
pub enum OpEvent {
    Inserted { from: Option<(BodyId, Block)>, to: Block },
    Removed,
    Destroyed,
    Modified,
    Replaced(Vec<Value>),
    Relocated { old: (BodyId, Op) },
}

/// An event that is told later.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct OpEventRecord {
    /// What happened.
    pub event: OpEvent,
    /// The body in which it happened.
    pub body: BodyId,
    /// The op that it happened to.
    pub op: Op,
    /// That op's name.
    pub name: OpName,
    /// The nearest symbol at or around the op.
    pub symbol: Option<Ident>,
    /// The op's location.
    pub loc: Loc,
}

type Shared = Arc<dyn Listener>;

#[derive(Default)]
pub(super) struct Watchers {
    attached: HashMap<Op, Vec<(Scope, Shared)>>,
    /// The subtree listeners of enclosing bodies, and whether each gets records in place of calls.
    outer: Vec<(Shared, bool)>,
    records: Vec<(Shared, OpEventRecord)>,
    /// The blocks that detached ops left in other bodies.
    origins: HashMap<Op, (BodyId, Block)>,
}

impl Body {
    /// Attaches a listener to an op. It follows the op when that moves; a clone starts with none.
    #[track_caller]
    pub fn listen(&mut self, op: Op, scope: Scope, listener: Arc<dyn Listener>) {
        let (body, op) = self.resolve_mut(op);
        body.watchers.get_or_insert_default().attached.entry(op).or_default().push((scope, listener));
    }

    /// Detaches a listener from an op.
    #[track_caller]
    pub fn unlisten(&mut self, op: Op, listener: &Arc<dyn Listener>) {
        let (body, op) = self.resolve_mut(op);
        let Some(watchers) = &mut body.watchers else { return };
        if let Some(attached) = watchers.attached.get_mut(&op) {
            attached.retain(|(_, known)| !Arc::ptr_eq(known, listener));
            if attached.is_empty() {
                watchers.attached.remove(&op);
            }
        }
        body.watchers.take_if(|watchers| watchers.is_idle());
    }

    /// Ends a fan-out over [`Self::nested_many_mut`]: tells this body's listeners what they missed, and adds the
    /// symbols that the tasks [requested](Self::request_symbol).
    pub fn join_nested(&mut self) {
        self.collect_news();
        let Some(watchers) = &self.watchers else { return };
        let waiting: Vec<Shared> =
            watchers.outer.iter().filter(|outer| outer.1).map(|outer| outer.0.clone()).collect();
        let mut records = Vec::new();
        self.collect_records(&mut records);
        for (listener, record) in records {
            if waiting.iter().any(|outer| Arc::ptr_eq(outer, &listener)) {
                self.watchers.get_or_insert_default().records.push((listener, record));
            } else {
                listener.recorded(&record);
            }
        }
    }

    /// Takes the records of all nested bodies, in IR order, and makes those bodies forget outer listeners.
    fn collect_records(&mut self, into: &mut Vec<(Shared, OpEventRecord)>) {
        for op in self.nested_ops(self.root()) {
            let Some(body) = self.nested_unwatched(op) else { continue };
            let Some(watchers) = &mut body.watchers else { continue };
            into.append(&mut watchers.records);
            watchers.outer.clear();
            body.watchers.take_if(|watchers| watchers.is_idle());
            crate::limits::with_stack(|| body.collect_records(into));
        }
    }

    /// Hands the listeners around `op` down to its nested body, before that is edited.
    #[inline]
    pub(super) fn lend_listeners(&mut self, op: Op, deferred: bool) {
        let outer: Vec<_> = match self.watchers {
            Some(_) => self
                .listeners_around(op)
                .map(|(listener, late)| (listener.clone(), late || deferred))
                .collect(),
            None => Vec::new(),
        };
        if let Some(body) = self.nested_unwatched(op)
            && (body.watchers.is_some() || !outer.is_empty())
        {
            body.watchers.get_or_insert_default().outer = outer;
            body.watchers.take_if(|watchers| watchers.is_idle());
        }
    }

    /// Takes over the records of a body that is leaving, and makes it forget outer listeners.
    pub(super) fn reclaim_listeners(&mut self, leaving: &mut Body) {
        let Some(watchers) = &mut leaving.watchers else { return };
        let mut records = std::mem::take(&mut watchers.records);
        watchers.outer.clear();
        leaving.collect_records(&mut records);
        if !records.is_empty() {
            self.watchers.get_or_insert_default().records.append(&mut records);
        }
    }

    #[inline(always)]
    fn is_watched(&self, op: Op) -> bool {
        self.watchers.is_some() || self.nested(op).is_some_and(|body| body.watchers.is_some())
    }

    #[inline(always)]
    pub(super) fn note_inserted(&mut self, op: Op, from: Option<Block>) {
        self.count_edit();
        self.record(Edit::Inserted(op));
        if self.is_watched(op)
            && let Some(to) = self.block_of(op)
        {
            let origin = self.watchers.as_mut().and_then(|watchers| watchers.origins.remove(&op));
            self.notify(op, &OpEvent::Inserted { from: origin.or(from.map(|block| (self.id, block))), to });
        }
    }

    #[inline(always)]
    pub(super) fn note_removed(&mut self, op: Op) {
        self.count_edit();
        if self.is_watched(op) {
            self.notify(op, &OpEvent::Removed);
        }
    }

    #[inline(always)]
    pub(super) fn note_modified(&mut self, op: Op) {
        self.count_edit();
        self.record(Edit::Modified(op));
        if self.watchers.is_some() {
            self.notify(op, &OpEvent::Modified);
        }
    }

    /// Tells listeners that `values` are about to take over the op's results. [`Self::replace`] does this
    /// itself; it is for code that moves the uses and erases the op in steps.
    #[inline(always)]
    pub fn note_replaced(&mut self, op: Op, values: &[Value]) {
        if self.is_watched(op) {
            self.notify(op, &OpEvent::Replaced(values.to_vec()));
        }
    }

    /// `tops` are about to be unlinked and `all`, in post-order, destroyed. Everything is still in place.
    pub(super) fn note_erasure(&mut self, tops: &[Op], all: &[Op]) {
        for &op in tops {
            if self.block_of(op).is_some() {
                self.note_removed(op);
            }
        }
        all.iter().for_each(|&op| self.note_destroyed(op));
    }

    fn note_destroyed(&mut self, op: Op) {
        if self.nested(op).is_some() {
            let body = self.resolve_mut(op).0;
            crate::limits::with_stack(|| body.note_contents_destroyed());
        }
        if self.is_watched(op) {
            self.notify(op, &OpEvent::Destroyed);
            let (body, op) = self.resolve_mut(op);
            if let Some(watchers) = &mut body.watchers {
                watchers.attached.remove(&op);
                watchers.origins.remove(&op);
            }
        }
    }

    /// Announces the end of every op but the root.
    fn note_contents_destroyed(&mut self) {
        if self.watchers.is_none() && self.nested.is_empty() {
            return;
        }
        let root = self.root();
        let detached = self.live_ops().filter(|&op| op != root && self.parent_op(op).is_none());
        let all: Vec<Op> = detached.chain([root]).flat_map(|top| self.walk(top, WalkOrder::Post)).collect();
        all.into_iter().filter(|&op| op != root).for_each(|op| self.note_destroyed(op));
    }

    /// Announces the end of every op, as the body is dropped.
    pub(super) fn note_dropped(&mut self) {
        let Some(watchers) = &mut self.watchers else { return };
        watchers.outer.clear();
        if !watchers.attached.is_empty() {
            self.note_contents_destroyed();
            self.note_destroyed(self.root());
        }
    }

    /// Moves the listeners of the ops under `old`, which `mapping` says were copied here, to the copies.
    pub(super) fn follow_move(&mut self, source: &mut Body, old: Op, mapping: &Mapping) {
        if source.watchers.is_none() && self.watchers.is_none() {
            return;
        }
        if let (Some(block), Some(new)) = (source.block_of(old), mapping.op(old)) {
            self.watchers.get_or_insert_default().origins.insert(new, (source.id, block));
        }
        for old in source.walk(old, WalkOrder::Pre).collect::<Vec<_>>() {
            let Some(new) = mapping.op(old) else { continue };
            if let Some(attached) =
                source.watchers.as_mut().and_then(|watchers| watchers.attached.remove(&old))
            {
                self.watchers.get_or_insert_default().attached.insert(new, attached);
            }
            self.notify(new, &OpEvent::Relocated { old: (source.id, old) });
        }
    }

    /// Keeps the listeners of the ops that survive a rollback to `older`, and announces the end of the others.
    pub(super) fn hand_listeners_to(&mut self, older: &mut Body) {
        if self.watchers.is_some() {
            let lost: Vec<Op> = self.live_ops().filter(|&op| !older.has_op(op)).collect();
            lost.into_iter().for_each(|op| self.note_destroyed(op));
        }
        older.watchers = self.watchers.take();
    }

    fn attached_to(&self, op: Op, scope: Scope) -> impl Iterator<Item = &Shared> {
        let attached = self.watchers.as_ref().and_then(|watchers| watchers.attached.get(&op));
        attached.into_iter().flatten().filter(move |entry| entry.0 == scope).map(|entry| &entry.1)
    }

    /// The subtree listeners that cover `op`, innermost first, and whether each gets records.
    fn listeners_around(&self, op: Op) -> impl Iterator<Item = (&Shared, bool)> {
        let inner =
            self.ancestors(op).skip(1).flat_map(|ancestor| self.attached_to(ancestor, Scope::Subtree));
        let outer = self.watchers.iter().flat_map(|watchers| &watchers.outer);
        inner.map(|listener| (listener, false)).chain(outer.map(|(listener, late)| (listener, *late)))
    }

    #[cold]
    fn notify(&mut self, op: Op, event: &OpEvent) {
        let (home, there) = self.resolve(op);
        let own = home.attached_to(there, Scope::Op).map(|listener| (listener, false));
        let mut waiting = SmallVec::<[Shared; 2]>::new();
        for (listener, deferred) in own.chain(self.listeners_around(op)) {
            match event {
                _ if deferred => waiting.push(listener.clone()),
                OpEvent::Inserted { from, to } => listener.inserted(self, op, *from, *to),
                OpEvent::Removed => listener.removed(self, op),
                OpEvent::Destroyed => listener.destroyed(self, op),
                OpEvent::Modified => listener.modified(self, op),
                OpEvent::Replaced(values) => listener.replaced(self, op, values),
                OpEvent::Relocated { old } => listener.relocated(self, op, *old),
            }
        }
        for listener in waiting {
            let (name, symbol, loc) = (self.info(op).id(), self.nearest_symbol(op), self.loc(op));
            let record = OpEventRecord { event: event.clone(), body: self.id, op, name, symbol, loc };
            self.watchers.get_or_insert_default().records.push((listener, record));
        }
    }
}

impl Watchers {
    fn is_idle(&self) -> bool {
        self.attached.is_empty() && self.outer.is_empty() && self.records.is_empty()
    }
}
