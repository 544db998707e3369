//! The patterns of `fold-memref-alias-ops`: an access to a view becomes one to its source, at other indices.

use isopass_dialects::memref::{self, CollapseShape, ExpandShape, Geometry, Ranked, SubView};
use isopass_dialects::shaped::{Slice, index_value};
use isopass_dialects::{affine, arith, vector};
use isopass_ir::def::OpKey;
use isopass_ir::{
    AffineExpr, Body, MatchResult, Mixed, MixedList, NoMatch, Op, Pattern, Rewriter, TypeKind, Value, ensure,
};
use smallvec::SmallVec;

use super::layout::{Layout, is_strided, product};
use crate::vector::Access;

pub(super) const VIEWS: [OpKey; 3] = [SubView::KEY, ExpandShape::KEY, CollapseShape::KEY];

/// The ops whose memref is directly followed by its indices, each with the number of that operand.
const ACCESSES: [(&str, usize); 6] = [
    ("memref.load", memref::Load::MEMREF),
    ("memref.store", memref::Store::MEMREF),
    ("vector.load", 0),
    ("vector.store", 1),
    ("vector.maskedload", 0),
    ("vector.maskedstore", 0),
];

type Values = SmallVec<[Value; 4]>;
/// Builds the indices into the source of a view, and gives the source with them.
type Resolve = fn(&mut Rewriter<'_>, Op, &[Value]) -> Result<(Value, Values), NoMatch>;

/// The patterns of `fold-memref-alias-ops`.
pub fn patterns() -> Vec<Pattern> {
    let views: [(&str, OpKey, Resolve); 3] = [
        ("AccessOfSubViewOpFolder", SubView::KEY, through_subview),
        ("AccessOfExpandShapeOpFolder", ExpandShape::KEY, through_expansion),
        ("AccessOfCollapseShapeOpFolder", CollapseShape::KEY, through_collapse),
    ];
    let mut patterns = vec![
        Pattern::new("SubViewOfSubViewFolder", merge_subviews)
            .root(SubView::KEY)
            .fed_by(SubView::SOURCE, SubView::KEY),
    ];
    for (access, operand) in ACCESSES {
        patterns.extend(views.map(|(name, view, resolve)| {
            let pattern = Pattern::new(name, move |rewriter, op| bypass(rewriter, op, operand, resolve));
            pattern.root(access).fed_by(operand, view)
        }));
    }
    for (transfer, operand) in [
        (vector::TransferRead::KEY, vector::TransferRead::BASE),
        (vector::TransferWrite::KEY, vector::TransferWrite::BASE),
    ] {
        patterns.extend(views.map(|(name, view, resolve)| {
            let pattern = Pattern::new(name, move |rewriter, op| bypass_in_transfer(rewriter, op, resolve));
            pattern.root(transfer).fed_by(operand, view)
        }));
    }
    patterns
}

fn bypass_in_transfer(rewriter: &mut Rewriter<'_>, op: Op, resolve: Resolve) -> MatchResult {
    let mut access = Access::of(rewriter, op)?;
    ensure(vector::Mask::around(rewriter, op).is_none(), "it is in a vector.mask")?;
    ensure(access.base_element(rewriter) == Some(access.vector.element), "its base has other elements")?;
    let view = rewriter.defining_op(access.base).ok_or("the memref is no view")?;
    ensure(rewriter.operands(view).all(|source| source != access.base), "it is a view of itself")?;
    for run in &mut access.runs {
        let Some(axis) = run.axis else { continue };
        ensure(run.is_in_bounds, "it stops at the bounds of the view")?;
        run.axis = Some(axis_in_source(rewriter, view, axis).ok_or("the vector would cover other elements")?);
    }
    (access.base, access.indices) = resolve(rewriter, view, &access.indices)?;
    let direct = access.build(rewriter);
    rewriter.replace_with(op, direct);
    Ok(())
}

/// The dimension of a view's source in which a step is the same as one in this dimension of the view.
fn axis_in_source(body: &Body, view: Op, axis: usize) -> Option<usize> {
    if let Some(subview) = SubView::of(body, view) {
        return Some(subview.kept_dimensions()?[axis]).filter(|&kept| subview.strides()[kept].is(body, 1));
    }
    ExpandShape::of(body, view)?.groups()?.iter().position(|group| group.end == axis + 1)
}

fn bypass(rewriter: &mut Rewriter<'_>, op: Op, operand: usize, resolve: Resolve) -> MatchResult {
    ensure(rewriter.info(op).is_registered(), "nothing is known of the op")?;
    let (operands, viewed) = (rewriter.operands(op).to_vec(), rewriter.operand(op, operand));
    let view = rewriter.defining_op(viewed).ok_or("the memref is no view")?;
    ensure(rewriter.operands(view).all(|source| source != viewed), "it is a view of itself")?;
    let end = operand + 1 + Ranked::of(rewriter, viewed).shape.len();
    let spanned = spanned_dimensions(rewriter, op, viewed);
    ensure(
        spanned == 0 || keeps_last_dimensions(rewriter, view, spanned),
        "the vector would cover other elements",
    )?;
    let (source, indices) = resolve(rewriter, view, &operands[operand + 1..end])?;
    rewriter.set_operands(op, &[&operands[..operand], &[source], &indices[..], &operands[end..]].concat());
    Ok(())
}

/// How many dimensions of the memref a vector access runs along.
fn spanned_dimensions(body: &Body, op: Op, memref: Value) -> usize {
    let element = Ranked::of(body, memref).element;
    let rank =
        |ty| if let TypeKind::Vector { shape, .. } = body.ctx().type_kind(ty) { shape.len() } else { 0 };
    body.operand_types(op)
        .chain(body.result_types(op))
        .filter(|&ty| ty != element)
        .map(rank)
        .max()
        .unwrap_or(0)
}

/// Whether a step in each of the last dimensions of a view is a step in that of its source.
fn keeps_last_dimensions(body: &Body, view: Op, count: usize) -> bool {
    let Some(subview) = SubView::of(body, view) else {
        // A row is contiguous on both sides of a reshape, if the last stride of its source is 1.
        let source = memref::Regrouping::new(body, view).src();
        return count == 1
            && Geometry::of(body.ctx(), body.ty(source)).is_some_and(|it| it.strides.last() == Some(&1));
    };
    let (strides, kept) = (subview.strides(), subview.kept_dimensions().unwrap_or_default());
    let last = strides.len().saturating_sub(count)..strides.len();
    kept.len() >= count
        && kept[kept.len() - count..].iter().copied().eq(last.clone())
        && strides[last].iter().all(|it| it.is(body, 1))
}

/// `start + index * stride`
fn place_in_source(rewriter: &mut Rewriter<'_>, start: Mixed, index: Mixed, stride: Mixed) -> Mixed {
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    affine::apply(rewriter, &(&s0 + &(&s1 * &s2)), &[start, index, stride])
}

fn through_subview(
    rewriter: &mut Rewriter<'_>,
    view: Op,
    indices: &[Value],
) -> Result<(Value, Values), NoMatch> {
    let this = SubView::new(rewriter, view);
    let (source, slice) = (this.source(), this.slice());
    let kept = this.kept_dimensions().ok_or("it is not clear which dimensions are dropped")?;
    let mut places = slice.offsets.clone();
    for (&dimension, &index) in kept.iter().zip(indices) {
        places[dimension] =
            place_in_source(rewriter, places[dimension], index.into(), slice.strides[dimension]);
    }
    Ok((source, places.iter().map(|&place| index_value(rewriter, place)).collect()))
}

fn through_expansion(
    rewriter: &mut Rewriter<'_>,
    view: Op,
    indices: &[Value],
) -> Result<(Value, Values), NoMatch> {
    let this = ExpandShape::new(rewriter, view);
    let (source, sizes) = (this.src(), this.output_shape());
    let groups = this.groups().ok_or("its groups are malformed")?;
    let places = groups
        .iter()
        .map(|group| affine::linearize(rewriter, &indices[group.clone()], &sizes[group.clone()], true));
    Ok((source, places.collect()))
}

fn through_collapse(
    rewriter: &mut Rewriter<'_>,
    view: Op,
    indices: &[Value],
) -> Result<(Value, Values), NoMatch> {
    let this = CollapseShape::new(rewriter, view);
    let (source, groups) = (this.src(), this.groups().ok_or("its groups are malformed")?);
    ensure(is_strided(rewriter, source), "the source is not strided")?;
    let sizes = Layout::extract(rewriter, source).sizes;
    let mut places = Values::new();
    for (group, &index) in groups.iter().zip(indices) {
        let inner_sizes = &sizes[group.start + 1..group.end];
        let outer = Some(sizes[group.start]).filter(|size| size.value().is_none());
        let basis = [outer].into_iter().chain(inner_sizes.iter().copied().map(Some)).collect();
        places.extend(affine::delinearize(rewriter, index, &basis));
    }
    // A result of rank 0 has no groups, and all sizes of its source are 1.
    places.resize_with(sizes.len(), || arith::index_constant(rewriter, 0));
    Ok((source, places))
}

fn merge_subviews(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = SubView::new(rewriter, op);
    let inner = SubView::defining(rewriter, outer.source())
        .filter(|inner| inner.op != op)
        .ok_or("its source is no subview")?;
    let (source, first, second, ty) =
        (inner.source(), inner.slice(), outer.slice(), outer.type_of(outer.result()));
    let kept = inner.kept_dimensions().ok_or("it is not clear which dimensions are dropped")?;
    let outer_kept = outer.kept_dimensions().ok_or("it is not clear which dimensions are dropped")?;
    let Slice { mut offsets, mut sizes, mut strides } = first;
    for (from, &to) in kept.iter().enumerate() {
        // What was a value stays one, so that the type of the result does not change.
        let as_before = |rewriter: &mut Rewriter<'_>, new: Mixed, old: &[Mixed]| {
            if old.iter().all(|entry| entry.value().is_none()) {
                new
            } else {
                index_value(rewriter, new).into()
            }
        };
        let offset = place_in_source(rewriter, offsets[to], second.offsets[from], strides[to]);
        offsets[to] = as_before(rewriter, offset, &[offsets[to], second.offsets[from], strides[to]]);
        let factors = [strides[to], second.strides[from]];
        let stride = product(rewriter, &factors);
        (sizes[to], strides[to]) = (second.sizes[from], as_before(rewriter, stride, &factors));
    }
    let mut merged = Slice { offsets, sizes, strides };
    // A slice that leaves its source is undefined, but verifies as long as its offset is a value.
    let shape = Ranked::of(rewriter, source).shape.to_vec();
    let negative =
        |slice: &Slice| slice.offsets.iter().position(|offset| matches!(offset, Mixed::Static(..0)));
    while let Some(dimension) = merged.overrun(&shape).or_else(|| negative(&merged)) {
        merged.offsets[dimension] = index_value(rewriter, merged.offsets[dimension]).into();
    }
    let all_kept: SmallVec<[usize; 4]> = outer_kept.iter().map(|&dimension| kept[dimension]).collect();
    let full =
        SubView::full_type(rewriter, source, &merged).and_then(|full| Geometry::of(rewriter.ctx(), full));
    let geometry = full.expect("the source of a subview is strided").select(&all_kept);
    let like = Ranked::of(rewriter, source);
    let is_same = Geometry::of(rewriter.ctx(), ty).is_some_and(|stated| stated == geometry);
    let new_type = if is_same { ty } else { geometry.to_type(rewriter.ctx(), like) };
    let [offsets, sizes, strides]: [&MixedList; 3] = merged.lists();
    let mut value = SubView::build(rewriter, source, offsets, sizes, strides).result(new_type).value();
    if !is_same {
        value = memref::Cast::build(rewriter, value).result(ty).value();
    }
    rewriter.replace_op(op, &[value]);
    Ok(())
}
