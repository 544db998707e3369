//! Moving expansions up and collapses down, past each other and past `tensor.pad`.

use isopass_dialects::shaped::{Groups, count_dynamic};
use isopass_dialects::tensor::{self, CollapseShape, ExpandShape, Pad, Ranked, Regrouping};
use isopass_ir::{Body, MatchResult, Mixed, MixedList, NoMatch, Op, Pattern, Rewriter, Shape, ensure};
use smallvec::SmallVec;

use crate::linalg::padding::Padding;

pub(super) fn of_expand_shape() -> [Pattern; 2] {
    [
        Pattern::new("FoldReshapeWithProducerPadOpByExpansion", expand_before_pad)
            .fed_by(Regrouping::SRC, Pad::KEY),
        Pattern::new("BubbleUpExpandThroughParallelCollapse", expand_before_collapse)
            .fed_by(Regrouping::SRC, CollapseShape::KEY),
    ]
}

pub(super) fn of_pad() -> Pattern {
    Pattern::new("FoldPadWithProducerReshapeOpByExpansion", pad_before_collapse)
        .fed_by(Pad::SOURCE, CollapseShape::KEY)
}

/// Swaps a collapse and an expansion that concern different dimensions: `2x3x20` to `6x20` to `6x4x5` goes by way of
/// `2x3x4x5` instead.
fn expand_before_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let expand = ExpandShape::new(rewriter, op);
    let collapse = CollapseShape::defining(rewriter, expand.src()).ok_or("the source is no collapse")?;
    let (joined, split) = collapse.groups().zip(expand.groups()).ok_or("the groups are malformed")?;
    let (source, ty, sizes) = (collapse.src(), rewriter.ty(expand.result()), expand.sizes());
    let [from, to] = [source, expand.result()].map(|tensor| Ranked::of(rewriter, tensor));
    ensure(!split.is_empty() && source != expand.result(), "the collapse has rank 0")?;
    ensure(
        from.encoding == to.encoding && *sizes.numbers() == *to.shape,
        "the types say too much or too little",
    )?;

    // Each dimension in the middle is one of the source, or has a size that the expansion gives.
    let (mut first, mut second) = (Groups::default(), Groups::default());
    let mut middle = SmallVec::<[Result<Mixed, usize>; 8]>::new();
    for (joined, split) in joined.iter().cloned().zip(split.iter().cloned()) {
        let (before, after) = (&from.shape[joined.clone()], &to.shape[split.clone()]);
        if before == after && count_dynamic(before) <= 1 {
            middle.extend(joined.clone().map(Err));
            joined.for_each(|_| _ = (first.push(1), second.push(1)));
        } else if split.len() == 1 {
            middle.extend(joined.clone().map(Err));
            second.push(joined.len());
            joined.for_each(|_| _ = first.push(1));
        } else {
            ensure(joined.len() == 1, "both reshapes concern one dimension")?;
            middle.extend(sizes[split.clone()].iter().copied().map(Ok));
            first.push(split.len());
            split.for_each(|_| _ = second.push(1));
        }
    }
    let middle: MixedList = middle
        .into_iter()
        .map(|size| size.unwrap_or_else(|dimension| tensor::size(rewriter, source, dimension)))
        .collect();
    let middle_type = Ranked::of(rewriter, source).with_shape(rewriter.ctx(), &middle.numbers());
    let expanded = Regrouping::build_to(rewriter, source, &first, Some(&middle), middle_type);
    let collapsed = Regrouping::build_to(rewriter, expanded, &second, None, ty);
    rewriter.replace_op(op, &[collapsed]);
    Ok(())
}

fn pad_before_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    let collapse = CollapseShape::defining(rewriter, pad.source()).ok_or("the source is no collapse")?;
    ensure(rewriter.has_one_use(pad.source()), "the collapse has other uses")?;
    let (source, groups) = (collapse.src(), collapse.groups().ok_or("the groups are malformed")?);
    let padding = expanded_padding(rewriter, op, &groups)?;
    let (from, ty) = (Ranked::of(rewriter, source), rewriter.ty(pad.result()));
    let (mut shape, padded) = (Shape::from_slice(from.shape), Ranked::of(rewriter, pad.result()));
    for (group, &size) in groups.iter().zip(padded.shape).filter(|(group, _)| group.len() == 1) {
        shape[group.start] = size;
    }
    ensure(*groups.collapse(&shape) == *padded.shape, "the pad knows more sizes than its source")?;
    let expanded_type = from.with_shape(rewriter.ctx(), &shape);
    let padded = padding.build(rewriter, source, expanded_type);
    let collapsed = Regrouping::build_to(rewriter, padded, &groups, None, ty);
    rewriter.replace_op(op, &[collapsed]);
    Ok(())
}

fn expand_before_pad(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let expand = ExpandShape::new(rewriter, op);
    let pad = Pad::defining(rewriter, expand.src()).ok_or("the source is no pad")?;
    ensure(rewriter.has_one_use(expand.src()), "the pad has other uses")?;
    let (source, groups) = (pad.source(), expand.groups().ok_or("the groups are malformed")?);
    let padding = expanded_padding(rewriter, pad.op, &groups)?;
    let (mut sizes, ty, from) = (expand.sizes(), rewriter.ty(expand.result()), Ranked::of(rewriter, source));
    ensure(*sizes.numbers() == *Ranked::of(rewriter, expand.result()).shape, "the type lacks a static size")?;
    let collapsed = groups.collapse(&sizes.numbers());
    let agrees =
        |dimension: usize| groups[dimension].len() == 1 || collapsed[dimension] == from.shape[dimension];
    ensure((0..groups.len()).all(agrees), "the pad knows more sizes than its source")?;
    for (dimension, group) in groups.iter().enumerate().filter(|(_, group)| group.len() == 1) {
        sizes[group.start] = tensor::size(rewriter, source, dimension);
    }
    let expanded_type = Ranked::of(rewriter, source).with_shape(rewriter.ctx(), &sizes.numbers());
    let expanded = Regrouping::build_to(rewriter, source, &groups, Some(&sizes), expanded_type);
    let padded = padding.build(rewriter, expanded, ty);
    rewriter.replace_op(op, &[padded]);
    Ok(())
}

/// What a `pad` adds, for the expanded form of its source.
fn expanded_padding(body: &Body, pad: Op, groups: &Groups) -> Result<Padding, NoMatch> {
    ensure(!groups.is_empty(), "the pad has rank 0")?;
    let mut padding = Padding::of(body, pad)?;
    for amounts in [&mut padding.low, &mut padding.high] {
        let pairs = || groups.iter().zip(amounts.iter().copied());
        ensure(
            pairs().all(|(group, amount)| group.len() == 1 || amount == Mixed::Static(0)),
            "a reshaped dimension is padded",
        )?;
        *amounts = pairs().flat_map(|(group, amount)| group.clone().map(move |_| amount)).collect();
    }
    Ok(padding)
}
