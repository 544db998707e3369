//! Replays a run up to one action.

use std::sync::atomic::{AtomicBool, Ordering};

use isopass_runtime::{Address, Frame, Gate, Interest, Tag};

/// A gate that skips every action after an address.
#[derive(Debug)]
pub struct ApplyUntil {
    last: Address,
    kept: Vec<String>,
    was_reached: AtomicBool,
}

impl ApplyUntil {
    /// The action at `last` still runs.
    pub fn new(last: Address) -> Self {
        Self { last, kept: Vec::new(), was_reached: AtomicBool::new(false) }
    }

    /// Lets the passes with these names run whole, wherever they are in the pipeline.
    #[must_use]
    pub fn keeping(self, passes: Vec<String>) -> Self {
        Self { kept: passes, ..self }
    }

    fn keeps(&self, frame: &Frame<'_>) -> bool {
        match outermost_pass(frame) {
            Some(pass) => self.kept.iter().any(|name| name == pass.action().name()),
            // A nested pipeline may have one of them in it.
            None => frame.action().is_group() && !self.kept.is_empty(),
        }
    }

    /// Whether an action had that address. If none had, it is most likely from another input or pipeline.
    pub fn was_reached(&self) -> bool {
        self.was_reached.load(Ordering::Relaxed)
    }
}

/// The pass of the pipeline that an action belongs to, and not one which that pass runs.
pub(super) fn outermost_pass<'f, 'a>(frame: &'f Frame<'a>) -> Option<&'f Frame<'a>> {
    frame.stack().filter(|it| it.action().tag() == Tag::PASS && !it.action().is_group()).last()
}

impl Gate for ApplyUntil {
    fn interest(&self) -> Interest {
        // Delegated passes that are joined into one have other addresses.
        Interest::all().whole_passes()
    }

    fn allows(&self, frame: &Frame<'_>) -> bool {
        let order = frame.address().cmp(&self.last);
        if order.is_eq() {
            self.was_reached.store(true, Ordering::Relaxed);
        }
        order.is_le() || self.keeps(frame)
    }
}
