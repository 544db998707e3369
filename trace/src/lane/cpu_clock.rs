//! A thread's CPU time at the ends of its tasks.
//!
//! Asking takes a system call, which is long beside a small task. So for a while after a reading the thread counts
//! as busy. A wait longer than that is charged to the task that it happened in, and a shorter one to a later task.

use crate::system;

const BUSY_NANOS: u64 = 500_000;
/// A gap between two tasks that is too short for the thread to have slept in it.
const BUSY_GAP_NANOS: u64 = 10_000;

/// Times are nanoseconds since the trace began.
#[derive(Default)]
pub(super) struct CpuClock {
    /// When the system was last asked, and its answer.
    reading: Option<(u64, u64)>,
    last_end: u64,
}

impl CpuClock {
    pub(super) fn at_start(&mut self, time: u64) -> Option<u64> {
        let is_busy = time.saturating_sub(self.last_end) < BUSY_GAP_NANOS;
        self.at(time, if is_busy { u64::MAX } else { 0 })
    }

    pub(super) fn at_end(&mut self, time: u64) -> Option<u64> {
        self.last_end = time;
        self.at(time, BUSY_NANOS)
    }

    fn at(&mut self, time: u64, busy_nanos: u64) -> Option<u64> {
        if self.reading.is_none_or(|(then, _)| time.saturating_sub(then) >= busy_nanos) {
            self.reading = system::thread_cpu_nanos().map(|cpu| (time, cpu));
        }
        self.reading.map(|(then, cpu)| cpu + time.saturating_sub(then))
    }
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn a_short_task_counts_as_busy_and_a_long_one_is_measured() {
    const HOUR: u64 = 3_600_000_000_000;
    let mut clock = CpuClock::default();
    let start = clock.at_start(HOUR).unwrap();
    assert_eq!(clock.at_end(HOUR + 700), Some(start + 700));
    assert_eq!(clock.at_start(HOUR + 900), Some(start + 900));
    assert!(clock.at_end(2 * HOUR).unwrap() < start + HOUR / 2);
}
