//! Adds spans up as they stream by.

use hashbrown::HashMap;

use super::Profile;
use super::elapsed::Elapsed;
use super::inner::{Attempt, Inner, Piece};
use super::memory::Memory;
use super::pipeline::{PassRun, Stages};
use super::rewrites::Rewrites;
use super::task_graph::{Fork, TaskGraph};
use super::totals::{
    Cost, Function, PassOnFunction, ProcessUse, Site, SlowestRun, SpanKey, ThreadUse, Times, Totals, Trouble,
};
use crate::trace::names::Name;
use crate::trace::{Kind, Span, Trace, Visitor};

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
}

#[derive(Default)]
struct ProcessSums {
    graph: TaskGraph,
    rewrites: Rewrites,
    stages: Stages,
    memory: Memory,
    /// What ran outside any task.
    serial: Vec<Piece>,
    slowest_run: SlowestRun,
}

impl Visitor for Collector {
    type Carry = Inner;

    fn span(&mut self, span: &Span<'_>, mut inner: Inner, trace: &Trace) -> Inner {
        self.processes.resize_with(trace.processes.len(), ProcessSums::default);
        self.busy.resize(trace.threads.len(), None);
        let own_work = span.self_time + span.other_threads;
        *self.busy[span.thread].get_or_insert(0) += own_work;
        inner.loose_work += own_work;
        inner.anonymous_work += own_work;
        self.add_times(span, &inner);
        if span.failed || span.unfinished || inner.trouble.is_some() {
            self.add_trouble(span, &mut inner);
        }

        let index = trace.threads[span.thread].process;
        let is_piece = matches!(span.kind, Kind::Pass | Kind::Step | Kind::Analysis);
        if is_piece {
            self.add_piece(span, &mut inner);
            self.processes[index].add_run(span, inner.loose_work, trace.processes[index].is_ours);
        }
        if span.kind == Kind::Other && &*trace.names[span.category] == "process" {
            inner.structure().leave_out_of_cpu_time(span.duration);
        } else if let Some(cpu) = span.cpu {
            self.add_cpu_time(span, cpu, &mut inner);
        }
        let process = &mut self.processes[index];
        process.add_rewrites(span, &mut inner);
        process.add_to_pipeline(span, &mut inner, trace);
        process.add_to_graph(span, &mut inner);

        // A task may lie inside an unrelated span, and a fan-out's work is not known until the end.
        let in_graph = span.id.is_some() || span.parent.is_some();
        if in_graph || is_piece || span.kind == Kind::Pipeline {
            inner.loose_work = 0;
        }
        if in_graph || span.symbol != Name::NONE {
            inner.anonymous_work = 0;
        }
        inner
    }

    fn thread_end(&mut self, thread: usize, outermost: Inner, trace: &Trace) {
        let Some(structure) = outermost.structure else { return };
        let process = &mut self.processes[trace.threads[thread].process];
        process.stages.add_outermost(structure.runs);
        process.rewrites.add_attempts(structure.attempts, Site::default());
        process.serial.extend(structure.pieces);
    }

    fn counter(&mut self, process: usize, name: Name, time: i64, value: f64) {
        self.totals.sample_counter(name, value);
        if name == Name::RESIDENT_MEMORY {
            self.processes.resize_with(self.processes.len().max(process + 1), ProcessSums::default);
            self.processes[process].memory.sample(time, value);
        }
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
            ..Times::default()
        };
        *totals.spans.entry(SpanKey::of(span)).or_default() += times;
        if span.script != Name::NONE {
            *totals.script_lines.entry((span.script, span.name)).or_default() += times;
        }
        if span.symbol != Name::NONE {
            let ops = span.ops.map_or(0, |ops| ops.0);
            *totals.functions.entry(span.symbol).or_default() +=
                Function { work: inner.anonymous_work, off_cpu: 0, ops };
            if span.kind == Kind::Pass {
                *totals.pass_functions.entry((span.name, span.symbol)).or_default() +=
                    PassOnFunction { runs: 1, work, self_time };
            }
        }
    }

    /// Notes the innermost span that failed or never ended, and the pass and the function around it.
    #[cold]
    fn add_trouble(&mut self, span: &Span<'_>, inner: &mut Inner) {
        let troubles = &mut self.totals.troubles;
        let known = inner.trouble.map(|index| &troubles[index as usize]);
        let is_explained = known.is_some_and(|known| known.unfinished || !span.unfinished);
        // Failures that the run survived must leave room for the hang that ended it.
        let room = if span.unfinished { 2 * MOST_TROUBLES } else { MOST_TROUBLES };
        if !is_explained && troubles.len() < room {
            inner.trouble = Some(troubles.len() as u32);
            troubles.push(Trouble {
                key: SpanKey::of(span),
                site: Site::default(),
                duration: span.duration,
                unfinished: span.unfinished,
                has_tasks: span.id.is_some(),
                is_complete: false,
            });
        }
        let Some(trouble) = inner.trouble.map(|index| &mut troubles[index as usize]) else { return };
        if trouble.is_complete {
            return;
        }
        if trouble.site.function == Name::NONE {
            trouble.site.function = span.symbol;
        }
        if trouble.site.pass == Name::NONE && span.kind == Kind::Pass {
            (trouble.site.pass, trouble.duration) = (span.name, span.duration);
        }
        trouble.is_complete = span.parent.is_some();
    }

    /// Leaves a pass, step or analysis for the task around it. A pass takes the analyses inside it.
    fn add_piece(&mut self, span: &Span<'_>, inner: &mut Inner) {
        let (key, work) = (SpanKey::of(span), inner.loose_work);
        let structure = inner.structure();
        let mut analysis_work = 0;
        if span.kind == Kind::Analysis {
            structure.analyses.push((span.name, work));
        } else if span.kind == Kind::Pass && !structure.analyses.is_empty() {
            for (analysis, work) in structure.analyses.drain(..) {
                *self.totals.pass_analyses.entry((span.name, analysis)).or_default() +=
                    Cost { runs: 1, work };
                analysis_work += work;
            }
            self.totals.spans.entry(key).or_default().analysis_work += analysis_work;
        }
        structure.pieces.push(Piece { key, work, analysis_work, fork: span.id, is_measured: false });
    }

    /// Shares the span's time off the CPU among the pieces in it that do not state their own, by their work.
    fn add_cpu_time(&mut self, span: &Span<'_>, cpu: u64, inner: &mut Inner) {
        let off_cpu = self.totals.off_cpu.get_or_insert(0);
        let holds_tasks = inner.task_time > 0;
        let structure = inner.structure();
        // Waiting for tasks is time off the CPU too, but it is not work in the first place.
        if holds_tasks || span.id.is_some() || !structure.forks.is_empty() {
            return;
        }
        let cpu = cpu.min(span.duration);
        let unmeasured_time = span.duration.saturating_sub(structure.measured_time);
        let lost = unmeasured_time.saturating_sub(cpu.saturating_sub(structure.measured_cpu));
        (structure.measured_time, structure.measured_cpu) = (span.duration, cpu);
        *off_cpu += lost;
        if let Some(function) = self.totals.functions.get_mut(&span.symbol) {
            function.off_cpu += lost;
        }
        for piece in structure.pieces.iter_mut().filter(|piece| !piece.is_measured) {
            piece.is_measured = true;
            if lost > 0 {
                let part = piece.work as f64 * lost as f64 / unmeasured_time as f64;
                self.totals.spans.entry(piece.key).or_default().off_cpu += lost.min(part as u64);
            }
        }
    }

    pub(crate) fn finish(mut self, mut trace: Trace) -> (Profile, Waits) {
        let mut waits = Waits::new();
        let mut threads = vec![Vec::new(); self.processes.len()];
        for (thread, _) in self.busy.iter().enumerate().filter(|(_, busy)| busy.is_some()) {
            threads[trace.threads[thread].process].push(thread);
        }
        if self.processes.iter().any(|process| process.rewrites.saw_malformed) {
            trace.warnings.push("some `rewrites` totals are malformed, and were left out".into());
        }
        for (index, mut process) in std::mem::take(&mut self.processes).into_iter().enumerate() {
            for (fork, wait) in process.graph.settle_waits() {
                self.discount_wait(fork, wait);
                waits.insert((index, fork.id), wait);
            }
            for piece in process.serial.iter().filter(|piece| piece.key.kind != Kind::Analysis) {
                let wait = piece.fork.and_then(|id| waits.get(&(index, id))).copied().unwrap_or(0);
                let work = piece.work.saturating_sub(wait) + piece.analysis_work;
                *self.totals.serial.entry(piece.key).or_default() += Cost { runs: 1, work };
            }
            self.add_process(index, &process, &threads[index], &mut trace);
            process.stages.move_into(&mut self.totals);
            process.memory.move_into(&mut self.totals);
            process.rewrites.move_into(index, &mut trace, &mut self.totals);
        }
        (Profile { names: trace.names, totals: self.totals, warnings: trace.warnings }, waits)
    }

    /// Adds how a process used its time and its `threads`.
    fn add_process(&mut self, index: usize, process: &ProcessSums, threads: &[usize], trace: &mut Trace) {
        let Some(extent) = process.graph.extent() else { return };
        let (described, totals) = (&trace.processes[index], &mut self.totals);
        let critical_path = process.graph.explain(described.pool_size.max(threads.len()), totals);
        let (name, wall) = (trace.names.intern(&described.name), process.graph.wall());
        let mut work = 0;
        for &thread in threads {
            let busy = self.busy[thread].unwrap_or(0);
            let thread = trace.names.intern(&trace.threads[thread].name);
            totals.threads.push(ThreadUse { process: name, thread, busy, wall });
            work += busy;
        }
        totals.processes.push(ProcessUse {
            name,
            wall,
            work,
            critical_path,
            slowest_run: process.slowest_run,
        });
        totals.elapsed.add(Elapsed::of_process(extent, trace.start_unix_us));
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

impl ProcessSums {
    /// Only our own traces sample memory.
    fn add_run(&mut self, span: &Span<'_>, work: u64, is_ours: bool) {
        if span.id.is_none() && work > self.slowest_run.work {
            self.slowest_run = SlowestRun { key: SpanKey::of(span), symbol: span.symbol, work };
        }
        if is_ours {
            self.memory.add_run(span, work);
        }
    }

    #[inline]
    fn add_rewrites(&mut self, span: &Span<'_>, inner: &mut Inner) {
        let site = Site {
            pass: if span.kind == Kind::Pass { span.name } else { Name::NONE },
            function: span.symbol,
        };
        let has_totals = !span.rewrites.is_empty();
        if has_totals {
            self.rewrites.add_totals(span, site);
        }
        if span.kind == Kind::Rewrite {
            let pattern = (span.name, span.category);
            inner.attempt = Some(Attempt { pattern, duration: span.duration, hit: span.changed });
        }
        if (span.kind == Kind::Pass || span.parent.is_some())
            && let Some(structure) = &mut inner.structure
        {
            let attempts = std::mem::take(&mut structure.attempts);
            if !has_totals {
                self.rewrites.add_attempts(attempts, site);
            }
        }
    }

    #[inline]
    fn add_to_pipeline(&mut self, span: &Span<'_>, inner: &mut Inner, trace: &Trace) {
        if !matches!(span.kind, Kind::Pass | Kind::Pipeline) {
            return;
        }
        let runs = &mut inner.structure().runs;
        self.stages.add_inside(span, std::mem::take(runs));
        runs.extend(PassRun::of(span, &trace.names));
    }

    #[inline]
    fn add_to_graph(&mut self, span: &Span<'_>, inner: &mut Inner) {
        self.graph.cover(span);
        if let Some(fork) = span.id.and_then(|id| self.graph.add_fork(id, span, inner.task_time)) {
            inner.structure().forks.push(fork);
        }
        if let Some(parent) = span.parent {
            let inside = inner.structure.take().unwrap_or_default();
            self.graph.add_task(parent, span, inner.task_time, &inside);
            inner.task_time = span.duration;
        }
    }
}
