//! Runs jobs on several threads, with the output and the failure that one thread would give.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::dispatch::Panic;
use super::schedule::{self, Batch};
use super::stepping::Stepping;
use super::{Around, Failure, Kind, Message, State, Task, Unwound};
use crate::execution::Shared;
use crate::{Action, ActionIr};

/// A task's position in a parallel fan-out.
pub(super) struct Sibling<'a> {
    index: usize,
    first_failure: &'a AtomicUsize,
    outer: Option<&'a Sibling<'a>>,
}

impl Sibling<'_> {
    /// Whether one thread would never have reached this task.
    pub(super) fn is_abandoned(&self) -> bool {
        let mut chain = std::iter::successors(Some(self), |sibling| sibling.outer);
        chain.any(|sibling| sibling.first_failure.load(Ordering::Relaxed) < sibling.index)
    }
}

/// What a job leaves for the join.
struct Finished<R> {
    index: usize,
    /// `None` if it failed.
    result: Option<R>,
    rest: Option<Box<Leftovers>>,
}

/// What most jobs do not leave.
struct Leftovers {
    failure: Option<Result<Failure, (Panic, Unwound)>>,
    messages: Vec<Message>,
    /// The task's stop depth, if the controller set it.
    step: Option<Option<u32>>,
}

type Run<'a, J, R> = &'a (dyn Fn(&mut Task<'_>, usize, J) -> Result<R, Failure> + Sync);

impl Task<'_> {
    /// Runs a task for each job, on several threads if that pays, and returns their results in order.
    ///
    /// A job is its weight (about its size in ops), its action and the IR that it works on. Each runs as a
    /// [`phase`](Self::phase). Messages come out as if the jobs had run one after another.
    ///
    /// # Errors
    /// The first failure in job order. Later jobs may not run, and their messages are dropped.
    pub fn fan_out<'j, I: ActionIr + Send, R: Send>(
        &mut self,
        jobs: impl IntoIterator<Item = (usize, Action<'j>, I)>,
        work: impl Fn(&mut Task<'_>, &mut I) -> Result<R, Failure> + Sync,
    ) -> Result<Vec<R>, Failure> {
        let place = self.next_place();
        let jobs = jobs.into_iter().map(|(weight, action, ir)| (weight, (action, ir))).collect();
        self.run_jobs(jobs, &|task, index, (action, mut ir)| {
            task.check_cancelled()?;
            let result =
                task.dispatch(&action, Kind::PHASE.as_task(None), &place.child(index as u32), &mut ir, &work);
            result.expect("a phase is never skipped")
        })
    }

    /// Calls `run` with each weighted job and its index. `run` gives the job its frame and its address.
    pub(crate) fn run_jobs<J: Send, R: Send>(
        &mut self,
        jobs: Vec<(usize, J)>,
        run: Run<'_, J, R>,
    ) -> Result<Vec<R>, Failure> {
        self.run_jobs_with(jobs, run, true)
    }

    /// For jobs that are soon done. Inside another fan-out, they do not wait for threads that are busy with that.
    pub(crate) fn run_brief_jobs<J: Send, R: Send>(
        &mut self,
        jobs: Vec<(usize, J)>,
        run: Run<'_, J, R>,
    ) -> Result<Vec<R>, Failure> {
        let wants_help = self.around.sibling.is_none() || self.shared.has_idle_thread();
        self.run_jobs_with(jobs, run, wants_help)
    }

    fn run_jobs_with<J: Send, R: Send>(
        &mut self,
        jobs: Vec<(usize, J)>,
        run: Run<'_, J, R>,
        wants_help: bool,
    ) -> Result<Vec<R>, Failure> {
        if !jobs.is_empty() {
            self.note_fan_out(jobs.len());
        }
        let task_depth = self.around.frame.map_or(0, |frame| frame.depth + 1);
        let mut results = Vec::with_capacity(jobs.len());
        let mut jobs = jobs.into_iter();
        // Someone who steps into a fan-out meets its tasks in order.
        while self.state.stepping.stops_at(task_depth)
            && let Some((_, job)) = jobs.next()
        {
            results.push(run(self, results.len(), job)?);
        }
        let is_parallel = wants_help
            && !self.hooks().value.in_order
            && schedule::is_worth_threads(jobs.as_slice().iter().map(|(weight, _)| *weight))
            && self.shared.threads() > 1;
        if !is_parallel {
            for (_, job) in jobs {
                results.push(run(self, results.len(), job)?);
            }
            return Ok(results);
        }
        let batches = schedule::batches(results.len(), jobs.collect(), self.shared.threads());
        let finished = self.run_batches(batches, run);
        self.join(finished, results)
    }

    /// Gives the current frame the id that its tasks refer to.
    pub(crate) fn note_fan_out(&self, size: usize) {
        if let Some(frame) = self.around.frame {
            frame.fan_out_id.get_or_init(|| self.shared.fresh_id());
            frame.fan_out_size.store(size, Ordering::Relaxed);
        }
    }

    fn run_batches<J: Send, R: Send>(
        &mut self,
        batches: Vec<Batch<J>>,
        run: Run<'_, J, R>,
    ) -> Vec<Finished<R>> {
        self.state.stepping.yield_floor();
        let (shared, around, stop_depth) = (self.shared, self.around, self.state.stepping.stop_depth);
        let helpers = shared.threads().min(batches.len()) - 1;
        let queue = Mutex::new(batches.into_iter());
        let (first_failure, finished) = (AtomicUsize::new(usize::MAX), Mutex::new(Vec::new()));
        let work = || {
            let (mut state, mut done) = (State::new(shared), Vec::new());
            for (index, job) in std::iter::from_fn(|| queue.lock().next()).flatten() {
                let sibling = Sibling { index, first_failure: &first_failure, outer: around.sibling };
                if index < first_failure.load(Ordering::Relaxed) {
                    state.stepping = Stepping::inherit(stop_depth);
                    done.push(run_buffered(shared, &mut state, around, &sibling, |task| {
                        run(task, index, job)
                    }));
                }
            }
            finished.lock().append(&mut done);
        };
        match shared.pool() {
            Some(pool) => pool.in_place_scope(|scope| {
                (0..helpers).for_each(|_| shared.spawn_share(scope, work));
                work();
            }),
            None => work(),
        }
        finished.into_inner()
    }

    fn join<R>(&mut self, mut finished: Vec<Finished<R>>, mut results: Vec<R>) -> Result<Vec<R>, Failure> {
        // A step that leaves a task goes on here, whatever the other tasks were told.
        if let Some(stop_depth) = finished.iter().filter_map(|job| job.rest.as_ref()?.step).max() {
            (self.state.stepping.stop_depth, self.state.stepping.answered) = (stop_depth, true);
        }
        finished.sort_by_key(|job| job.index);
        for job in finished {
            results.extend(job.result);
            let Some(rest) = job.rest else { continue };
            rest.messages.into_iter().for_each(|message| self.sink.emit(message));
            match rest.failure {
                None => {}
                Some(Ok(failure)) => return Err(failure),
                Some(Err((panic, unwound))) => {
                    self.state.unwound = unwound;
                    resume_unwind(panic)
                }
            }
        }
        Ok(results)
    }
}

fn run_buffered<R>(
    shared: &Shared,
    state: &mut State,
    around: Around<'_>,
    sibling: &Sibling<'_>,
    run: impl FnOnce(&mut Task<'_>) -> Result<R, Failure>,
) -> Finished<R> {
    let mut messages = Vec::new();
    let mut task =
        Task { shared, state, sink: &mut messages, around: Around { sibling: Some(sibling), ..around } };
    let (result, failure) = match catch_unwind(AssertUnwindSafe(|| run(&mut task))) {
        Ok(Ok(result)) => (Some(result), None),
        Ok(Err(failure)) => (None, Some(Ok(failure))),
        Err(panic) => (None, Some(Err((panic, mem::take(&mut state.unwound))))),
    };
    if failure.is_some() {
        sibling.first_failure.fetch_min(sibling.index, Ordering::Relaxed);
    }
    let stepping = mem::take(&mut state.stepping);
    let step = stepping.answered.then_some(stepping.stop_depth);
    let has_rest = failure.is_some() || !messages.is_empty() || step.is_some();
    let rest = has_rest.then(|| Box::new(Leftovers { failure, messages, step }));
    Finished { index: sibling.index, result, rest }
}
