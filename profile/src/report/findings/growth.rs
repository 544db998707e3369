//! Findings about what grows: memory, and the number of ops.

use std::cmp::Reverse;

use super::{Facts, Staked};
use crate::report::render::count;
use crate::report::table::ratio;
use crate::trace::Kind;

/// Less than this is within what an allocator takes and gives back by itself.
const LEAST_MEGABYTES: f64 = 8.0;
/// A pass blows up the IR if it leaves this many times the ops that it found, and this many more.
const BLOW_UP_FACTOR: u64 = 2;
const FEWEST_NEW_OPS: u64 = 1000;
/// A lowering has to make ops, so growth outranks the largest cost only when nearly all ops are new.
const OP_GROWTH_WEIGHT: f64 = 0.6;

impl Facts<'_> {
    pub(super) fn memory_peak(&self) -> Option<Staked> {
        let passes =
            self.totals.memory.iter().filter(|(key, _)| key.kind == Kind::Pass && !self.is_wrapper(**key));
        let passes = passes.filter(|(_, it)| it.held_at_peak >= LEAST_MEGABYTES);
        let (name, it) = self.largest(passes.map(|(key, it)| (key.name, it)), |it| it.held_at_peak as u64)?;
        let (peak, megabytes) = (self.totals.memory_peak, |amount: f64| count(amount.round() as u64));
        let mut say = self.wording();
        let text = format!(
            "{} adds the most to the memory peak of any pass: {} of {} MB.",
            say.pass(name),
            megabytes(it.held_at_peak),
            megabytes(peak),
        );
        // Every pass adds a little, so a part of the peak matters only as it nears the whole.
        let stake = (2.0 * (it.held_at_peak / peak).powi(2)).min(1.0);
        Some((stake, say.finding("memory-peak", name, text)))
    }

    pub(super) fn op_growth(&self) -> Option<Staked> {
        let stages = &self.totals.stages;
        let most_ops = stages.values().map(|it| it.ops_before.max(it.ops_after)).max()?;
        let blow_ups = stages.iter().filter(|(_, it)| {
            it.ops_after / BLOW_UP_FACTOR >= it.ops_before && it.ops_after - it.ops_before >= FEWEST_NEW_OPS
        });
        let (key, it) = blow_ups.min_by_key(|(key, it)| {
            (Reverse(it.ops_after - it.ops_before), &self.names[key.pass], it.ops_before)
        })?;
        let mut say = self.wording();
        let text = format!(
            "{} turns {} ops into {}, {:.1} times as many, which every later pass has to go through.",
            say.pass(key.pass),
            count(it.ops_before),
            count(it.ops_after),
            ratio(it.ops_after, it.ops_before.max(1)),
        );
        let stake = OP_GROWTH_WEIGHT * ratio(it.ops_after - it.ops_before, most_ops).powi(2);
        Some((stake, say.finding("op-growth", key.pass, text)))
    }
}
