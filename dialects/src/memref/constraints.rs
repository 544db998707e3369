//! The types and attributes that several ops ask for.

use isopass_ir::def::{AttrConstraint, TypeConstraint};
use isopass_ir::{Attr, Context, Type, TypeKind};

pub(super) const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ctx, ty| matches!(ctx.type_kind(ty), TypeKind::MemRef { .. }));
pub(super) const MEMREF: TypeConstraint = TypeConstraint::new("a memref", is_memref);
pub(super) const STRIDED: TypeConstraint =
    TypeConstraint::new("a strided memref", |ctx, ty| ctx.strides_and_offset(ty).is_some());

pub(super) fn is_memref(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
}

/// The element type of a memref with one dimension.
pub(super) fn flat_element(ctx: &Context, ty: Type) -> Option<Type> {
    match ctx.type_kind(ty) {
        TypeKind::MemRef { shape, element, .. } if shape.len() == 1 => Some(*element),
        _ => None,
    }
}

/// The element type of a ranked memref.
#[inline]
pub(super) fn element(ctx: &Context, ty: Type) -> Option<Type> {
    match ctx.type_kind(ty) {
        TypeKind::MemRef { element, .. } => Some(*element),
        _ => None,
    }
}

/// The value of an integer attribute of this type.
pub(super) fn int_of(ctx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    ctx.as_i64(attr).filter(|_| ctx.attr_type(attr) == Some(ty))
}

pub(super) fn is_power_of_two(number: i64) -> bool {
    number > 0 && number.count_ones() == 1
}

pub(super) fn power_of_two_i64() -> AttrConstraint {
    AttrConstraint::of_type("an i64 that is a power of two", "i64", |ctx, attr| {
        int_of(ctx, attr, Type::I64).is_some_and(is_power_of_two)
    })
}
