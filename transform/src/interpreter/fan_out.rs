//! Applies one edit to many targets: in parallel where they lie in different bodies, with the result of doing it
//! in order.

use hashbrown::HashSet;
use isopass_ir::{Body, BodyId, Diagnostic, Op};
use isopass_runtime::{Action, ActionIr, Failure, Task};

use super::{Outcome, PayloadOp, TransformCx, TransformError};
use crate::TRANSFORM_OP;

/// It gets the number of a target in its list.
type Work<'w, T> = &'w (dyn Fn(&mut Task<'_>, &mut Body, usize) -> Outcome<T> + Sync);
/// What came of a target: a value, or the errors of a silenceable failure.
type Yielded<T> = Result<T, Vec<Diagnostic>>;

/// Neighbouring targets that lie in one body.
struct Share<'a> {
    body: &'a mut Body,
    targets: &'a [Target],
}

/// An op and its number in the list.
type Target = (usize, PayloadOp);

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
        self.map_targets(targets, |task, body, number| work(task, body, targets[number].op)).map(drop)
    }

    /// Like [`Self::for_each_target`], but `work` gets the number of the target in the list, and what it gives is
    /// collected in that order.
    ///
    /// # Errors
    /// The first definite failure, or else all the silenceable ones.
    pub fn map_targets<T: Send>(
        &mut self,
        targets: &[PayloadOp],
        work: impl Fn(&mut Task<'_>, &mut Body, usize) -> Outcome<T> + Sync,
    ) -> Outcome<Vec<T>> {
        let targets: Vec<Target> = targets.iter().copied().enumerate().collect();
        let shares: Vec<&[Target]> = targets.chunk_by(|(_, a), (_, b)| a.body == b.body).collect();
        let (mut rest, mut yielded) = (&shares[..], Vec::new());
        while let Some(first) = rest.first() {
            let (parent, stubs) = self.siblings(rest);
            let (batch, later) = rest.split_at(stubs.len().max(1));
            rest = later;
            if let Some(parent) = parent.filter(|_| stubs.len() > 1) {
                yielded.extend(self.run_at_once(parent, &stubs, batch, &work)?.into_iter().flatten());
            } else if let Some(body) = self.payload.body_mut(body_of(first)) {
                yielded.extend(Share { body, targets: first }.run(self.task, &work)?);
            }
        }
        let mut errors = Vec::new();
        let values =
            yielded.into_iter().filter_map(|it| it.map_err(|held| errors.extend(held)).ok()).collect();
        if errors.is_empty() { Ok(values) } else { Err(TransformError::Silenceable(errors)) }
    }

    /// The longest run of shares, from the first, whose bodies differ and have one parent: that parent, and the
    /// ops that stand for them in it.
    fn siblings(&self, shares: &[&[Target]]) -> (Option<BodyId>, Vec<Op>) {
        let homes = shares.iter().map_while(|share| {
            self.payload.body(body_of(share))?;
            self.payload.home(body_of(share))
        });
        let (mut parent, mut seen) = (None, HashSet::new());
        let run =
            homes.take_while(|&(outer, stub)| *parent.get_or_insert(outer) == outer && seen.insert(stub));
        let stubs = run.map(|(_, stub)| stub).collect();
        (parent, stubs)
    }

    fn run_at_once<T: Send>(
        &mut self,
        parent: BodyId,
        stubs: &[Op],
        batch: &[&[Target]],
        work: Work<'_, T>,
    ) -> Result<Vec<Vec<Yielded<T>>>, Failure> {
        let parent = self.payload.body_mut(parent).expect("its nested bodies were just found");
        // The tasks have no place in the script, so that its line is counted and stopped at once.
        let action = Action::new(TRANSFORM_OP, self.script.op_name(self.op));
        let bodies = parent.nested_many_mut(stubs).into_iter().zip(batch);
        let jobs =
            bodies.map(|(body, targets)| (body.op_count(), action.on(body.root()), Share { body, targets }));
        let yielded = self.task.fan_out(jobs, |task, share| share.run(task, work));
        parent.join_nested();
        yielded
    }
}

fn body_of(share: &[Target]) -> BodyId {
    share[0].1.body
}

impl Share<'_> {
    fn run<T>(&mut self, task: &mut Task<'_>, work: Work<'_, T>) -> Result<Vec<Yielded<T>>, Failure> {
        let mut yielded = Vec::new();
        for &(number, target) in self.targets {
            match self.body.has_op(target.op).then(|| work(task, self.body, number)) {
                Some(Err(TransformError::Definite(failure))) => return Err(failure),
                Some(Err(TransformError::Silenceable(errors))) => yielded.push(Err(errors)),
                Some(Ok(value)) => yielded.push(Ok(value)),
                None => {}
            }
        }
        Ok(yielded)
    }
}
