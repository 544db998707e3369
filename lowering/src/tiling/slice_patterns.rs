//! Rewrites that move an `extract_slice` toward the op that computes its elements.

use std::ops::Range;

use isopass_dialects::affine;
use isopass_dialects::shaped::{Slice, index_values, multiply};
use isopass_dialects::tensor::{
    self, CollapseShape, Empty, ExpandShape, ExtractSlice, InsertSlice, ParallelInsertSlice, Ranked,
    Regrouping, ResultSizes, SliceInsertion,
};
use isopass_ir::{
    Body, DYNAMIC, MatchResult, Mixed, MixedList, NoMatch, Op, Pattern, Rewriter, Value, ensure,
};

use super::Tile;
use super::indices::{may_be_empty, symbol};
use super::slices::{extract, extract_as, verifiable};

/// Each of these replaces a slice, and gives the new one.
type Move = fn(&mut Rewriter<'_>, Op) -> Result<Op, NoMatch>;

/// Makes one slice of a slice of a slice, and one insertion of an insertion that overwrites all of its destination.
pub fn merge_slices() -> [Pattern; 3] {
    let insertions = Pattern::new("MergeConsecutiveInsertSlice", insert_directly);
    [
        pattern("MergeConsecutiveExtractSlice", above_slice),
        insertions.clone().root(InsertSlice::KEY),
        insertions.root(ParallelInsertSlice::KEY),
    ]
}

/// Reshapes a slice in place of slicing a reshaped tensor, where the elements lie together.
pub fn slice_before_reshapes() -> [Pattern; 2] {
    [
        pattern("BubbleUpExtractSliceThroughExpandShape", above_expansion),
        pattern("BubbleUpExtractSliceThroughCollapseShape", above_collapse),
    ]
}

/// Makes a new `tensor.empty` of a slice or a reshape of one. With `only_single_use`, the old one must die of it.
pub fn fold_empty(only_single_use: bool) -> [Pattern; 3] {
    let pattern = Pattern::new("FoldEmptyTensor", move |rewriter, op| {
        let (source, result) = (rewriter.operand(op, 0), rewriter.result(op, 0));
        ensure(rewriter.defined_by(source, Empty::KEY).is_some(), "the source is not empty")?;
        ensure(!only_single_use || rewriter.has_one_use(source), "the source has other uses")?;
        let sizes = ResultSizes::reify_all(rewriter, result).ok_or("the sizes are not known")?;
        let (ty, element) = (rewriter.ty(result), Ranked::of(rewriter, result).element);
        let empty = tensor::empty(rewriter, &sizes, element);
        let empty = tensor::cast(rewriter, empty, ty);
        rewriter.replace_op(op, &[empty]);
        Ok(())
    });
    [ExtractSlice::KEY, ExpandShape::KEY, CollapseShape::KEY].map(|root| pattern.clone().root(root))
}

fn insert_directly(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = SliceInsertion::new(rewriter, op);
    let first = rewriter.defined_by(this.source(), InsertSlice::KEY).filter(|&first| first != op);
    let first = SliceInsertion::new(rewriter, first.ok_or("the source is no insertion")?);
    let (part, whole) = (Ranked::of(rewriter, first.source()), Ranked::of(rewriter, first.dest()));
    let overwrites = whole.is_static() && first.slice().covers(rewriter, whole.shape);
    ensure(overwrites && part.is_static(), "the first insertion may keep some of its destination")?;
    let source = first.source();
    rewriter.set_operand(op, SliceInsertion::SOURCE, source);
    Ok(())
}

fn pattern(name: &'static str, rewrite: Move) -> Pattern {
    Pattern::new(name, move |rewriter, op| rewrite(rewriter, op).map(drop)).root(ExtractSlice::KEY)
}

/// Moves a slice above the op that defines its source, and gives the new slice.
pub(super) fn move_up(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Op, NoMatch> {
    let moves: [Move; 4] = [above_cast, above_slice, above_expansion, above_collapse];
    moves.iter().find_map(|attempt| attempt(rewriter, op).ok()).ok_or("the slice cannot move".into())
}

fn above_cast(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Op, NoMatch> {
    let this = ExtractSlice::new(rewriter, op);
    let source = tensor::more_static(rewriter, this.source()).ok_or("no cast has forgotten sizes")?;
    check_within(rewriter, &this.slice(), source)?;
    rewriter.set_operand(op, ExtractSlice::SOURCE, source);
    Ok(op)
}

fn above_slice(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Op, NoMatch> {
    let this = ExtractSlice::new(rewriter, op);
    let first = ExtractSlice::defining(rewriter, this.source()).ok_or("the source is no slice")?;
    ensure(first.op != op && first.source() != this.result(), "the ops form a cycle")?;
    let (source, inner, mut merged, ty) =
        (first.source(), this.slice(), first.slice(), rewriter.ty(this.result()));
    let kept = tensor::kept_dimensions(&merged.sizes.numbers(), Ranked::of(rewriter, first.result()).shape);
    for (from, dimension) in kept.ok_or("the slice does not verify")?.into_iter().enumerate() {
        let (offset, stride) = (merged.offsets[dimension], merged.strides[dimension]);
        let product = &symbol(0) * &symbol(1);
        merged.offsets[dimension] =
            affine::apply(rewriter, &(&product + &symbol(2)), &[inner.offsets[from], stride, offset]);
        merged.strides[dimension] = affine::apply(rewriter, &product, &[inner.strides[from], stride]);
        merged.sizes[dimension] = inner.sizes[from];
    }
    let merged = verifiable(rewriter, merged, source);
    let slice = extract_as(rewriter, source, &merged, ty);
    Ok(replace(rewriter, op, slice, slice))
}

/// In each group, the slice must have single indices, then any range, and then whole dimensions.
fn above_expansion(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Op, NoMatch> {
    let (tile, expanded) = plain_tile(rewriter, op)?;
    let expansion = ExpandShape::defining(rewriter, expanded).ok_or("the source is not expanded")?;
    let regrouping = Regrouping::new(rewriter, expansion.op);
    let (source, extents) = (regrouping.src(), expansion.sizes());
    let groups =
        regrouping.groups().filter(|groups| !groups.is_empty()).ok_or("the source has no dimension")?;
    let is_whole = |it: usize| tile.offsets[it].is(rewriter, 0) && tile.sizes[it] == extents[it];
    let lies_together = |group: &Range<usize>| {
        group.clone().skip_while(|&it| tile.sizes[it].is(rewriter, 1)).skip(1).all(is_whole)
    };
    ensure(groups.iter().all(lies_together), "the elements of the slice lie apart in the source")?;
    ensure(!extents.contains(&Mixed::Static(0)), "the source is empty")?;

    let range = |group: &Range<usize>| {
        if group.len() == 1 {
            return tile.range(group.start);
        }
        let offsets = index_values(rewriter, &tile.offsets[group.clone()]);
        let is_inside = !tile.sizes[group.clone()].iter().any(|&size| may_be_empty(rewriter, size));
        let offset = affine::linearize(rewriter, &offsets, &extents[group.clone()], is_inside);
        let size = match multiply(rewriter, &tile.sizes[group.clone()]) {
            // A group is dynamic on both sides of a reshape, or on neither.
            size if tile.sizes[group.clone()].iter().all(|it| it.value().is_none()) => size,
            size => affine::materialize(rewriter, size).into(),
        };
        (offset.into(), size)
    };
    let flat: Tile = groups.iter().map(range).collect();
    let (slice, ty) = (extract(rewriter, source, &flat), rewriter.ty(rewriter.result(op, 0)));
    let reshaped = Regrouping::build_to(rewriter, slice, &groups, Some(&tile.sizes), ty);
    Ok(replace(rewriter, op, slice, reshaped))
}

fn above_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Op, NoMatch> {
    let (tile, collapsed) = plain_tile(rewriter, op)?;
    let collapse = CollapseShape::defining(rewriter, collapsed).ok_or("the source is not collapsed")?;
    let regrouping = Regrouping::new(rewriter, collapse.op);
    let (source, shape) = (regrouping.src(), regrouping.types()[0].shape);
    let groups =
        regrouping.groups().filter(|groups| !groups.is_empty()).ok_or("the result has no dimension")?;
    let mut ranges = Vec::new();
    for (group, range) in groups.iter().zip(tile.ranges()) {
        ranges.extend(spread(&shape[group.clone()], range).ok_or("the elements of the slice form no box")?);
    }
    let spread: Tile = ranges.into_iter().collect();
    check_within(rewriter, &spread.to_slice(), source)?;
    let (slice, ty) = (extract(rewriter, source, &spread), rewriter.ty(rewriter.result(op, 0)));
    let reshaped = Regrouping::build_to(rewriter, slice, &groups, None, ty);
    Ok(replace(rewriter, op, slice, reshaped))
}

/// The box in a shape that holds just a range of its elements. Of `4x3x5`, those from 20 to 30 are `[1, 1..3, 0..5]`.
fn spread(shape: &[i64], range: (Mixed, Mixed)) -> Option<Vec<(Mixed, Mixed)>> {
    let mut ranges = vec![(Mixed::Static(0), Mixed::Static(1)); shape.len()];
    let mut long = (0..shape.len()).filter(|&dimension| shape[dimension] != 1);
    if let (only, None) = (long.next(), long.next()) {
        ranges[only.unwrap_or(0)] = range;
        return Some(ranges);
    }
    let (Mixed::Static(mut offset), Mixed::Static(mut size @ 1..)) = range else { return None };
    for (range, &extent) in ranges.iter_mut().zip(shape).rev() {
        if extent == DYNAMIC || extent == 0 {
            return None;
        }
        let (start, length) = (offset % extent, size.min(extent));
        if length > extent - start || size % length != 0 {
            return None;
        }
        *range = (Mixed::Static(start), Mixed::Static(length));
        (offset, size) = (offset / extent, size / length);
    }
    (offset == 0 && size == 1).then_some(ranges)
}

/// The tile and the source of a slice that has no strides and drops no dimension.
fn plain_tile(body: &Body, op: Op) -> Result<(Tile, Value), NoMatch> {
    let this = ExtractSlice::new(body, op);
    let tile = Tile::of_slice(body, this.slice()).ok_or("the slice has strides")?;
    ensure(Ranked::of(body, this.result()).rank() == tile.sizes.len(), "the slice drops dimensions")?;
    Ok((tile, this.source()))
}

fn check_within(body: &Body, slice: &Slice, source: Value) -> Result<(), NoMatch> {
    let is_negative = |offsets: &MixedList| offsets.iter().any(|it| matches!(it, Mixed::Static(..0)));
    let fits = slice.overrun(Ranked::of(body, source).shape).is_none() && !is_negative(&slice.offsets);
    ensure(fits, "the slice reaches past the source")
}

fn replace(rewriter: &mut Rewriter<'_>, old: Op, slice: Value, replacement: Value) -> Op {
    rewriter.replace_op(old, &[replacement]);
    rewriter.defining_op(slice).expect("the slice was just built")
}
