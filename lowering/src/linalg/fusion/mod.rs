//! `linalg-fuse-elementwise-ops`: computes each element where it is used, so that no tensor need hold it.
//!
//! Only a producer with one use is fused, so nothing is computed twice over. Reshapes would stand between producers and
//! consumers, so expansions move up and collapses move down.

mod constants;
mod elementwise;
mod expansion;
mod operands;
mod reshapes;

use isopass_dialects::linalg::{Generic, Structure, Transpose};
use isopass_dialects::{affine, tensor};
use isopass_ir::def::{OpInfo, OpKey};
use isopass_ir::{Body, Context, Op, Pattern};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily, tags};
use isopass_runtime::{PassCx, PassDef};

/// A fusion takes time in proportion to the fused op, so these limits keep a long chain from taking quadratic time.
const MOST_OPERANDS: usize = 256;
const MOST_PAYLOAD_OPS: usize = 512;

pub(super) fn pass() -> PassDef {
    let summary = "Fuses each elementwise linalg.generic on tensors into the one that uses it";
    let pass = PassDef::new("linalg-fuse-elementwise-ops", summary, |setup| {
        let patterns = PatternSet::by_op(setup.ctx(), patterns_of);
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            apply_greedily(task, body, anchor, &patterns, &GreedyConfig::default()).map(drop)
        })
    });
    pass.with_class_name("LinalgElementwiseOpFusionPass").with_tags(tags::GREEDY_DRIVER).body_local()
}

fn patterns_of(ctx: &Context, info: &OpInfo) -> Vec<Pattern> {
    let is = |key: OpKey| info.is(key);
    let is_structured = info.interface::<Structure>().is_some();
    let mut patterns = Vec::new();
    if is(Generic::KEY) {
        patterns.push(Pattern::new("FuseElementwiseOps", elementwise::fuse_a_producer));
        patterns.push(Pattern::new("FoldFillWithGenericOp", constants::inline_fills));
        patterns.push(Pattern::new("FoldScalarOrSplatConstant", constants::inline_splat));
        patterns.extend(operands::patterns());
    }
    if is_structured {
        patterns.push(Pattern::new("FoldWithProducerReshapeOpByExpansion", expansion::sink_collapse));
    }
    if is(tensor::ExpandShape::KEY) {
        patterns.push(Pattern::new("FoldReshapeWithGenericOpByExpansion", expansion::raise_expansion));
        patterns.extend(reshapes::of_expand_shape());
    }
    if is(tensor::Pad::KEY) {
        patterns.push(reshapes::of_pad());
    }
    let tidied = [Generic::KEY, tensor::ExpandShape::KEY, tensor::CollapseShape::KEY, affine::Apply::KEY];
    let is_chosen =
        |pattern: &&Pattern| tidied.into_iter().any(is) || SIZE_PATTERNS.contains(&pattern.name());
    patterns.extend(ctx.canonical_patterns(info).filter(is_chosen).cloned());
    if is(Generic::KEY) || is(Transpose::KEY) {
        patterns.push(Pattern::new("FoldConstantTranspose", constants::transpose));
    }
    patterns
}

/// The canonical patterns that tell linalg ops their static sizes, or erase those with no elements.
const SIZE_PATTERNS: [&str; 5] = [
    "EraseDeadLinalgOp",
    "InferStaticShapeOfOperands",
    "FoldTensorCastConsumerOp",
    "FoldTensorCastPackOp",
    "FoldTensorCastUnPackOp",
];

/// Whether all results of an op have one use between them.
fn has_one_use(body: &Body, op: Op) -> bool {
    body.results(op).flat_map(|result| body.uses(result)).take(2).count() == 1
}
