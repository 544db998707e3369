//! Shares out the changes in one process's resident memory among the passes and steps that were running.
//!
//! Memory is sampled, so the change between two samples goes to the runs between them, by their work. What a
//! run *holds at the peak* is its part of the growth that was not given back before the highest sample:
//!
//! ```text
//! samples (MB)    10    50    30    90    20
//! running            a     a     b     b
//! growth            +40   -20   +60   -70      a: +20, b: -10
//! held at peak       20     0    60     0      a:  20, b:  60
//! ```

use std::ops::Range;

use hashbrown::HashMap;

use super::totals::{MemoryUse, SpanKey, Totals};
use crate::trace::Span;

/// The short runs of a pass that start within one such time count as one, which bounds their number.
const GRAIN_NANOSECONDS: i64 = 1_000_000;

#[derive(Default)]
pub(super) struct Memory {
    /// Times, and megabytes.
    samples: Vec<(i64, f64)>,
    long_runs: Vec<(SpanKey, Run)>,
    short_runs: HashMap<(SpanKey, i64), Run>,
}

struct Run {
    time: Range<i64>,
    work: u64,
}

impl Memory {
    pub(super) fn sample(&mut self, time: i64, megabytes: f64) {
        self.samples.push((time, megabytes));
    }

    pub(super) fn add_run(&mut self, span: &Span<'_>, work: u64) {
        let (key, time) = (SpanKey::of(span), span.start..span.end());
        if span.duration >= GRAIN_NANOSECONDS as u64 {
            return self.long_runs.push((key, Run { time, work }));
        }
        let grain = self.short_runs.entry((key, span.start / GRAIN_NANOSECONDS));
        let run = grain.or_insert(Run { time: time.clone(), work: 0 });
        run.time = run.time.start.min(time.start)..run.time.end.max(time.end);
        run.work += work;
    }

    pub(super) fn move_into(mut self, totals: &mut Totals) {
        if self.samples.len() < 2 {
            return;
        }
        self.samples.sort_by_key(|&(time, _)| time);
        let mut runs = std::mem::take(&mut self.long_runs);
        runs.extend(self.short_runs.drain().map(|((key, _), run)| (key, run)));
        // Floats are added in one order, whatever that of the spans was.
        runs.sort_by_key(|(_, run)| (run.time.start, run.time.end, run.work));

        let mut busy = vec![0.0; self.samples.len() - 1];
        for (gap, work) in runs.iter().flat_map(|(_, run)| self.work_by_gap(run)) {
            busy[gap] += work;
        }
        let (peak, held) = self.climb_to_peak();
        let mut uses = HashMap::<SpanKey, MemoryUse>::new();
        for (key, run) in &runs {
            for (gap, work) in self.work_by_gap(run) {
                let [(start, before), (end, after)] = [self.samples[gap], self.samples[gap + 1]];
                // What happens outside all runs is nobody's.
                let share = work / busy[gap].max((end - start) as f64).max(1.0);
                let sums = uses.entry(*key).or_default();
                sums.growth += share * (after - before);
                sums.held_at_peak += share * held[gap];
                if run.time.contains(&end) {
                    sums.peak = Some(sums.peak.map_or(after, |peak| peak.max(after)));
                }
            }
        }
        totals.add_memory(peak, uses);
    }

    /// The part of the run's work in each gap between two samples that it overlaps.
    fn work_by_gap(&self, run: &Run) -> impl Iterator<Item = (usize, f64)> {
        let Range { start, end } = run.time;
        let density = run.work as f64 / (end - start).max(1) as f64;
        let first = self.samples.partition_point(|&(time, _)| time <= start).saturating_sub(1);
        let gaps = self.samples[first..].windows(2).take_while(move |gap| gap[0].0 < end);
        gaps.zip(first..)
            .map(move |(gap, at)| (at, density * (gap[1].0.min(end) - gap[0].0.max(start)) as f64))
    }

    /// The highest sample, and how much of it each gap added for good.
    fn climb_to_peak(&self) -> (f64, Vec<f64>) {
        let peak = self.samples.iter().map(|&(_, megabytes)| megabytes).fold(f64::MIN, f64::max);
        let peak_at = self.samples.iter().position(|&(_, megabytes)| megabytes == peak).unwrap_or(0);
        let mut held = vec![0.0; self.samples.len() - 1];
        let mut lowest_since = peak;
        for gap in (0..peak_at).rev() {
            let before = self.samples[gap].1;
            held[gap] = (lowest_since - before).max(0.0);
            lowest_since = lowest_since.min(before);
        }
        (peak, held)
    }
}
