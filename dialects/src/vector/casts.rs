//! `bitcast` and `type_cast`.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Context, Fold, Shape, Type, TypeKind, ops};

use super::constants::{Elements, collect};
use super::types::{MEMREF, VECTOR, Vector, bit_width};
use crate::memref;
use crate::tensor::producer;

const STATIC_MEMREF: TypeConstraint = TypeConstraint::new(
    "a memref with a static shape",
    |ctx, ty| matches!(ctx.type_kind(ty), TypeKind::MemRef { shape, .. } if shape.iter().all(|&size| size >= 0)),
);

ops! {
    /// Reads the bits of the last dimension as elements of another type.
    pub op Bitcast = "vector.bitcast" {
        operand source: VECTOR;
        result result: VECTOR;
        .pure()
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify_bitcast)
        .fold(|cast, constants| fold_bitcast(cast, constants[0]))
    }

    /// Views a memref of scalars as one of vectors.
    pub op TypeCast = "vector.type_cast" {
        operand memref: STATIC_MEMREF;
        result result: MEMREF;
        .pure()
        .format("$memref attr-dict `:` type($memref) `to` type($result)")
        .verify(verify_type_cast)
    }
}

fn verify_bitcast(cast: Bitcast<'_>) -> Verdict {
    let [from, to] = [cast.source(), cast.result()].map(|value| {
        let vector = Vector::of(cast.body, value);
        let mut leading = vector.shape();
        let row_bits = i128::from(leading.pop().unwrap_or(1)) * bit_width(cast.ctx(), vector.element);
        ((vector.rank(), leading), row_bits)
    });
    cast.require(from.0 == to.0, "can change only the size of the last dimension")?;
    cast.require(from.1 == to.1, "must keep the number of bits in the last dimension")
}

fn fold_bitcast(cast: Bitcast<'_>, constant: Option<Attr>) -> Fold {
    let ty = cast.type_of(cast.result());
    if cast.type_of(cast.source()) == ty {
        return cast.source().into();
    }
    match producer(&cast, cast.source(), Bitcast::of).map(Bitcast::source) {
        Some(original) if cast.type_of(original) == ty => original.into(),
        Some(original) if original != cast.source() => {
            Fold::update(move |body, op| body.set_operand(op, Bitcast::SOURCE, original))
        }
        _ => constant.and_then(|constant| widened_splat(cast.ctx(), constant, ty)).into(),
    }
}

/// A splat whose elements each repeat the bits of a narrower one. That is the same in either byte order.
fn widened_splat(ctx: &Context, constant: Attr, ty: Type) -> Option<Attr> {
    let splat = ctx.as_dense(constant).filter(|dense| dense.is_splat())?;
    let (narrow, wide) = (ctx.element_type(splat.ty())?, ctx.element_type(ty)?);
    let bytes = Elements::of(ctx, constant)?.get(0);
    if (narrow, wide) == (Type::F16, Type::F32) {
        return collect(ctx, ty, [bytes; 2].into_iter());
    }
    let integer_width = |ty| ctx.int_width(ty).filter(|_| ty != Type::INDEX).map(|width| width as usize);
    let (narrow, wide) = (integer_width(narrow)?, integer_width(wide)?);
    (narrow < wide && wide.is_multiple_of(narrow)).then_some(())?;
    let mut repeated = vec![0u8; wide.div_ceil(8)];
    for (bit, source_bit) in (0..wide).zip((0..narrow).cycle()) {
        repeated[bit / 8] |= ((bytes[source_bit / 8] >> (source_bit % 8)) & 1) << (bit % 8);
    }
    Some(ctx.dense_ints_attr(ty, &[Int::from_le_bytes(wide as u32, &repeated)]))
}

fn verify_type_cast(cast: TypeCast<'_>) -> Verdict {
    let ctx = cast.ctx();
    let [from, to] = [cast.memref(), cast.result()].map(|value| memref::Ranked::of(cast.body, value));
    let is_dense = |memref: memref::Ranked<'_>| {
        let strides = |memref: memref::Ranked<'_>| ctx.strides_and_offset(memref.intern(ctx));
        strides(memref) == strides(memref::Ranked { layout: None, ..memref })
    };
    cast.require(is_dense(from) && is_dense(to), "needs memrefs with the identity layout")?;
    cast.require(from.memory_space == to.memory_space, "cannot change the memory space")?;
    let scalars = |memref: memref::Ranked<'_>| match Vector::new(ctx, memref.element) {
        Some(vector) => (memref.shape.iter().copied().chain(vector.shape()).collect(), vector.element),
        None => (Shape::from_slice(memref.shape), memref.element),
    };
    cast.require(
        scalars(from) == scalars(to),
        "must keep the scalar type, and the shape of memref and vector together",
    )
}
