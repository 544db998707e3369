//! Decides which ops work in the buffers of their operands, in time nearly linear in the size of the function.
//!
//! `schedule` numbers the ops in an order in which each value comes before its uses, and `liveness` finds until which
//! position each read needs its tensor. `decide` then goes through the positions once. It keeps the values that may
//! overlap together as one buffer, with their pending reads sorted. A write is in place if no read is pending.
//!
//! ```text
//! 1  %a = fill outs(%empty)       %a is read until 4
//! 2  %b = insert 1.0 into %a      the read at 4 is pending, so %b is written to a copy
//! 3  %c = insert 2.0 into %b      in place
//! 4  extract %a
//! ```
//!
//! A read in a loop, of a value from outside, is pending until the end of that loop. `conflicts` has the pending reads
//! that do no harm, and `control` the rules for values that cross the borders of regions and blocks.

mod buffers;
mod conflicts;
mod control;
mod decide;
mod liveness;
mod repetitions;
mod schedule;

pub(super) use conflicts::Conflict;
pub(super) use decide::{Decision, Plan, decide};
pub(super) use schedule::{BlockKind, BlockStep, Role, Schedule, Step, UseId, Visit};

/// The number of a [`Step`].
pub(super) type Position = usize;
