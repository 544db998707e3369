//! Applies every fold and canonicalization pattern of the context's dialects.

use isopass_ir::Pattern;
use isopass_runtime::{PassCx, PassDef, PassOption, PassSetup, PipelineError};

use crate::tags;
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
    let pass = PassDef::new("canonicalize", "Folds and simplifies ops until nothing changes", |setup| {
        let (config, patterns, must_converge) =
            (config(setup)?, patterns(setup)?, setup.get(&TEST_CONVERGENCE)?);
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            match apply_greedily(task, body, anchor, &patterns, &config)? {
                Convergence::Stopped if must_converge => {
                    Err(body.op_error(anchor, "still changes in the last sweep of canonicalize").into())
                }
                _ => Ok(()),
            }
        })
    });
    let pass = pass
        .with_class_name("Canonicalizer")
        .optional()
        .with_tags(tags::GREEDY_DRIVER)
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

fn patterns(setup: &PassSetup<'_>) -> Result<PatternSet, PipelineError> {
    let (disabled, enabled) = (setup.get(&DISABLE)?, setup.get(&ENABLE)?);
    // mlir-opt wants the C++ namespace in front of a name.
    let lists = |names: &[String], pattern: &Pattern| {
        names.iter().any(|name| name.rsplit("::").next() == Some(pattern.name()))
    };
    Ok(PatternSet::canonical_where(setup.ctx(), move |pattern| {
        !lists(&disabled, pattern) && (enabled.is_empty() || lists(&enabled, pattern))
    }))
}
