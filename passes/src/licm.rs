//! Loop-invariant code motion.

use std::collections::VecDeque;

use hashbrown::HashSet;
use isopass_ir::def::Traits;
use isopass_ir::{Body, InsertPoint, Op, Region, WalkOrder};
use isopass_runtime::{PassDef, Rewrite, Task};

use crate::tags;

static HOIST: Rewrite = Rewrite::new(tags::HOIST, "hoist-invariant");

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::from_fn("loop-invariant-code-motion", "Moves invariant ops out of loops", |cx| {
        let anchor = cx.anchor();
        let (task, body) = cx.split();
        let loops: Vec<Op> =
            body.walk(anchor, WalkOrder::Post).filter(|&op| body.has_traits(op, Traits::LOOP)).collect();
        loops.into_iter().filter(|&op| op != anchor).for_each(|op| hoist_loop_invariants(task, body, op));
        Ok(())
    });
    pass.with_class_name("LoopInvariantCodeMotion").optional().with_tags([tags::HOIST]).body_local()
}

/// Moves in front of a loop the ops directly in it that are pure and use nothing that it defines.
pub fn hoist_loop_invariants(task: &mut Task<'_>, body: &mut Body, loop_op: Op) {
    if body.block_of(loop_op).is_none() || body.has_traits(loop_op, Traits::ISOLATED) {
        return;
    }
    for number in 0..body.regions(loop_op).len() {
        let region = body.region(loop_op, number);
        let mut pending: VecDeque<Op> = body.blocks(region).flat_map(|block| body.ops(block)).collect();
        let mut queued: HashSet<Op> = HashSet::new();
        let mut unseen = pending.len();
        let mut sure_ops = None;
        while let Some(op) = pending.pop_front() {
            if unseen == 0 {
                queued.remove(&op);
            }
            unseen = unseen.saturating_sub(1);
            if !is_invariant(body, op, region) {
                continue;
            }
            if !body.is_speculatable(op)
                && !sure_ops.get_or_insert_with(|| ops_sure_to_run(body, loop_op)).contains(&op)
            {
                continue;
            }
            if task.rewrite(&HOIST, body, op, |body| body.move_op(op, InsertPoint::Before(loop_op)).is_ok())
                == Some(true)
            {
                // A user that follows in the first round is still in the queue.
                let next = pending.front().copied().filter(|_| unseen > 0);
                let waits = |user: Op| {
                    next.is_some_and(|next| {
                        body.block_of(next) == body.block_of(user) && !body.is_before(user, next)
                    })
                };
                let users = body.results(op).flat_map(|value| body.users(value));
                pending.extend(users.filter(|&user| {
                    body.region_of(user) == Some(region) && !waits(user) && queued.insert(user)
                }));
            }
        }
    }
}

fn is_invariant(body: &Body, op: Op, region: Region) -> bool {
    let is_outer = |value| body.value_region(value) != Some(region);
    body.region_of(op) == Some(region)
        && !body.has_traits(op, Traits::TERMINATOR)
        && body.walk(op, WalkOrder::Pre).all(|inner| body.operands(inner).all(is_outer))
        && body.is_effect_free(op)
        && body.may_run_early(op)
}

/// The ops that every run of the loop gets to. They need no guard.
fn ops_sure_to_run(body: &Body, loop_op: Op) -> HashSet<Op> {
    let first = body.entry_block(body.region(loop_op, 0)).filter(|_| body.runs_at_least_once(loop_op));
    first.into_iter().flat_map(|block| body.ops(block)).take_while(|&op| !body.may_abort(op)).collect()
}
