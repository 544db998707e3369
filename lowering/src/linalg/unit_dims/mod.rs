//! `linalg-fold-unit-extent-dims`: drops the loops that run once, and the dimensions of size 1 that they index.

mod empty;
mod generic;
mod slices;
mod squeeze;

use isopass_dialects::linalg::Generic;
use isopass_dialects::tensor;
use isopass_ir::def::{OpInfo, OpKey};
use isopass_ir::{Context, Pattern};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily, apply_once, tags};
use isopass_runtime::{PassCx, PassDef, PassOption};

use squeeze::Means;

const USE_SLICES: PassOption<bool> = PassOption::new(
    "use-rank-reducing-slices",
    "false",
    "Drops dimensions with slices, and not with reshapes",
);

/// The canonical patterns that keep a filled tensor a `linalg.fill`.
const FILL_PATTERNS: [&str; 8] = [
    "FoldConcatsOfFill",
    "FoldFillWithCopy",
    "FoldFillWithPack",
    "FoldFillWithPad",
    "FoldFillWithTensorExtract",
    "FoldFillWithTensorReshape",
    "FoldFillWithTranspose",
    "FoldInsertPadIntoFill",
];

pub(super) fn pass() -> PassDef {
    let summary = "Drops the loops of linalg.generic that run once, and dimensions of size 1";
    let pass = PassDef::new("linalg-fold-unit-extent-dims", summary, |setup| {
        let means = if setup.get(&USE_SLICES)? { Means::Slices } else { Means::Reshapes };
        let dropping = PatternSet::new(setup.ctx(), [generic::drop_unit_loops(means), slices::of_pad(means)]);
        let tidying = PatternSet::by_op(setup.ctx(), move |ctx, info| tidying_patterns(ctx, info, means));
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            apply_once(task, body, anchor, &dropping);
            apply_greedily(task, body, anchor, &tidying, &GreedyConfig::default()).map(drop)
        })
    });
    pass.with_class_name("LinalgFoldUnitExtentDimsPass")
        .with_option(&USE_SLICES)
        .with_tags(tags::GREEDY_DRIVER)
        .body_local()
}

fn tidying_patterns(ctx: &Context, info: &OpInfo, means: Means) -> Vec<Pattern> {
    let is = |key: OpKey| info.is(key);
    let is_reshape = is(tensor::ExpandShape::KEY) || is(tensor::CollapseShape::KEY);
    let mut patterns = Vec::new();
    if is(Generic::KEY) {
        patterns.push(generic::read_inits_as_inputs());
    }
    if means == Means::Reshapes && is(tensor::ExtractSlice::KEY) {
        patterns.push(slices::of_extraction());
    }
    if means == Means::Reshapes && (is(tensor::InsertSlice::KEY) || is(tensor::ParallelInsertSlice::KEY)) {
        patterns.push(slices::of_insertion());
    }
    let takes_all = is(tensor::Empty::KEY) || (is_reshape && means == Means::Reshapes);
    let is_chosen = |pattern: &&Pattern| takes_all || FILL_PATTERNS.contains(&pattern.name());
    patterns.extend(ctx.canonical_patterns(info).filter(is_chosen).cloned());
    if is_reshape || is(tensor::ExtractSlice::KEY) {
        patterns.push(empty::part_of_empty());
    }
    if is(tensor::Dim::KEY) {
        patterns.push(crate::shapes::reify_dim());
    }
    patterns
}
