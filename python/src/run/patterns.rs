//! Rewrite patterns that are written in Python, and their drivers.

use std::sync::Arc;

use isopass::ir::limits::with_stack;
use isopass::ir::{self, Body, Pattern, ensure};
use isopass::passes::{
    Convergence, GreedyConfig, PatternSet, RegionSimplification, apply_greedily, apply_once,
};
use isopass::runtime::{Action, Failure, Tag, Task};
use pyo3::prelude::*;

use super::{Run, transform};
use crate::ir::operation::{Op, view};
use crate::store::lease;

#[derive(FromPyObject)]
pub(crate) struct PythonPattern {
    name: String,
    root: String,
    benefit: u16,
    /// Takes the op. Whether it applied is told by whether the IR changed.
    invoke: Py<PyAny>,
}

#[derive(FromPyObject)]
pub(crate) struct Config {
    max_iterations: i64,
    max_num_rewrites: i64,
    use_top_down_traversal: bool,
    enable_folding: bool,
    enable_constant_cse: bool,
    #[pyo3(attribute("_region_level"))]
    region_level: u8,
}

/// Rewrites the ops under `op` greedily, or with no `config` in one walk. Gives whether that converged.
#[pyfunction]
#[pyo3(signature = (op, patterns, config))]
pub(crate) fn apply_patterns(
    op: &Bound<'_, Op>,
    patterns: Vec<PythonPattern>,
    config: Option<Config>,
) -> PyResult<bool> {
    let (config, mut converged) = (config.map(GreedyConfig::from), true);
    transform(op.py(), op.get().handle()?, "Failure while applying patterns", |run, task, body, op| {
        let patterns =
            PatternSet::new(body.ctx(), patterns.into_iter().map(|pattern| pattern.bind(Arc::clone(run))));
        let action = Action::new(Tag::PASS, "apply-patterns").on(op);
        converged =
            task.phase(action, body, |task, body| drive(task, body, op, &patterns, config.as_ref()))?;
        Ok(false)
    })?;
    Ok(converged)
}

/// The drivers stay in one body. Nested ones take turns, since the patterns need the GIL anyway.
fn drive(
    task: &mut Task<'_>,
    body: &mut Body,
    op: ir::Op,
    patterns: &PatternSet,
    config: Option<&GreedyConfig>,
) -> Result<bool, Failure> {
    let mut converged = true;
    for stub in body.nested_ops(op) {
        let (nested, root) = body.resolve_mut(stub);
        converged &= with_stack(|| drive(task, nested, root, patterns, config))?;
    }
    match config {
        Some(config) => {
            converged &= apply_greedily(task, body, op, patterns, config)? == Convergence::Converged
        }
        None => apply_once(task, body, op, patterns),
    }
    task.check_cancelled().map(|()| converged)
}

impl PythonPattern {
    fn bind(self, run: Arc<Run>) -> Pattern {
        let Self { name, root, benefit, invoke } = self;
        let pattern = Pattern::new(name, move |rewriter, op| {
            ensure(!run.cancellation.is_cancelled(), "the run was cancelled")?;
            let before = edit_count(rewriter);
            run.call(
                || None,
                |context| {
                    lease::lend(context, rewriter, op, |op| {
                        invoke.call1(context.py(), (view(context.py(), op)?,)).map(drop)
                    })
                },
            );
            ensure(edit_count(rewriter) != before, "it changed nothing")
        });
        pattern.root(root).with_benefit(benefit)
    }
}

/// A number that changes with each edit that a pattern makes.
pub(super) fn edit_count(body: &Body) -> u64 {
    if body.has_nested() { body.changes().edits } else { body.local_edits() }
}

impl From<Config> for GreedyConfig {
    fn from(given: Config) -> Self {
        let mut config = Self::default();
        config.max_iterations = given.max_iterations.try_into().ok();
        config.max_rewrites = given.max_num_rewrites.try_into().ok();
        config.top_down = given.use_top_down_traversal;
        config.fold = given.enable_folding;
        config.share_constants = given.enable_constant_cse;
        config.regions = match given.region_level {
            0 => RegionSimplification::Disabled,
            1 => RegionSimplification::Normal,
            _ => RegionSimplification::Aggressive,
        };
        config
    }
}
