//! How this crate, which starts no thread, hands out work that can run in parallel.

use parking_lot::Mutex;

use crate::definition::OpName;
use crate::{Body, Ident, Loc};

/// Runs independent jobs.
pub trait FanOut {
    /// [Runs](Jobs::run) each job once, in any order and on any threads, and returns when all have ended.
    fn run(&self, jobs: &Jobs<'_>);
}

/// The jobs of one step, by their index.
pub struct Jobs<'a> {
    tag: &'static str,
    weights: &'a [usize],
    describe: &'a (dyn Fn(usize) -> Job + Sync),
    run: &'a (dyn Fn(usize) + Sync),
}

impl Jobs<'_> {
    /// The step: `parse`, `verify` or `print`.
    pub fn tag(&self) -> &'static str {
        self.tag
    }

    /// The size of each job, in ops or the like.
    pub fn weights(&self) -> &[usize] {
        self.weights
    }

    /// What a job that has not run yet is about. This reads its IR, so ask on the thread that runs it.
    pub fn describe(&self, index: usize) -> Job {
        (self.describe)(index)
    }

    /// Runs a job.
    pub fn run(&self, index: usize) {
        (self.run)(index);
    }
}

/// What a job is about.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Job {
    /// The op that it works on, if there is one.
    pub op: Option<OpName>,
    /// That op's symbol.
    pub symbol: Option<Ident>,
    /// That op's location.
    pub loc: Loc,
}

impl Job {
    /// The job is about to read all of the body, so that is fetched from here on.
    pub fn on(body: &Body) -> Self {
        body.prefetch();
        Self::within(body)
    }

    /// The job reads a part of the body.
    pub(crate) fn within(body: &Body) -> Self {
        let root = body.root();
        Self { op: Some(body.info(root).id()), symbol: body.symbol_name(root), loc: body.loc(root) }
    }
}

/// Runs jobs one after another, on this thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct InOrder;

impl FanOut for InOrder {
    fn run(&self, jobs: &Jobs<'_>) {
        (0..jobs.weights().len()).for_each(|index| jobs.run(index));
    }
}

enum Slot<I, O> {
    Waiting(I),
    Running,
    Done(O),
}

/// Runs `work` on each input, which comes with its weight, and gives the outputs in order.
pub fn map<I: Send, O: Send>(
    fan_out: &dyn FanOut,
    tag: &'static str,
    inputs: impl IntoIterator<Item = (usize, I)>,
    describe: impl Fn(&I) -> Job + Sync,
    work: impl Fn(I) -> O + Sync,
) -> impl Iterator<Item = O> {
    let (weights, slots): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|(weight, input)| (weight, Mutex::new(Slot::Waiting(input)))).unzip();
    let describe = &|index: usize| match &*slots[index].lock() {
        Slot::Waiting(input) => describe(input),
        _ => Job::default(),
    };
    let run = &|index: usize| {
        let mut slot = slots[index].lock();
        *slot = match std::mem::replace(&mut *slot, Slot::Running) {
            Slot::Waiting(input) => Slot::Done(work(input)),
            other => other,
        };
    };
    if !slots.is_empty() {
        fan_out.run(&Jobs { tag, weights: &weights, describe, run });
    }
    slots.into_iter().map(move |slot| match slot.into_inner() {
        Slot::Done(output) => output,
        // The IR cannot do without the result of a job that was left out.
        Slot::Waiting(input) => work(input),
        Slot::Running => panic!("a job panicked, and the fan-out went on"),
    })
}
