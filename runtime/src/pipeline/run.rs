//! Runs pipelines.
//!
//! Adjacent nested pipelines, and adjacent body-local passes, run as one fan-out, so that a function goes through
//! all its passes while it is in cache. Each step keeps the address of its written position:
//!
//! ```text
//! builtin.module(func.func(a), func.func(b))     task for @f:  a at 1.0.0.0, b at 1.1.0.0
//!                                                task for @g:  a at 1.0.1.0, b at 1.1.1.0
//! ```

use isopass_ir::def::Traits;
use isopass_ir::{Body, Changes, Op};
use smallvec::SmallVec;

use super::{Pipeline, Step, fan_out_on_ops};
use crate::action::{Place, Role};
use crate::pass::Analyses;
use crate::task::Kind;
use crate::{Action, Failure, OuterSymbols, PassInstance, Tag, Task};

impl Pipeline {
    /// Runs the pipeline on the root of `body`, which must be valid IR of the context that the passes were made for.
    ///
    /// # Errors
    /// If it cannot run on that op, or a pass fails, panics or leaves invalid IR, or the run is cancelled.
    pub fn run(&self, task: &mut Task<'_>, body: &mut Body) -> Result<(), Failure> {
        self.run_on(task, body, body.root())
    }

    /// Runs the pipeline on an isolated op in `body`.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_on(&self, task: &mut Task<'_>, body: &mut Body, op: Op) -> Result<(), Failure> {
        self.check_anchor(body, op)?;
        let ((body, anchor), place) = (body.resolve_mut(op), task.next_place());
        Runner { task, body, anchor, as_parts: false }.run(&self.placed(&place).collect::<Steps<'_>>())
    }

    fn placed<'a>(&'a self, place: &'a Place<'a>) -> impl Iterator<Item = Placed<'a>> {
        self.steps.iter().zip(0..).map(|(step, position)| Placed { step, place: place.child(position) })
    }
}

/// A step and its address.
struct Placed<'a> {
    step: &'a Step,
    place: Place<'a>,
}

/// The task for one op, which is given with the number that it has in addresses.
type NumberedWork<'a> = &'a (dyn Fn(&mut Task<'_>, &mut Body, Op, u32) -> Result<(), Failure> + Sync);

type Steps<'a> = SmallVec<[Placed<'a>; 8]>;

impl<'a> Placed<'a> {
    fn nested(&self) -> Option<&'a Pipeline> {
        if let Step::Nested(nested) = self.step { Some(nested) } else { None }
    }

    fn body_local(&self) -> Option<&'a PassInstance> {
        match self.step {
            Step::Pass(pass) if pass.def().is_body_local => Some(pass),
            _ => None,
        }
    }
}

/// Runs steps on one anchor.
struct Runner<'r, 't> {
    task: &'r mut Task<'t>,
    body: &'r mut Body,
    anchor: Op,
    /// Whether the steps are this body's share of body-local passes that are anchored further out.
    as_parts: bool,
}

impl Runner<'_, '_> {
    fn run(&mut self, mut steps: &[Placed<'_>]) -> Result<(), Failure> {
        let analyses = &mut Analyses::default();
        while let Some(first) = steps.first() {
            let (group, rest) = steps.split_at(self.group_len(steps));
            match first.step {
                Step::Pass(pass) if group.len() == 1 => self.run_pass(pass, &first.place, true, analyses)?,
                Step::Pass(_) => self.run_body_local(group, analyses)?,
                Step::Nested(_) => self.run_nested(group, analyses)?,
            }
            steps = rest;
        }
        Ok(())
    }

    /// How many steps, from the first, share a fan-out. One that reads outer symbols needs a fresh summary, and
    /// one that adds symbols needs the join.
    fn group_len(&mut self, steps: &[Placed<'_>]) -> usize {
        let is_alike: fn(&Placed<'_>) -> bool = match &steps[0] {
            first if first.nested().is_some() && self.task.may_merge_pipelines() => {
                |step| step.nested().is_some()
            }
            first
                if first.body_local().is_some() && self.body.has_nested() && self.task.may_merge_passes() =>
            {
                |step| step.body_local().is_some()
            }
            _ => return 1,
        };
        let joins = |[earlier, step]: &[Placed<'_>; 2]| {
            is_alike(step) && !step.step.reads_outer_symbols() && !earlier.step.adds_symbols()
        };
        1 + steps.array_windows().take_while(|pair| joins(pair)).count()
    }

    fn run_pass(
        &mut self,
        pass: &PassInstance,
        place: &Place<'_>,
        enters_nested: bool,
        analyses: &mut Analyses,
    ) -> Result<(), Failure> {
        self.task.check_cancelled()?;
        let (anchor, before) = (self.anchor, self.body.changes());
        let action = if self.as_parts { pass.part() } else { pass.whole() }.on(anchor);
        self.task.contain(|task| {
            let result = task.dispatch(&action, Kind::OPTIONAL_PHASE, place, self.body, |task, body| {
                if enters_nested {
                    run_on_nested_bodies(task, body, anchor, pass, place)?;
                }
                if enters_nested && body.has_nested() && body.changes() != before {
                    analyses.clear();
                }
                pass.run(task, body, anchor, analyses)
            });
            result.unwrap_or(Ok(()))
        })?;
        self.end_step(place, before, analyses)
    }

    /// Takes each nested body through all the passes, and then runs them on the anchor's own ops.
    fn run_body_local(&mut self, group: &[Placed<'_>], analyses: &mut Analyses) -> Result<(), Failure> {
        let ops: Vec<_> = self.body.nested_ops(self.anchor).into_iter().zip(0..).collect();
        let shares: SmallVec<[_; 8]> = group.iter().map(|step| step.place.child(0)).collect();
        self.fan_out(group, &shares[0], &ops, analyses, &|task, body, anchor, number| {
            let parts = group.iter().zip(&shares);
            let parts = parts.map(|(pass, share)| Placed { step: pass.step, place: share.child(number) });
            Runner { task, body, anchor, as_parts: true }.run(&parts.collect::<Steps<'_>>())
        })?;
        let mut passes = group.iter().filter_map(|step| Some((step.body_local()?, &step.place)));
        passes.try_for_each(|(pass, place)| self.run_pass(pass, place, false, analyses))
    }

    fn run_nested(&mut self, group: &[Placed<'_>], analyses: &mut Analyses) -> Result<(), Failure> {
        let body = &*self.body;
        let pipelines = || group.iter().filter_map(|step| Some((step.nested()?, &step.place)));
        let is_selected = |op| pipelines().any(|(pipeline, _)| pipeline.selects(body, op));
        // Anchors are numbered among all isolated siblings, so that merging changes no address.
        let candidates =
            body.children(self.anchor).filter(|&op| body.has_traits(op, Traits::ISOLATED) || is_selected(op));
        let ops: Vec<_> = candidates.zip(0..).filter(|&(op, _)| is_selected(op)).collect();
        self.fan_out(group, &group[0].place, &ops, analyses, &|task, body, anchor, number| {
            let selecting = pipelines().filter(|(pipeline, _)| pipeline.selects(body, anchor));
            let selecting: SmallVec<[_; 4]> =
                selecting.map(|(pipeline, place)| (pipeline, place.child(number))).collect();
            selecting.iter().try_for_each(|(pipeline, _)| pipeline.check_anchor(body, anchor))?;
            let steps: Steps<'_> =
                selecting.iter().flat_map(|(pipeline, place)| pipeline.placed(place)).collect();
            Runner { task, body, anchor, as_parts: false }.run(&steps)
        })
    }

    /// Runs a group of steps as one action, with a task for each op.
    fn fan_out(
        &mut self,
        group: &[Placed<'_>],
        place: &Place<'_>,
        ops: &[(Op, u32)],
        analyses: &mut Analyses,
        work: NumberedWork<'_>,
    ) -> Result<(), Failure> {
        let (anchor, before) = (self.anchor, self.body.changes());
        let label = Step::label(group.iter().map(|step| step.step));
        let symbols =
            group[0].step.reads_outer_symbols().then(|| OuterSymbols::of(self.body, anchor)).flatten();
        let action = Action::new(Tag::PASS, &label).on(anchor).with_role(Role::NestedPipeline);
        let (ops, numbers): (Vec<Op>, Vec<u32>) = ops.iter().copied().unzip();
        let result = self.task.dispatch(&action, Kind::OPTIONAL_PHASE, place, self.body, |task, body| {
            fan_out_on_ops(&mut task.lend(symbols.as_ref()), body, &ops, &|task, body, anchor, index| {
                let (action, number) =
                    (Action::new(Tag::PIPELINE, &label).on(anchor).grouping(), numbers[index]);
                let kind = Kind::OPTIONAL_PHASE.as_task(Some(ops[index]));
                let result = task.dispatch(&action, kind, &place.child(number), body, |task, body| {
                    body.prefetch();
                    work(task, body, anchor, number).map_err(|failure| task.report(failure))
                });
                result.unwrap_or(Ok(()))
            })
        });
        result.transpose()?;
        self.end_step(&group[group.len() - 1].place, before, analyses)
    }

    /// Verifies the anchor if a step changed it. After a fan-out that checks what the tasks could not: that the
    /// symbols which each body uses are still as it expects.
    fn end_step(
        &mut self,
        place: &Place<'_>,
        before: Changes,
        analyses: &mut Analyses,
    ) -> Result<(), Failure> {
        let changed = self.body.changes() != before;
        analyses.end_pass(changed);
        if !changed || !self.task.verifies_each() {
            return Ok(());
        }
        self.task.verify_at(&place.child(Place::END), self.body, self.anchor)
    }
}

/// For a body-local pass: runs its part on each body under the anchor, the innermost first.
fn run_on_nested_bodies(
    task: &mut Task<'_>,
    body: &mut Body,
    anchor: Op,
    pass: &PassInstance,
    place: &Place<'_>,
) -> Result<(), Failure> {
    if !pass.def().is_body_local || !body.has_nested() {
        return Ok(());
    }
    let (ops, share) = (body.nested_ops(anchor), place.child(0));
    let symbols = pass.def().reads_outer_symbols.then(|| OuterSymbols::of(body, anchor)).flatten();
    fan_out_on_ops(&mut task.lend(symbols.as_ref()), body, &ops, &|task, body, root, index| {
        let (kind, place) = (Kind::OPTIONAL_PHASE.as_task(Some(ops[index])), share.child(index as u32));
        let result = task.dispatch(&pass.part().on(root), kind, &place, body, |task, body| {
            body.prefetch();
            run_on_nested_bodies(task, body, root, pass, &place)?;
            pass.run(task, body, root, &mut Analyses::default())
        });
        result.unwrap_or(Ok(()))
    })
    .map(drop)
}
