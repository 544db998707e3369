//! Applies one edit to many targets: in parallel where they lie in different bodies, with the result of doing it
//! in order.

use hashbrown::HashSet;
use isopass_ir::{Body, BodyId, Diagnostic, Op};
use isopass_runtime::{Action, ActionIr, Failure, Task};

use super::{Outcome, PayloadOp, TransformCx, TransformError};
use crate::TRANSFORM_OP;

type Work<'w> = &'w (dyn Fn(&mut Task<'_>, &mut Body, Op) -> Outcome + Sync);

/// Neighbouring targets that lie in one body.
struct Share<'a> {
    body: &'a mut Body,
    targets: &'a [PayloadOp],
}

impl ActionIr for Share<'_> {
    fn body(&self) -> Option<&Body> {
        Some(self.body)
    }
}

impl TransformCx<'_, '_, '_> {
    /// Calls `work` on each target that still exists, with the body that holds its regions. `work` may edit only
    /// that body. Targets in different bodies of one parent run at once.
    ///
    /// # Errors
    /// The first definite failure, or else all the silenceable ones.
    pub fn for_each_target(
        &mut self,
        targets: &[PayloadOp],
        work: impl Fn(&mut Task<'_>, &mut Body, Op) -> Outcome + Sync,
    ) -> Outcome {
        let shares: Vec<&[PayloadOp]> = targets.chunk_by(|a, b| a.body == b.body).collect();
        let (mut rest, mut errors) = (&shares[..], Vec::new());
        while let Some(first) = rest.first() {
            let (parent, stubs) = self.siblings(rest);
            let (batch, later) = rest.split_at(stubs.len().max(1));
            rest = later;
            if let Some(parent) = parent.filter(|_| stubs.len() > 1) {
                errors.extend(self.run_at_once(parent, &stubs, batch, &work)?.into_iter().flatten());
            } else if let Some(body) = self.payload.body_mut(first[0].body) {
                errors.extend(Share { body, targets: first }.run(self.task, &work)?);
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(TransformError::Silenceable(errors)) }
    }

    /// The longest run of shares, from the first, whose bodies differ and have one parent: that parent, and the
    /// ops that stand for them in it.
    fn siblings(&self, shares: &[&[PayloadOp]]) -> (Option<BodyId>, Vec<Op>) {
        let homes = shares.iter().map_while(|share| {
            self.payload.body(share[0].body)?;
            self.payload.home(share[0].body)
        });
        let (mut parent, mut seen) = (None, HashSet::new());
        let run =
            homes.take_while(|&(outer, stub)| *parent.get_or_insert(outer) == outer && seen.insert(stub));
        let stubs = run.map(|(_, stub)| stub).collect();
        (parent, stubs)
    }

    fn run_at_once(
        &mut self,
        parent: BodyId,
        stubs: &[Op],
        batch: &[&[PayloadOp]],
        work: Work<'_>,
    ) -> Result<Vec<Vec<Diagnostic>>, Failure> {
        let parent = self.payload.body_mut(parent).expect("its nested bodies were just found");
        // The tasks have no place in the script, so that its line is counted and stopped at once.
        let action = Action::new(TRANSFORM_OP, self.script.op_name(self.op));
        let bodies = parent.nested_many_mut(stubs).into_iter().zip(batch);
        let jobs =
            bodies.map(|(body, targets)| (body.op_count(), action.on(body.root()), Share { body, targets }));
        let errors = self.task.fan_out(jobs, |task, share| share.run(task, work));
        parent.join_nested();
        errors
    }
}

impl Share<'_> {
    /// Gives the errors of the silenceable failures.
    fn run(&mut self, task: &mut Task<'_>, work: Work<'_>) -> Result<Vec<Diagnostic>, Failure> {
        let mut held = Vec::new();
        for target in self.targets {
            match self.body.has_op(target.op).then(|| work(task, self.body, target.op)) {
                Some(Err(TransformError::Definite(failure))) => return Err(failure),
                Some(Err(TransformError::Silenceable(errors))) => held.extend(errors),
                _ => {}
            }
        }
        Ok(held)
    }
}
