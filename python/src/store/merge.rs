//! Edits that span stores or bodies.
//!
//! A body cannot use the values of another, but a script may move an op to another function and only then fix its
//! operands. So such an edit first dissolves the bodies into their common parent, and the next run isolates them
//! again. Stores stay merged.

use std::sync::Arc;

use isopass::ir::text::ResourceSection;
use isopass::ir::{BodyId, Mapping, Op, Resources};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::keys::Any;
use super::{Entity, Forest, Ground, Handle, Key, Owner};
use crate::error::{guarded, other_context, refused};

/// Something that takes part in an edit.
#[derive(Clone, Copy)]
pub(crate) struct Party<'a> {
    owner: &'a Owner,
    key: Key<Any>,
    /// Whether the edit is to the op's place in a block, and not to the op.
    listed: bool,
}

impl<T: Entity> Handle<T> {
    pub(crate) fn party(&self) -> Party<'_> {
        Party { owner: &self.owner, key: self.key.any(), listed: false }
    }
}

impl Handle<Op> {
    pub(crate) fn listed_party(&self) -> Party<'_> {
        Party { listed: true, ..self.party() }
    }
}

/// Brings the parties, of which there is at least one, into one body, and runs `work` with that.
pub(crate) fn edit_together<R>(
    py: Python<'_>,
    parties: &[Party<'_>],
    work: impl FnOnce(&mut Forest, BodyId) -> PyResult<R>,
) -> PyResult<R> {
    let host = parties[0];
    for &guest in &parties[1..] {
        if !Arc::ptr_eq(host.owner.store(), guest.owner.store()) {
            guarded(|| merge_stores(host, guest))?;
        }
    }
    host.owner.edit(py, |forest| {
        let body = forest.gather(parties)?;
        work(forest, body)
    })
}

#[cold]
fn merge_stores(host: Party<'_>, guest: Party<'_>) -> PyResult<()> {
    if !host.owner.context().is(guest.owner.context()) {
        return Err(other_context());
    }
    let stores = [host.owner.store(), guest.owner.store()];
    let [first, second] = &mut [stores[0].lock()?, stores[1].lock()?];
    let (home, visited) = (first.home(host)?, second.home(guest)?);
    let (outer, other) = (first.outermost_mut()?, second.outermost_mut()?);
    // A lone op goes straight to where it is wanted.
    let is_lone = visited == other.id() && other.detached_ops().count() == 1;
    let is_larger = other.op_slots() > outer.op_slots();
    let (outer, other) = (outer.id(), other.id());
    let (from, into) = match (&first.ground, &second.ground) {
        (_, Ground::Owned(_)) if is_lone => first.absorb(second, home).map(|()| (1, 0)),
        (Ground::Owned(_), Ground::Owned(_)) if is_larger => second.absorb(first, other).map(|()| (0, 1)),
        (_, Ground::Owned(_)) => first.absorb(second, outer).map(|()| (1, 0)),
        (Ground::Owned(_), _) => second.absorb(first, other).map(|()| (0, 1)),
        _ => Err(PyRuntimeError::new_err("the IR of two callbacks cannot be mixed")),
    }?;
    stores[from].successor.get_or_init(|| Arc::clone(stores[into]));
    Ok(())
}

impl Forest {
    /// Gives the dissolved ops their bodies back where that is possible, so that passes run on them in parallel.
    pub(crate) fn isolate_dissolved(&mut self) {
        for key in std::mem::take(&mut self.dissolved) {
            let Ok((body, op)) = self.get_mut(key) else { continue };
            let mut mapping = Mapping::new();
            if body.isolate(op, &mut mapping).is_ok() {
                let (from, into) = (body.id(), body.resolve(op).0.id());
                self.stubs.get_mut().insert(into, Key { body: from, id: op });
                self.note_moves(from, into, &mapping);
            } else {
                self.dissolved.push(key);
            }
        }
    }

    /// Erases an op. Detached ops that are stored in its bodies live on.
    pub(crate) fn erase(&mut self, key: Key<Op>) -> PyResult<()> {
        let (body, op) = self.listed(key)?;
        if !self.detached.is_empty() && !body.nested_ops(op).is_empty() {
            for other in self.detached.keys().copied().collect::<Vec<_>>() {
                while let Some(body) = self.body_between(key, other) {
                    self.dissolve(body)?;
                }
            }
        }
        let (body, op) = self.listed_mut(key)?;
        body.erase(op).map_err(refused)?;
        self.detached.remove(&key);
        Ok(())
    }

    /// The body that stores `inner`, if it would go with `outer`.
    fn body_between(&self, outer: Key<Op>, inner: Key<Op>) -> Option<BodyId> {
        let ((body, op), home) = (self.listed(outer).ok()?, self.listed(inner).ok()?.0.id());
        let path = self.find(home).ok()?.1;
        path.iter().any(|stub| stub.body == body.id() && body.is_within(stub.id, op)).then_some(home)
    }

    /// Takes the resources that this store lacks.
    pub(crate) fn add_resources(&mut self, resources: &Resources) {
        for (group, key, resource) in resources.entries(ResourceSection::Dialect) {
            let group = String::from_utf8_lossy(group);
            if self.resources.get(ResourceSection::Dialect, &group, key).is_none() {
                Arc::make_mut(&mut self.resources).insert(
                    ResourceSection::Dialect,
                    &group,
                    key,
                    resource.clone(),
                );
            }
        }
    }

    #[inline]
    fn gather(&mut self, parties: &[Party<'_>]) -> PyResult<BodyId> {
        let mut common = self.home(parties[0])?;
        for &party in &parties[1..] {
            // The common case needs no look-up of the body.
            if !party.listed && self.moves.place(party.key).body == common {
                continue;
            }
            while let Some(other) = Some(self.home(party)?).filter(|&other| other != common) {
                let is_deeper = self.find(other)?.1.len() > self.find(common)?.1.len();
                self.dissolve(if is_deeper { other } else { common })?;
                common = self.home(parties[0])?;
            }
        }
        Ok(common)
    }

    #[inline]
    fn home(&self, party: Party<'_>) -> PyResult<BodyId> {
        match party.key.id {
            Any::Op(id) if party.listed => Ok(self.listed(Key { body: party.key.body, id })?.0.id()),
            _ => Ok(self.get(party.key)?.0.id()),
        }
    }

    fn dissolve(&mut self, id: BodyId) -> PyResult<()> {
        let (body, path) = self.find(id)?;
        let (key, stub, mut mapping) = (self.key(body, body.root()), path[0], Mapping::new());
        self.body_mut(stub.body)?.dissolve(stub.id, &mut mapping).map_err(refused)?;
        self.note_moves(id, stub.body, &mapping);
        self.dissolved.push(key);
        Ok(())
    }

    /// Moves all that `other` owns into a body here.
    fn absorb(&mut self, other: &mut Forest, into: BodyId) -> PyResult<()> {
        let (source, mut mapping) = (other.outermost_mut()?, Mapping::new());
        let target = self.body_mut(into)?;
        let tops: Vec<Op> = source.detached_ops().collect();
        target.transfer_detached(source, &mut mapping).map_err(refused)?;
        self.stubs.get_mut().extend(other.stubs.get_mut().drain());
        self.note_moves(other.outermost()?.id(), into, &mapping);
        let body = self.body(into)?;
        let tops: Vec<_> = tops.iter().filter_map(|&op| Some(self.op_key(body, mapping.op(op)?))).collect();
        self.detached.extend(tops.into_iter().map(|key| (key, false)).chain(other.detached.drain()));
        self.dissolved.append(&mut other.dissolved);
        self.moved.append(&mut other.moved);
        self.add_resources(&other.resources);
        other.ground = Ground::Gone;
        Ok(())
    }

    fn note_moves(&mut self, from: BodyId, into: BodyId, mapping: &Mapping) {
        fn pair<T: Entity>((old, new): (T, T)) -> (Any, Any) {
            (old.any(), new.any())
        }
        let all = mapping.ops().map(pair).chain(mapping.values().map(pair)).chain(mapping.blocks().map(pair));
        let moves = all.map(|(old, new)| (Key { body: from, id: old }, Key { body: into, id: new }));
        self.moves.note(moves, &mut self.moved);
        if let Ok(body) = self.body(into) {
            // Bodies that moved by pointer have new stubs.
            mapping
                .ops()
                .filter(|&(_, op)| body.nested(op).is_some())
                .for_each(|(_, op)| _ = self.op_key(body, op));
        }
    }
}
