//! The contents of a store: a tree of bodies, and the way from a key to its body.

use std::sync::Arc;

use hashbrown::HashMap;
use isopass::ir::{Body, BodyId, Context, Loc, MODULE, Op, OpSpec, Resources};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::keys::Any;
use super::lease::Shown;
use super::{Entity, Key, Moves};
use crate::error::{erased, guarded};

pub(crate) struct Forest {
    pub(super) ground: Ground,
    pub moves: Arc<Moves>,
    /// The op that stands for each nested body. Passes do not keep it up, so it is checked on use.
    pub(super) stubs: Mutex<HashMap<BodyId, Key<Op>>>,
    /// The detached ops, and whether each goes with its [`Owner`](super::Owner).
    pub detached: HashMap<Key<Op>, bool>,
    /// Isolated ops that have no body of their own for now.
    pub dissolved: Vec<Key<Op>>,
    pub(super) moved: Vec<Key<Any>>,
    /// An op that has passed the verifier since the last edit.
    pub verified: Mutex<Option<Key<Op>>>,
    pub resources: Arc<Resources>,
}

/// The outermost body.
pub(crate) enum Ground {
    /// A [`holder`] of detached ops.
    Owned(Body),
    /// The body of a pass or a pattern.
    Lent(Body),
    /// The body that an observer or a listener may read.
    Shown(Shown),
    Gone,
}

/// A body whose root is never seen.
pub(super) fn holder(ctx: &Context) -> Body {
    Body::new(ctx, &OpSpec::new(ctx.op_of(MODULE), Loc::UNKNOWN), 0)
}

/// The stubs that lead to a body, innermost first.
pub(super) type Path = SmallVec<[Key<Op>; 4]>;

impl Forest {
    pub(super) fn new(ground: Ground, moves: Arc<Moves>) -> Self {
        let (stubs, detached, verified, resources) = Default::default();
        Self { ground, moves, stubs, detached, dissolved: Vec::new(), moved: Vec::new(), verified, resources }
    }

    #[inline]
    pub(crate) fn get<T: Entity>(&self, key: Key<T>) -> PyResult<(&Body, T)> {
        let Key { body, id } = self.moves.place(key);
        let body = self.body(body)?;
        if id.is_in(body) { Ok((body, id)) } else { Err(erased()) }
    }

    #[inline]
    pub(crate) fn get_mut<T: Entity>(&mut self, key: Key<T>) -> PyResult<(&mut Body, T)> {
        let Key { body, id } = self.moves.place(key);
        let body = self.body_mut(body)?;
        if id.is_in(body) { Ok((body, id)) } else { Err(erased()) }
    }

    /// The op as its block knows it. That is another handle if it has a body of its own.
    pub(crate) fn listed(&self, key: Key<Op>) -> PyResult<(&Body, Op)> {
        let (body, op) = self.get(key)?;
        match self.stub_of(body).filter(|_| op == body.root()) {
            Some(stub) => Ok((self.body(stub.body)?, stub.id)),
            None => Ok((body, op)),
        }
    }

    pub(crate) fn listed_mut(&mut self, key: Key<Op>) -> PyResult<(&mut Body, Op)> {
        let (body, op) = self.listed(key).map(|(body, op)| (body.id(), op))?;
        Ok((self.body_mut(body)?, op))
    }

    /// The key of a value or a block.
    #[inline]
    pub(crate) fn key<T: Entity>(&self, body: &Body, id: T) -> Key<T> {
        self.moves.key(Key { body: body.id(), id })
    }

    #[inline]
    pub(crate) fn op_key(&self, body: &Body, op: Op) -> Key<Op> {
        let Some(nested) = body.nested(op) else { return self.key(body, op) };
        self.stubs.lock().insert(nested.id(), Key { body: body.id(), id: op });
        self.key(nested, nested.root())
    }

    /// The op that stands for a body which was just looked up, unless that is the outermost.
    pub(crate) fn stub_of(&self, body: &Body) -> Option<Key<Op>> {
        self.stubs.lock().get(&body.id()).copied()
    }

    #[inline]
    pub(crate) fn body(&self, id: BodyId) -> PyResult<&Body> {
        self.find(id).map(|(body, _)| body)
    }

    #[inline]
    pub(crate) fn body_mut(&mut self, id: BodyId) -> PyResult<&mut Body> {
        let known = match &self.ground {
            Ground::Owned(body) | Ground::Lent(body) => {
                follow(body, self.stubs.get_mut(), id).map(|found| found.1)
            }
            _ => None,
        };
        let path = known.map_or_else(|| self.find(id).map(|found| found.1), Ok)?;
        let outermost = self.outermost_mut()?;
        path.iter().rev().try_fold(outermost, |body, stub| body.nested_mut(stub.id)).ok_or_else(erased)
    }

    #[inline]
    pub(crate) fn outermost(&self) -> PyResult<&Body> {
        match &self.ground {
            Ground::Owned(body) | Ground::Lent(body) => Ok(body),
            // SAFETY: a forest is reached only through its lock, and only `Forest::end` takes a shown body out.
            #[allow(unsafe_code)]
            Ground::Shown(shown) => Ok(unsafe { shown.body() }),
            Ground::Gone => Err(expired()),
        }
    }

    #[inline]
    pub(crate) fn outermost_mut(&mut self) -> PyResult<&mut Body> {
        *self.verified.get_mut() = None;
        match &mut self.ground {
            Ground::Owned(body) | Ground::Lent(body) => Ok(body),
            Ground::Shown(_) => Err(PyRuntimeError::new_err("observers and listeners may only read the IR")),
            Ground::Gone => Err(expired()),
        }
    }

    /// Erases an op that was made detached and never inserted, unless it is used.
    pub(super) fn discard(&mut self, op: Key<Op>) {
        if self.detached.get(&op) == Some(&true) {
            let _ = guarded(|| self.erase(op));
        }
    }

    #[inline]
    pub(crate) fn find(&self, id: BodyId) -> PyResult<(&Body, Path)> {
        let outermost = self.outermost()?;
        if outermost.id() == id {
            return Ok((outermost, Path::new()));
        }
        let stubs = &mut *self.stubs.lock();
        if let Some(found) = follow(outermost, stubs, id) {
            return Ok(found);
        }
        list_stubs(outermost, stubs);
        follow(outermost, stubs, id).ok_or_else(erased)
    }
}

#[inline]
fn follow<'a>(outermost: &'a Body, stubs: &HashMap<BodyId, Key<Op>>, id: BodyId) -> Option<(&'a Body, Path)> {
    let (mut path, mut at) = (Path::new(), id);
    while at != outermost.id() {
        // Entries that are out of date can form a cycle.
        let stub = *stubs.get(&at).filter(|_| path.len() < stubs.len())?;
        path.push(stub);
        at = stub.body;
    }
    let enter = |body: &'a Body, stub: &Key<Op>| {
        (body.id() == stub.body && body.has_op(stub.id)).then(|| body.nested(stub.id)).flatten()
    };
    let body = path.iter().rev().try_fold(outermost, enter)?;
    (body.id() == id).then_some((body, path))
}

#[cold]
fn list_stubs(outermost: &Body, stubs: &mut HashMap<BodyId, Key<Op>>) {
    stubs.clear();
    let mut pending = vec![outermost];
    while let Some(body) = pending.pop() {
        for op in body.detached_ops().chain([body.root()]).flat_map(|top| body.nested_ops(top)) {
            let nested = body.resolve(op).0;
            stubs.insert(nested.id(), Key { body: body.id(), id: op });
            pending.extend(nested.has_nested().then_some(nested));
        }
    }
}

#[cold]
fn expired() -> PyErr {
    PyRuntimeError::new_err("this IR was lent to a callback that has returned")
}

impl Drop for Forest {
    fn drop(&mut self) {
        if matches!(self.ground, Ground::Owned(_)) && !self.moved.is_empty() {
            // Listeners hear of the end of the ops under their keys.
            self.ground = Ground::Gone;
            self.moves.forget(&self.moved);
        }
    }
}
