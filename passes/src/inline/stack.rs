//! Keeps inlining from overflowing the stack.
//!
//! A call frees the callee's stack memory when it returns. Once it is inlined, that memory stays until the caller
//! returns, and a loop takes more of it in each iteration.

use isopass_ir::def::Traits;
use isopass_ir::{Body, Op, Repetitions, StackBytes, WalkOrder};

use super::call::Shape;

/// Judges the calls of one function, before any of them is inlined.
pub(super) struct StackBudget<'a> {
    caller: &'a Body,
    is_recursive: bool,
    /// What the calls that were admitted have added to the caller's frame.
    added: StackBytes,
    repetitions: Repetitions,
    has_one_stack_user: Option<bool>,
}

impl<'a> StackBudget<'a> {
    pub(super) fn new(caller: &'a Body, is_recursive: bool, added: StackBytes) -> Self {
        Self { caller, is_recursive, added, repetitions: Repetitions::default(), has_one_stack_user: None }
    }

    pub(super) fn added(&self) -> StackBytes {
        self.added
    }

    /// Whether the callee may take the call's place. If so, what it holds is spent.
    #[inline]
    pub(super) fn admit(&mut self, call: Op, callee: Shape) -> bool {
        let held = callee.stack;
        if held == StackBytes::NONE {
            return true;
        }
        let runs_once = !self.is_recursive
            && (callee.takes_stack_once || !self.repetitions.may_repeat(self.caller, call));
        let is_admitted =
            runs_once && (self.added + held <= StackBytes::HARMLESS || self.has_one_stack_user());
        if is_admitted {
            self.added = self.added + held;
        }
        is_admitted
    }

    /// If the call is all that uses the stack, then nothing is ever put on top of what it leaves there.
    fn has_one_stack_user(&mut self) -> bool {
        let body = self.caller;
        let uses_stack = |&op: &Op| {
            body.has_traits(op, Traits::CALL)
                || !body.info(op).is_registered()
                || body.stack_taken_by(op) != StackBytes::NONE
        };
        let users = || body.walk(body.root(), WalkOrder::Pre).filter(uses_stack);
        *self.has_one_stack_user.get_or_insert_with(|| users().nth(1).is_none())
    }
}
