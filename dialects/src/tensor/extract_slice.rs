//! `extract_slice`, and what it shares with the ops that insert a slice.

use isopass_ir::def::{Traits, Verdict};
use isopass_ir::{
    Attr, Body, Fold, MatchResult, Mixed, NoMatch, Op, OpRef, Pattern, Rewriter, Shape, Type, Value, ensure,
    ops,
};
use smallvec::SmallVec;

use super::cast::{more_static, replace_and_cast};
use super::constants::resized_splat;
use super::types::{RANKED, Ranked};
use super::{Cast, InsertSlice, ResultSizes};
use crate::arith::constant_i64;
use crate::shaped::{LEAST_STATIC, Slice};

ops! {
    /// A part of a tensor, which may lack dimensions of size 1.
    pub op ExtractSlice = "tensor.extract_slice" {
        operand source: RANKED;
        mixed offsets: static_offsets;
        mixed sizes: static_sizes;
        mixed strides: static_strides;
        result result: RANKED;
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$source `` custom<DynamicIndexList>($offsets, $static_offsets) \
             custom<DynamicIndexList>($sizes, $static_sizes) \
             custom<DynamicIndexList>($strides, $static_strides) \
             attr-dict `:` type($source) `to` type($result)",
        )
        .named_results(&["extracted_slice"])
        .verify(|extract| check_slice(&extract, &extract.slice(), extract.source(), extract.result()))
        .extension(ResultSizes(reify))
        .fold(|extract, known| fold(extract, known[ExtractSlice::SOURCE]))
        .pattern(Pattern::new("OpWithOffsetSizesAndStridesConstantArgumentFolder", make_static))
        .pattern(Pattern::new("ExtractSliceOpCastFolder", slice_before_cast).fed_by(ExtractSlice::SOURCE, Cast::KEY))
    }
}

impl ExtractSlice<'_> {
    /// Its offsets, sizes and strides.
    pub fn slice(self) -> Slice {
        Slice { offsets: self.offsets(), sizes: self.sizes(), strides: self.strides() }
    }
}

/// The dimensions of a slice with these sizes that a tensor of the `reduced` shape has, if the others have size 1.
/// Where there is a choice, the earlier are kept.
pub fn kept_dimensions(sizes: &[i64], reduced: &[i64]) -> Option<SmallVec<[usize; 4]>> {
    matched_dimensions(sizes, reduced, |size, kept| size == kept)
}

/// [`kept_dimensions`], with another test of whether a size of the slice is the next of the reduced shape.
pub(super) fn matched_dimensions(
    sizes: &[i64],
    reduced: &[i64],
    matches: impl Fn(i64, i64) -> bool,
) -> Option<SmallVec<[usize; 4]>> {
    let mut kept = SmallVec::<[usize; 4]>::new();
    for (dimension, &size) in sizes.iter().enumerate() {
        if reduced.get(kept.len()).is_some_and(|&next| matches(size, next)) {
            kept.push(dimension);
        } else if size != 1 {
            return None;
        }
    }
    (kept.len() == reduced.len()).then_some(kept)
}

/// Checks that `part` can be this slice of `whole`.
pub(super) fn check_slice(op: &OpRef<'_>, slice: &Slice, whole: Value, part: Value) -> Verdict {
    let [whole, part] = [whole, part].map(|tensor| Ranked::of(op.body, tensor));
    slice.check(op, [whole.rank(); 3])?;
    let sizes = slice.sizes.numbers();
    if part.element != whole.element || kept_dimensions(&sizes, part.shape).is_none() {
        let full = op.ctx().type_to_string(whole.with_shape(op.ctx(), &sizes));
        return Err(
            op.error(format_args!("needs a slice of type '{full}', or that without dimensions of size 1"))
        );
    }
    match slice.overrun(whole.shape) {
        Some(dimension) => Err(op.error(format_args!("reaches past the end of dimension #{dimension}"))),
        None => Ok(()),
    }
}

pub(super) fn has_constant_index(body: &Body, op: Op) -> bool {
    body.operands(op).any(|operand| body.ty(operand) == Type::INDEX && constant_i64(body, operand).is_some())
}

/// The slice with the constants of one list made static, and the type that `part` then has. One list at a time
/// keeps a list that is out of bounds from holding up those before it.
pub(super) fn with_static_list(
    body: &Body,
    mut slice: Slice,
    whole: Value,
    part: Value,
) -> Result<(Slice, Type), NoMatch> {
    let part = Ranked::of(body, part);
    let kept = kept_dimensions(&slice.sizes.numbers(), part.shape).ok_or("the slice is malformed")?;
    let lists = [(&mut slice.offsets, 0), (&mut slice.sizes, 0), (&mut slice.strides, LEAST_STATIC)];
    let has_changed = lists.into_iter().any(|(list, least)| {
        let folded = list.folded(body, least);
        std::mem::replace(list, folded) != *list
    });
    ensure(has_changed, "the constants are negative")?;
    ensure(slice.overrun(Ranked::of(body, whole).shape).is_none(), "the slice is out of bounds")?;
    let shape: Shape = kept.iter().map(|&dimension| slice.sizes[dimension].number()).collect();
    Ok((slice, part.with_shape(body.ctx(), &shape)))
}

fn reify(rewriter: &mut Rewriter<'_>, op: Op, _: usize, dimension: usize) -> Option<Mixed> {
    let extract = ExtractSlice::new(rewriter, op);
    let sizes = extract.sizes();
    Some(sizes[kept_dimensions(&sizes.numbers(), Ranked::of(rewriter, extract.result()).shape)?[dimension]])
}

fn fold(extract: ExtractSlice<'_>, constant: Option<Attr>) -> Fold {
    let (body, source, ty) = (extract.body, extract.source(), extract.type_of(extract.result()));
    if let Some(splat) = constant.and_then(|constant| resized_splat(body.ctx(), constant, ty)) {
        return Fold::constant(splat);
    }
    if body.ty(source) == ty && extract.slice().covers(body, Ranked::of(body, source).shape) {
        return Fold::value(source);
    }
    let is_same_part =
        |insert: &InsertSlice<'_>| body.ty(insert.source()) == ty && insert.slice() == extract.slice();
    InsertSlice::defining(body, source).filter(is_same_part).map(|insert| insert.source()).into()
}

fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(has_constant_index(rewriter, op), "no operand is a constant")?;
    let extract = ExtractSlice::new(rewriter, op);
    let source = extract.source();
    let (slice, ty) = with_static_list(rewriter, extract.slice(), source, extract.result())?;
    replace_and_cast(rewriter, op, ty, |rewriter| {
        ExtractSlice::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides).result(ty).value()
    })
}

fn slice_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = ExtractSlice::new(rewriter, op);
    let source = more_static(rewriter, extract.source()).ok_or("the source is no cast that forgets sizes")?;
    ensure(!has_constant_index(rewriter, op), "constant operands are made static first")?;
    let (slice, ty) = (extract.slice(), rewriter.ty(extract.result()));
    ensure(slice.overrun(Ranked::of(rewriter, source).shape).is_none(), "the slice is out of bounds")?;
    ExtractSlice::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides)
        .result(ty)
        .replace(op);
    Ok(())
}
