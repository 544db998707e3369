//! `broadcast`, `transpose` and `shape_cast`.

use isopass_dialects::vector::{self, Broadcast, Dimension, ShapeCast, Transpose, Vector};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, Shape, Value, ensure};

use super::build::{self, Parts, assemble, count, ensure_few_elements, positions, replace, result_of};
use super::{lowering, slices, unrolling};

pub(super) fn patterns(transposes_by_shuffle: bool) -> [Pattern; 3] {
    [
        unrolling("BroadcastOpLowering", Broadcast::KEY, lower_broadcast),
        lowering("TransposeOpLowering", Transpose::KEY, move |rewriter, op| {
            lower_transpose(rewriter, op, transposes_by_shuffle)
        }),
        unrolling("ShapeCastOpRewritePattern", ShapeCast::KEY, lower_shape_cast),
    ]
}

fn lower_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (source, result) = (Broadcast::new(rewriter, op).source(), result_of(rewriter, op));
    ensure(rewriter.ty(source) != result.element, "LLVM repeats a scalar")?;
    let value = repeat(rewriter, source, &result.dims);
    replace(rewriter, op, value)
}

fn repeat(rewriter: &mut Rewriter<'_>, source: Value, dims: &[Dimension]) -> Value {
    let from = Vector::of(rewriter, source);
    let whole = Vector { dims: dims.into(), element: from.element };
    if from == whole {
        return source;
    }
    if from.dims.iter().all(|&dim| dim == Dimension::UNIT) {
        let scalar = build::extract(rewriter, source, &Shape::from_elem(0, from.rank()));
        return build::broadcast(rewriter, scalar, dims);
    }
    if from.rank() == dims.len() && from.dims[0] == dims[0] {
        return assemble(rewriter, &whole, 1, |rewriter, position| {
            let part = build::extract(rewriter, source, position);
            repeat(rewriter, part, &dims[1..])
        });
    }
    let only_part = if from.rank() == dims.len() { build::extract(rewriter, source, &[0]) } else { source };
    let part = repeat(rewriter, only_part, &dims[1..]);
    assemble(rewriter, &whole, 1, |_, _| part)
}

fn lower_transpose(rewriter: &mut Rewriter<'_>, op: Op, by_shuffle: bool) -> MatchResult {
    let this = Transpose::new(rewriter, op);
    let (source, permutation) = (this.vector(), this.permutation());
    let (from, to) = (Vector::of(rewriter, source), result_of(rewriter, op));
    // The last dimensions that stay in place move as one part.
    let depth = permutation.iter().zip(0..).filter(|(from, to)| *from != to).map(|(_, to)| to + 1).last();
    let depth = depth.unwrap_or(0) as usize;
    ensure(to.dims[..depth].iter().all(|dim| !dim.is_scalable), "a scalable dimension moves")?;
    ensure_few_elements(&to.dims[..depth])?;
    let origin = |position: &[i64]| {
        let mut origin = Shape::from_slice(position);
        position.iter().zip(&permutation).for_each(|(&index, &from)| origin[from as usize] = index);
        origin
    };
    let value = if depth == 0 {
        source
    } else if by_shuffle && depth == to.rank() {
        let flat = build::reshape(rewriter, source, &[Dimension::fixed(count(&to.dims))]);
        let picks = positions(&to.dims).map(|position| build::number_of(&origin(&position), &from.dims));
        let shuffled = build::shuffle(rewriter, [flat; 2], picks);
        build::reshape(rewriter, shuffled, &to.dims)
    } else {
        let mut parts = Parts::new(rewriter, source, depth.min(to.rank() - 1));
        assemble(rewriter, &to, depth, |rewriter, position| parts.at(rewriter, &origin(position)))
    };
    replace(rewriter, op, value)
}

fn lower_shape_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let source = ShapeCast::new(rewriter, op).source();
    let (from, to) = (Vector::of(rewriter, source), result_of(rewriter, op));
    let shared = from.dims.iter().rev().zip(to.dims.iter().rev()).take_while(|(from, to)| from == to).count();
    let value = if shared > 0 || from.rank() == 0 || to.rank() == 0 {
        let (outer, depth) = (&from.dims[..from.rank() - shared], to.rank() - shared);
        assemble(rewriter, &to, depth, |rewriter, position| {
            let origin = build::position_of(build::number_of(position, &to.dims), outer);
            build::extract(rewriter, source, &origin)
        })
    } else {
        ensure_few_elements(&to.dims)?;
        regroup_rows(rewriter, source, &from, &to)
    };
    replace(rewriter, op, value)
}

/// Moves the elements in the longest runs that never cross the end of a row. From `2x6` to `3x4` those are pairs:
///
/// ```text
/// [a a b b c c]      [a a b b]
/// [d d e e f f]  =>  [c c d d]
///                    [e e f f]
/// ```
fn regroup_rows(rewriter: &mut Rewriter<'_>, source: Value, from: &Vector, to: &Vector) -> Value {
    let ((old_outer, old_row), (new_outer, new_row)) =
        (from.dims.split_at(from.rank() - 1), to.dims.split_at(to.rank() - 1));
    let (old_length, new_length) = (old_row[0].size, new_row[0].size);
    let run = Dimension { size: greatest_common_divisor(old_length, new_length), ..new_row[0] };
    let mut old_rows = Parts::new(rewriter, source, old_outer.len());
    assemble(rewriter, to, new_outer.len(), |rewriter, position| {
        let start = build::number_of(position, new_outer) * new_length;
        let empty = build::poison(rewriter, new_row, to.element);
        (0..new_length).step_by(run.size as usize).fold(empty, |row, offset| {
            let (number, old_offset) = ((start + offset) / old_length, (start + offset) % old_length);
            let old = old_rows.at(rewriter, &build::position_of(number, old_outer));
            if run == Dimension::UNIT {
                let element = vector::extract(rewriter, old, &[old_offset]);
                return build::insert(rewriter, element, row, &[offset]);
            }
            let part = slices::take_run(rewriter, old, old_offset, run);
            slices::put_run(rewriter, part, row, offset)
        })
    })
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
