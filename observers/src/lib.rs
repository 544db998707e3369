//! Observers of actions. Each uses only the public API of `isopass-runtime`, as yours can.

mod control;
mod open_actions;
mod reports;
mod reproducer;
mod snapshots;
#[cfg(feature = "tracing")]
mod spans;
mod trace;

pub use control::{
    ApplyUntil, Bisection, CounterError, Culprit, DebugCounters, OpEdit, Trial, Watchpoints, bisect,
};
pub use open_actions::{OpenActions, ThreadStack};
pub use reports::{
    ActionLog, DumpOptions, IrDumps, Passes, Statistics, StatisticsDisplay, Timing, TimingDisplay,
    TimingReport,
};
pub use reproducer::{FailedPass, FailureRecorder, Reproducer};
pub use snapshots::{Change, LastChange};
#[cfg(feature = "tracing")]
pub use spans::TracingSpans;
#[cfg(feature = "tracing")]
pub use trace::TraceLayer;
pub use trace::{Detail, ForeignSpan, Import, SpanImporter, Trace, TraceFile, TraceOptions, TraceSink};
