//! Dropping dimensions of size 1 from slices and pads, so that their reshapes cancel those of the linalg ops.

use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{self, ExtractSlice, Pad, Ranked, ResultSizes, SliceInsertion};
use isopass_ir::{
    Body, DYNAMIC, InsertPoint, MatchResult, MixedList, NoMatch, Op, Pattern, Rewriter, Shape, Type, Value,
    ensure,
};

use super::squeeze::{Means, Squeeze};
use crate::linalg::padding::Padding;

pub(super) fn of_extraction() -> Pattern {
    Pattern::new("RankReducedExtractSliceOp", |rewriter, op| {
        let extract = ExtractSlice::new(rewriter, op);
        let (source, slice, result) = (extract.source(), extract.slice(), extract.result());
        let squeeze = without_ones(rewriter, result, |_| true)?;
        let (ty, narrow_type) = (rewriter.ty(result), squeezed_type(rewriter, result, &squeeze));
        let sizes = ResultSizes::reify_all(rewriter, result).ok_or("the slice is malformed")?;
        let narrow = ExtractSlice::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides)
            .result(narrow_type)
            .value();
        let whole = squeeze.expand(rewriter, narrow, &sizes, ty);
        rewriter.replace_op(op, &[whole]);
        Ok(())
    })
}

pub(super) fn of_insertion() -> Pattern {
    Pattern::new("RankReducedInsertSliceOp", |rewriter, op| {
        let source = SliceInsertion::new(rewriter, op).source();
        let squeeze = without_ones(rewriter, source, |_| true)?;
        // Only insertions may stand in an `scf.forall.in_parallel`.
        if let Some(terminator) =
            rewriter.parent_op(op).filter(|_| rewriter.is(op, tensor::ParallelInsertSlice::KEY))
        {
            rewriter.set_point(InsertPoint::Before(terminator));
        }
        let narrow = squeeze.apply(rewriter, source, Means::Reshapes);
        rewriter.set_operand(op, SliceInsertion::SOURCE, narrow);
        Ok(())
    })
}

pub(super) fn of_pad(means: Means) -> Pattern {
    Pattern::new("DropPadUnitDims", move |rewriter, op| squeeze_pad(rewriter, op, means))
        .root(Pad::KEY.name())
}

fn squeeze_pad(rewriter: &mut Rewriter<'_>, op: Op, means: Means) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    let (source, result, mut padding) = (pad.source(), pad.result(), Padding::of(rewriter, op)?);
    let is_unpadded = |dimension: usize| {
        [&padding.low, &padding.high].iter().all(|amounts| amounts[dimension].is(rewriter, 0))
            && Ranked::of(rewriter, result).shape[dimension] == 1
    };
    let squeeze = without_ones(rewriter, source, is_unpadded)?;
    ensure(Squeeze::suits(rewriter, result), "the result has an encoding")?;
    let (ty, narrow_type) = (rewriter.ty(result), squeezed_type(rewriter, result, &squeeze));
    let sizes = ResultSizes::reify_all(rewriter, result).ok_or("the op does not tell its sizes")?;
    let declared = Shape::from_slice(Ranked::of(rewriter, result).shape);
    let sizes: MixedList = (sizes.iter().zip(declared))
        .map(|(&size, declared)| if declared == DYNAMIC { index_value(rewriter, size).into() } else { size })
        .collect();

    padding.low = squeeze.select(&padding.low).collect();
    padding.high = squeeze.select(&padding.high).collect();
    let narrow = squeeze.apply(rewriter, source, means);
    let padded = padding.build(rewriter, narrow, narrow_type);
    let whole = match means {
        Means::Reshapes => squeeze.expand(rewriter, padded, &sizes, ty),
        Means::Slices => {
            let empty = tensor::empty(rewriter, &sizes, Ranked::of(rewriter, result).element);
            squeeze.undo(rewriter, padded, empty, means)
        }
    };
    rewriter.replace_op(op, &[whole]);
    Ok(())
}

/// Drops each dimension of size 1 that is chosen. It fails if there is none.
fn without_ones(body: &Body, tensor: Value, is_chosen: impl Fn(usize) -> bool) -> Result<Squeeze, NoMatch> {
    let shape = Ranked::of(body, tensor).shape;
    let squeeze = Squeeze::new(shape.len(), |dimension| shape[dimension] == 1 && is_chosen(dimension));
    ensure(squeeze.drops_any() && Squeeze::suits(body, tensor), "no dimension can be dropped")?;
    Ok(squeeze)
}

fn squeezed_type(body: &Body, tensor: Value, squeeze: &Squeeze) -> Type {
    let ty = Ranked::of(body, tensor);
    ty.with_shape(body.ctx(), &squeeze.select(ty.shape).collect::<Shape>())
}
