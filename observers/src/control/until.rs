//! Replays a run up to one action.

use std::sync::atomic::{AtomicBool, Ordering};

use isopass_runtime::{Address, Frame, Gate};

/// A gate that skips every action after an address.
#[derive(Debug)]
pub struct ApplyUntil {
    last: Address,
    was_reached: AtomicBool,
}

impl ApplyUntil {
    /// The action at `last` still runs.
    pub fn new(last: Address) -> Self {
        Self { last, was_reached: AtomicBool::new(false) }
    }

    /// Whether an action had that address. If none had, it is most likely from another input or pipeline.
    pub fn was_reached(&self) -> bool {
        self.was_reached.load(Ordering::Relaxed)
    }
}

impl Gate for ApplyUntil {
    fn allows(&self, frame: &Frame<'_>) -> bool {
        let order = frame.address().cmp(&self.last);
        if order.is_eq() {
            self.was_reached.store(true, Ordering::Relaxed);
        }
        order.is_le()
    }
}
