//! Hooks that decide which actions run, and where a run stops.

mod bisect;
mod counters;
mod until;
mod watch;

pub use bisect::{Bisection, Culprit, Trial, bisect};
pub use counters::{CounterError, DebugCounters};
pub use until::ApplyUntil;
pub use watch::{OpEdit, Watchpoints};
