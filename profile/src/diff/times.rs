//! Compares times, row by row, and corrects for the number of rows.
//!
//! Two sets of runs of one program may raise a false alarm 5% of the time. That risk is split between the
//! tables, and evenly within each (Bonferroni's correction), so that all intervals hold at once. Rows too
//! small to matter are not judged: thousands of tiny functions would otherwise use up all the risk.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::statistics::{Estimate, estimate, estimate_against, stalls, typical};
use super::{Metric, Runs, Samples};
use crate::analysis::totals::{Function, Pattern, Times};
use crate::report::table::{columns, row};
use crate::trace::Kind;
use crate::{Profile, Table};

/// A row is judged if, on either side, it takes this share of all work.
const LEAST_SHARE: f64 = 0.01;

/// A row's kind and name, and its time.
type Figures<'a> = Vec<((&'static str, &'a str), u64)>;

struct Family {
    name: &'static str,
    title: &'static str,
    /// For each of the tests that a row gets.
    risk: f64,
    /// Whether a row that is lost in the noise gets a second test, against the table's other rows.
    has_peers: bool,
    figures: for<'a> fn(&'a Profile, Metric) -> Figures<'a>,
}

const FAMILIES: [Family; 4] = [
    Family { name: "totals", title: "Totals", risk: 0.005, has_peers: false, figures: totals },
    Family {
        name: "passes",
        title: "Passes, steps and analyses",
        risk: 0.0175,
        has_peers: true,
        figures: passes,
    },
    Family { name: "functions", title: "Functions", risk: 0.005, has_peers: false, figures: functions },
    Family {
        name: "patterns",
        title: "Patterns and folds",
        risk: 0.005,
        has_peers: false,
        figures: patterns,
    },
];

pub(super) struct Change<'a> {
    pub kind: &'static str,
    pub name: &'a str,
    pub base: u64,
    pub new: u64,
    pub estimate: Option<Estimate>,
    pub against_peers: bool,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Regression,
    Slower,
    Faster,
    Added,
    Removed,
    Noise,
    Small,
}

/// The tables, and the changes in them that are more than noise.
pub(super) fn compare<'a>(
    runs: &Runs<'a>,
    metric: Metric,
    threshold: Option<f64>,
) -> (Vec<Table>, Vec<Change<'a>>) {
    let work =
        |side: &[Profile]| typical(&side.iter().map(|run| total(run, metric)).collect::<Vec<_>>()) as f64;
    let least = (LEAST_SHARE * work(runs.base), LEAST_SHARE * work(runs.new));
    let matters = |it: &Samples| typical(&it.base) as f64 > least.0 || typical(&it.new) as f64 > least.1;
    let (mut tables, mut real) = (Vec::new(), Vec::new());
    for family in &FAMILIES {
        let mut samples = runs.samples(|run| (family.figures)(run, metric));
        if family.has_peers && metric != Metric::Cpu {
            discount_stalls(runs, &mut samples);
        }
        let risk = family.risk / samples.values().filter(|it| matters(it)).count() as f64;
        let judge = |(&key, it)| Change::new(key, it, matters(it).then_some(risk), threshold);
        let mut changes: Vec<Change<'a>> = samples.iter().map(judge).collect();
        if family.has_peers {
            // A row that is known to have changed says nothing about the machine's pace.
            let unclear = changes.iter_mut().zip(samples.values());
            let (unclear, rows): (Vec<_>, Vec<_>) = unclear
                .filter(|(change, it)| change.verdict == Verdict::Noise && it.is_in_every_run())
                .unzip();
            for (at, change) in unclear.into_iter().enumerate() {
                let peers = [&rows[..at], &rows[at + 1..]].concat();
                change.reconsider(estimate_against(rows[at], &peers, risk), threshold);
            }
        }
        changes.sort_by_key(|it| (it.verdict != Verdict::Regression, !it.is_real(), Reverse(it.size())));
        tables.push(family.table(&changes));
        real.extend(changes.into_iter().filter(Change::is_real));
    }
    (tables, real)
}

/// Takes out of each pass's time what its thread lost to the scheduler, function by function.
fn discount_stalls<'a>(runs: &Runs<'a>, passes: &mut BTreeMap<(&'static str, &'a str), Samples>) {
    let on_functions = runs.samples(|run| {
        let pairs = run.totals.pass_functions.iter();
        pairs.map(|(&(pass, function), it)| ((&*run.names[pass], &*run.names[function]), it.work)).collect()
    });
    for ((pass, _), times) in on_functions.iter().filter(|(_, times)| times.is_in_every_run()) {
        let Some(sums) = passes.get_mut(&("pass", pass)) else { continue };
        for (sums, times) in [(&mut sums.base, &times.base), (&mut sums.new, &times.new)] {
            sums.iter_mut().zip(stalls(times)).for_each(|(sum, stall)| *sum = sum.saturating_sub(stall));
        }
    }
}

impl<'a> Change<'a> {
    /// `risk` is `None` for a row that is too small to judge.
    fn new(
        (kind, name): (&'static str, &'a str),
        samples: &Samples,
        risk: Option<f64>,
        threshold: Option<f64>,
    ) -> Self {
        let (base, new) = (typical(&samples.base), typical(&samples.new));
        let estimate = (base > 0 && new > 0).then(|| match risk {
            Some(risk) => estimate(samples, risk),
            None => Estimate { change: new as f64 / base as f64 - 1.0, interval: None },
        });
        let verdict = match estimate {
            _ if risk.is_none() => Verdict::Small,
            None if base == 0 => Verdict::Added,
            None => Verdict::Removed,
            Some(estimate) => Verdict::of(estimate, threshold),
        };
        Change { kind, name, base, new, estimate, against_peers: false, verdict }
    }

    /// Takes the verdict against its peers, if the row's own time moved the same way and allows that change.
    fn reconsider(&mut self, estimate: Option<Estimate>, threshold: Option<f64>) {
        let Some(Estimate { change, interval: Some((low, high)) }) = self.estimate else { return };
        let agrees = |it: &Estimate| it.change * change > 0.0 && (low..=high).contains(&it.change);
        let Some(estimate) = estimate.filter(agrees) else { return };
        self.verdict = Verdict::of(estimate, threshold);
        if self.is_real() {
            (self.estimate, self.against_peers) = (Some(estimate), true);
        }
    }

    pub(super) fn size(&self) -> u64 {
        self.base.abs_diff(self.new)
    }

    fn is_real(&self) -> bool {
        !matches!(self.verdict, Verdict::Noise | Verdict::Small)
    }
}

impl Verdict {
    fn of(Estimate { change, interval }: Estimate, threshold: Option<f64>) -> Verdict {
        match interval.unwrap_or((change, change)) {
            (low, _) if low > 0.0 && threshold.is_some_and(|limit| change > limit) => Verdict::Regression,
            (low, _) if low > 0.0 => Verdict::Slower,
            (_, high) if high < 0.0 => Verdict::Faster,
            _ => Verdict::Noise,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Verdict::Regression => "regression",
            Verdict::Slower => "slower",
            Verdict::Faster => "faster",
            Verdict::Added => "added",
            Verdict::Removed => "removed",
            Verdict::Noise => "noise",
            Verdict::Small => "small",
        }
    }
}

impl Family {
    fn table(&self, changes: &[Change<'_>]) -> Table {
        let columns = columns![
            name: Text, kind: Text, base_ns: Nanoseconds, new_ns: Nanoseconds,
            change: Change, low: Change, high: Change, verdict: Text, note: Text,
        ];
        let rows = changes.iter().map(|it| {
            let (low, high) = it.estimate.and_then(|estimate| estimate.interval).unzip();
            let change = it.estimate.map(|estimate| estimate.change);
            let note = if it.against_peers { "against its peers" } else { "" };
            row![it.name, it.kind, it.base, it.new, change, low, high, it.verdict.name(), note]
        });
        Table::new(self.name, self.title, columns, rows)
    }
}

fn total(run: &Profile, metric: Metric) -> u64 {
    let off_cpu = run.totals.off_cpu.filter(|_| metric == Metric::Cpu);
    run.totals.work().saturating_sub(off_cpu.unwrap_or(0))
}

fn totals(run: &Profile, metric: Metric) -> Figures<'_> {
    if metric == Metric::Cpu {
        return vec![(("total", "CPU time"), total(run, metric))];
    }
    let mut figures =
        vec![(("total", "wall time"), run.totals.parallelism.wall), (("total", "work"), run.totals.work())];
    if run.totals.processes.len() > 1 {
        figures.push((("total", "elapsed time"), run.totals.elapsed.length()));
    }
    figures
}

fn passes(run: &Profile, metric: Metric) -> Figures<'_> {
    let time = move |it: &Times| if metric == Metric::Cpu { it.cpu() } else { it.work };
    let of_kind = |(kind, label)| {
        run.totals.of_kind(kind).map(move |(name, it)| ((label, &*run.names[name]), time(it)))
    };
    [(Kind::Pass, "pass"), (Kind::Step, "step"), (Kind::Analysis, "analysis")]
        .into_iter()
        .flat_map(of_kind)
        .collect()
}

fn functions(run: &Profile, metric: Metric) -> Figures<'_> {
    let time = |it: &Function| if metric == Metric::Cpu { it.cpu() } else { it.work };
    run.totals.functions.iter().map(|(&name, it)| (("function", &*run.names[name]), time(it))).collect()
}

/// No trace states a pattern's CPU time.
fn patterns(run: &Profile, metric: Metric) -> Figures<'_> {
    if metric == Metric::Cpu {
        return Vec::new();
    }
    let figure = |(&(name, kind), it): (&(_, _), &Pattern)| {
        ((rewrite_kind(&run.names[kind]), &*run.names[name]), it.time)
    };
    run.totals.patterns.iter().map(figure).collect()
}

pub(super) fn rewrite_kind(kind: &str) -> &'static str {
    match kind {
        "pattern" => "pattern",
        "fold" => "fold",
        _ => "rewrite",
    }
}
