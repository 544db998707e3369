//! Compares what a deterministic compiler repeats exactly, so needs no statistics.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::times::{Verdict, rewrite_kind};
use super::{Runs, Samples, introduce};
use crate::report::render::{count, signed_percent};
use crate::report::table::{columns, ratio, row};
use crate::trace::Kind;
use crate::{Finding, Profile, Table};

/// One cause can raise thousands of counts. The table has them all.
const MOST_FINDINGS: usize = 10;

/// The kind and the name of what is counted, and the count's own name.
type Key<'a> = (&'static str, &'a str, &'static str);

/// The table of the counts that differ, and a finding for those that grew by more than `threshold`.
/// `with_totals` adds the sums over all passes and patterns, in which a new one shows.
pub(super) fn compare(runs: &Runs<'_>, with_totals: bool, threshold: Option<f64>) -> (Table, Vec<Finding>) {
    let all_counts = runs.base.iter().chain(runs.new).flat_map(counts);
    let unknown: BTreeSet<Key<'_>> =
        all_counts.filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect();
    let is_shown = |key: &Key<'_>| !unknown.contains(key) && (with_totals || key.0 != "total");
    let samples = runs.samples(|run| {
        counts(run)
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.filter(|_| is_shown(&key))?)))
            .collect()
    });

    let varies = |side: &[u64]| side.iter().any(|&count| count != side[0]);
    let is_steady = |it: &Samples| !varies(&it.base) && !varies(&it.new);
    let mut differing: Vec<(Key<'_>, Samples, bool)> = Vec::new();
    for (key, it) in samples.into_iter().filter(|(_, it)| !is_steady(it) || it.base[0] != it.new[0]) {
        let regressed = threshold.is_some_and(|threshold| has_regressed(key, &it, threshold));
        differing.push((key, it, regressed));
    }
    // The pass or pattern to blame comes before the totals that it drags along.
    differing.sort_by_key(|(key, it, regressed)| {
        (!regressed, key.0 == "total", Reverse(it.base[0].abs_diff(it.new[0])))
    });

    let rows = differing.iter().map(|&((kind, name, count), ref it, regressed)| {
        let note = if is_steady(it) { "" } else { "varies between runs" };
        let verdict = if regressed { Verdict::Regression.name() } else { "" };
        row![name, kind, count, it.base[0], it.new[0], change(it), note, verdict]
    });
    let columns = columns![
        name: Text, kind: Text, count: Text, base: Number, new: Number, change: Change, note: Text, verdict: Text,
    ];
    let regressions = differing.iter().filter(|(.., regressed)| *regressed).take(MOST_FINDINGS);
    let findings = regressions.map(|(key, it, _)| describe(*key, it)).collect();
    (Table::new("counts", "Exact counts that differ", columns, rows), findings)
}

pub(super) fn has_any(run: &Profile) -> bool {
    run.totals.of_kind(Kind::Pass).next().is_some() || !run.totals.patterns.is_empty()
}

/// Every new run must be over the threshold against every old one. More unchanged runs are no more work.
fn has_regressed((_, _, count): Key<'_>, it: &Samples, threshold: f64) -> bool {
    let (Some(&most_before), Some(&least_now)) = (it.base.iter().max(), it.new.iter().min()) else {
        return false;
    };
    let growth = ratio(least_now.saturating_sub(most_before), most_before);
    count != "unchanged" && most_before > 0 && growth > threshold
}

fn change(it: &Samples) -> f64 {
    ratio(it.new[0], it.base[0]) - 1.0
}

fn describe((kind, name, counted): Key<'_>, it: &Samples) -> Finding {
    let (what, subjects) = introduce(kind, name);
    let (base, new) = (count(it.base[0]), count(it.new[0]));
    let counted = counted.replace('_', " ");
    let text =
        format!("{what} regressed in {counted}, from {base} to {new}: {}.", signed_percent(change(it)));
    Finding { kind: Verdict::Regression.name(), subject: name.to_owned(), text, subjects }
}

/// Each count, or `None` where the trace does not say.
fn counts(run: &Profile) -> Vec<(Key<'_>, Option<u64>)> {
    let mut all = Vec::new();
    let mut add = |kind, name, counts: &[(&'static str, Option<u64>)]| {
        all.extend(counts.iter().map(|&(count, value)| ((kind, name, count), value)));
    };
    for (name, it) in run.totals.of_kind(Kind::Pass) {
        let (runs, unchanged) =
            (("runs", Some(it.runs)), ("unchanged", (it.judged > 0).then_some(it.unchanged)));
        let [before, after] = [it.ops_before, it.ops_after].map(|ops| (it.counted > 0).then_some(ops));
        add("pass", &*run.names[name], &[runs, unchanged, ("ops_before", before), ("ops_after", after)]);
        add("total", "sum over all passes", &[runs, ("ops_before", before.or(Some(0)))]);
    }
    for (name, it) in run.totals.of_kind(Kind::Analysis) {
        add("analysis", &run.names[name], &[("runs", Some(it.runs))]);
    }
    for (&name, it) in &run.totals.functions {
        add("function", &run.names[name], &[("ops", (it.ops > 0).then_some(it.ops.into()))]);
    }
    for (&(name, kind), it) in &run.totals.patterns {
        let counts = [("attempts", Some(it.attempts)), ("hits", it.known_hits())];
        add(rewrite_kind(&run.names[kind]), &run.names[name], &counts);
        add("total", "sum over all rewrites", &counts);
    }
    all
}
