//! What a body remembers of its last successful verification.

use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::Op;

/// A module asks each of its functions after every step, so the usual answers take no lock.
#[derive(Default)]
pub(crate) struct Memo {
    /// From the lowest bit: [`HAS_USERS`], [`PASSED`], and the body's count of edits then.
    state: AtomicU64,
    symbol_users: Mutex<Box<[Op]>>,
}

const HAS_USERS: u64 = 1;
const PASSED: u64 = 1 << 1;

fn passed_at(edits: u64) -> u64 {
    edits << 2 | PASSED
}

impl Memo {
    #[inline]
    pub(crate) fn holds_at(&self, edits: impl FnOnce() -> u64) -> bool {
        let state = self.state.load(Ordering::Acquire);
        state != 0 && state & !HAS_USERS == passed_at(edits())
    }

    /// The ops whose symbols the table around the body must check, however little the body has changed.
    #[inline]
    pub(crate) fn symbol_users(&self) -> Option<Box<[Op]>> {
        (self.state.load(Ordering::Acquire) & HAS_USERS != 0).then(|| self.symbol_users.lock().clone())
    }

    pub(crate) fn record(&self, edits: u64, symbol_users: Vec<Op>) {
        let has_users = if symbol_users.is_empty() { 0 } else { HAS_USERS };
        if has_users != 0 {
            *self.symbol_users.lock() = symbol_users.into();
        }
        self.state.store(passed_at(edits) | has_users, Ordering::Release);
    }
}
