//! Counts rewrites for one worker, and samples their time.
//!
//! Reading the clock costs more than most attempts do. So a cheap rewrite is timed about once in 64 attempts, and
//! the others count as the recent mean of its hits or of its misses. A slow one is timed on every attempt.

use std::time::Instant;

use hashbrown::HashMap;

use crate::{Attempt, Rewrite, RewriteTotal};

/// After an attempt this slow, the next one is timed too.
const SLOW_NANOS: u64 = 3000;
/// The fewest attempts between two samples. Up to 15 are added, so as not to fall in step with the IR.
const SAMPLE_GAP: u32 = 56;
const RECENT: usize = 1024;

#[derive(Default)]
pub(crate) struct Tally {
    /// Each rewrite's id and its index in `rows`. Rows outlive a pass run, and so do their means.
    index: HashMap<u64, u32>,
    /// By the low bits of an id: the row that was last found for such an id.
    recent: Vec<u32>,
    rows: Vec<Row>,
    /// The rows with attempts since the last reset.
    tried: Vec<u32>,
    clock_cost: Option<u64>,
}

// All that an attempt that is not timed reads lies in the first cache line.
#[repr(C, align(64))]
struct Row {
    id: u64,
    attempts: u64,
    hits: u64,
    until_sample: u32,
    has_timed_hit: bool,
    /// For misses, then for hits.
    times: [Times; 2],
    rewrite: Rewrite,
}

#[derive(Default)]
struct Times {
    samples: u64,
    sampled_nanos: u64,
    mean_nanos: Option<u64>,
}

impl Tally {
    /// Runs and counts an attempt. `exact` times it whatever it costs.
    #[inline]
    pub(super) fn count<R: Attempt>(
        &mut self,
        rewrite: &Rewrite,
        exact: bool,
        attempt: impl FnOnce() -> R,
    ) -> R {
        let mut index = self.recent.get(rewrite.id() as usize % RECENT).copied().unwrap_or(0);
        if self.rows.get(index as usize).is_none_or(|row| row.id != rewrite.id()) {
            index = self.find_row(rewrite);
        }
        let row = &mut self.rows[index as usize];
        if row.attempts == 0 {
            self.tried.push(index);
        }
        row.attempts += 1;
        let start = (exact || row.until_sample == 0).then(Instant::now);
        let result = attempt();
        let hit = result.is_hit();
        row.hits += u64::from(hit);
        match start {
            Some(start) => {
                let nanos = start.elapsed().as_nanos() as u64;
                row.sample(hit, nanos.saturating_sub(*self.clock_cost.get_or_insert_with(clock_cost)));
            }
            None if hit && !row.has_timed_hit => row.until_sample = 0,
            None => row.until_sample -= 1,
        }
        result
    }

    #[inline(never)]
    fn find_row(&mut self, rewrite: &Rewrite) -> u32 {
        let index = *self.index.entry(rewrite.id()).or_insert_with(|| {
            let (id, rewrite) = (rewrite.id(), rewrite.clone());
            self.rows.push(Row {
                id,
                attempts: 0,
                hits: 0,
                until_sample: 0,
                has_timed_hit: false,
                times: Default::default(),
                rewrite,
            });
            self.rows.len() as u32 - 1
        });
        self.recent.resize(RECENT, 0);
        self.recent[rewrite.id() as usize % RECENT] = index;
        index
    }

    pub(crate) fn totals(&self) -> impl Iterator<Item = RewriteTotal<'_>> {
        self.tried.iter().map(|&index| {
            let Row { attempts, hits, times: [missed, hit], rewrite, .. } = &self.rows[index as usize];
            let miss_nanos = missed.estimate(attempts - hits, hit);
            let nanos = miss_nanos + hit.estimate(*hits, missed);
            RewriteTotal { rewrite, attempts: *attempts, hits: *hits, nanos, miss_nanos }
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tried.is_empty()
    }

    #[inline]
    pub(super) fn reset(&mut self) {
        while let Some(index) = self.tried.pop() {
            let row = &mut self.rows[index as usize];
            (row.attempts, row.hits) = (0, 0);
            for times in &mut row.times {
                (times.samples, times.sampled_nanos) = (0, 0);
            }
        }
    }
}

impl Row {
    #[inline(never)]
    fn sample(&mut self, hit: bool, nanos: u64) {
        self.has_timed_hit |= hit;
        let times = &mut self.times[usize::from(hit)];
        times.samples += 1;
        times.sampled_nanos += nanos;
        // The cap keeps one page fault or preemption from being charged to all the attempts that were not timed.
        let typical = nanos.min(SLOW_NANOS);
        times.mean_nanos = Some(times.mean_nanos.map_or(typical, |mean| (3 * mean + typical) / 4));
        self.until_sample = if nanos > SLOW_NANOS { 0 } else { SAMPLE_GAP + (nanos & 15) as u32 };
    }
}

impl Times {
    fn estimate(&self, attempts: u64, fallback: &Times) -> u64 {
        self.sampled_nanos + (attempts - self.samples) * self.mean_nanos.or(fallback.mean_nanos).unwrap_or(0)
    }
}

#[cold]
fn clock_cost() -> u64 {
    (0..4).map(|_| Instant::now().elapsed().as_nanos() as u64).min().unwrap_or(0)
}
