//! `insert_slice` and `parallel_insert_slice`.

use isopass_ir::def::Traits;
use isopass_ir::{
    DYNAMIC, Fold, InsertPoint, MatchResult, Mixed, NeedsGuard, Op, Pattern, Rewriter, Value, ensure, ops,
};

use super::cast::{cast, more_static, replace_and_cast};
use super::extract_slice::{
    check_slice, has_constant_index, kept_dimensions, matched_dimensions, with_static_list,
};
use super::types::{RANKED, Ranked};
use super::{DestinationStyle, ExtractSlice, producer};
use crate::shaped::{Slice, compatible};

ops! {
    /// An `insert_slice` or a `parallel_insert_slice`.
    pub family SliceInsertion {
        operand source: RANKED;
        operand dest: RANKED;
        mixed offsets: static_offsets;
        mixed sizes: static_sizes;
        mixed strides: static_strides;
        .format(
            "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) \
             custom<DynamicIndexList>($sizes, $static_sizes) \
             custom<DynamicIndexList>($strides, $static_strides) \
             attr-dict `:` type($source) `into` type($dest)",
        )
        .verify(|insert| check_slice(&insert, &insert.slice(), insert.dest(), insert.source()))
        .pattern(Pattern::new("InsertSliceOpConstantArgumentFolder", make_static))
        .pattern(Pattern::new("InsertSliceOpCastFolder", bypass_casts))
    }

    /// A tensor with a part replaced.
    pub op InsertSlice = "tensor.insert_slice": SliceInsertion {
        result result: RANKED;
        .pattern(crate::linalg::patterns::fill::of_tensor_insert_slice())
        .same_types(["dest", "result"])
        .pure()
        // It becomes a copy.
        .extension(NeedsGuard(|body, op| !SliceInsertion::new(body, op).is_in_range()))
        .extension(DestinationStyle(|_, _| SliceInsertion::DEST..SliceInsertion::DEST + 1))
        .traits(Traits::SELF_CONTAINED)
        .named_results(&["inserted_slice"])
        .fold(|insert, _| fold(insert))
    }

    /// Replaces a part of a tensor that the iterations of an `scf.forall` share.
    pub op ParallelInsertSlice = "tensor.parallel_insert_slice": SliceInsertion {
        .parents(["scf.forall.in_parallel"])
    }
}

impl SliceInsertion<'_> {
    /// Its offsets, sizes and strides.
    pub fn slice(self) -> Slice {
        Slice { offsets: self.offsets(), sizes: self.sizes(), strides: self.strides() }
    }

    /// Whether all numbers are static, so that the verifier has checked them, and no stride leads below 0.
    fn is_in_range(self) -> bool {
        let slice = self.slice();
        let is_natural = |entry: &Mixed| entry.number() >= 0;
        Ranked::of(self.body, self.dest()).is_static()
            && slice.lists().iter().all(|list| list.iter().all(is_natural))
    }
}

fn fold(insert: InsertSlice<'_>) -> Fold {
    let (body, source, dest, slice) = (insert.body, insert.source(), insert.dest(), insert.slice());
    if body.ty(source) == body.ty(dest) && slice.covers(body, Ranked::of(body, dest).shape) {
        return Fold::value(source);
    }
    let is_overwritten = |earlier: &InsertSlice<'_>| {
        earlier.dest() != dest && body.ty(earlier.source()) == body.ty(source) && earlier.slice() == slice
    };
    if let Some(earlier) = producer(&insert, dest, InsertSlice::of).filter(is_overwritten) {
        let original = earlier.dest();
        return Fold::update(move |body, op| body.set_operand(op, SliceInsertion::DEST, original));
    }
    let is_put_back = |extract: ExtractSlice<'_>| extract.source() == dest && extract.slice() == slice;
    let is_empty = slice.sizes.iter().any(|size| size.is(body, 0));
    (is_empty || ExtractSlice::defining(body, source).is_some_and(is_put_back)).then_some(dest).into()
}

fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(has_constant_index(rewriter, op), "no operand is a constant")?;
    let insert = SliceInsertion::new(rewriter, op);
    let (source, dest) = (insert.source(), insert.dest());
    let (slice, source_type) = with_static_list(rewriter, insert.slice(), dest, source)?;
    // The parent of a parallel insertion holds nothing else.
    let parent = rewriter.parent_op(op).filter(|_| rewriter.is(op, ParallelInsertSlice::KEY));
    let source = cast(&mut rewriter.at(InsertPoint::Before(parent.unwrap_or(op))), source, source_type);
    replace(rewriter, op, source, dest, &slice)
}

fn bypass_casts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = SliceInsertion::new(rewriter, op);
    let (source, dest) = (more_static(rewriter, insert.source()), more_static(rewriter, insert.dest()));
    ensure(source.is_some() || dest.is_some(), "no tensor is a cast that forgets sizes")?;
    ensure(!has_constant_index(rewriter, op), "constant operands are made static first")?;
    let (source, dest, mut slice) =
        (source.unwrap_or(insert.source()), dest.unwrap_or(insert.dest()), insert.slice());
    let shape = Ranked::of(rewriter, source).shape;
    let may_match = |size, kept| size == kept || (size != 1 && compatible(size, kept));
    let kept =
        matched_dimensions(&slice.sizes.numbers(), shape, may_match).ok_or("the source does not fit")?;
    // Like mlir-opt, it takes over the source's sizes only up to the first that is dynamic.
    for (&dimension, &size) in kept.iter().zip(shape).take_while(|&(_, &size)| size != DYNAMIC) {
        slice.sizes[dimension] = Mixed::Static(size);
    }
    ensure(
        kept_dimensions(&slice.sizes.numbers(), shape).is_some(),
        "the source has sizes that the slice lacks",
    )?;
    ensure(slice.overrun(Ranked::of(rewriter, dest).shape).is_none(), "the slice is out of bounds")?;
    replace(rewriter, op, source, dest, &slice)
}

/// Replaces an insertion with another of its kind.
fn replace(rewriter: &mut Rewriter<'_>, op: Op, source: Value, dest: Value, slice: &Slice) -> MatchResult {
    let Slice { offsets, sizes, strides } = slice;
    if rewriter.is(op, ParallelInsertSlice::KEY) {
        SliceInsertion::build(rewriter, ParallelInsertSlice::KEY, source, dest, offsets, sizes, strides)
            .replace(op);
        return Ok(());
    }
    let ty = rewriter.ty(dest);
    replace_and_cast(rewriter, op, ty, |rewriter| {
        SliceInsertion::build(rewriter, InsertSlice::KEY, source, dest, offsets, sizes, strides)
            .result(ty)
            .value()
    })
}
