//! The passes that make and take apart structured ops.

mod elementwise;
mod fusion;
mod generalize;
mod interchange;
mod loops;
mod slots;

use isopass_dialects::{memref, tensor};
use isopass_ir::{Body, Context, MatchResult, Op, Rewriter, WalkOrder};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily};
use isopass_runtime::{Failure, PassCx, PassDef, Rewrite};

pub use generalize::generalize;
pub use interchange::interchange;

use crate::memref_views::is_untidy;

pub(crate) fn passes() -> impl Iterator<Item = PassDef> {
    [elementwise::pass(), fusion::pass(), generalize::pass()].into_iter().chain(loops::passes())
}

/// Rewrites each chosen op as one action, inner ones first. An op whose rewrite fails stays.
fn rewrite_each(
    cx: &mut PassCx<'_>,
    action: &'static Rewrite,
    is_chosen: impl Fn(&Body, Op) -> bool,
    mut rewrite: impl FnMut(&mut Rewriter<'_>, Op) -> MatchResult,
) -> Result<(), Failure> {
    let anchor = cx.anchor();
    let (task, body) = cx.split();
    let chosen: Vec<Op> =
        body.walk(anchor, WalkOrder::Post).filter(|&op| op != anchor && is_chosen(body, op)).collect();
    for op in chosen {
        task.rewrite(action, body, op, |body: &mut Body| rewrite(&mut Rewriter::before(body, op), op));
        task.check_cancelled()?;
    }
    Ok(())
}

/// The patterns that find the sizes which bound loops.
fn size_patterns(ctx: &Context) -> PatternSet {
    let roots = [memref::DIM, tensor::Dim::KEY].map(|key| ctx.op_info(ctx.op_of(key)));
    PatternSet::new(
        ctx,
        roots.into_iter().flat_map(|root| ctx.canonical_patterns(root)).cloned().collect::<Vec<_>>(),
    )
}

/// Folds, erases dead ops and applies the patterns, as the namesakes of these passes in mlir-opt do. A function in
/// which nothing is dead or folds costs one walk.
fn tidy(cx: &mut PassCx<'_>, patterns: &PatternSet) -> Result<(), Failure> {
    let anchor = cx.anchor();
    let (task, body) = cx.split();
    if body.walk(anchor, WalkOrder::Pre).skip(1).any(|op| is_untidy(body, op)) {
        apply_greedily(task, body, anchor, patterns, &GreedyConfig::default())?;
    }
    Ok(())
}
