//! A log of a body's edits, for the one driver that is making them.
//!
//! It hears of the same edits as a [`Listener`](super::Listener), but costs one push and no dynamic call.

use super::{Body, Op, Value};

/// An entry of the journal. What it names may have been erased since.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// The op was put in a block: it is new, or it moved.
    Inserted(Op),
    /// The op changed in place.
    Modified(Op),
    /// The op was erased.
    Erased(Op),
    /// An operand stopped naming the value.
    Released(Value),
}

impl Body {
    /// Starts or stops the journal, and says whether it was on. Stopping drops its entries.
    pub fn keep_journal(&mut self, keep: bool) -> bool {
        let kept = self.journal.is_some();
        if keep != kept {
            self.journal = keep.then(Vec::new);
        }
        kept
    }

    /// Moves the journal's entries, oldest first, into `edits`, which is cleared first.
    #[inline]
    pub fn drain_journal(&mut self, edits: &mut Vec<Edit>) {
        edits.clear();
        if let Some(journal) = &mut self.journal {
            std::mem::swap(journal, edits);
        }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, edit: Edit) {
        if let Some(journal) = &mut self.journal {
            journal.push(edit);
        }
    }
}
