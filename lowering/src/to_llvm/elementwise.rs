//! Arithmetic on scalars and vectors. A vector of several dimensions is an array of rows, each of which gets its own ops.

use isopass_dialects::llvm;
use isopass_ir::{Body, Context, MatchResult, Op, Rewriter, Shape, Type, TypeKind, TypeList, Value, ensure};
use isopass_passes::conversion::{Converter, Values};

use super::emit;

/// An op on a vector with more rows than this is left alone.
const MAX_ROWS: i64 = 1 << 16;

/// Replaces an op on numbers, or on vectors of them. `build` gets converted operands and result types, which are
/// scalars or vectors of one dimension, and gives the results.
///
/// # Errors
/// If LLVM cannot compute with one of the op's types.
pub fn elementwise<const RESULTS: usize>(
    cx: &mut Converter<'_>,
    op: Op,
    build: impl Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> [Value; RESULTS],
) -> MatchResult {
    ensure_computable(cx, op)?;
    if has_rows(cx.ctx(), cx.ty(cx.result(op, 0))) {
        return by_rows(cx, op, |rewriter, operands, types| {
            Values::from_slice(&build(rewriter, operands, types))
        });
    }
    let (types, operands) = (converted_results(cx, op)?, cx.converted_operands(op)?);
    let results = build(cx, &operands, &types);
    cx.replace_converted(op, &results);
    Ok(())
}

/// Refuses tensors, and floats such as `f8E5M2`, which LLVM can only hold as integers.
#[inline]
pub(super) fn ensure_computable(body: &Body, op: Op) -> MatchResult {
    let ctx = body.ctx();
    let is_number = |ty| ctx.storage_width(ty).is_some() || ty == Type::F32 || llvm::is_float_type(ctx, ty);
    let is_computable = |ty| {
        is_number(ty) || matches!(*ctx.type_kind(ty), TypeKind::Vector { element, .. } if is_number(element))
    };
    let all_are = body.operand_types(op).chain(body.result_types(op)).all(is_computable);
    ensure(all_are, "LLVM has no arithmetic on one of its types")
}

/// Whether it is a vector of several dimensions.
#[inline]
pub(super) fn has_rows(ctx: &Context, ty: Type) -> bool {
    ctx.element_type(ty).is_some()
        && matches!(ctx.type_kind(ty), TypeKind::Vector { shape, .. } if shape.len() > 1)
}

/// Replaces an op whose operands and results are all vectors of one shape, a row at a time.
pub(super) fn by_rows(
    cx: &mut Converter<'_>,
    op: Op,
    build: impl Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> Values,
) -> MatchResult {
    let mut sizes = Shape::from_slice(cx.ctx().shape(cx.ty(cx.result(op, 0))).ok_or("it gives no vector")?);
    sizes.pop();
    let rows = sizes.iter().fold(1_i64, |rows, &size| rows.saturating_mul(size));
    ensure(rows <= MAX_ROWS, "its vectors have too many rows to unroll")?;
    let (types, operands) = (converted_results(cx, op)?, cx.converted_operands(op)?);

    let mut position = Shape::from_elem(0, sizes.len());
    let row_types: TypeList = types.iter().filter_map(|&ty| llvm::type_at(cx.ctx(), ty, &position)).collect();
    let mut results: Values = types.iter().map(|&ty| emit::poison(cx, ty)).collect();
    for _ in 0..rows {
        let operand_rows: Values =
            operands.iter().map(|&operand| emit::extract(cx, operand, &position)).collect();
        for (result, row) in results.iter_mut().zip(build(cx, &operand_rows, &row_types)) {
            *result = emit::insert(cx, *result, row, &position);
        }
        step(&mut position, &sizes);
    }
    cx.replace_converted(op, &results);
    Ok(())
}

/// Goes to the next position in row-major order.
fn step(position: &mut [i64], sizes: &[i64]) {
    for (index, &size) in position.iter_mut().zip(sizes).rev() {
        *index = (*index + 1) % size;
        if *index != 0 {
            return;
        }
    }
}

fn converted_results(cx: &Converter<'_>, op: Op) -> Result<TypeList, isopass_ir::NoMatch> {
    cx.result_types(op).map(|ty| cx.converted_type(ty)).collect()
}
