//! Inputs that are known: a payload uses the one value of a filled tensor or a splat, and a constant is transposed.

use isopass_dialects::arith;
use isopass_dialects::linalg::{Fill, Generic, Structured};
use isopass_dialects::tensor::{Ranked, constants};
use isopass_ir::{
    Attr, AttrKind, Body, Context, DenseElements, MatchResult, Op, Rewriter, Shape, Type, Value, ensure,
};
use smallvec::SmallVec;

use super::MOST_OPERANDS;
use crate::linalg::slots::Signature;

/// Leaves the input unused, for another pattern to drop.
pub(super) fn inline_fills(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let filling = |(input, &element): (Value, &Value)| {
        let value = Fill::defining(rewriter, input)?.value();
        (rewriter.is_used(element) && rewriter.ty(value) == rewriter.ty(element)).then_some((element, value))
    };
    let known: SmallVec<[_; 2]> =
        this.inputs().zip(rewriter.args(this.payload())).filter_map(filling).collect();
    ensure(!known.is_empty(), "the payload uses no filled input")?;
    known.into_iter().for_each(|(element, value)| rewriter.replace_uses(element, value));
    Ok(())
}

pub(super) fn inline_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let inputs = Generic::new(rewriter, op).inputs();
    ensure(inputs.len() <= MOST_OPERANDS, "the op has too many operands")?;
    let without = |(number, input)| {
        let scalar = one_number(rewriter, input)?;
        let mut signature = Signature::of(rewriter, op);
        let element = signature.inputs.remove(number).element;
        let suits = rewriter.ctx().attr_type(scalar) == Some(rewriter.ty(element));
        (suits && signature.is_valid(rewriter)).then_some((signature, element, scalar))
    };
    let (signature, element, scalar) =
        inputs.enumerate().find_map(without).ok_or("no input is a splat that the loops can do without")?;
    ensure(Structured::new(rewriter, op).is_on_tensors(), "the op does not work on tensors")?;
    let value = arith::constant(rewriter, scalar);
    rewriter.replace_uses(element, value);
    signature.install(rewriter, op);
    Ok(())
}

/// The number that a constant is, or has throughout, if `arith.constant` can hold it.
fn one_number(body: &Body, value: Value) -> Option<Attr> {
    let (ctx, constant) = (body.ctx(), body.constant(value)?);
    let scalar = constants::splat_element(ctx, constant).unwrap_or(constant);
    let is_scalar = matches!(ctx.attr_kind(scalar), AttrKind::Int { .. } | AttrKind::Float { .. });
    (is_scalar && is_arith_number(ctx, ctx.attr_type(scalar)?)).then_some(scalar)
}

fn is_arith_number(ctx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ctx.is_signless_int(ty) || ctx.float_format(ty).is_some()
}

/// Replaces an op that only permutes the dimensions of a constant.
pub(super) fn transpose(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (this, ctx) = (Structured::new(rewriter, op), rewriter.ctx());
    ensure(this.operands().len() == 2 && rewriter.results(op).len() == 1, "the op has other operands")?;
    let (input, result) = (rewriter.operand(op, 0), rewriter.result(op, 0));
    let dense = rewriter.constant(input).and_then(|constant| ctx.as_dense(constant));
    let bytes = dense.and_then(DenseElements::bytes).ok_or("the input is no dense constant")?;
    ensure(rewriter.has_one_use(input), "the constant has other uses")?;
    let (payload, end) = (this.payload(), this.terminator());
    let only_moves =
        rewriter.first_op(payload) == Some(end) && rewriter.operand(end, 0) == rewriter.args(payload)[0];
    ensure(only_moves, "the payload computes something")?;
    let maps = this.indexing_maps();
    let (read, written) =
        maps[0].permutation().zip(maps[1].permutation()).ok_or("a map is no permutation")?;
    drop(maps);
    let from = Ranked::new(ctx, rewriter.ty(input)).ok_or("the input is no tensor")?.shape;
    let (ty, to) = (rewriter.ty(result), Ranked::of(rewriter, result));
    ensure(to.is_static() && !to.shape.contains(&0) && !from.contains(&0), "a size is dynamic or 0")?;
    ensure(is_arith_number(ctx, to.element), "the elements are no plain numbers")?;

    let moved = if dense.is_some_and(DenseElements::is_splat) {
        bytes.to_vec()
    } else {
        // How many bytes of the input lie between two points that are neighbours along each loop.
        let (mut strides, mut stride) = (Shape::from_elem(0, read.len()), bytes.len() as i64);
        for (&position, &size) in read.iter().zip(from) {
            stride /= size;
            strides[position] = stride;
        }
        let strides: Shape = written.iter().map(|&position| strides[position]).collect();
        gather(bytes, stride as usize, to.shape, &strides)
    };
    let dense = DenseElements::from_bytes(ctx, ty, moved).ok_or("the result has other elements")?;
    let constant = ctx.intern_attr(AttrKind::Dense(dense));
    let value = arith::constant(rewriter, constant);
    rewriter.replace_op(op, &[value]);
    Ok(())
}

/// The elements of `width` bytes each that a strided view of this shape sees, in row-major order.
fn gather(bytes: &[u8], width: usize, shape: &[i64], strides: &[i64]) -> Vec<u8> {
    let (mut gathered, mut indices, mut offset) = (Vec::with_capacity(bytes.len()), vec![0; shape.len()], 0);
    while gathered.len() < bytes.len() {
        gathered.extend_from_slice(&bytes[offset as usize..][..width]);
        for ((index, &size), &stride) in indices.iter_mut().zip(shape).zip(strides).rev() {
            (*index, offset) = (*index + 1, offset + stride);
            if *index < size {
                break;
            }
            (*index, offset) = (0, offset - size * stride);
        }
    }
    gathered
}
