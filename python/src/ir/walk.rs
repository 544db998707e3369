//! Walks, whose callback may edit the IR: the store is unlocked while it runs, and ops that it erases are skipped.

use isopass::ir::Op;
use pyo3::exceptions::PyRuntimeError;
use pyo3::intern;
use pyo3::prelude::*;

use super::operation::operation;
use crate::links::WALK_RESULT;
use crate::store::{Handle, Key};

enum Step {
    Enter(Key<Op>),
    Leave(Key<Op>),
}

/// Gives false if the callback interrupted the walk.
pub(super) fn walk(root: &Handle<Op>, callback: &Bound<'_, PyAny>, pre_order: bool) -> PyResult<bool> {
    let (py, results) = (callback.py(), WALK_RESULT.get(callback.py())?);
    let [advance, skip, interrupt] = [intern!(py, "ADVANCE"), intern!(py, "SKIP"), intern!(py, "INTERRUPT")]
        .map(|name| results.getattr(name));
    let (advance, skip, interrupt) = (advance?, skip?, interrupt?);
    root.read(|_, _, _| Ok(()))?;
    let mut steps = vec![Step::Enter(root.key)];
    while let Some(step) = steps.pop() {
        let (Step::Enter(key) | Step::Leave(key)) = step;
        let Some(has_regions) = root
            .owner
            .read(|forest| Ok(forest.get(key).ok().map(|(body, op)| !body.regions(op).is_empty())))?
        else {
            continue;
        };
        let enters = has_regions && matches!(step, Step::Enter(_));
        if enters && !pre_order {
            steps.push(Step::Leave(key));
        } else {
            let answer = callback.call1((operation(py, root.with(key))?,))?;
            if answer.is(&interrupt) {
                return Ok(false);
            } else if answer.is(&skip) {
                continue;
            } else if !answer.is(&advance) {
                return Err(PyRuntimeError::new_err(format!(
                    "a walk's callback must return a WalkResult, not {answer:?}"
                )));
            }
        }
        if enters {
            root.owner.read(|forest| {
                if let Ok((body, op)) = forest.get(key) {
                    steps
                        .extend(body.children(op).rev().map(|child| Step::Enter(forest.op_key(body, child))));
                }
                Ok(())
            })?;
        }
    }
    Ok(true)
}
