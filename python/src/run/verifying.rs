//! Verifies an op when Python asks, on the runtime only if that pays.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use isopass::ir::{self, Body, Diagnostic, WalkOrder};
use pyo3::prelude::*;

use super::{Run, report};
use crate::ir::context::Context;
use crate::store::{Forest, Handle, Key};

pub(crate) fn verify(py: Python<'_>, handle: &Handle<ir::Op>) -> PyResult<()> {
    const FAILURE: &str = "Verification failed";
    let context = handle.context().bind(py);
    let outcome = handle.read(|forest, body, op| {
        Ok(match find_unregistered(context.get(), body, op) {
            Some(error) => Ok(Err(vec![error])),
            None if op == body.root() && Run::pays(context.get(), body) => {
                Err(Run::new(context).execute(py, |task| task.verify(body, op)))
            }
            None => Ok(forest.verify(body, op)),
        })
    })?;
    match outcome {
        Ok(verdict) => verdict.or_else(|errors| report(context, Some(FAILURE), &errors)),
        Err(ended) => ended.conclude(py, FAILURE),
    }
}

/// The parser refuses such ops, but Python can make them.
fn find_unregistered(context: &Context, body: &Body, op: ir::Op) -> Option<Diagnostic> {
    if !context.has_unregistered.load(Relaxed) {
        return None;
    }
    let is_allowed = context.allows_unregistered.load(Relaxed);
    let found = body.walk_deep(op, WalkOrder::Pre, &mut |body, op| {
        let info = body.info(op);
        let problem = match info.is_registered() {
            false if context.ctx.dialect(info.dialect_name()).is_some() => "is not an op of its dialect",
            false if !is_allowed => "is not registered; set allow_unregistered_dialects to admit it",
            _ => return ControlFlow::Continue(()),
        };
        ControlFlow::Break(body.op_error(op, problem))
    });
    found.break_value()
}

impl Forest {
    /// Verifies an op, unless it has passed since the last edit.
    pub(crate) fn verify(&self, body: &Body, op: ir::Op) -> Result<(), Vec<Diagnostic>> {
        let place = Some(Key { body: body.id(), id: op });
        if *self.verified.lock() != place {
            body.verify(op)?;
            *self.verified.lock() = place;
        }
        Ok(())
    }
}
