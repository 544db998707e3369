//! What a span leaves for the spans around it, which arrive later.

use hashbrown::HashMap;

use super::pipeline::PassRun;
use super::totals::{Pattern, PatternKey, SpanKey, add_all};
use crate::trace::Carry;
use crate::trace::names::Name;

#[derive(Default)]
pub(crate) struct Inner {
    /// Work that belongs to the nearest pass, step or analysis.
    pub(super) loose_work: u64,
    /// Work that belongs to the nearest span with a symbol.
    pub(super) anonymous_work: u64,
    /// The duration of the outermost tasks.
    pub(super) task_time: u64,
    /// The latest span that failed or never ended, as an index of `Totals::troubles`.
    pub(super) trouble: Option<u32>,
    /// Set on the span of one attempt. They come by the million, so they get no `Structure` each.
    pub(super) attempt: Option<Attempt>,
    pub(super) structure: Option<Box<Structure>>,
}

#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub pattern: PatternKey,
    pub duration: u64,
    pub hit: Option<bool>,
}

/// None of this leaves a task, since the span around a task may have nothing to do with it.
#[derive(Default)]
pub(super) struct Structure {
    /// Fan-outs that belong to the nearest task.
    pub forks: Vec<usize>,
    /// Runs that belong to the nearest pipeline.
    pub runs: Vec<PassRun>,
    /// The passes, steps and analyses of the nearest task, or of the serial part.
    pub pieces: Vec<Piece>,
    /// The analyses that the nearest pass asked for, with their work.
    pub analyses: Vec<(Name, u64)>,
    /// The attempts that belong to the nearest pass.
    pub attempts: HashMap<PatternKey, Pattern>,
    /// The duration and the CPU time of the outermost spans that state both.
    pub measured_time: u64,
    pub measured_cpu: u64,
}

/// One run of a pass, step or analysis.
pub(super) struct Piece {
    pub key: SpanKey,
    pub work: u64,
    /// The work of the analyses that it asked for.
    pub analysis_work: u64,
    /// Its id, if it fanned out. Its work then includes waiting.
    pub fork: Option<u64>,
    /// Whether it has been given its part of a thread's time off the CPU.
    pub is_measured: bool,
}

impl Carry for Inner {
    #[inline]
    fn merge(&mut self, later: Inner) {
        self.loose_work += later.loose_work;
        self.anonymous_work += later.anonymous_work;
        self.task_time += later.task_time;
        self.trouble = later.trouble.or(self.trouble);
        match (&mut self.structure, later.structure) {
            (Some(ours), Some(theirs)) => ours.merge(*theirs),
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
        if let Some(attempt) = later.attempt {
            *self.structure().attempts.entry(attempt.pattern).or_default() += attempt.as_totals();
        }
    }
}

impl Inner {
    pub(super) fn structure(&mut self) -> &mut Structure {
        self.structure.get_or_insert_default()
    }
}

impl Structure {
    /// For the span of a delegate's process: the thread that waits for it is off the CPU, but nothing is lost.
    pub(super) fn leave_out_of_cpu_time(&mut self, duration: u64) {
        (self.measured_time, self.measured_cpu) = (duration, 0);
        self.pieces.iter_mut().for_each(|piece| piece.is_measured = true);
    }

    fn merge(&mut self, mut later: Structure) {
        self.forks.append(&mut later.forks);
        self.runs.append(&mut later.runs);
        self.pieces.append(&mut later.pieces);
        self.analyses.append(&mut later.analyses);
        add_all(&mut self.attempts, later.attempts, |key| key);
        self.measured_time += later.measured_time;
        self.measured_cpu += later.measured_cpu;
    }
}

impl Attempt {
    fn as_totals(&self) -> Pattern {
        let judged = u64::from(self.hit.is_some());
        Pattern {
            attempts: 1,
            judged,
            hits: (self.hit == Some(true)).into(),
            timed: 1,
            time: self.duration,
            timed_apart: judged,
            miss_time: if self.hit == Some(false) { self.duration } else { 0 },
        }
    }
}
