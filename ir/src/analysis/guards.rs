//! What keeps an op from running earlier than the program has it run.

use crate::definition::Traits;
use crate::{Body, Op, WalkOrder, interface};

/// An interface of a speculatable op that is undefined for some operands after all,
/// as a conditional is for poison. It says whether this op may get such operands.
#[derive(Clone, Copy, Debug)]
pub struct NeedsGuard(pub fn(&Body, Op) -> bool);

/// An interface of a loop. It says whether the first region is sure to run.
#[derive(Clone, Copy, Debug)]
pub struct RunsAtLeastOnce(pub fn(&Body, Op) -> bool);

/// An interface of a dialect whose ops are valid only in some places. It gets a callee, one of its ops, the caller
/// and the call, and says whether the op may be inlined there. It is asked of the dialect's own ops, and of all ops
/// if the call lies directly in one of its own.
#[derive(Clone, Copy, Debug)]
pub struct InliningRule(pub fn(&Body, Op, &Body, Op) -> bool);

interface!(InliningRule);
interface!(NeedsGuard);
interface!(RunsAtLeastOnce);

impl Body {
    /// Whether the op, or one under it, may be undefined where the program would not have run it.
    pub(super) fn needs_guard(&self, op: Op) -> bool {
        let says_so = |op| self.info(op).interface::<NeedsGuard>().is_some_and(|test| test.0(self, op));
        self.walk(op, WalkOrder::Pre).any(says_so)
    }

    /// Whether each run of a loop enters its first region.
    pub fn runs_at_least_once(&self, op: Op) -> bool {
        self.info(op).interface::<RunsAtLeastOnce>().is_some_and(|test| test.0(self, op))
    }

    /// Whether the op, or one under it, may end the program, and so guards what follows it.
    pub fn may_abort(&self, op: Op) -> bool {
        let aborts = |op| self.info(op).effects().is_none() || self.has_traits(op, Traits::MAY_ABORT);
        self.walk(op, WalkOrder::Pre).any(aborts)
    }
}
