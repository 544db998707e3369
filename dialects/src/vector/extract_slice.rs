//! `extract_strided_slice`.

use std::iter;

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, Fold, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Shape, ensure, ops};

use super::broadcast::replace_by_broadcast;
use super::constants::read;
use super::masks::Bounds;
use super::position::Window;
use super::shape_cast::replace_by_shape_cast;
use super::types::{Dimension, I64_LIST, NON_0D, Vector};
use super::{Broadcast, ConstantMask, CreateMask, InsertStridedSlice, extract};

ops! {
    /// Takes a box of elements. It spans all of each dimension for which it has no offset.
    pub op ExtractStridedSlice = "vector.extract_strided_slice" {
        operand source: NON_0D;
        prop offsets as Shape: I64_LIST;
        prop sizes as Shape: I64_LIST;
        prop strides as Shape: I64_LIST;
        result result: NON_0D;
        .pure()
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify)
        .fold(|slice, constants| fold(slice, constants[0]))
        .patterns(patterns())
    }
}

fn patterns() -> [Pattern; 4] {
    let source = ExtractStridedSlice::SOURCE;
    [
        Pattern::new("StridedSliceCreateMaskFolder", shrink_mask).fed_by(source, CreateMask::KEY),
        Pattern::new("StridedSliceConstantMaskFolder", shrink_mask).fed_by(source, ConstantMask::KEY),
        Pattern::new("StridedSliceBroadcast", slice_before_broadcast).fed_by(source, Broadcast::KEY),
        Pattern::new("ContiguousExtractStridedSliceToExtract", take_whole_rows),
    ]
}

impl ExtractStridedSlice<'_> {
    pub(super) fn window(self) -> Window {
        Window::leading(&self.offsets(), &self.sizes(), &Vector::of(self.body, self.source()).shape())
    }
}

/// Whether `size` elements from `offset` on lie in a dimension. Of a scalable one they must be all.
pub(super) fn fits(offset: i64, size: i64, dim: Dimension) -> bool {
    let is_whole_if_scalable = !dim.is_scalable || size == dim.size;
    offset >= 0 && size > 0 && offset <= dim.size - size && is_whole_if_scalable
}

fn verify(slice: ExtractStridedSlice<'_>) -> Verdict {
    let (offsets, sizes, strides) = (slice.offsets(), slice.sizes(), slice.strides());
    let mut vector = Vector::of(slice.body, slice.source());
    slice.require(
        offsets.len() == sizes.len() && sizes.len() == strides.len(),
        "needs as many offsets as sizes and strides",
    )?;
    slice.require(offsets.len() <= vector.rank(), "has more offsets than its source has dimensions")?;
    slice.require(strides.iter().all(|&stride| stride == 1), "needs strides of 1")?;
    for (number, (dim, (offset, size))) in iter::zip(&mut vector.dims, iter::zip(offsets, sizes)).enumerate()
    {
        slice.require(
            fits(offset, size, *dim),
            format_args!("has a slice that does not fit dimension {number}"),
        )?;
        dim.size = size;
    }
    slice.require(
        vector == Vector::of(slice.body, slice.result()),
        "has a result whose type is not the slice's",
    )
}

fn fold(slice: ExtractStridedSlice<'_>, constant: Option<Attr>) -> Fold {
    let (body, source, ty) = (slice.body, slice.source(), slice.type_of(slice.result()));
    if slice.type_of(source) == ty {
        return source.into();
    } else if let Some(constant) = constant {
        return read(slice.ctx(), constant, &slice.window(), ty).into();
    }
    let Some((inserted, mut offsets)) = InsertStridedSlice::find_holder(body, source, &slice.window()) else {
        return Fold::Unchanged;
    };
    if Vector::of(body, inserted).rank() != offsets.len() || inserted == source {
        return Fold::Unchanged;
    }
    offsets.truncate(slice.offsets().len());
    Fold::update(move |body, op| {
        body.set_operand(op, ExtractStridedSlice::SOURCE, inserted);
        body.set(op, ExtractStridedSlice::OFFSETS, offsets);
    })
}

/// Makes the mask with bounds that count from the slice's corner. An unknown bound stays as it is or not at all,
/// because taking the offset from a very negative one would wrap.
fn shrink_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let slice = ExtractStridedSlice::new(rewriter, op);
    let bounds = Bounds::of(rewriter, slice.source()).ok_or("the source is no mask with bounds")?;
    let shifted = |(&bound, offset): (&Mixed, i64)| match offset {
        0 => Some(bound),
        _ => Some(Mixed::Static(bound.constant(rewriter)?.max(offset) - offset)),
    };
    let entries: Option<MixedList> =
        iter::zip(bounds.entries(), slice.window().offsets).map(shifted).collect();
    bounds.with_entries(entries.ok_or("an unknown bound could wrap")?).replace(rewriter, op);
    Ok(())
}

/// Repeats only what the slice needs.
fn slice_before_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let slice = ExtractStridedSlice::new(rewriter, op);
    let original =
        Broadcast::defining(rewriter, slice.source()).ok_or("the source is no broadcast")?.source();
    let (window, whole) = (slice.window(), Vector::of(rewriter, original));
    let added = window.offsets.len() - whole.rank();
    let (mut needed, mut offsets) = (whole.clone(), Shape::from_slice(&window.offsets[added..]));
    for ((dim, offset), &size) in iter::zip(&mut needed.dims, &mut offsets).zip(&window.sizes[added..]) {
        if *dim == Dimension::UNIT { *offset = 0 } else { dim.size = size }
    }
    if needed == whole {
        return replace_by_broadcast(rewriter, op, original);
    }
    let spelled = slice.offsets().len() - added;
    let (mut sizes, ty) = (needed.shape(), needed.intern(rewriter.ctx()));
    offsets.truncate(spelled);
    sizes.truncate(spelled);
    let part = ExtractStridedSlice::build(rewriter, original, offsets, sizes, Shape::from_elem(1, spelled))
        .result(ty)
        .value();
    replace_by_broadcast(rewriter, op, part)
}

/// Makes an `extract` of a slice that has one index in each leading dimension and spans the others.
fn take_whole_rows(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let slice = ExtractStridedSlice::new(rewriter, op);
    let (source, offsets, sizes) = (slice.source(), slice.offsets(), slice.sizes());
    let whole = Vector::of(rewriter, source);
    ensure(!whole.is_scalable(), "the source is scalable")?;
    let last_cut = iter::zip(&sizes, &whole.dims).rposition(|(&size, dim)| size != dim.size);
    let mut indexed = last_cut.ok_or("it takes everything")? + 1;
    ensure(indexed < whole.rank(), "it cuts the last dimension")?;
    ensure(sizes[..indexed].iter().all(|&size| size == 1), "it takes several rows")?;
    while indexed + 1 < sizes.len() && sizes[indexed] == 1 {
        indexed += 1;
    }
    let rows = extract(rewriter, source, &offsets[..indexed]);
    replace_by_shape_cast(rewriter, op, rows)
}
