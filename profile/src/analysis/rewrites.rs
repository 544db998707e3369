//! Adds up the attempts of each pattern and fold in one process, by pass and by function.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::totals::{Cycle, Pattern, PatternKey, PatternSites, Site, Totals};
use crate::trace::names::Name;
use crate::trace::rewrite_totals::{self, RewriteTotal};
use crate::trace::{Span, Trace};

/// Two rewrites undo each other if, in one run, both hit this many times for each op, and about equally often.
const CYCLE_HITS_FOR_EACH_OP: u64 = 2;
const FEWEST_CYCLE_HITS: u64 = 10;
const CYCLE_IMBALANCE: f64 = 0.1;

#[derive(Default)]
pub(super) struct Rewrites {
    /// From `args.rewrites`, whose ids get their names at the end.
    by_id: Sums<u64>,
    /// From one span for each attempt, by name and category.
    by_name: Sums<PatternKey>,
    /// For each run in which several rewrites hit more often than its ops explain: those rewrites.
    restless: Vec<(Site, Vec<RewriteTotal>)>,
    pub saw_malformed: bool,
}

#[derive(Default)]
struct Sums<K> {
    by_pass: HashMap<(Name, K), Pattern>,
    by_site: PatternSites<K>,
}

impl<K: Copy + Eq + std::hash::Hash> Sums<K> {
    #[inline]
    fn add(&mut self, site: Site, key: K, pattern: Pattern) {
        *self.by_pass.entry((site.pass, key)).or_default() += pattern;
        if site.function != Name::NONE {
            self.by_site.add(site, key, pattern);
        }
    }

    fn move_into(self, totals: &mut Totals, mut name: impl FnMut(K, &Pattern) -> Option<PatternKey>) {
        for ((pass, key), pattern) in self.by_pass {
            let Some(key) = name(key, &pattern) else { continue };
            *totals.patterns.entry(key).or_default() += pattern;
            if pass != Name::NONE {
                *totals.pass_patterns.entry((pass, key)).or_default() += pattern;
            }
        }
        for (site, key, pattern) in self.by_site.iter() {
            if let Some(key) = name(key, pattern) {
                totals.pattern_sites.add(site, key, *pattern);
            }
        }
    }
}

impl Rewrites {
    /// Adds the totals that a span states.
    #[inline(never)]
    pub(super) fn add_totals(&mut self, span: &Span<'_>, site: Site) {
        let most_ops = span.ops.map(|(before, after)| u64::from(before.max(after)));
        let cycle_hits = most_ops.map_or(u64::MAX, |ops| FEWEST_CYCLE_HITS.max(CYCLE_HITS_FOR_EACH_OP * ops));
        let mut restless = Vec::new();
        for entry in rewrite_totals::entries(span.rewrites) {
            let Some(entry) = entry else {
                self.saw_malformed = true;
                break;
            };
            self.by_id.add(site, entry.id, as_pattern(&entry));
            if entry.hits >= Some(cycle_hits) {
                restless.push(entry);
            }
        }
        if restless.len() > 1 {
            self.restless.push((site, restless));
        }
    }

    /// Adds the attempts that had spans of their own.
    pub(super) fn add_attempts(&mut self, attempts: HashMap<PatternKey, Pattern>, site: Site) {
        attempts.into_iter().for_each(|(key, pattern)| self.by_name.add(site, key, pattern));
    }

    pub(super) fn move_into(self, process: usize, trace: &mut Trace, totals: &mut Totals) {
        let (tag, kind) = (trace.names.intern("apply-pattern"), trace.names.intern("pattern"));
        // Where there are totals, they hold our own attempts already. Those of a delegate have no verdict.
        let has_totals = !self.by_id.by_pass.is_empty();
        self.by_name.move_into(totals, |(name, category), pattern| {
            let is_in_totals = has_totals && pattern.judged > 0;
            (!is_in_totals).then_some((name, if category == tag { kind } else { category }))
        });
        let fold = trace.names.intern("fold");
        let mut name = |id: u64| {
            let known = trace.processes[process].rewrites.get(&id).copied();
            known.unwrap_or_else(|| (trace.names.intern(&format!("rewrite {id}")), Name::NONE))
        };
        self.by_id.move_into(totals, |id, _| Some(name(id)));
        for (site, mut restless) in self.restless {
            // What a cycle leaves dead is erased as often as it turns, but that is no part of it.
            restless.retain(|entry| [kind, fold].contains(&name(entry.id).1));
            let Some(pair) = balanced_pair(restless) else { continue };
            let mut sums = Pattern::default();
            pair.iter().for_each(|entry| sums += as_pattern(entry));
            let patterns = pair.map(|entry| name(entry.id).0);
            totals.cycles.push(Cycle { site, patterns, hits: sums.hits, time: sums.time });
        }
    }
}

/// The two rewrites with the most hits among those that hit about equally often.
fn balanced_pair(mut rewrites: Vec<RewriteTotal>) -> Option<[RewriteTotal; 2]> {
    rewrites.sort_by_key(|entry| Reverse(entry.hits));
    let hits = |entry: &RewriteTotal| entry.hits.unwrap_or(0) as f64;
    let is_balanced = |pair: &&[RewriteTotal]| hits(&pair[1]) >= (1.0 - CYCLE_IMBALANCE) * hits(&pair[0]);
    let mut pair = *rewrites.windows(2).find(is_balanced)?.first_chunk()?;
    pair.sort_by_key(|entry| entry.id);
    Some(pair)
}

#[inline]
fn as_pattern(entry: &RewriteTotal) -> Pattern {
    let attempts_if_known = |field: Option<u64>| field.map_or(0, |_| entry.attempts);
    Pattern {
        attempts: entry.attempts,
        judged: attempts_if_known(entry.hits),
        hits: entry.hits.unwrap_or(0),
        timed: attempts_if_known(entry.time),
        time: entry.time.unwrap_or(0),
        timed_apart: attempts_if_known(entry.miss_time),
        miss_time: entry.miss_time.unwrap_or(0),
    }
}
