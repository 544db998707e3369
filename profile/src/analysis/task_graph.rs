//! The fan-outs and tasks of one process, and what they say about its threads.
//!
//! The span that fans out is open while other threads run its tasks. That part of its self time is waiting:
//!
//! ```text
//! main    [ fan-out  [ task a ] ~~~~~~~~~~~~  ]     ~ waiting: a task runs, and none on this thread
//! worker              [ task b ][ task c ... ]      c is the straggler: it runs alone at the end
//! ```

use std::ops::Range;

use hashbrown::HashMap;

use super::inner::Structure;
use super::replay::Plan;
use super::totals::{Parallelism, PathStep, REPLAYED_CORES, SpanKey, Straggler, Totals};
use crate::trace::names::Name;
use crate::trace::{Kind, Span};

#[derive(Default)]
pub(super) struct TaskGraph {
    extent: Option<Range<i64>>,
    tasks: Vec<Task>,
    forks: Vec<Fork>,
    fork_of_id: HashMap<u64, usize>,
    /// Each thread's tasks, in the order in which they ended.
    tasks_on_thread: HashMap<usize, Vec<u32>>,
    parallelism: Parallelism,
}

struct Task {
    time: Range<i64>,
    /// The duration, less nested tasks and waiting.
    work: u64,
    off_cpu: u64,
    name: Name,
    symbol: Name,
    slowest_pass: Name,
}

/// A span that fans out. If a crash lost the span, only `tasks` is filled in.
#[derive(Default)]
pub(super) struct Fork {
    pub id: u64,
    pub key: SpanKey,
    pub symbol: Name,
    pub thread: usize,
    pub unchanged: bool,
    seen: bool,
    self_time: u64,
    tasks: Vec<u32>,
    /// The task that it is part of.
    owner: Option<usize>,
    /// The tasks that ran inside the span, as a range of `tasks_on_thread`, and their duration.
    inside: Range<usize>,
    inside_time: u64,
    several_threads: bool,
    task_thread: Option<usize>,
}

impl TaskGraph {
    #[inline]
    pub(super) fn cover(&mut self, span: &Span<'_>) {
        let extent = self.extent.get_or_insert(span.start..span.end());
        *extent = extent.start.min(span.start)..extent.end.max(span.end());
    }

    pub(super) fn extent(&self) -> Option<Range<i64>> {
        self.extent.clone()
    }

    pub(super) fn wall(&self) -> u64 {
        self.extent.as_ref().map_or(0, length)
    }

    /// Returns the fork's index, unless its id was used before.
    pub(super) fn add_fork(&mut self, id: u64, span: &Span<'_>, inside_time: u64) -> Option<usize> {
        let index = self.fork_index(id);
        let earlier = self.tasks_on_thread.entry(span.thread).or_default();
        let first = earlier.partition_point(|&task| self.tasks[task as usize].time.end <= span.start);
        let fork = &mut self.forks[index];
        if fork.seen {
            return None;
        }
        *fork = Fork {
            key: SpanKey::of(span),
            symbol: span.symbol,
            thread: span.thread,
            unchanged: span.changed == Some(false),
            seen: true,
            self_time: span.self_time,
            inside: first..earlier.len(),
            inside_time,
            ..std::mem::take(fork)
        };
        Some(index)
    }

    pub(super) fn add_task(&mut self, parent: u64, span: &Span<'_>, inside_time: u64, inside: &Structure) {
        let forks = &inside.forks;
        let (task, parent) = (self.tasks.len(), self.fork_index(parent));
        let parent = &mut self.forks[parent];
        parent.tasks.push(task as u32);
        parent.several_threads |= *parent.task_thread.get_or_insert(span.thread) != span.thread;
        forks.iter().for_each(|&fork| self.forks[fork].owner = Some(task));
        self.tasks_on_thread.entry(span.thread).or_default().push(task as u32);
        let work = span.duration.saturating_sub(inside_time);
        let mut off_cpu = 0;
        if let Some(cpu) = span.cpu.filter(|_| forks.is_empty() && inside_time == 0) {
            self.parallelism.task_time += span.duration;
            self.parallelism.task_cpu += cpu.min(span.duration);
            off_cpu = span.duration.saturating_sub(cpu);
        }
        let passes = inside.pieces.iter().filter(|piece| piece.key.kind == Kind::Pass);
        let slowest_pass = passes.max_by_key(|piece| piece.work).map_or(Name::NONE, |piece| piece.key.name);
        let (time, name, symbol) = (span.start..span.end(), span.name, span.symbol);
        self.tasks.push(Task { time, work, off_cpu, name, symbol, slowest_pass });
    }

    /// Finds how long each fan-out waited, and takes that out of its task's work.
    pub(super) fn settle_waits(&mut self) -> Vec<(&Fork, u64)> {
        let mut waits = Vec::new();
        for fork in self.forks.iter().filter(|fork| fork.seen) {
            let inside = &self.tasks_on_thread[&fork.thread][fork.inside.clone()];
            let running = fork.tasks.iter().chain(inside).map(|&task| &self.tasks[task as usize]);
            let wait = time_in_any(running).saturating_sub(fork.inside_time).min(fork.self_time);
            if let Some(owner) = fork.owner {
                self.tasks[owner].work = self.tasks[owner].work.saturating_sub(wait);
            }
            waits.push((fork, wait));
        }
        waits
    }

    /// Adds the serial share, the critical path, the stragglers and the replays to `totals`.
    /// Returns the length of the critical path.
    pub(super) fn explain(&self, threads: usize, totals: &mut Totals) -> u64 {
        let wall = self.wall();
        let serial = wall - time_in_any(self.tasks.iter());
        let forks = self.forks.iter().map(|fork| (fork.owner, fork.tasks.as_slice()));
        let plan = Plan::new(serial, self.tasks.iter().map(|task| task.work), forks);
        totals.parallelism.add(&Parallelism {
            wall,
            capacity: wall.saturating_mul(threads as u64),
            serial,
            tasks: self.tasks.len() as u64,
            critical_path: plan.length(),
            replayed: REPLAYED_CORES.map(|cores| plan.replay(cores)),
            ..self.parallelism
        });
        for task in plan.critical_tasks().into_iter().map(|task| &self.tasks[task]) {
            let Task { name, symbol, work, .. } = *task;
            totals.critical_path.push(PathStep { name, symbol, work, path: plan.length() });
        }
        totals.stragglers.extend(self.forks.iter().filter_map(|fork| self.straggler(fork)));
        plan.length()
    }

    fn straggler(&self, fork: &Fork) -> Option<Straggler> {
        if !fork.several_threads {
            return None;
        }
        let mut tasks: Vec<&Task> = fork.tasks.iter().map(|&task| &self.tasks[task as usize]).collect();
        let last = tasks.swap_remove((0..tasks.len()).max_by_key(|&task| tasks[task].time.end)?);
        let others_end = tasks.iter().map(|task| task.time.end).max()?;
        let middle = tasks.len() / 2;
        let median = length(&tasks.select_nth_unstable_by_key(middle, |task| length(&task.time)).1.time);
        let alone = length(&(others_end.max(last.time.start)..last.time.end));
        let Task { name, symbol, slowest_pass, off_cpu, .. } = *last;
        Some(Straggler { name, symbol, slowest_pass, duration: length(&last.time), off_cpu, median, alone })
    }

    fn fork_index(&mut self, id: u64) -> usize {
        *self.fork_of_id.entry(id).or_insert_with(|| {
            self.forks.push(Fork { id, ..Fork::default() });
            self.forks.len() - 1
        })
    }
}

fn length(time: &Range<i64>) -> u64 {
    (time.end - time.start) as u64
}

/// The time during which at least one of `tasks` ran.
fn time_in_any<'a>(tasks: impl Iterator<Item = &'a Task>) -> u64 {
    let mut times: Vec<&Range<i64>> = tasks.map(|task| &task.time).collect();
    times.sort_by_key(|time| time.start);
    let (mut covered, mut reached) = (0, i64::MIN);
    for time in times {
        if time.end > reached {
            covered += length(&(time.start.max(reached)..time.end));
            reached = time.end;
        }
    }
    covered
}
