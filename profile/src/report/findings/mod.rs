//! Picks the few things that matter in a profile, and says them.
//!
//! A failure or a hang comes first, then patterns that undo each other, then a function that dwarfs the others,
//! because those explain most of the remaining figures. The rest are ordered by the share of the run that acting
//! on them could save. A finding names the pass, function or pattern, never a wrapper around it.

mod growth;
mod patterns;
mod threads;
mod time;
mod wording;

use std::cmp::Reverse;

use super::Finding;
use super::render::{duration, percent};
use super::table::ratio;
use crate::Profile;
use crate::analysis::totals::{SpanKey, Totals};
use crate::trace::names::{Name, Names};
use crate::trace::{Kind, foreign};
use wording::Wording;

const MOST_FINDINGS: usize = 5;
/// A finding must be worth this share of the run.
const LEAST_STAKE: f64 = 0.05;
/// Time that is merely large is rarely all waste, so it ranks below the same amount of plain waste.
const HOT_SPOT_WEIGHT: f64 = 0.5;
/// Time that no change to a pass would save ranks lower still.
const CIRCUMSTANCE_WEIGHT: f64 = 0.25;

pub(super) fn of_profile(profile: &Profile) -> Vec<Finding> {
    let facts = Facts { names: &profile.names, totals: &profile.totals, work: profile.totals.work() };
    let dominant = facts.dominant_function();
    // That the dominant function ends last goes without saying.
    let is_news = |(_, it): &Staked| dominant.as_ref().is_none_or(|dominant| dominant.subject != it.subject);
    let straggler = facts.straggler().filter(is_news);
    let first = [facts.trouble(), facts.pattern_cycle(), dominant];
    let mut ranked: Vec<Staked> = [
        facts.largest_stage(),
        facts.outlier(),
        straggler,
        facts.serial_time(),
        facts.longest_process(),
        facts.idle_passes(),
        facts.missing_pattern(),
        facts.memory_peak(),
        facts.op_growth(),
        facts.script_line(),
        facts.time_outside_passes(),
        facts.lost_cpu(),
    ]
    .into_iter()
    .flatten()
    .filter(|(stake, finding)| *stake >= LEAST_STAKE || finding.kind == "hot-spot")
    .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = ranked.into_iter().map(|(_, finding)| finding);
    first.into_iter().flatten().chain(ranked).take(MOST_FINDINGS).collect()
}

/// A finding, after the share of the run that is at stake.
type Staked = (f64, Finding);

struct Facts<'a> {
    names: &'a Names,
    totals: &'a Totals,
    work: u64,
}

impl Facts<'_> {
    fn trouble(&self) -> Option<Finding> {
        // A span that only waits for a hung task is unfinished too.
        let it = self.totals.troubles.iter().min_by_key(|it| {
            let is_vague = (it.has_tasks, it.site.pass == Name::NONE, it.site.function == Name::NONE);
            (is_vague, Reverse(it.duration))
        })?;
        let mut say = self.wording();
        let (subject, mut text) = match it.site.pass {
            Name::NONE => (it.key.name, say.span(it.key)),
            pass => (pass, say.pass(pass)),
        };
        text += &say.on(it.site.function);
        text += &match it.unfinished {
            true => format!(" was still running after {}, when the trace ended.", duration(it.duration)),
            false => format!(" failed after {}.", duration(it.duration)),
        };
        if it.key.name != subject && !self.is_wrapper(it.key) {
            text += &format!(" It was in {}.", say.span(it.key));
        }
        Some(say.finding(if it.unfinished { "unfinished" } else { "failed" }, subject, text))
    }

    /// Whether a span is only a frame around what does the work.
    fn is_wrapper(&self, key: SpanKey) -> bool {
        key.kind == Kind::Pipeline
            || self.is_outside_passes(key)
            || &*self.names[key.category] == "delegated-pass"
            || foreign::is_wrapper(&self.names[key.name])
    }

    /// Whether a span's self time is what another program did that none of its own spans or timers covers.
    fn is_outside_passes(&self, key: SpanKey) -> bool {
        matches!(&*self.names[key.category], "process" | "untimed")
    }

    /// The item with the largest size, unless that is zero. Ties go to the first name.
    fn largest<T>(
        &self,
        items: impl Iterator<Item = (Name, T)>,
        size: impl Fn(&T) -> u64,
    ) -> Option<(Name, T)> {
        let largest = items.min_by_key(|(name, item)| (Reverse(size(item)), &self.names[*name]));
        largest.filter(|(_, item)| size(item) > 0)
    }

    fn of_work(&self, time: u64) -> String {
        format!("{}, {} of all work", duration(time), percent(ratio(time, self.work)))
    }

    fn wording(&self) -> Wording<'_> {
        Wording::new(self.names)
    }
}
