//! Finds the ops that pipelines run on, and hands each to a task.

use isopass_ir::def::Traits;
use isopass_ir::limits::with_stack;
use isopass_ir::{Body, Diagnostic, Op};

use super::Pipeline;
use crate::{Failure, Task};

impl Pipeline {
    /// Whether this pipeline, when nested, runs on `op`.
    pub(super) fn selects(&self, body: &Body, op: Op) -> bool {
        match self.anchor() {
            Some(anchor) => body.op_name(op) == anchor,
            None => body.has_traits(op, Traits::ISOLATED) && self.pass_refusing(body.op_name(op)).is_none(),
        }
    }

    /// Checks that this pipeline can run on `op`.
    pub(super) fn check_anchor(&self, body: &Body, op: Op) -> Result<(), Diagnostic> {
        let name = body.op_name(op);
        let fault = if let Some(anchor) = self.anchor().filter(|&anchor| anchor != name) {
            format!("cannot run a pipeline that is anchored on '{anchor}'")
        } else if let Some(pass) = self.pass_refusing(name) {
            format!("cannot run pass '{}', which is for '{}'", pass.name(), pass.anchor().unwrap_or_default())
        } else if self.steps.is_empty() || body.has_traits(op, Traits::ISOLATED) {
            return Ok(());
        } else if body.info(op).is_registered() {
            "cannot run passes, because it is not isolated from above".into()
        } else {
            "cannot run passes, because it is not registered".into()
        };
        Err(body.op_error(op, fault))
    }
}

type Work<'a, R> = &'a (dyn Fn(&mut Task<'_>, &mut Body, Op, usize) -> Result<R, Failure> + Sync);

/// Calls `work` with the body that holds each op's regions, the op's handle there and its index.
/// If some op has no body of its own, they all run in order.
pub(crate) fn fan_out_on_ops<R: Send>(
    task: &mut Task<'_>,
    body: &mut Body,
    ops: &[Op],
    work: Work<'_, R>,
) -> Result<Vec<R>, Failure> {
    let run = |task: &mut Task<'_>, body: &mut Body, anchor, index| {
        task.check_cancelled()?;
        with_stack(|| work(task, body, anchor, index))
    };
    if ops.iter().any(|&op| body.nested(op).is_none()) {
        task.note_fan_out(ops.len());
        let in_order = ops.iter().enumerate().map(|(index, &op)| {
            let (body, anchor) = body.resolve_mut(op);
            run(task, body, anchor, index)
        });
        let results = in_order.collect();
        body.join_nested();
        return results;
    }
    let jobs = body.nested_many_mut(ops).into_iter().map(|nested| (nested.op_count(), nested)).collect();
    let results = task.run_jobs(jobs, &|task, index, nested| {
        let root = nested.root();
        run(task, nested, root, index)
    });
    body.join_nested();
    results
}
