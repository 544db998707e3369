//! Applies every fold and canonicalization pattern of the context's dialects.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use isopass_ir::{Context, Pattern};
use isopass_runtime::{PassCx, PassDef, PassOption, PassSetup, PipelineError};

use crate::{Convergence, GreedyConfig, PatternSet, RegionSimplification, apply_greedily};

const TOP_DOWN: PassOption<bool> =
    PassOption::new("top-down", "true", "Visits the ops in the order of the text");
const REGION_SIMPLIFY: PassOption<String> = PassOption::new(
    "region-simplify",
    "normal",
    "disabled, normal (dead code) or aggressive (merges blocks too)",
);
const MAX_ITERATIONS: PassOption<i64> =
    PassOption::new("max-iterations", "10", "The most sweeps over the ops, or -1");
const MAX_REWRITES: PassOption<i64> =
    PassOption::new("max-num-rewrites", "-1", "The most patterns applied in a sweep, or -1");
const TEST_CONVERGENCE: PassOption<bool> =
    PassOption::new("test-convergence", "false", "Fails the pass if the last sweep still changes something");
const DISABLE: PassOption<Vec<String>> = PassOption::new("disable-patterns", "", "The patterns to leave out");
const ENABLE: PassOption<Vec<String>> =
    PassOption::new("enable-patterns", "", "If any are given, the only patterns to use");

pub(crate) fn pass() -> PassDef {
    let latest = Mutex::new(Weak::new());
    let pass = PassDef::new("canonicalize", "Folds and simplifies ops until nothing changes", move |setup| {
        let (config, patterns, must_converge) =
            (config(setup)?, patterns(setup, &latest)?, setup.get(&TEST_CONVERGENCE)?);
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            match apply_greedily(task, body, anchor, &patterns.1, &config)? {
                Convergence::Stopped if must_converge => {
                    Err(body.op_error(anchor, "still changes in the last sweep of canonicalize").into())
                }
                _ => Ok(()),
            }
        })
    });
    let pass = pass
        .with_class_name("Canonicalizer")
        .body_local()
        .with_option(&TOP_DOWN)
        .with_option(&REGION_SIMPLIFY);
    let pass = pass.with_option(&MAX_ITERATIONS).with_option(&MAX_REWRITES).with_option(&TEST_CONVERGENCE);
    pass.with_option(&DISABLE).with_option(&ENABLE)
}

fn config(setup: &PassSetup<'_>) -> Result<GreedyConfig, PipelineError> {
    let regions = match &*setup.get(&REGION_SIMPLIFY)? {
        "disabled" => RegionSimplification::Disabled,
        "normal" => RegionSimplification::Normal,
        "aggressive" => RegionSimplification::Aggressive,
        other => {
            return Err(PipelineError::new(format_args!(
                "region-simplify is disabled, normal or aggressive, not '{other}'"
            )));
        }
    };
    let limit = |option| setup.get(option).map(|limit: i64| u64::try_from(limit).ok());
    let (max_iterations, max_rewrites) = (limit(&MAX_ITERATIONS)?, limit(&MAX_REWRITES)?);
    Ok(GreedyConfig {
        top_down: setup.get(&TOP_DOWN)?,
        regions,
        max_iterations,
        max_rewrites,
        ..GreedyConfig::default()
    })
}

/// All that a set of patterns depends on. A context only ever gains ops.
#[derive(PartialEq)]
struct Choice {
    ctx: Context,
    ops: usize,
    disabled: Vec<String>,
    enabled: Vec<String>,
}

/// A pipeline mostly has this pass several times, so it takes the `latest` set if that fits.
fn patterns(
    setup: &PassSetup<'_>,
    latest: &Mutex<Weak<(Choice, PatternSet)>>,
) -> Result<Arc<(Choice, PatternSet)>, PipelineError> {
    let (ctx, disabled, enabled) = (setup.ctx(), setup.get(&DISABLE)?, setup.get(&ENABLE)?);
    let choice = Choice { ctx: ctx.clone(), ops: ctx.registered_ops().count(), disabled, enabled };
    let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = latest.upgrade().filter(|known| known.0 == choice) {
        return Ok(known);
    }
    // mlir-opt wants the C++ namespace in front of a name.
    let lists = |names: &[String], pattern: &Pattern| {
        names.iter().any(|name| name.rsplit("::").next() == Some(pattern.name()))
    };
    let is_chosen = |it: &&Pattern| {
        !lists(&choice.disabled, it) && (choice.enabled.is_empty() || lists(&choice.enabled, it))
    };
    let set = PatternSet::new(
        ctx,
        ctx.registered_ops().flat_map(|info| info.patterns()).filter(is_chosen).cloned(),
    );
    let made = Arc::new((choice, set));
    *latest = Arc::downgrade(&made);
    Ok(made)
}
