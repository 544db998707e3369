//! Who owns the IR that Python sees, and who may touch it now.
//!
//! A [`Store`] holds some top-level ops. A Python object is a [`Handle`]: a store and a key. Every access tries the
//! store's lock and raises if it is taken, so nothing here can deadlock with the GIL. An edit that spans two stores
//! or two bodies first makes them one (`merge`). A callback gets a store that ends with it (`lease`).

mod forest;
mod keys;
pub(crate) mod lease;
mod merge;

use std::sync::{Arc, OnceLock};

use isopass::ir::{Body, Op};
use parking_lot::{RwLock, RwLockWriteGuard};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::guarded;
use crate::ir::context::Context;
pub(crate) use forest::{Forest, Ground};
pub(crate) use keys::{Entity, Key, Moves};
pub(crate) use merge::{Party, edit_together};

/// Names an op, a value or a block for as long as that lives, wherever it moves.
#[derive(Clone)]
pub(crate) struct Handle<T> {
    pub owner: Arc<Owner>,
    pub key: Key<T>,
}

/// Keeps a store alive. That of an op which was made detached also erases the op in the end, if it still is.
pub(crate) struct Owner {
    store: Arc<Store>,
    detached: Option<Key<Op>>,
}

struct Store {
    context: Py<Context>,
    forest: RwLock<Forest>,
    /// The store that took over the contents.
    successor: OnceLock<Arc<Store>>,
}

impl<T: Entity> Handle<T> {
    #[inline]
    pub(crate) fn read<R>(&self, work: impl FnOnce(&Forest, &Body, T) -> PyResult<R>) -> PyResult<R> {
        self.owner.read(|forest| {
            let (body, id) = forest.get(self.key)?;
            work(forest, body, id)
        })
    }

    pub(crate) fn edit<R>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Body, T) -> PyResult<R>,
    ) -> PyResult<R> {
        self.owner.edit(py, |forest| {
            let (body, id) = forest.get_mut(self.key)?;
            work(body, id)
        })
    }

    /// A handle to something else in the same store.
    #[inline]
    pub(crate) fn with<U>(&self, key: Key<U>) -> Handle<U> {
        Handle { owner: Arc::clone(&self.owner), key }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Py<Context> {
        self.owner.context()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.key == other.key && self.context().is(other.context())
    }
}

impl Owner {
    /// The owner of a new, empty store.
    pub(crate) fn empty(context: &Bound<'_, Context>) -> Arc<Self> {
        Self::of(context, Ground::Owned(forest::holder(&context.get().ctx)))
    }

    fn of(context: &Bound<'_, Context>, ground: Ground) -> Arc<Self> {
        let forest = RwLock::new(Forest::new(ground, Arc::clone(&context.get().moves)));
        let store = Store { context: context.clone().unbind(), forest, successor: OnceLock::new() };
        Arc::new(Self { store: Arc::new(store), detached: None })
    }

    /// An owner for an op of this store that was just made.
    pub(crate) fn for_detached(&self, op: Key<Op>) -> Arc<Self> {
        Arc::new(Self { store: Arc::clone(self.store()), detached: Some(op) })
    }

    #[inline]
    pub(crate) fn context(&self) -> &Py<Context> {
        &self.store.context
    }

    #[inline]
    pub(crate) fn read<R>(&self, work: impl FnOnce(&Forest) -> PyResult<R>) -> PyResult<R> {
        let forest = self.store().forest.try_read().ok_or_else(held)?;
        guarded(|| work(&forest))
    }

    #[inline]
    pub(crate) fn edit<R>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Forest) -> PyResult<R>,
    ) -> PyResult<R> {
        let result = self.store().lock().and_then(|mut forest| guarded(|| work(&mut forest)));
        self.context().get().raise_listener_fault(py).and(result)
    }

    #[inline]
    fn store(&self) -> &Arc<Store> {
        let mut store = &self.store;
        while let Some(successor) = store.successor.get() {
            store = successor;
        }
        store
    }
}

impl Store {
    #[inline]
    fn lock(&self) -> PyResult<RwLockWriteGuard<'_, Forest>> {
        self.forest.try_write().ok_or_else(held)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(op) = self.detached
            && let Some(mut forest) = self.store().forest.try_write()
        {
            forest.discard(op);
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A chain of successors may be longer than the stack is deep.
        let mut next = self.successor.take();
        while let Some(mut store) = next.and_then(Arc::into_inner) {
            next = store.successor.take();
        }
    }
}

#[cold]
fn held() -> PyErr {
    PyRuntimeError::new_err(
        "this IR is held by a running pipeline, an edit or another thread; a callback must use the op it is given",
    )
}
