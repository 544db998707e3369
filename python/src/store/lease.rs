//! Stores that last as long as one callback. Handles that outlive theirs raise.
//!
//! The argument for `unsafe`: a [`Shown`] is made only in [`show`], from a borrow that outlasts the call. It is read
//! only through its store's lock, and [`Lease`]'s destructor, which also runs on a panic, removes it under the write
//! lock before `show` returns. A store that shows a body is never merged. `Body` is `Sync`.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::Arc;

use isopass::ir::{Body, Op};
use pyo3::prelude::*;

use super::forest::holder;
use super::{Forest, Ground, Handle, Owner};
use crate::error::guarded;
use crate::ir::context::Context;

/// Lends `body` to `callback`, to edit. Ops that it leaves detached are erased.
pub(crate) fn lend<R>(
    context: &Bound<'_, Context>,
    body: &mut Body,
    op: Op,
    callback: impl FnOnce(Handle<Op>) -> PyResult<R>,
) -> PyResult<R> {
    let taken = std::mem::replace(body, holder(&context.get().ctx));
    let lease =
        Lease { py: context.py(), owner: Owner::of(context, Ground::Lent(taken)), lender: Some(body) };
    callback(lease.owner.handle(op)?)
}

/// Lends `body` to `callback`, to read.
pub(crate) fn show<R>(
    context: &Bound<'_, Context>,
    body: &Body,
    callback: impl FnOnce(&Arc<Owner>) -> R,
) -> R {
    let owner = Owner::of(context, Ground::Shown(Shown(NonNull::from(body))));
    callback(&Lease { py: context.py(), owner, lender: None }.owner)
}

pub(crate) struct Shown(NonNull<Body>);

// SAFETY: it stands for a `&Body`.
unsafe impl Send for Shown {}
// SAFETY: as above.
unsafe impl Sync for Shown {}

impl Shown {
    /// # Safety
    /// It must still lie in the store that [`show`] put it in, and the caller must hold that store's lock.
    pub(super) unsafe fn body(&self) -> &Body {
        // SAFETY: it leaves that store, under the write lock, before the borrow ends.
        unsafe { self.0.as_ref() }
    }
}

impl Owner {
    /// The handle of an op of the outermost body.
    pub(crate) fn handle(self: &Arc<Self>, op: Op) -> PyResult<Handle<Op>> {
        let key = self.read(|forest| Ok(forest.op_key(forest.outermost()?, op)))?;
        Ok(Handle { owner: Arc::clone(self), key })
    }
}

struct Lease<'a, 'py> {
    py: Python<'py>,
    owner: Arc<Owner>,
    lender: Option<&'a mut Body>,
}

impl Drop for Lease<'_, '_> {
    fn drop(&mut self) {
        let lock = &self.owner.store.forest;
        // The callback may have given its op to another thread, which may need the GIL to let go of it.
        let ground = match lock.try_write() {
            Some(mut forest) => forest.end(),
            None => self.py.detach(|| lock.write().end()),
        };
        if let (Ground::Lent(body), Some(lender)) = (ground, &mut self.lender) {
            **lender = body;
        }
    }
}

impl Forest {
    fn end(&mut self) -> Ground {
        if !(self.detached.is_empty() && self.dissolved.is_empty()) {
            let _ = guarded(|| self.tidy());
        }
        std::mem::replace(&mut self.ground, Ground::Gone)
    }

    /// A detached op that is still used stays, for the verifier to report.
    fn tidy(&mut self) -> PyResult<()> {
        let mut left: Vec<_> = self.detached.drain().map(|(key, _)| key).collect();
        // A user usually has a later slot than what it uses.
        left.sort_by_key(|&key| std::cmp::Reverse(self.listed(key).ok().map(|(_, op)| op.index())));
        let mut before = usize::MAX;
        while left.len() < before {
            before = left.len();
            left.retain(|&key| self.erase(key).is_err());
        }
        self.isolate_dissolved();
        Ok(())
    }
}
