//! `subview`.

use hashbrown::HashMap;
use isopass_ir::def::{Traits, Verdict};
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Shape, Type, Value, ensure, ops};
use smallvec::SmallVec;

use super::cast::{more_static, replace_and_cast};
use super::constraints::RANKED;
use super::types::{check_same_element, check_same_space, wrong_result};
use super::{Geometry, Ranked, producer};
use crate::arith::constant_i64;
use crate::shaped::{LEAST_STATIC, Slice, plus, times};

ops! {
    /// Views a part of a memref, and may drop dimensions of size 1.
    pub op SubView = "memref.subview" {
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
        .named_results(&["subview"])
        .verify(verify)
        .fold(|view, _| changes_nothing(view).then(|| view.source()).into())
        .pattern(Pattern::new("OpWithOffsetSizesAndStridesConstantArgumentFolder", make_static))
        .pattern(Pattern::new("SubViewOpMemRefCastFolder", slice_before_cast))
        .pattern(Pattern::new("TrivialSubViewOpFolder", replace_whole_view))
    }
}

impl SubView<'_> {
    /// Its offsets, sizes and strides.
    pub fn slice(self) -> Slice {
        Slice { offsets: self.offsets(), sizes: self.sizes(), strides: self.strides() }
    }

    /// The type of a slice of `source` that drops no dimension, if `source` is strided.
    pub fn full_type(body: &Body, source: Value, slice: &Slice) -> Option<Type> {
        Some(sliced(body, source, slice)?.to_type(body.ctx(), Ranked::of(body, source)))
    }

    /// The dimensions of the source that the result has.
    pub fn kept_dimensions(self) -> Option<SmallVec<[usize; 4]>> {
        let full = sliced(self.body, self.source(), &self.slice())?;
        let result = Geometry::of(self.ctx(), self.type_of(self.result()))?;
        Some(kept_dimensions(&full.sizes, &full.strides, &result))
    }
}

fn verify(view: SubView<'_>) -> Verdict {
    let [source, result] = [view.source(), view.result()].map(|memref| Ranked::of(view.body, memref));
    let slice = view.slice();
    slice.check(&view, [source.shape.len(); 3])?;
    check_same_space(&view, view.source(), view.result())?;
    check_same_element(&view, view.source(), view.result())?;
    let full =
        sliced(view.body, view.source(), &slice).ok_or_else(|| view.error("needs a strided source"))?;
    if !result.geometry(view.ctx()).is_some_and(|result| is_reduction(&full, &result)) {
        let or_else =
            if result.shape.len() == source.shape.len() { "" } else { " without dimensions of size 1" };
        return wrong_result(&view, view.result(), full.to_type(view.ctx(), source), or_else);
    }
    match slice.overrun(source.shape) {
        Some(dimension) => Err(view.error(format_args!("reaches past the end of dimension #{dimension}"))),
        None => Ok(()),
    }
}

/// The geometry of a slice of `source`, with all its dimensions.
fn sliced(body: &Body, source: Value, slice: &Slice) -> Option<Geometry> {
    let (strides, offset) = body.ctx().strides_and_offset(body.ty(source))?;
    let scaled =
        |numbers: Shape| numbers.into_iter().zip(&strides).map(|(number, &stride)| times(number, stride));
    Some(Geometry {
        offset: scaled(slice.offsets.numbers()).fold(offset, plus),
        sizes: slice.sizes.numbers(),
        strides: scaled(slice.strides.numbers()).collect(),
    })
}

/// Whether `result` is `full` without some dimensions of size 1. As in mlir-opt, sizes and strides are each
/// checked by themselves.
fn is_reduction(full: &Geometry, result: &Geometry) -> bool {
    let mut wanted = result.sizes.iter().peekable();
    let sizes_fit = full.sizes.iter().all(|size| wanted.next_if_eq(&size).is_some() || *size == 1);
    let kept = kept_dimensions(&full.sizes, &full.strides, result);
    sizes_fit
        && wanted.next().is_none()
        && full.offset == result.offset
        && full.select(&kept).strides == result.strides
}

/// The dimensions that are left if the first of size 1 go whose strides `result` has less often.
///
/// Take the sizes `1x1x4` with the strides `[8, 4, 1]`, and a result `1x4` with `[8, 1]`. Either 1 could go, but
/// only the stride 4 is missing from the result, so dimensions 0 and 2 are kept.
fn kept_dimensions(sizes: &[i64], strides: &[i64], result: &Geometry) -> SmallVec<[usize; 4]> {
    if sizes.len() == result.sizes.len() {
        return (0..sizes.len()).collect();
    }
    let all_go = sizes.iter().filter(|&&size| size != 1).count() == result.sizes.len();
    let mut excess = HashMap::<i64, isize>::new();
    strides.iter().for_each(|&stride| *excess.entry(stride).or_default() += 1);
    result.strides.iter().for_each(|&stride| *excess.entry(stride).or_default() -= 1);
    let stays = |&at: &usize| {
        let excess = excess.entry(strides[at]).or_default();
        let goes = sizes[at] == 1 && (all_go || *excess > 0);
        *excess -= isize::from(goes);
        !goes
    };
    (0..sizes.len()).filter(stays).collect()
}

fn changes_nothing(view: SubView<'_>) -> bool {
    let ty = view.type_of(view.result());
    if ty != view.type_of(view.source()) {
        return false;
    }
    let repeats =
        |inner: SubView<'_>| view.slice().is_dense_from_origin(view.body) && view.sizes() == inner.sizes();
    Geometry::of(view.ctx(), ty).is_some_and(|geometry| geometry.is_static())
        || producer(&view, view.source(), SubView::of).is_some_and(repeats)
}

/// The geometry of this slice of `source`, without the dimensions that the op drops.
fn reduced(view: SubView<'_>, source: Value, slice: &Slice) -> Option<Geometry> {
    let from = Geometry::of(view.ctx(), view.type_of(view.source()))?;
    let to = Geometry::of(view.ctx(), view.type_of(view.result()))?;
    let old = sliced(view.body, view.source(), &view.slice())?;
    let new = sliced(view.body, source, slice)?;
    // Any choice that keeps the shape means the same. The source's strides give the one that mlir-opt makes.
    let choices = [&from.strides, &old.strides].map(|strides| kept_dimensions(&old.sizes, strides, &to));
    let fitting = choices.iter().filter(|kept| old.select(kept).sizes == to.sizes);
    fitting.map(|kept| new.select(kept)).find(|result| is_reduction(&new, result))
}

fn replace_with_slice(rewriter: &mut Rewriter<'_>, op: Op, source: Value, slice: &Slice) -> MatchResult {
    let like = Ranked::of(rewriter, source);
    ensure(slice.overrun(like.shape).is_none(), "the slice is out of bounds")?;
    let result = reduced(SubView::new(rewriter, op), source, slice)
        .ok_or("it is unclear which dimensions are dropped")?;
    let ty = result.to_type(rewriter.ctx(), like);
    replace_and_cast(rewriter, op, ty, |rewriter| {
        SubView::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides).result(ty).value()
    })
}

fn has_constant_operand(body: &Body, op: Op) -> bool {
    body.operands(op).any(|value| constant_i64(body, value).is_some())
}

/// Makes the constants of one list static, so that a list that is out of bounds does not hold up those before it.
fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(has_constant_operand(rewriter, op), "no operand is a constant")?;
    let view = SubView::new(rewriter, op);
    let (source, mut slice) = (view.source(), view.slice());
    let lists = [(&mut slice.offsets, 0), (&mut slice.sizes, 0), (&mut slice.strides, LEAST_STATIC)];
    let changed = lists.into_iter().any(|(list, least)| {
        let folded = list.folded(rewriter, least);
        let differs = folded != *list;
        *list = folded;
        differs
    });
    ensure(changed, "the constants are negative")?;
    ensure(!slice.strides.numbers().contains(&0), "a stride is 0")?;
    replace_with_slice(rewriter, op, source, &slice)
}

fn slice_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let view = SubView::new(rewriter, op);
    let source = more_static(rewriter, view.source()).ok_or("the source is no cast that forgets sizes")?;
    ensure(!has_constant_operand(rewriter, op), "constant operands are made static first")?;
    let slice = view.slice();
    replace_with_slice(rewriter, op, source, &slice)
}

fn replace_whole_view(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let view = SubView::new(rewriter, op);
    let (source, result) = (view.source(), view.result());
    let shape = Ranked::of(rewriter, source).shape;
    ensure(shape.len() == Ranked::of(rewriter, result).shape.len(), "it drops dimensions")?;
    ensure(view.slice().covers(rewriter, shape), "it may leave out elements")?;
    ensure(source != result, "it views itself")?;
    replace_and_cast(rewriter, op, rewriter.ty(source), |_| source)
}
