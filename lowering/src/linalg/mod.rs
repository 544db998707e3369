//! The passes that make and take apart structured ops.

mod elementwise;
mod fusion;
mod generalize;
mod interchange;
mod loops;
mod padding;
mod slots;
mod unit_dims;

use isopass_ir::def::{OpKey, Traits};
use isopass_ir::{Body, Context, MatchResult, Op, Rewriter, WalkOrder};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily};
use isopass_runtime::{Failure, PassCx, PassDef, Rewrite};

pub use generalize::generalize;
pub use interchange::interchange;

use crate::memref_views::is_untidy;

pub(crate) fn passes() -> impl Iterator<Item = PassDef> {
    [elementwise::pass(), fusion::pass(), generalize::pass(), unit_dims::pass()]
        .into_iter()
        .chain(loops::passes())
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

/// Folds, erases dead ops and applies the canonical patterns of some ops, as the namesakes of these passes in mlir-opt
/// do at their end.
struct Tidying {
    roots: &'static [OpKey],
    patterns: PatternSet,
}

impl Tidying {
    fn new(ctx: &Context, roots: &'static [OpKey]) -> Self {
        let patterns = PatternSet::by_op(ctx, move |ctx, info| {
            ctx.canonical_patterns(info)
                .filter(|_| roots.iter().any(|&root| info.is(root)))
                .cloned()
                .collect()
        });
        Self { roots, patterns }
    }

    /// A function that has none of those ops, and in which nothing is dead or folds, costs one walk.
    fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        let anchor = cx.anchor();
        let (task, body) = cx.split();
        let is_inner_constant =
            |op| body.has_traits(op, Traits::CONSTANT) && body.parent_op(op) != Some(anchor);
        let may_change = |op| {
            self.roots.iter().any(|&root| body.is(op, root)) || is_inner_constant(op) || is_untidy(body, op)
        };
        if body.walk(anchor, WalkOrder::Pre).skip(1).any(may_change) {
            apply_greedily(task, body, anchor, &self.patterns, &GreedyConfig::default())?;
        }
        Ok(())
    }
}
