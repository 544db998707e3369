//! The tables of a profile's report.

mod causes;

use std::cmp::Reverse;
use std::sync::Arc;

use super::table::{Column, Table, Value, columns, ratio, row};
use crate::Profile;
use crate::analysis::totals::{Function, REPLAYED_CORES, Times, Totals};
use crate::trace::Kind;
use crate::trace::names::{Name, Names};

/// A function is out of line if an op costs this many times more in it than in the median function.
const OUTLIER_FACTOR: f64 = 4.0;
/// ...and the excess is at least this share of all work. Below it, one preempted task looks the same.
const OUTLIER_SHARE: f64 = 0.01;
/// The fewest functions whose median means anything.
pub(super) const FEWEST_PEERS: usize = 5;

pub(super) fn of_profile(profile: &Profile, limit: usize) -> Vec<Table> {
    let tables =
        Tables { names: &profile.names, totals: &profile.totals, work: profile.totals.work(), limit };
    vec![
        tables.summary(),
        tables.by_name("steps", "Reading, verifying and printing", Kind::Step),
        tables.passes(),
        tables.functions(),
        tables.pass_functions(),
        tables.outliers(),
        tables.patterns(),
        tables.pass_patterns(),
        tables.function_patterns(),
        tables.pattern_cycles(),
        tables.by_name("analyses", "Analyses", Kind::Analysis),
        tables.pass_analyses(),
        tables.script_lines(),
        tables.pipeline(),
        tables.memory(),
        tables.processes(),
        tables.threads(),
        tables.serial(),
        tables.critical_path(),
        tables.stragglers(),
        tables.scaling(),
        tables.counters(),
        tables.spans(),
    ]
}

struct Tables<'a> {
    names: &'a Names,
    totals: &'a Totals,
    work: u64,
    limit: usize,
}

impl Tables<'_> {
    fn summary(&self) -> Table {
        let it = &self.totals.parallelism;
        let with_tasks = |value: Value| if it.tasks > 0 { value } else { Value::Unknown };
        let columns = columns![
            wall_ns: Nanoseconds, work_ns: Nanoseconds, spans: Number, tasks: Number, threads: Number,
            thread_use: Share, serial_share: Share, critical_path_ns: Nanoseconds, task_cpu_share: Share,
            processes: Number, elapsed_ns: Nanoseconds, longest_path_ns: Nanoseconds,
        ];
        let row = row![
            it.wall,
            self.work,
            self.totals.spans.values().map(|times| times.runs).sum::<u64>(),
            it.tasks,
            self.totals.threads.len() as u64,
            ratio(self.work, it.capacity.max(self.work)),
            with_tasks(ratio(it.serial, it.wall).into()),
            with_tasks(it.critical_path.into()),
            ratio(it.task_cpu, it.task_time),
            self.totals.processes.len() as u64,
            self.totals.elapsed.length(),
            self.totals.longest_path(),
        ];
        Table::new("summary", "Summary", columns, [row])
    }

    fn by_name(&self, name: &'static str, title: &'static str, kind: Kind) -> Table {
        let columns = columns![
            name: Text, work_ns: Nanoseconds, share: Share, runs: Number, total_ns: Nanoseconds, self_ns: Nanoseconds,
        ];
        let rank = |&(name, it): &(Name, &Times)| (Reverse(it.work), &self.names[name]);
        self.ranked(name, title, columns, self.totals.of_kind(kind), rank, |(name, it)| {
            row![&self.names[name], it.work, self.share(it.work), it.runs, it.total, it.self_time]
        })
    }

    fn passes(&self) -> Table {
        let columns = columns![
            pass: Text, work_ns: Nanoseconds, share: Share, runs: Number, total_ns: Nanoseconds, self_ns: Nanoseconds,
            ops_before: Number, ops_after: Number, unchanged: Number, unchanged_ns: Nanoseconds,
            analysis_ns: Nanoseconds,
        ];
        let has_analyses = !self.totals.pass_analyses.is_empty();
        let passes = self.totals.of_kind(Kind::Pass).map(|(name, it)| (&self.names[name], it));
        self.ranked(
            "passes",
            "Passes",
            columns,
            passes,
            |&(name, it)| (Reverse(it.work), name),
            |(name, it)| {
                let (counted, judged) = (it.counted > 0, it.judged > 0);
                row![
                    name,
                    it.work,
                    self.share(it.work),
                    it.runs,
                    it.total,
                    it.self_time,
                    counted.then_some(it.ops_before),
                    counted.then_some(it.ops_after),
                    judged.then_some(it.unchanged),
                    judged.then_some(it.unchanged_work),
                    has_analyses.then_some(it.analysis_work),
                ]
            },
        )
    }

    fn functions(&self) -> Table {
        let columns =
            columns![function: Text, work_ns: Nanoseconds, share: Share, ops: Number, per_op_ns: Nanoseconds];
        let functions = self.totals.functions.iter().map(|(&name, it)| (&self.names[name], it));
        self.ranked(
            "functions",
            "Functions",
            columns,
            functions,
            |&(name, it)| (Reverse(it.work), name),
            |(name, it)| {
                let ops = Some(u64::from(it.ops)).filter(|&ops| ops > 0);
                row![name, it.work, self.share(it.work), ops, ops.map(|ops| it.work / ops)]
            },
        )
    }

    fn pass_functions(&self) -> Table {
        let columns = columns![
            pass: Text, function: Text, work_ns: Nanoseconds, share: Share, runs: Number, self_ns: Nanoseconds,
        ];
        self.ranked(
            "pass_functions",
            "Passes on functions",
            columns,
            self.totals.pass_functions.iter().map(|(&key, it)| (self.both(key), it)),
            |&(names, it)| (Reverse(it.work), names),
            |((pass, function), it)| {
                row![pass, function, it.work, self.share(it.work), it.runs, it.self_time]
            },
        )
    }

    fn outliers(&self) -> Table {
        self.ranked(
            "outliers",
            "Functions that are slow for their size",
            columns![function: Text, work_ns: Nanoseconds, ops: Number, expected_ns: Nanoseconds, factor: Factor],
            outliers(self.totals).into_iter(),
            |&(name, it, expected)| (Reverse(it.cpu() - expected), &self.names[name]),
            |(name, it, expected)| {
                row![&self.names[name], it.work, u64::from(it.ops), expected, ratio(it.cpu(), expected)]
            },
        )
    }

    fn patterns(&self) -> Table {
        let columns = columns![
            pattern: Text, kind: Text, time_ns: Nanoseconds, attempts: Number, hits: Number, miss_ns: Nanoseconds,
        ];
        self.ranked(
            "patterns",
            "Patterns and folds",
            columns,
            self.totals.patterns.iter().map(|(&key, it)| (self.both(key), it)),
            |&(names, it)| (Reverse((it.time, it.attempts)), names),
            |((name, kind), it)| {
                row![name, kind, it.known_time(), it.attempts, it.known_hits(), it.known_miss_time()]
            },
        )
    }

    fn script_lines(&self) -> Table {
        self.ranked(
            "script_lines",
            "Transform script",
            columns![location: Text, op: Text, self_ns: Nanoseconds, total_ns: Nanoseconds, runs: Number],
            self.totals.script_lines.iter().map(|(&key, it)| (self.both(key), it)),
            |&(names, it)| (Reverse(it.self_time), names),
            |((location, op), it)| row![location, op, it.self_time, it.total, it.runs],
        )
    }

    fn pipeline(&self) -> Table {
        let columns = columns![
            pass: Text, nested_in: Text, runs: Number, total_ns: Nanoseconds, ops_before: Number, ops_after: Number,
        ];
        self.ranked(
            "pipeline",
            "Ops along the pipeline",
            columns,
            self.totals.stages.iter().map(|(key, it)| (key, self.both((key.pipeline, key.pass)), it)),
            |&(key, (pipeline, pass), _)| (key.outer_position, pipeline, key.position, pass),
            |(_, (pipeline, pass), it)| row![pass, pipeline, it.runs, it.total, it.ops_before, it.ops_after],
        )
    }

    fn threads(&self) -> Table {
        let columns = columns![process: Text, thread: Text, busy_ns: Nanoseconds, busy_share: Share];
        let threads = self.totals.threads.iter().enumerate();
        self.ranked(
            "threads",
            "Threads",
            columns,
            threads,
            |&(at, it)| (Reverse(it.busy), at),
            |(_, it)| row![&self.names[it.process], &self.names[it.thread], it.busy, ratio(it.busy, it.wall)],
        )
    }

    fn critical_path(&self) -> Table {
        self.ranked(
            "critical_path",
            "Tasks on the critical path",
            columns![task: Text, function: Text, work_ns: Nanoseconds, path_share: Share],
            self.totals.critical_path.iter().enumerate(),
            |&(at, it)| (Reverse(it.work), at),
            |(_, it)| {
                let share = ratio(it.work, self.totals.parallelism.critical_path);
                row![&self.names[it.name], &self.names[it.symbol], it.work, share]
            },
        )
    }

    fn stragglers(&self) -> Table {
        let columns = columns![
            task: Text, function: Text, alone_ns: Nanoseconds, total_ns: Nanoseconds, median_sibling_ns: Nanoseconds,
        ];
        let stragglers = self.totals.stragglers.iter().enumerate();
        self.ranked(
            "stragglers",
            "Stragglers",
            columns,
            stragglers,
            |&(at, it)| (Reverse(it.alone), at),
            |(_, it)| row![&self.names[it.name], &self.names[it.symbol], it.alone, it.duration, it.median],
        )
    }

    fn scaling(&self) -> Table {
        let it = &self.totals.parallelism;
        let replays = REPLAYED_CORES.into_iter().zip(it.replayed).filter(|_| it.tasks > 0);
        Table::new(
            "scaling",
            "Best case on more cores",
            columns![cores: Number, wall_ns: Nanoseconds, speedup: Factor],
            replays.map(|(cores, wall)| row![cores as u64, wall, ratio(it.replayed[0], wall)]),
        )
    }

    fn counters(&self) -> Table {
        let peaks = self.totals.counter_peaks.iter().map(|(&name, &peak)| (&self.names[name], peak));
        let columns = columns![counter: Text, peak: Number];
        self.ranked(
            "counters",
            "Counters",
            columns,
            peaks,
            |&(name, _)| name,
            |(name, peak)| row![name, peak],
        )
    }

    fn spans(&self) -> Table {
        self.ranked(
            "spans",
            "All spans",
            columns![name: Text, category: Text, self_ns: Nanoseconds, total_ns: Nanoseconds, runs: Number],
            self.totals.spans.iter().map(|(key, it)| (self.both((key.name, key.category)), it)),
            |&(names, it)| (Reverse((it.self_time, it.total, it.runs)), names),
            |((name, category), it)| row![name, category, it.self_time, it.total, it.runs],
        )
    }

    /// The table of the first items in the order of `rank`. Only those are sorted and made into rows.
    fn ranked<T, K: Ord, const N: usize>(
        &self,
        name: &'static str,
        title: &'static str,
        columns: &'static [Column; N],
        items: impl Iterator<Item = T>,
        rank: impl Fn(&T) -> K,
        row: impl Fn(T) -> [Value; N],
    ) -> Table {
        let mut items: Vec<T> = items.collect();
        let count = items.len();
        if count > self.limit {
            items.select_nth_unstable_by_key(self.limit, &rank);
            items.truncate(self.limit);
        }
        items.sort_unstable_by_key(&rank);
        Table::new(name, title, columns, items.into_iter().map(row)).out_of(count)
    }

    fn both(&self, (first, second): (Name, Name)) -> (&Arc<str>, &Arc<str>) {
        (&self.names[first], &self.names[second])
    }

    fn share(&self, work: u64) -> f64 {
        ratio(work, self.work)
    }
}

/// The functions that are slow for their size, each with the work that its size would explain.
/// Time off the CPU does not count: a task that lost its core is not slow for its size.
pub(super) fn outliers(totals: &Totals) -> Vec<(Name, Function, u64)> {
    let sized = || totals.functions.iter().filter(|(_, it)| it.ops > 0);
    let mut costs: Vec<f64> = sized().map(|(_, it)| ratio(it.cpu(), it.ops.into())).collect();
    if costs.len() < FEWEST_PEERS {
        return Vec::new();
    }
    let middle = costs.len() / 2;
    let median = *costs.select_nth_unstable_by(middle, f64::total_cmp).1;
    let least_excess = OUTLIER_SHARE * totals.work() as f64;
    let outlier = |(&name, &it): (&Name, &Function)| {
        let (work, expected) = (it.cpu() as f64, median * f64::from(it.ops));
        let is_outlier = work > OUTLIER_FACTOR * expected && work - expected >= least_excess;
        is_outlier.then_some((name, it, expected as u64))
    };
    sized().filter_map(outlier).collect()
}
