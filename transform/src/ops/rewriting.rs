//! Ops that run the rewrite drivers. Handles follow what they do.

use std::sync::Arc;

use isopass_ir::def::{AttrConstraint, OpDef, OpInfo, RegionShape, Traits, Verdict};
use isopass_ir::limits::with_stack;
use isopass_ir::{Body, Op, WalkOrder, ops};
use isopass_passes::{
    Convergence, GreedyConfig, PatternSet, RegionSimplification, apply_greedily,
    eliminate_common_subexpressions, hoist_loop_invariants, tags,
};
use isopass_runtime::{Action, Failure, Rewrite, Task};

use crate::{OP_HANDLE, Outcome, PatternSource, Semantics, TRANSFORM_OP, TransformCx, TransformError};

/// How often patterns and CSE may alternate.
const MAX_ROUNDS: usize = 50;
const ERASE_DEAD: Rewrite = Rewrite::new(tags::ERASE_DEAD, "erase-dead");

ops! {
    /// An op that runs a driver on each op of a handle.
    pub family Apply {
        operand target: OP_HANDLE;
        .format("`to` $target attr-dict `:` type($target)")
    }

    /// Folds and rewrites greedily inside each op, with the patterns that its body lists.
    pub op ApplyPatterns = "transform.apply_patterns": Apply {
        flag apply_cse;
        prop max_iterations as i64: AttrConstraint::I64 = "-1 : i64";
        prop max_num_rewrites as i64: AttrConstraint::I64 = "-1 : i64";
        region patterns: RegionShape::AtMostOneBlock;
        .traits(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS)
        .format("`to` $target $patterns attr-dict `:` type($target)")
        .verify(verify_patterns)
        .extension(Semantics::editing(apply_patterns))
    }

    /// In `apply_patterns`: the canonicalization patterns of all ops.
    pub op CanonicalizationPatterns = "transform.apply_patterns.canonicalization" {
        .format("attr-dict")
        .extension(PatternSource::new(|body, _| {
            body.ctx().registered_ops().flat_map(OpInfo::patterns).cloned().collect()
        }))
    }

    /// Merges equal ops inside each op.
    pub op ApplyCse = "transform.apply_cse": Apply {
        .extension(Semantics::editing(|cx| apply_inside(cx, eliminate_common_subexpressions)))
    }

    /// Erases the dead ops inside each op.
    pub op ApplyDce = "transform.apply_dce": Apply {
        .extension(Semantics::editing(|cx| apply_inside(cx, erase_dead_ops)))
    }

    /// Hoists the invariant ops out of each loop.
    pub op ApplyLicm = "transform.apply_licm": Apply {
        .extension(Semantics::editing(apply_licm))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        ApplyPatterns::definition(),
        CanonicalizationPatterns::definition(),
        ApplyCse::definition(),
        ApplyDce::definition(),
        ApplyLicm::definition(),
    ]
}

fn verify_patterns(this: ApplyPatterns<'_>) -> Verdict {
    let (body, op) = (this.body, this.op);
    let is_foreign = |info: &OpInfo| info.is_registered() && info.interface::<PatternSource>().is_none();
    match body.children(op).find(|&child| is_foreign(body.info(child))) {
        Some(child) => {
            Err(body.op_error(op, "holds only sets of patterns").with_note(body.loc(child), "this is none"))
        }
        None => Ok(()),
    }
}

fn apply_inside(cx: &mut TransformCx<'_, '_, '_>, edit: fn(&mut Task<'_>, &mut Body, Op)) -> Outcome {
    try_inside(cx, |task, body, op| {
        edit(task, body, op);
        Ok(())
    })
}

/// Runs an edit that stays in one body on each op of the first operand, and on the bodies under it.
pub(super) fn try_inside(
    cx: &mut TransformCx<'_, '_, '_>,
    edit: impl Fn(&mut Task<'_>, &mut Body, Op) -> Result<(), Failure> + Sync,
) -> Outcome {
    let (targets, name) = (cx.ops(Apply::TARGET), cx.script.op_name(cx.op));
    cx.check_apart_from_script(&targets)?;
    let edit = |task: &mut Task<'_>, body: &mut Body, op| edit(task, body, op).map(|()| true);
    cx.for_each_target(&targets, |task, body, op| Ok(in_each_body(task, body, op, name, &edit).map(drop)?))
}

/// Says whether it came to an end.
type Edit<'e> = &'e (dyn Fn(&mut Task<'_>, &mut Body, Op) -> Result<bool, Failure> + Sync);

/// The drivers stay in one body. This runs one on the bodies under `op` in parallel, and last on `op`.
fn in_each_body(
    task: &mut Task<'_>,
    body: &mut Body,
    op: Op,
    name: &str,
    edit: Edit<'_>,
) -> Result<bool, Failure> {
    let (stubs, mut ended) = (body.nested_ops(op), true);
    if !stubs.is_empty() {
        let action = Action::new(TRANSFORM_OP, name);
        let jobs =
            body.nested_many_mut(&stubs).into_iter().map(|it| (it.op_count(), action.on(it.root()), it));
        let outcome = task.fan_out(jobs, |task, nested| {
            let root = nested.root();
            with_stack(|| in_each_body(task, nested, root, name, edit))
        });
        body.join_nested();
        ended = outcome?.into_iter().all(|ended| ended);
    }
    Ok(edit(task, body, op)? && ended)
}

fn erase_dead_ops(task: &mut Task<'_>, body: &mut Body, root: Op) {
    let mut pending: Vec<Op> = body.walk(root, WalkOrder::Pre).skip(1).collect();
    while let Some(op) = pending.pop() {
        if !body.has_op(op) || !body.is_dead(op) {
            continue;
        }
        let operands = body.walk(op, WalkOrder::Pre).flat_map(|inner| body.operands(inner));
        let feeders = operands.filter_map(|value| body.defining_op(value));
        let feeders: Vec<Op> = feeders.filter(|&it| it != root && body.is_within(it, root)).collect();
        if task.rewrite(&ERASE_DEAD, body, op, |body| body.erase(op).is_ok()) == Some(true) {
            pending.extend(feeders);
        }
    }
}

fn apply_licm(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (script, this) = cx.script();
    cx.for_each_target(&cx.ops(Apply::TARGET), |task, body, op| {
        if !body.has_traits(op, Traits::LOOP) {
            let error = script.op_error(this, format_args!("needs a loop, not a '{}'", body.op_name(op)));
            return Err(TransformError::silenceable(error.with_note(body.loc(op), "the payload op is here")));
        }
        hoist_loop_invariants(task, body, op);
        Ok(())
    })
}

fn apply_patterns(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (targets, patterns, (script, this)) = (cx.ops(Apply::TARGET), pattern_set(cx)?, cx.script());
    cx.check_apart_from_script(&targets)?;
    let options = cx.view(ApplyPatterns::new);
    // A negative limit is none.
    let limit = |number| u64::try_from(number).ok();
    let mut isolated = GreedyConfig::default();
    (isolated.top_down, isolated.regions) = (false, RegionSimplification::Aggressive);
    (isolated.max_iterations, isolated.max_rewrites) =
        (limit(options.max_iterations()), limit(options.max_num_rewrites()));
    // In an op that is not isolated, constants and blocks stay where they are.
    let mut open = isolated.clone();
    (open.regions, open.share_constants, open.max_iterations) = (RegionSimplification::Disabled, false, None);
    let (name, alternates) = (script.op_name(this), options.apply_cse());
    cx.for_each_target(&targets, |task, body, target| {
        let config = if body.has_traits(target, Traits::ISOLATED) { &isolated } else { &open };
        let rewrite = |task: &mut Task<'_>, body: &mut Body, op| {
            for _ in 0..MAX_ROUNDS {
                if apply_greedily(task, body, op, &patterns, config)? != Convergence::Converged {
                    return Ok(false);
                }
                let before = body.local_edits();
                if alternates {
                    eliminate_common_subexpressions(task, body, op);
                }
                if body.local_edits() == before {
                    return Ok(true);
                }
            }
            Err(script
                .op_error(this, format_args!("still changes after {MAX_ROUNDS} rounds with CSE"))
                .into())
        };
        if in_each_body(task, body, target, name, &rewrite)? {
            return Ok(());
        }
        let error = body.op_error(target, "still changes when the patterns reach their limit");
        Err(TransformError::silenceable(error.with_note(script.loc(this), "the patterns are applied here")))
    })
}

fn pattern_set(cx: &mut TransformCx<'_, '_, '_>) -> Outcome<Arc<PatternSet>> {
    let (script, this) = cx.script();
    if let Some(known) = cx.run.pattern_sets.get(&(script.id(), this)) {
        return Ok(known.clone());
    }
    let mut patterns = Vec::new();
    for child in script.children(this) {
        let source = script.info(child).interface::<PatternSource>();
        let source = source
            .ok_or_else(|| script.op_error(child, "is not among the sets of patterns that are known"))?;
        patterns.extend(source.0(script, child));
    }
    let set = Arc::new(PatternSet::new(cx.ctx(), patterns));
    cx.run.pattern_sets.insert((script.id(), this), set.clone());
    Ok(set)
}
