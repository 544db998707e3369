//! Adds spans up as they stream by.

use hashbrown::HashMap;

use super::Profile;
use super::rewrites::Rewrites;
use super::task_graph::{Fork, TaskGraph};
use super::totals::{Function, PassOnFunction, SpanKey, Stage, StageKey, ThreadUse, Times, Totals, Trouble};
use crate::trace::names::Name;
use crate::trace::{Carry, Kind, Span, Trace, Visitor};

/// Enough failed or hung spans to explain any run.
const MOST_TROUBLES: usize = 100;

/// How long each fan-out waited for its tasks, by process and id.
pub(crate) type Waits = HashMap<(usize, u64), u64>;

#[derive(Default)]
pub(crate) struct Collector {
    totals: Totals,
    processes: Vec<ProcessSums>,
    /// For each thread that ran a span, the sum of its self times.
    busy: Vec<Option<u64>>,
    malformed_rewrites: bool,
}

#[derive(Default)]
struct ProcessSums {
    graph: TaskGraph,
    rewrites: Rewrites,
    outermost_runs: Vec<PassRun>,
    /// By the fan-out's id and the place in its pipeline, with the start of one of the runs.
    nested_stages: HashMap<(Option<u64>, StageKey), (i64, Stage)>,
}

/// What a span leaves for the spans around it.
#[derive(Default)]
pub(crate) struct Inner {
    /// Work that belongs to the nearest pass, step or analysis.
    loose_work: u64,
    /// Work that belongs to the nearest span with a symbol.
    anonymous_work: u64,
    /// The duration of the outermost tasks.
    task_time: u64,
    troubled: bool,
    structure: Option<Box<Structure>>,
}

#[derive(Default)]
struct Structure {
    /// Fan-outs that belong to the nearest task.
    forks: Vec<usize>,
    /// Runs that belong to the nearest pipeline.
    runs: Vec<PassRun>,
}

struct PassRun {
    name: Name,
    start: i64,
    /// `None` for a nested pipeline, which only takes up a position.
    stage: Option<Stage>,
}

impl Carry for Inner {
    #[inline]
    fn merge(&mut self, later: Inner) {
        self.loose_work += later.loose_work;
        self.anonymous_work += later.anonymous_work;
        self.task_time += later.task_time;
        self.troubled |= later.troubled;
        match (&mut self.structure, later.structure) {
            (Some(ours), Some(mut theirs)) => {
                ours.forks.append(&mut theirs.forks);
                ours.runs.append(&mut theirs.runs);
            }
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
    }
}

impl Visitor for Collector {
    type Carry = Inner;

    fn span(&mut self, span: &Span<'_>, mut inner: Inner, trace: &Trace) -> Inner {
        self.processes.resize_with(trace.processes.len(), ProcessSums::default);
        self.busy.resize(trace.threads.len(), None);
        *self.busy[span.thread].get_or_insert(0) += span.self_time;
        inner.loose_work += span.self_time;
        inner.anonymous_work += span.self_time;
        self.add_times(span, &inner);

        let process = &mut self.processes[trace.threads[span.thread].process];
        self.malformed_rewrites |= process.rewrites.add(span).is_none();
        process.add_to_pipeline(span, &mut inner);
        process.add_to_graph(span, &mut inner);

        // A task may lie inside an unrelated span, and a fan-out's work is not known until the end.
        let in_graph = span.id.is_some() || span.parent.is_some();
        if in_graph || !matches!(span.kind, Kind::Rewrite | Kind::TransformOp | Kind::Other) {
            inner.loose_work = 0;
        }
        if in_graph || span.symbol != Name::NONE {
            inner.anonymous_work = 0;
        }
        inner.troubled |= span.failed || span.unfinished;
        inner
    }

    fn thread_end(&mut self, thread: usize, outermost: Inner, trace: &Trace) {
        if let Some(structure) = outermost.structure {
            self.processes[trace.threads[thread].process].outermost_runs.extend(structure.runs);
        }
    }

    fn counter(&mut self, _process: usize, name: Name, _time: i64, value: f64) {
        self.totals.sample_counter(name, value);
    }
}

impl Collector {
    #[inline]
    fn add_times(&mut self, span: &Span<'_>, inner: &Inner) {
        let totals = &mut self.totals;
        let (work, self_time) = (inner.loose_work, span.self_time);
        let unchanged = u64::from(span.changed == Some(false));
        // The ops of a pass's own tasks are counted by the span that started them.
        let ops = span.ops.filter(|_| span.parent.is_none());
        let times = Times {
            runs: 1,
            total: span.duration,
            self_time,
            work,
            judged: span.changed.is_some().into(),
            unchanged,
            unchanged_work: unchanged * work,
            counted: ops.is_some().into(),
            ops_before: ops.map_or(0, |ops| ops.0.into()),
            ops_after: ops.map_or(0, |ops| ops.1.into()),
        };
        *totals.spans.entry(SpanKey::of(span)).or_default() += times;
        if span.script != Name::NONE {
            *totals.script_lines.entry((span.script, span.name)).or_default() += times;
        }
        if span.symbol != Name::NONE {
            let ops = span.ops.map_or(0, |ops| ops.0);
            *totals.functions.entry(span.symbol).or_default() += Function { work: inner.anonymous_work, ops };
            if span.kind == Kind::Pass {
                *totals.pass_functions.entry((span.name, span.symbol)).or_default() +=
                    PassOnFunction { runs: 1, work, self_time };
            }
        }
        if (span.failed || span.unfinished) && !inner.troubled && totals.troubles.len() < MOST_TROUBLES {
            let Span { name, symbol, duration, unfinished, .. } = *span;
            totals.troubles.push(Trouble { name, symbol, duration, unfinished });
        }
    }

    pub(crate) fn finish(mut self, mut trace: Trace) -> (Profile, Waits) {
        let mut waits = Waits::new();
        let mut threads = vec![Vec::new(); self.processes.len()];
        for (thread, _) in self.busy.iter().enumerate().filter(|(_, busy)| busy.is_some()) {
            threads[trace.threads[thread].process].push(thread);
        }
        for (index, mut process) in std::mem::take(&mut self.processes).into_iter().enumerate() {
            for (fork, wait) in process.graph.settle_waits() {
                self.discount_wait(fork, wait);
                waits.insert((index, fork.id), wait);
            }
            let described = &trace.processes[index];
            process.graph.explain(described.pool_size.max(threads[index].len()), &mut self.totals);
            let (name, wall) = (trace.names.intern(&described.name), process.graph.wall());
            for &thread in &threads[index] {
                let busy = self.busy[thread].unwrap_or(0);
                let thread = trace.names.intern(&trace.threads[thread].name);
                self.totals.threads.push(ThreadUse { process: name, thread, busy, wall });
            }
            process.move_stages(&mut self.totals);
            process.rewrites.move_into(index, &mut trace, &mut self.totals);
        }
        if self.malformed_rewrites {
            trace.warnings.push("some `rewrites` totals are malformed, and were left out".into());
        }
        (Profile { names: trace.names, totals: self.totals, warnings: trace.warnings }, waits)
    }

    /// Takes the time that a fan-out waited for its tasks out of every sum of work that holds it.
    fn discount_wait(&mut self, fork: &Fork, wait: u64) {
        let totals = &mut self.totals;
        let on_function = (fork.key.kind == Kind::Pass).then_some((fork.key.name, fork.symbol));
        if let Some(times) = totals.spans.get_mut(&fork.key) {
            times.work -= wait;
            times.unchanged_work -= u64::from(fork.unchanged) * wait;
        }
        let sums = [
            totals.functions.get_mut(&fork.symbol).map(|function| &mut function.work),
            on_function.and_then(|key| totals.pass_functions.get_mut(&key)).map(|pair| &mut pair.work),
            self.busy[fork.thread].as_mut(),
        ];
        sums.into_iter().flatten().for_each(|sum| *sum -= wait);
    }
}

impl SpanKey {
    pub(super) fn of(span: &Span<'_>) -> SpanKey {
        SpanKey { kind: span.kind, category: span.category, name: span.name }
    }
}

impl ProcessSums {
    #[inline]
    fn add_to_pipeline(&mut self, span: &Span<'_>, inner: &mut Inner) {
        if !matches!(span.kind, Kind::Pass | Kind::Pipeline) {
            return;
        }
        let runs = inner.structure.as_mut().map(|structure| std::mem::take(&mut structure.runs));
        for (position, run) in runs.into_iter().flatten().enumerate() {
            let Some(stage) = run.stage else { continue };
            let key = StageKey { outer_position: 0, pipeline: span.name, position, pass: run.name };
            self.nested_stages.entry((span.parent, key)).or_insert((run.start, Stage::default())).1 += stage;
        }
        if span.parent.is_none() && (span.ops.is_some() || span.kind == Kind::Pipeline) {
            let stage = span.ops.filter(|_| span.kind == Kind::Pass).map(|(before, after)| Stage {
                runs: 1,
                total: span.duration,
                ops_before: before.into(),
                ops_after: after.into(),
            });
            let run = PassRun { name: span.name, start: span.start, stage };
            inner.structure.get_or_insert_default().runs.push(run);
        }
    }

    #[inline]
    fn add_to_graph(&mut self, span: &Span<'_>, inner: &mut Inner) {
        self.graph.cover(span);
        if let Some(fork) = span.id.and_then(|id| self.graph.add_fork(id, span, inner.task_time)) {
            inner.structure.get_or_insert_default().forks.push(fork);
        }
        if let Some(parent) = span.parent {
            let forks = inner.structure.take().map(|structure| structure.forks).unwrap_or_default();
            self.graph.add_task(parent, span, inner.task_time, &forks);
            inner.task_time = span.duration;
        }
    }

    fn move_stages(&mut self, totals: &mut Totals) {
        let outermost = &mut self.outermost_runs;
        outermost.sort_by_key(|run| run.start);
        for (outer_position, run) in outermost.iter().enumerate() {
            let Some(stage) = run.stage else { continue };
            let key = StageKey { outer_position, pipeline: Name::NONE, position: 0, pass: run.name };
            *totals.stages.entry(key).or_default() += stage;
        }
        for ((_, key), (start, stage)) in self.nested_stages.drain() {
            let outer_position = outermost.partition_point(|run| run.start <= start).saturating_sub(1);
            *totals.stages.entry(StageKey { outer_position, ..key }).or_default() += stage;
        }
    }
}
