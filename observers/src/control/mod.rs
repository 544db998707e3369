//! Hooks that decide which actions run, and where a run stops.

mod bisect;
mod counters;
mod op_edit;
mod until;
mod watch;

pub use bisect::{Bisection, Culprit, Trial, bisect};
pub use counters::{CounterError, DebugCounters};
pub use op_edit::OpEdit;
pub use until::ApplyUntil;
pub use watch::Watchpoints;
