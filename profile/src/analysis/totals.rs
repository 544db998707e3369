//! The sums that a profile holds. Times are nanoseconds.

use std::hash::Hash;
use std::ops::AddAssign;

use hashbrown::HashMap;

use super::elapsed::Elapsed;
use crate::trace::names::Name;
use crate::trace::{Kind, Span};

/// The core counts for which the task graph is replayed.
pub(crate) const REPLAYED_CORES: [usize; 5] = [1, 2, 4, 16, 64];
/// Past this many pairs of a pattern and a function, the cheaper half is forgotten.
const MOST_PATTERN_SITES: usize = 50_000;

/// A pattern's name and kind.
pub(crate) type PatternKey = (Name, Name);

#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub spans: HashMap<SpanKey, Times>,
    pub functions: HashMap<Name, Function>,
    /// By pass, then symbol.
    pub pass_functions: HashMap<(Name, Name), PassOnFunction>,
    /// By pass, then the analysis that it asked for.
    pub pass_analyses: HashMap<(Name, Name), Cost>,
    pub patterns: HashMap<PatternKey, Pattern>,
    pub pass_patterns: HashMap<(Name, PatternKey), Pattern>,
    pub pattern_sites: PatternSites<PatternKey>,
    pub cycles: Vec<Cycle>,
    /// The passes and steps that ran outside any task, with their analyses.
    pub serial: HashMap<SpanKey, Cost>,
    pub memory: HashMap<SpanKey, MemoryUse>,
    /// The most resident megabytes of any process.
    pub memory_peak: f64,
    pub processes: Vec<ProcessUse>,
    pub elapsed: Elapsed,
    /// The time that threads spent off the CPU, or `None` if no span states its CPU time.
    pub off_cpu: Option<u64>,
    /// By script location, then op.
    pub script_lines: HashMap<(Name, Name), Times>,
    pub stages: HashMap<StageKey, Stage>,
    pub counter_peaks: HashMap<Name, f64>,
    pub threads: Vec<ThreadUse>,
    pub parallelism: Parallelism,
    pub critical_path: Vec<PathStep>,
    pub stragglers: Vec<Straggler>,
    /// The innermost spans that failed or never ended.
    pub troubles: Vec<Trouble>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SpanKey {
    pub kind: Kind,
    pub category: Name,
    pub name: Name,
}

impl SpanKey {
    pub(super) fn of(span: &Span<'_>) -> SpanKey {
        SpanKey { kind: span.kind, category: span.category, name: span.name }
    }
}

/// Where a pattern was tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub pass: Name,
    pub function: Name,
}

/// A pass's place in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StageKey {
    /// The position in the outermost pipeline, of the pass or of what it is nested in.
    pub outer_position: usize,
    pub pipeline: Name,
    pub position: usize,
    pub pass: Name,
}

/// Declares a record whose fields all add up.
macro_rules! sums {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: u64),* }

        impl AddAssign for $name {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                $(self.$field = self.$field.saturating_add(other.$field);)*
            }
        }
    };
}

sums!(Times {
    runs,
    total,
    self_time,
    /// Self time, plus that of the rewrites inside, less the time spent waiting for tasks.
    work,
    /// The part of the work during which the thread had no core, or was blocked.
    off_cpu,
    /// The work of the analyses that it asked for.
    analysis_work,
    /// The runs that say whether they changed anything.
    judged,
    unchanged,
    unchanged_work,
    /// The runs that count their ops.
    counted,
    ops_before,
    ops_after,
});
sums!(PassOnFunction { runs, work, self_time });
sums!(Pattern {
    attempts,
    /// The attempts that say whether they hit.
    judged,
    hits,
    /// The attempts whose time is known.
    timed,
    time,
    /// The attempts whose time is known to be that of a hit or of a miss.
    timed_apart,
    miss_time,
});
sums!(Cost { runs, work });
sums!(Stage { runs, total, ops_before, ops_after });

impl Pattern {
    pub(crate) fn known_hits(&self) -> Option<u64> {
        (self.judged > 0).then_some(self.hits)
    }

    pub(crate) fn known_time(&self) -> Option<u64> {
        (self.timed > 0).then_some(self.time)
    }

    pub(crate) fn known_miss_time(&self) -> Option<u64> {
        (self.timed_apart > 0).then_some(self.miss_time)
    }
}

/// The costliest pairs of a pattern and a site. Their full number is that of the functions times the patterns.
#[derive(Clone, Debug, Default)]
pub(crate) struct PatternSites<K> {
    sums: HashMap<(Site, K), Pattern>,
    /// Once some have been forgotten, quicker runs are not taken in.
    least_time: u64,
}

impl<K: Copy + Eq + Hash> PatternSites<K> {
    #[inline]
    pub(super) fn add(&mut self, site: Site, key: K, pattern: Pattern) {
        if pattern.time < self.least_time {
            return;
        }
        *self.sums.entry((site, key)).or_default() += pattern;
        if self.sums.len() > MOST_PATTERN_SITES {
            let mut times: Vec<u64> = self.sums.values().map(|it| it.time).collect();
            let median = *times.select_nth_unstable(MOST_PATTERN_SITES / 2).1;
            self.sums.retain(|_, it| it.time > median);
            self.least_time = median.saturating_add(1);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Site, K, &Pattern)> {
        self.sums.iter().map(|(&(site, key), pattern)| (site, key, pattern))
    }
}

/// Two rewrites that undid each other in one run of a pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    pub site: Site,
    pub patterns: [Name; 2],
    /// Of both together.
    pub hits: u64,
    pub time: u64,
}

/// What a pass or step did to the resident memory, in megabytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryUse {
    pub growth: f64,
    /// The highest sample that was taken while it ran.
    pub peak: Option<f64>,
    /// Its part of `Totals::memory_peak`.
    pub held_at_peak: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct ProcessUse {
    pub name: Name,
    pub wall: u64,
    pub work: u64,
    pub critical_path: u64,
    pub slowest_run: SlowestRun,
}

/// The longest single run of a pass or step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlowestRun {
    pub key: SpanKey,
    pub symbol: Name,
    pub work: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Function {
    pub work: u64,
    /// The part of the work during which the thread had no core, or was blocked.
    pub off_cpu: u64,
    /// The most ops that a pass found in it.
    pub ops: u32,
}

impl Function {
    pub(crate) fn cpu(&self) -> u64 {
        self.work.saturating_sub(self.off_cpu)
    }
}

impl Times {
    pub(crate) fn cpu(&self) -> u64 {
        self.work.saturating_sub(self.off_cpu)
    }
}

impl AddAssign for Function {
    fn add_assign(&mut self, other: Self) {
        self.work += other.work;
        self.off_cpu += other.off_cpu;
        self.ops = self.ops.max(other.ops);
    }
}

/// Summed over processes, as if they ran one after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parallelism {
    pub wall: u64,
    /// The wall time, times the number of threads.
    pub capacity: u64,
    /// The wall time during which no task ran.
    pub serial: u64,
    pub tasks: u64,
    /// The duration and the CPU time of the tasks that state both and wait for nothing.
    pub task_time: u64,
    pub task_cpu: u64,
    pub critical_path: u64,
    /// The wall time on each of [`REPLAYED_CORES`].
    pub replayed: [u64; REPLAYED_CORES.len()],
}

#[derive(Clone, Debug)]
pub(crate) struct ThreadUse {
    pub process: Name,
    pub thread: Name,
    pub busy: u64,
    pub wall: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PathStep {
    pub name: Name,
    pub symbol: Name,
    pub work: u64,
    /// The length of its process's critical path.
    pub path: u64,
}

/// The task that a fan-out waited for last.
#[derive(Clone, Debug)]
pub(crate) struct Straggler {
    pub name: Name,
    pub symbol: Name,
    pub slowest_pass: Name,
    pub duration: u64,
    pub off_cpu: u64,
    pub median: u64,
    /// How long it ran after all its siblings had ended.
    pub alone: u64,
}

/// A span that failed or never ended, and what the spans around it add.
#[derive(Clone, Debug)]
pub(crate) struct Trouble {
    pub key: SpanKey,
    pub site: Site,
    /// Of its pass, if it has one.
    pub duration: u64,
    pub unfinished: bool,
    /// Whether it fanned out, and so may only have waited for the task that is to blame.
    pub has_tasks: bool,
    /// Whether the spans around it that are still to come are of another task.
    pub is_complete: bool,
}

impl Totals {
    /// The time that all threads spent in spans, other than waiting.
    pub(crate) fn work(&self) -> u64 {
        self.threads.iter().map(|thread| thread.busy).sum()
    }

    /// The critical path of the process that has the longest.
    pub(crate) fn longest_path(&self) -> u64 {
        self.processes.iter().map(|process| process.critical_path).max().unwrap_or(0)
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (Name, &Times)> {
        self.spans.iter().filter(move |(key, _)| key.kind == kind).map(|(key, times)| (key.name, times))
    }

    /// Adds `other`, whose names `ours` translates.
    pub(crate) fn add(&mut self, other: Totals, ours: &dyn Fn(Name) -> Name) {
        let both = |(first, second)| (ours(first), ours(second));
        let span = |key: SpanKey| SpanKey { category: ours(key.category), name: ours(key.name), ..key };
        let stage = |key: StageKey| StageKey { pipeline: ours(key.pipeline), pass: ours(key.pass), ..key };
        add_all(&mut self.spans, other.spans, span);
        add_all(&mut self.functions, other.functions, ours);
        add_all(&mut self.pass_functions, other.pass_functions, both);
        add_all(&mut self.patterns, other.patterns, both);
        add_all(&mut self.pass_analyses, other.pass_analyses, both);
        add_all(&mut self.serial, other.serial, span);
        add_all(&mut self.pass_patterns, other.pass_patterns, |(pass, key)| (ours(pass), both(key)));
        let site = |site: Site| Site { pass: ours(site.pass), function: ours(site.function) };
        for (place, key, &pattern) in other.pattern_sites.iter() {
            self.pattern_sites.add(site(place), both(key), pattern);
        }
        for it in other.cycles {
            self.cycles.push(Cycle { site: site(it.site), patterns: it.patterns.map(ours), ..it });
        }
        self.add_memory(other.memory_peak, other.memory.into_iter().map(|(key, it)| (span(key), it)));
        for it in other.processes {
            let SlowestRun { key, symbol, work } = it.slowest_run;
            let slowest_run = SlowestRun { key: span(key), symbol: ours(symbol), work };
            self.processes.push(ProcessUse { name: ours(it.name), slowest_run, ..it });
        }
        self.elapsed.add(other.elapsed);
        self.off_cpu = self.off_cpu.into_iter().chain(other.off_cpu).reduce(u64::saturating_add);
        add_all(&mut self.script_lines, other.script_lines, both);
        add_all(&mut self.stages, other.stages, stage);
        for (name, value) in other.counter_peaks {
            self.sample_counter(ours(name), value);
        }
        self.parallelism.add(&other.parallelism);
        for it in other.threads {
            self.threads.push(ThreadUse { process: ours(it.process), thread: ours(it.thread), ..it });
        }
        for it in other.critical_path {
            self.critical_path.push(PathStep { name: ours(it.name), symbol: ours(it.symbol), ..it });
        }
        for it in other.stragglers {
            let [name, symbol, slowest_pass] = [it.name, it.symbol, it.slowest_pass].map(ours);
            self.stragglers.push(Straggler { name, symbol, slowest_pass, ..it });
        }
        for it in other.troubles {
            self.troubles.push(Trouble { key: span(it.key), site: site(it.site), ..it });
        }
    }

    /// Adds the memory of other processes. Only the process with the highest peak has parts of the peak.
    pub(super) fn add_memory(&mut self, peak: f64, uses: impl IntoIterator<Item = (SpanKey, MemoryUse)>) {
        let is_highest = peak > self.memory_peak;
        if is_highest {
            self.memory_peak = peak;
            self.memory.values_mut().for_each(|sums| sums.held_at_peak = 0.0);
        }
        for (key, it) in uses {
            let sums = self.memory.entry(key).or_default();
            sums.growth += it.growth;
            sums.peak = sums.peak.into_iter().chain(it.peak).reduce(f64::max);
            if is_highest {
                sums.held_at_peak = it.held_at_peak;
            }
        }
    }

    pub(crate) fn sample_counter(&mut self, name: Name, value: f64) {
        let peak = self.counter_peaks.entry(name).or_insert(value);
        *peak = peak.max(value);
    }
}

impl Parallelism {
    pub(crate) fn add(&mut self, other: &Parallelism) {
        let pairs = [
            (&mut self.wall, other.wall),
            (&mut self.capacity, other.capacity),
            (&mut self.serial, other.serial),
            (&mut self.tasks, other.tasks),
            (&mut self.task_time, other.task_time),
            (&mut self.task_cpu, other.task_cpu),
            (&mut self.critical_path, other.critical_path),
        ];
        for (sum, more) in pairs.into_iter().chain(self.replayed.iter_mut().zip(other.replayed)) {
            *sum = sum.saturating_add(more);
        }
    }
}

pub(crate) fn add_all<K: Eq + Hash, V: AddAssign + Default>(
    sums: &mut HashMap<K, V>,
    more: HashMap<K, V>,
    translate: impl Fn(K) -> K,
) {
    for (key, value) in more {
        *sums.entry(translate(key)).or_default() += value;
    }
}
