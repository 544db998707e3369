//! Lowerings of the vector dialect to simpler ops of its own, and to loops.
//!
//! LLVM's vectors have one dimension, so most patterns here unroll an op into ops on *rows*: the vectors along its last
//! dimension. They run greedily, so that folds cancel an `insert` against the `extract` that follows it.

mod access;
mod build;
mod masked;
mod masks;
mod nest;
mod reductions;
mod rows;
mod shapes;
mod slices;
mod to_scf;
mod transfers;

use isopass_dialects::vector::{self, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::{Body, Context, MatchResult, Op, Pattern, Rewriter, WalkOrder, ensure};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily, tags};
use isopass_runtime::{Failure, PassCx, PassDef, PassOption, PassSetup, PipelineError};

pub(crate) use self::access::Access;
pub(crate) use self::build::{ensure_few_elements, ensure_few_rows, positions};
pub(crate) use self::masked::reduction_pattern as masked_reduction_pattern;
pub(crate) use self::nest::Lanes;
use crate::memref_views::is_untidy;

/// An op on a vector of more dimensions stays. This bounds the depth of loop nests and of recursion.
const MAX_RANK: usize = 64;

const STRATEGY: PassOption<String> = PassOption::new(
    "lowering-strategy",
    "inner-parallel",
    "`inner-parallel` combines whole rows; `inner-reduction` reduces each row",
);

pub(crate) fn passes() -> [PassDef; 3] {
    let summary = "Moves the mask of a vector.mask into the transfer or gather that it holds";
    let masks = greedy_pass("lower-vector-mask", summary, |_| Ok(vec![masked::access_pattern()]));
    let summary = "Unrolls vector.multi_reduction into arithmetic on rows";
    let reductions = greedy_pass("lower-vector-multi-reduction", summary, |setup| {
        let lanes = match setup.get(&STRATEGY)?.as_str() {
            "inner-parallel" => Lanes::Parallel,
            "inner-reduction" => Lanes::Reduced,
            _ => {
                return Err(PipelineError::new(
                    "'lowering-strategy' must be inner-parallel or inner-reduction",
                ));
            }
        };
        Ok(reductions::multi_reduction_patterns(lanes).into())
    });
    [
        to_scf::pass(),
        masks.with_class_name("LowerVectorMaskPass"),
        reductions.with_class_name("LowerVectorMultiReduction").with_option(&STRATEGY),
    ]
}

/// How [`unrolling_patterns`] lower the ops for which there is a choice.
#[derive(Clone, Copy)]
pub(crate) struct Choices {
    pub(crate) contraction: Lanes,
    pub(crate) transposes_by_shuffle: bool,
    /// Whether a mask is computed with 32-bit lanes.
    pub(crate) has_narrow_masks: bool,
}

/// The canonicalization patterns that spare work, and make nothing that a lowering would turn back.
const SHORTCUTS: [&str; 12] = [
    "BroadcastFolder",
    "CompressStoreFolder",
    "CreateMaskFolder",
    "ExpandLoadFolder",
    "ExtractOpFromBroadcast",
    "ExtractOpFromCreateMask",
    "GatherFolder",
    "MaskedLoadFolder",
    "MaskedStoreFolder",
    "ScatterFolder",
    "ShapeCastBroadcastFolder",
    "TransposeFolder",
];

/// The patterns that leave only such vector ops as LLVM has a counterpart for.
pub(crate) fn unrolling_patterns(ctx: &Context, choices: Choices) -> PatternSet {
    let mut patterns = vec![masked::reduction_pattern()];
    patterns.extend(masks::patterns(choices.has_narrow_masks));
    patterns.extend(reductions::patterns(choices.contraction));
    patterns.extend(reductions::multi_reduction_patterns(Lanes::Parallel));
    patterns.extend(rows::patterns());
    patterns.extend(shapes::patterns(choices.transposes_by_shuffle));
    patterns.extend(slices::patterns());
    patterns.extend(transfers::patterns());
    PatternSet::by_op(ctx, move |ctx, info| {
        let is_shortcut = |it: &&Pattern| info.dialect_name() == "vector" && SHORTCUTS.contains(&it.name());
        let lowerings = patterns.iter().filter(|it| it.root_name() == Some(info.name()));
        ctx.canonical_patterns(info).filter(is_shortcut).chain(lowerings).cloned().collect()
    })
}

/// Applies patterns, folds, and erases dead ops. Says whether it met a vector op: without one, it is mostly one walk.
pub(crate) fn rewrite_greedily(cx: &mut PassCx<'_>, patterns: &PatternSet) -> Result<bool, Failure> {
    let anchor = cx.anchor();
    let (task, body) = cx.split();
    let ops = || body.walk(anchor, WalkOrder::Pre).skip(1);
    let has_vector_ops = ops().any(|op| body.info(op).dialect_name() == "vector");
    if has_vector_ops || ops().any(|op| is_untidy(body, op)) {
        // Users come first, so that they fold with an op before it is unrolled.
        let mut config = GreedyConfig::default();
        config.top_down = false;
        apply_greedily(task, body, anchor, patterns, &config)?;
    }
    Ok(has_vector_ops)
}

fn greedy_pass(
    name: &'static str,
    summary: &'static str,
    patterns: fn(&PassSetup<'_>) -> Result<Vec<Pattern>, PipelineError>,
) -> PassDef {
    let pass = PassDef::new(name, summary, move |setup| {
        let patterns = PatternSet::new(setup.ctx(), patterns(setup)?);
        Ok(move |cx: &mut PassCx<'_>| rewrite_greedily(cx, &patterns).map(drop))
    });
    pass.body_local().with_tags(tags::GREEDY_DRIVER)
}

/// A pattern for an op that is not in a `vector.mask`, whose region can hold nothing else.
fn lowering(
    name: &'static str,
    root: OpKey,
    apply: impl Fn(&mut Rewriter<'_>, Op) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    let pattern = Pattern::new(name, move |rewriter, op| {
        ensure(vector::Mask::around(rewriter, op).is_none(), "it is in a vector.mask")?;
        ensure(vectors_of(rewriter, op).all(|it| it.rank() <= MAX_RANK), "it has too many dimensions")?;
        let is_its_own = |operand| rewriter.defining_op(operand) == Some(op);
        ensure(!rewriter.operands(op).any(is_its_own), "it is its own operand")?;
        apply(rewriter, op)
    });
    pattern.root(root)
}

/// A [`lowering`] that makes ops for each row.
fn unrolling(
    name: &'static str,
    root: OpKey,
    apply: impl Fn(&mut Rewriter<'_>, Op) -> MatchResult + Send + Sync + 'static,
) -> Pattern {
    lowering(name, root, move |rewriter, op| {
        vectors_of(rewriter, op)
            .try_for_each(|it| ensure_few_rows(&it.dims[..it.rank().saturating_sub(1)]))?;
        apply(rewriter, op)
    })
}

fn vectors_of(body: &Body, op: Op) -> impl Iterator<Item = Vector> {
    body.operand_types(op).chain(body.result_types(op)).filter_map(|ty| Vector::new(body.ctx(), ty))
}
