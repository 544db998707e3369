//! A pointer from an op to its definition, which saves every trait test a table look-up.
//!
//! The argument for `unsafe`: a context never moves or frees an [`OpInfo`] while it lives, and a body keeps its
//! context alive. An `InfoRef` is made only from the body's own context, is stored only in that body or a clone
//! of it, and is lent out for no longer than the body is borrowed. `OpInfo` is `Sync`.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use crate::Context;
use crate::definition::{OpInfo, OpName};

#[derive(Clone, Copy)]
pub(super) struct InfoRef(NonNull<OpInfo>);

// SAFETY: it stands for a `&OpInfo`, and `shared_between_threads` shows that one may be sent.
unsafe impl Send for InfoRef {}
// SAFETY: as for `Send`.
unsafe impl Sync for InfoRef {}

const _: () = {
    const fn shared_between_threads<T: Sync>() {}
    shared_between_threads::<OpInfo>();
};

impl InfoRef {
    /// # Safety
    /// The result, and each copy, may be read only while `ctx` lives, as it does for a body of that context.
    #[inline]
    pub(super) unsafe fn new(ctx: &Context, name: OpName) -> Self {
        Self(NonNull::from(ctx.op_info(name)))
    }

    #[inline(always)]
    pub(super) fn get(&self) -> &OpInfo {
        // SAFETY: whoever made it promised that the context, which owns the target, still lives.
        unsafe { self.0.as_ref() }
    }
}
