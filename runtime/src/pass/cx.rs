//! What a running pass works with.

use std::rc::Rc;

use isopass_ir::{Body, Context, Op};

use super::Analyses;
use crate::action::Role;
use crate::pipeline::fan_out_on_ops;
use crate::task::Kind;
use crate::{
    Analysis, Attempt, Failure, Message, OuterSymbols, PassInstance, Pipeline, Rewrite, Statistic, Task,
};

/// One run of a pass: its anchor op, the body that holds the anchor's regions, and its task.
///
/// The anchor is the body's root, except for the rare isolated op that has no body of its own. The pass may edit
/// the anchor's attributes and everything under it.
pub struct PassCx<'a> {
    task: Task<'a>,
    body: &'a mut Body,
    anchor: Op,
    pass: &'a PassInstance,
    analyses: &'a mut Analyses,
}

impl PassInstance {
    /// Runs the pass's own code. The caller has opened its frame.
    pub(crate) fn run(
        &self,
        task: &mut Task<'_>,
        body: &mut Body,
        anchor: Op,
        analyses: &mut Analyses,
    ) -> Result<(), Failure> {
        if *body.ctx() != self.0.ctx {
            let message = format_args!("belongs to another context than the pass '{}'", self.def().name());
            return Err(task.report(body.op_error(anchor, message).into()));
        }
        let result =
            self.0.pass.run(&mut PassCx { task: task.lend(None), body, anchor, pass: self, analyses });
        result.map_err(|failure| task.report(failure))
    }
}

impl<'a> PassCx<'a> {
    /// The op that the pass runs on.
    #[inline]
    pub fn anchor(&self) -> Op {
        self.anchor
    }

    /// The body.
    #[inline]
    pub fn body(&self) -> &Body {
        self.body
    }

    /// The body, to edit. Prefer [`rewrite`](Self::rewrite), whose changes can be traced, skipped and bisected.
    #[inline]
    pub fn body_mut(&mut self) -> &mut Body {
        self.body
    }

    /// The body's context.
    #[inline]
    pub fn ctx(&self) -> &Context {
        self.body.ctx()
    }

    /// The task and the body at once, to run actions on the body.
    #[inline]
    pub fn split(&mut self) -> (&mut Task<'a>, &mut Body) {
        (&mut self.task, self.body)
    }

    /// Whether this is one task of a pass whose own anchor lies further out, so that the pass may also
    /// [redefine](Body::redefine) this anchor.
    pub fn is_part(&self) -> bool {
        self.task.frame().is_some_and(|frame| matches!(frame.action().role, Role::PartOfPass(_)))
    }

    /// The pass that is running.
    pub fn pass(&self) -> &'a PassInstance {
        self.pass
    }

    /// Tries one change, as [`Task::rewrite`] does.
    #[inline(always)]
    pub fn rewrite<R: Attempt>(
        &mut self,
        rewrite: &Rewrite,
        op: Op,
        change: impl FnOnce(&mut Body) -> R,
    ) -> Option<R> {
        self.task.rewrite(rewrite, self.body, op, change)
    }

    /// Emits a diagnostic or text. An error does not fail the pass: return it for that.
    pub fn emit(&mut self, message: impl Into<Message>) {
        self.task.emit(message);
    }

    /// Adds to a statistic.
    pub fn count(&mut self, statistic: Statistic, amount: u64) {
        self.task.count(statistic, amount);
    }

    /// An analysis of the anchor. It is kept for later passes until one changes the IR without preserving it.
    /// The pass's own edits do not refresh it: [`invalidate_analyses`](Self::invalidate_analyses) does.
    pub fn analysis<A: Analysis>(&mut self) -> Rc<A> {
        self.analyses.get(&mut self.task, self.body, self.anchor)
    }

    /// Says that an analysis still holds after this pass.
    pub fn preserve<A: Analysis>(&mut self) {
        self.analyses.preserve::<A>();
    }

    /// Says that every analysis still holds after this pass.
    pub fn preserve_all(&mut self) {
        self.analyses.preserve_all();
    }

    /// Forgets all analyses of the anchor.
    pub fn invalidate_analyses(&mut self) {
        self.analyses.clear();
    }

    /// The symbols beside the anchor, for a pass that [asked for them](crate::PassDef::reading_outer_symbols).
    /// The op that the outermost pipeline runs on has none.
    pub fn outer_symbols(&self) -> Option<&'a OuterSymbols> {
        self.task.outer_symbols()
    }

    /// Runs a pipeline on the anchor or on an isolated op under it.
    ///
    /// # Errors
    /// If the pipeline cannot run on that op, or fails.
    pub fn run_pipeline(&mut self, pipeline: &Pipeline, op: Op) -> Result<(), Failure> {
        if !self.body.is_within(op, self.anchor) {
            return Err(self
                .body
                .op_error(op, "is outside the anchor of the pass that runs a pipeline on it")
                .into());
        }
        self.analyses.clear();
        pipeline.run_on(&mut self.task, self.body, op)
    }

    /// Runs `work` as a part of this pass on each of some distinct ops under the anchor, with that op as its anchor
    /// and its index in `ops`. Ops with nested bodies run in parallel.
    ///
    /// # Errors
    /// The first failure in the order of `ops`. Later ops may not run, and their messages are dropped.
    pub fn fan_out<R: Send>(
        &mut self,
        ops: &[Op],
        work: impl Fn(&mut PassCx<'_>, usize) -> Result<R, Failure> + Sync,
    ) -> Result<Vec<R>, Failure> {
        let (pass, place) = (self.pass, self.task.next_place());
        let symbols =
            pass.def().reads_outer_symbols.then(|| OuterSymbols::of(self.body, self.anchor)).flatten();
        fan_out_on_ops(&mut self.task.lend(symbols.as_ref()), self.body, ops, &|task, body, anchor, index| {
            let (action, kind) = (pass.part().on(anchor), Kind::PHASE.as_task(Some(ops[index])));
            let result = task.dispatch(&action, kind, &place.child(index as u32), body, |task, body| {
                let analyses = &mut Analyses::default();
                work(&mut PassCx { task: task.lend(None), body, anchor, pass, analyses }, index)
            });
            result.expect("a phase is never skipped")
        })
    }
}
