//! The trace's clock, as one thread reads it for its spans.
//!
//! Asking the system takes several times as long as reading the processor's tick counter. So the system is asked
//! about once a millisecond, and the time since is worked out from the ticks, at the rate of the interval before.
//! If 2,800,000 ticks passed in the last 1,000,000 ns, then 1,400 ticks after a reading it is 500 ns later.
//! Errors cannot add up, since each reading starts afresh.

use crate::system::{self, Clock};

const INTERVAL_NANOS: u64 = 1_000_000;
/// A reading that took more ticks was interrupted, so its two clocks do not show one moment.
const SLOWEST_READING_TICKS: u64 = 1000;
/// No processor counts faster.
const MOST_TICKS_PER_NANO: u64 = 10;
const RATE_FRACTION_BITS: u32 = 32;

#[derive(Default)]
pub(super) struct QuickClock {
    base: Option<Reading>,
    /// For how many ticks after `base` the rate may be used.
    valid_ticks: u64,
    nanos_per_tick: u64,
    latest: u64,
}

#[derive(Clone, Copy)]
struct Reading {
    ticks: u64,
    nanos: u64,
}

impl QuickClock {
    /// Never goes back.
    #[inline]
    pub(super) fn now(&mut self, clock: &Clock) -> u64 {
        let estimate = if self.valid_ticks == 0 { None } else { self.estimate(system::ticks()) };
        self.latest = self.latest.max(estimate.unwrap_or_else(|| self.ask(clock)));
        self.latest
    }

    #[inline]
    fn estimate(&self, ticks: u64) -> Option<u64> {
        let base = self.base?;
        let passed = ticks.wrapping_sub(base.ticks);
        (passed < self.valid_ticks)
            .then(|| base.nanos + ((passed * self.nanos_per_tick) >> RATE_FRACTION_BITS))
    }

    #[inline(never)]
    fn ask(&mut self, clock: &Clock) -> u64 {
        if !clock.has_steady_ticks() {
            return clock.now();
        }
        let (before, nanos, after) = (system::ticks(), clock.now(), system::ticks());
        let duration = after.wrapping_sub(before);
        if duration <= SLOWEST_READING_TICKS {
            self.learn(Reading { ticks: before.wrapping_add(duration / 2), nanos });
        }
        nanos
    }

    fn learn(&mut self, reading: Reading) {
        let base = *self.base.get_or_insert(reading);
        let (ticks, nanos) =
            (reading.ticks.wrapping_sub(base.ticks), reading.nanos.saturating_sub(base.nanos));
        if nanos < INTERVAL_NANOS || ticks == 0 {
            return;
        }
        // Across a long gap the machine may have slept, which only one of the clocks would show.
        let is_rate_sound = ticks / nanos < MOST_TICKS_PER_NANO && nanos < 1000 * INTERVAL_NANOS;
        self.base = Some(reading);
        self.valid_ticks = 0;
        if is_rate_sound {
            self.nanos_per_tick = (nanos << RATE_FRACTION_BITS) / ticks;
            self.valid_ticks = ticks * INTERVAL_NANOS / nanos;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_worked_out_for_one_interval_after_two_readings() {
        let mut clock = QuickClock::default();
        clock.learn(Reading { ticks: 100, nanos: 7 });
        assert_eq!(clock.estimate(101), None);
        clock.learn(Reading { ticks: 4_000_100, nanos: 2_000_007 });
        assert_eq!(clock.estimate(4_001_100), Some(2_000_507));
        assert_eq!([clock.estimate(4_000_099), clock.estimate(6_000_100)], [None, None]);
        // The machine slept for an hour, and its ticks went on.
        clock.learn(Reading { ticks: 7_200_000_000_000, nanos: 4_000_000 });
        assert_eq!(clock.estimate(7_200_000_000_001), None);
    }

    #[test]
    fn it_stays_close_to_the_system_clock() {
        const SLACK_NANOS: u64 = 100_000;
        let (system, mut quick) = (Clock::start(), QuickClock::default());
        while system.now() < 10 * INTERVAL_NANOS {
            let (before, time, after) = (system.now(), quick.now(&system), system.now());
            assert!(before <= time + SLACK_NANOS && time <= after + SLACK_NANOS, "{before} {time} {after}");
        }
    }
}
