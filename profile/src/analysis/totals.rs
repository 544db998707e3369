//! The sums that a profile holds. Times are nanoseconds.

use std::hash::Hash;
use std::ops::AddAssign;

use hashbrown::HashMap;

use crate::trace::Kind;
use crate::trace::names::Name;

/// The core counts for which the task graph is replayed.
pub(crate) const REPLAYED_CORES: [usize; 5] = [1, 2, 4, 16, 64];

#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub spans: HashMap<SpanKey, Times>,
    pub functions: HashMap<Name, Function>,
    /// By pass, then symbol.
    pub pass_functions: HashMap<(Name, Name), PassOnFunction>,
    /// By name, then kind.
    pub patterns: HashMap<(Name, Name), Pattern>,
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
    time,
    miss_time,
});
sums!(Stage { runs, total, ops_before, ops_after });

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Function {
    pub work: u64,
    /// The most ops that a pass found in it.
    pub ops: u32,
}

impl AddAssign for Function {
    fn add_assign(&mut self, other: Self) {
        self.work += other.work;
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
}

/// The task that a fan-out waited for last.
#[derive(Clone, Debug)]
pub(crate) struct Straggler {
    pub name: Name,
    pub symbol: Name,
    pub duration: u64,
    pub median: u64,
    /// How long it ran after all its siblings had ended.
    pub alone: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Trouble {
    pub name: Name,
    pub symbol: Name,
    pub duration: u64,
    pub unfinished: bool,
}

impl Totals {
    /// The time that all threads spent in spans, other than waiting.
    pub(crate) fn work(&self) -> u64 {
        self.threads.iter().map(|thread| thread.busy).sum()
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
            self.stragglers.push(Straggler { name: ours(it.name), symbol: ours(it.symbol), ..it });
        }
        for it in other.troubles {
            self.troubles.push(Trouble { name: ours(it.name), symbol: ours(it.symbol), ..it });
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
