//! Compares two sets of runs: `times` with statistics, and `counts` exactly.

mod counts;
mod statistics;
mod times;

use std::collections::BTreeMap;

use crate::report::render::{count, duration, signed_percent};
use crate::{Error, Finding, Profile, Report, Subject};
use times::{Change, Verdict};

/// The most findings about changes that are not regressions.
const MOST_OTHER_FINDINGS: usize = 3;

/// What a [`Diff`] compares, and what can be a regression in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Metric {
    /// The time that threads spent in spans, other than waiting for each other
    #[default]
    Work,
    /// That time, less what threads spent off the CPU
    Cpu,
    /// Exact counts of ops, rewrites and runs; one run a side is enough
    Counts,
}

/// What changed between two sets of runs of the same workload.
#[derive(Clone, Debug)]
pub struct Diff {
    report: Report,
}

impl Diff {
    /// Compares `new` with `base`. Each profile is one run; five a side separate most changes from noise.
    ///
    /// A slowdown is a regression if it is more than noise and over `fail_over` percent. With `None`, no
    /// slowdown is a regression. Fails if a side has no runs, or `fail_over` is negative or not a number.
    pub fn new(base: &[Profile], new: &[Profile], fail_over: Option<f64>) -> Result<Diff, Error> {
        Diff::with_metric(base, new, fail_over, Metric::Work)
    }

    /// Like [`Diff::new`], with `fail_over` applied to `metric`. Also fails if a run does not state that metric.
    pub fn with_metric(
        base: &[Profile],
        new: &[Profile],
        fail_over: Option<f64>,
        metric: Metric,
    ) -> Result<Diff, Error> {
        if base.is_empty() || new.is_empty() {
            return Err(Error::new("a diff needs at least one run on each side"));
        }
        if fail_over.is_some_and(|percent| percent < 0.0 || percent.is_nan()) {
            return Err(Error::new("the threshold must be a percentage of zero or more"));
        }
        base.iter().chain(new).try_for_each(|run| metric.check(run))?;
        let runs = Runs { base, new };
        let threshold = fail_over.map(|percent| percent / 100.0);
        let gates_counts = metric == Metric::Counts;
        let (mut tables, mut changes) = times::compare(&runs, metric, threshold.filter(|_| !gates_counts));
        let (counts, mut findings) = counts::compare(&runs, gates_counts, threshold.filter(|_| gates_counts));
        if gates_counts {
            changes.clear();
        }

        // The pass to blame comes before the totals that it drags along.
        changes.sort_by_key(|it| {
            (it.verdict != Verdict::Regression, it.kind != "pass", std::cmp::Reverse(it.size()))
        });
        let regressions = changes.iter().filter(|it| it.verdict == Verdict::Regression).count();
        findings.extend(changes.iter().take(regressions + MOST_OTHER_FINDINGS).map(describe));
        let mut note =
            |kind, text| findings.push(Finding { kind, subject: String::new(), text, subjects: Vec::new() });
        if changes.is_empty() && !gates_counts {
            note("no-change", "No time changed by more than the noise.".to_owned());
        }
        match counts.rows().len() {
            0 => note("same-counts", "All exact counts are the same.".to_owned()),
            rows => note("counts", format!("Exact counts that differ: {}.", count(rows as u64))),
        }
        tables.push(counts);

        let mut warnings: Vec<String> = base.iter().chain(new).flat_map(|run| run.warnings.clone()).collect();
        if !gates_counts && (base.len() < 2 || new.len() < 2) {
            warnings
                .push("with one run on a side, change cannot be told from noise; give five a side".into());
        }
        Ok(Diff { report: Report { format_name: "isopass-diff", findings, tables, warnings } })
    }

    /// Whether anything regressed. Each regression is a finding of kind `regression`.
    pub fn regressed(&self) -> bool {
        self.report.findings.iter().any(|finding| finding.kind == Verdict::Regression.name())
    }

    /// The findings, and every row of every table.
    pub fn report(&self) -> Report {
        self.report.clone()
    }

    /// The findings, and the first `rows` rows of every table.
    pub fn report_top(&self, rows: usize) -> Report {
        let mut report = self.report();
        report.tables.iter_mut().for_each(|table| table.truncate(rows));
        report
    }
}

impl Metric {
    /// A gate on a figure that the traces lack could never fail.
    fn check(self, run: &Profile) -> Result<(), Error> {
        match self {
            Metric::Cpu if run.totals.off_cpu.is_none() => Err(Error::new(
                "a trace states no CPU times; those of isopass-opt, `record` and `bench --no-trace` do",
            )),
            Metric::Counts if !counts::has_any(run) => {
                Err(Error::new("a trace holds no passes or patterns, so there is nothing to count"))
            }
            _ => Ok(()),
        }
    }
}

struct Runs<'a> {
    base: &'a [Profile],
    new: &'a [Profile],
}

/// One figure in every run: zero in those that lack it.
struct Samples {
    base: Vec<u64>,
    new: Vec<u64>,
}

impl Samples {
    fn is_in_every_run(&self) -> bool {
        !self.base.contains(&0) && !self.new.contains(&0)
    }
}

impl<'a> Runs<'a> {
    /// Lines up the figures that `figures` takes from each run, by key.
    fn samples<K: Ord>(&self, figures: impl Fn(&'a Profile) -> Vec<(K, u64)>) -> BTreeMap<K, Samples> {
        let mut all = BTreeMap::new();
        let zeros = || Samples { base: vec![0; self.base.len()], new: vec![0; self.new.len()] };
        for (run, profile) in self.base.iter().chain(self.new).enumerate() {
            for (key, figure) in figures(profile) {
                let samples: &mut Samples = all.entry(key).or_insert_with(zeros);
                let sum = match run.checked_sub(self.base.len()) {
                    None => &mut samples.base[run],
                    Some(run) => &mut samples.new[run],
                };
                *sum = sum.saturating_add(figure);
            }
        }
        all
    }
}

fn describe(it: &Change<'_>) -> Finding {
    let (what, subjects) = introduce(it.kind, it.name);
    let (base, new) = (duration(it.base), duration(it.new));
    let mut text = match it.verdict {
        Verdict::Added => format!("{what} is new, and takes {new}"),
        Verdict::Removed => format!("{what} is gone; it took {base}"),
        Verdict::Regression => format!("{what} regressed from {base} to {new}"),
        _ => format!("{what} went from {base} to {new}"),
    };
    if let Some(estimate) = it.estimate {
        text += &format!(": {}", signed_percent(estimate.change));
        if let Some((low, high)) = estimate.interval {
            text += &format!(" ({} to {})", signed_percent(low), signed_percent(high));
        }
    }
    if it.against_peers {
        text += ", measured against the other passes and steps of each run";
    }
    Finding { kind: it.verdict.name(), subject: it.name.to_owned(), text: text + ".", subjects }
}

/// The words with which a finding about a row starts, and what they name.
fn introduce(kind: &'static str, name: &str) -> (String, Vec<Subject>) {
    let subject_kind = match kind {
        "total" => return (format!("The {name}"), Vec::new()),
        "fold" | "rewrite" => "pattern",
        "step" => "span",
        kind => kind,
    };
    (format!("The {kind} `{name}`"), vec![Subject { kind: subject_kind, name: name.to_owned() }])
}
