//! The time from the first start to the last end of several traces, placed as `merge` would place them.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub(crate) struct Elapsed {
    /// The earliest wall clock at time 0, in Unix nanoseconds.
    origin: Option<i128>,
    /// Of the traces that state a wall clock, in Unix nanoseconds.
    on_the_clock: Option<Range<i128>>,
    /// Of the others, which are taken to start at the origin.
    from_origin: Option<Range<i128>>,
}

impl Elapsed {
    pub(super) fn of_process(time: Range<i64>, start_unix_us: Option<u64>) -> Elapsed {
        let time = Some(i128::from(time.start)..i128::from(time.end));
        match start_unix_us.map(|start| 1000 * i128::from(start)) {
            Some(origin) => {
                Elapsed { origin: Some(origin), on_the_clock: shift(time, origin), from_origin: None }
            }
            None => Elapsed { from_origin: time, ..Elapsed::default() },
        }
    }

    pub(super) fn add(&mut self, other: Elapsed) {
        self.origin = self.origin.into_iter().chain(other.origin).min();
        self.on_the_clock = cover(self.on_the_clock.take(), other.on_the_clock);
        self.from_origin = cover(self.from_origin.take(), other.from_origin);
    }

    pub(crate) fn length(&self) -> u64 {
        let placed = shift(self.from_origin.clone(), self.origin.unwrap_or(0));
        let whole = cover(self.on_the_clock.clone(), placed).unwrap_or_default();
        (whole.end - whole.start).try_into().unwrap_or(u64::MAX)
    }
}

fn shift(time: Option<Range<i128>>, by: i128) -> Option<Range<i128>> {
    time.map(|time| time.start + by..time.end + by)
}

fn cover(first: Option<Range<i128>>, second: Option<Range<i128>>) -> Option<Range<i128>> {
    first.into_iter().chain(second).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}
