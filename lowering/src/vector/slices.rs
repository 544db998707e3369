//! `extract_strided_slice` and `insert_strided_slice`, whose strides are always 1.

use isopass_dialects::vector::{
    Dimension, ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert, Vector,
};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, Shape, Value, ensure};

use super::build::{self, assemble, ensure_few_elements, positions, replace, result_of};
use super::unrolling;

pub(super) fn patterns() -> [Pattern; 2] {
    [
        unrolling("DecomposeExtractStridedSlice", ExtractStridedSlice::KEY, lower_extract),
        unrolling("DecomposeInsertStridedSlice", InsertStridedSlice::KEY, lower_insert),
    ]
}

fn lower_extract(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let slice = ExtractStridedSlice::new(rewriter, op);
    let (source, offsets, result) = (slice.source(), slice.offsets(), result_of(rewriter, op));
    let (last, depth) = (result.rank() - 1, offsets.len().min(result.rank() - 1));
    ensure_rows_fit(result.dims[last], Vector::of(rewriter, source).dims[last])?;
    let value = assemble(rewriter, &result, depth, |rewriter, position| {
        let part = build::extract(rewriter, source, &shifted(position, &offsets));
        offsets.get(last).map_or(part, |&offset| take_run(rewriter, part, offset, result.dims[last]))
    });
    replace(rewriter, op, value)
}

fn lower_insert(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let slice = InsertStridedSlice::new(rewriter, op);
    let (source, mut whole, offsets) = (slice.value_to_store(), slice.dest(), slice.offsets());
    let (from, to) = (Vector::of(rewriter, source), Vector::of(rewriter, whole));
    let ((outer, run), last) = (from.dims.split_at(from.rank() - 1), to.rank() - 1);
    ensure_rows_fit(run[0], to.dims[last])?;
    let (leading, corner) = offsets.split_at(to.rank() - from.rank());
    for position in positions(outer) {
        let place = [leading, &shifted(&position, corner)].concat();
        let mut row = build::extract(rewriter, source, &position);
        if run[0] != to.dims[last] {
            let old = build::extract(rewriter, whole, &place);
            row = put_run(rewriter, row, old, offsets[last]);
        }
        whole = build::insert(rewriter, row, whole, &place);
    }
    replace(rewriter, op, whole)
}

fn ensure_rows_fit(run: Dimension, row: Dimension) -> MatchResult {
    if run == row {
        return Ok(());
    }
    ensure(!run.is_scalable && !row.is_scalable, "it covers a part of a scalable dimension")?;
    ensure_few_elements(&[row])
}

fn shifted(position: &[i64], offsets: &[i64]) -> Shape {
    position.iter().zip(offsets).map(|(index, offset)| index + offset).collect()
}

/// Neighbouring elements of a row.
pub(super) fn take_run(rewriter: &mut Rewriter<'_>, row: Value, offset: i64, run: Dimension) -> Value {
    let whole = Vector::of(rewriter, row);
    if whole.dims[0] == run {
        row
    } else if run.is_scalable {
        let ty = build::vector_type(rewriter.ctx(), &[run], whole.element);
        ScalableExtract::build(rewriter, row, offset).result(ty).value()
    } else {
        build::shuffle(rewriter, [row; 2], offset..offset + run.size)
    }
}

/// A row with neighbouring elements replaced.
pub(super) fn put_run(rewriter: &mut Rewriter<'_>, run: Value, row: Value, offset: i64) -> Value {
    let (ty, [part, whole]) = (rewriter.ty(row), [run, row].map(|it| Vector::of(rewriter, it).dims[0]));
    if part == whole {
        return run;
    } else if whole.is_scalable {
        return ScalableInsert::build(rewriter, run, row, offset).result(ty).value();
    }
    // LLVM shuffles only rows of one length.
    let widened = build::shuffle(rewriter, [run; 2], (0..whole.size).map(|lane| lane.min(part.size - 1)));
    let pick =
        |lane| if (offset..offset + part.size).contains(&lane) { lane - offset } else { whole.size + lane };
    build::shuffle(rewriter, [widened, row], (0..whole.size).map(pick))
}
