//! Removes the casts that separate conversions have left, where they cancel.

use isopass_ir::{Body, Op, UNREALIZED_CAST, WalkOrder};
use isopass_runtime::{PassDef, Rewrite, Tag, Task};

use super::casts::erase_if_unused;

static RECONCILE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "ReconcileCasts");

/// No conversion makes a longer chain of distinct types, and in a graph region a chain may be a ring.
const LONGEST_CHAIN: usize = 256;

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::from_fn(
        "reconcile-unrealized-casts",
        "Removes conversion casts that cancel or are unused",
        |cx| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            reconcile_casts(task, body, anchor);
            Ok(())
        },
    );
    pass.with_class_name("ReconcileUnrealizedCastsPass").body_local()
}

/// Under `root`, replaces each chain of casts that ends in the types that it starts with, and erases unused casts.
pub fn reconcile_casts(task: &mut Task<'_>, body: &mut Body, root: Op) {
    let casts: Vec<Op> = body.walk(root, WalkOrder::Pre).filter(|&op| body.is(op, UNREALIZED_CAST)).collect();
    for &cast in &casts {
        if let Some(start) = start_of_round_trip(body, cast) {
            task.rewrite(&RECONCILE, body, cast, |body| {
                body.replace(cast, &body.operands(start).to_vec()).is_ok()
            });
        }
    }
    casts.into_iter().for_each(|cast| erase_if_unused(body, cast));
}

/// The cast, at or before `last` in its chain, whose inputs have the types of the results of `last`.
fn start_of_round_trip(body: &Body, last: Op) -> Option<Op> {
    let before = |&cast: &Op| {
        let feeder = body.defined_by(body.operands(cast).get(0)?, UNREALIZED_CAST)?;
        body.results(feeder).eq(body.operands(cast)).then_some(feeder)
    };
    let mut chain = std::iter::successors(Some(last), before).take(LONGEST_CHAIN);
    let start = chain.find(|&cast| body.operand_types(cast).eq(body.result_types(last)))?;
    body.operands(start).all(|input| body.defining_op(input) != Some(last)).then_some(start)
}
