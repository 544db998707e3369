//! Times a child process that writes no trace.

use std::time::{Duration, Instant};

use serde_json::json;

pub(super) struct Stopwatch {
    start: Instant,
    cpu_at_start: Option<Duration>,
}

pub(super) struct Timed {
    pub wall: Duration,
    /// Of the child and all that it waited for, where the system tells.
    cpu: Option<Duration>,
}

impl Stopwatch {
    pub(super) fn start() -> Stopwatch {
        Stopwatch { cpu_at_start: cpu_time_of_ended_children(), start: Instant::now() }
    }

    /// The child must have been waited for.
    pub(super) fn stop(self) -> Timed {
        let wall = self.start.elapsed();
        let cpu = cpu_time_of_ended_children().zip(self.cpu_at_start);
        Timed { wall, cpu: cpu.map(|(now, before)| now.saturating_sub(before)) }
    }
}

impl Timed {
    /// A trace of one span, which `diff` compares like any other.
    pub(super) fn as_trace(&self) -> String {
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
        // CPU time beyond the wall time was spent on other threads.
        let on_one_thread = self.cpu.map(|cpu| microseconds(cpu.min(self.wall)));
        let on_others = self.cpu.map(|cpu| microseconds(cpu.saturating_sub(self.wall)));
        let events = json!([
            {"ph": "M", "name": "isopass", "pid": 1, "tid": 1, "args": {"version": 1}},
            {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main"}},
            {
                "ph": "X", "cat": "command", "name": "command", "pid": 1, "tid": 1,
                "ts": 0, "dur": microseconds(self.wall),
                "args": {"cpu": on_one_thread, "other_threads": on_others},
            },
        ]);
        format!("{events}\n")
    }
}

#[cfg(unix)]
fn cpu_time_of_ended_children() -> Option<Duration> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    let microseconds = (usage.user_time() + usage.system_time()).num_microseconds();
    microseconds.try_into().ok().map(Duration::from_micros)
}

#[cfg(not(unix))]
fn cpu_time_of_ended_children() -> Option<Duration> {
    None
}
