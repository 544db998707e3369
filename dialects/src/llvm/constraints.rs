//! What the operands, results and properties of the dialect's ops must be.

use isopass_ir::def::{AttrConstraint, TypeConstraint};
use isopass_ir::{Attr, Context, Type};

use super::{
    AccessGroup, AliasScope, ArrayType, FunctionType, PointerType, StructType, TargetType, TbaaTag,
    VectorShape, is_compatible_outer_type, is_first_class, is_float_type,
};

type Types = TypeConstraint;

pub(super) const I8: Types = Types::exactly("i8");
pub(super) const I32: Types = Types::exactly("i32");
pub(super) const TOKEN: Types = Types::exactly("!llvm.token");
pub(super) const DEFAULT_POINTER: Types = Types::exactly("!llvm.ptr");

pub(super) const LLVM_TYPE: Types = Types::new("a type that LLVM has", is_compatible_outer_type);
pub(super) const FIRST_CLASS: Types = Types::new("an LLVM type that has values", |ctx, ty| {
    is_compatible_outer_type(ctx, ty) && is_first_class(ctx, ty)
});
pub(super) const LOADABLE: Types = Types::new("an LLVM type with a size", is_loadable);
pub(super) const AGGREGATE: Types = Types::new("an LLVM struct or array", is_aggregate);
pub(super) const NON_AGGREGATE: Types = Types::new("an LLVM type that is no struct or array", |ctx, ty| {
    is_compatible_outer_type(ctx, ty) && !is_aggregate(ctx, ty)
});

pub(super) const INTEGER: Types = Types::new("a signless integer", is_integer);
pub(super) const FLOAT: Types = Types::new("a float that LLVM has", is_float_type);
pub(super) const POINTER: Types = Types::new("an LLVM pointer", is_pointer);

pub(super) const BOOLS: Types = Types::new("i1 or a vector of it", |ctx, ty| scalar_of(ctx, ty) == Type::I1);
pub(super) const INTEGERS: Types =
    Types::new("a signless integer or a vector of them", |ctx, ty| is_integer(ctx, scalar_of(ctx, ty)));
pub(super) const FLOATS: Types = Types::new("a float that LLVM has, or a vector of them", |ctx, ty| {
    is_float_type(ctx, scalar_of(ctx, ty))
});
pub(super) const POINTERS: Types = Types::new("an LLVM pointer or a vector of them", |ctx, ty| {
    is_pointer(ctx, ty) || is_vector_of(ctx, ty, is_pointer)
});

pub(super) const VECTOR: Types =
    Types::new("a vector that LLVM has", |ctx, ty| VectorShape::of(ctx, ty).is_some());
pub(super) const MASK: Types =
    Types::new("a vector of i1", |ctx, ty| is_vector_of(ctx, ty, |_, element| element == Type::I1));
pub(super) const INTEGER_VECTOR: Types =
    Types::new("a vector of signless integers", |ctx, ty| is_vector_of(ctx, ty, is_integer));
pub(super) const FLOAT_VECTOR: Types =
    Types::new("a vector of floats", |ctx, ty| is_vector_of(ctx, ty, is_float_type));
pub(super) const POINTER_VECTOR: Types =
    Types::new("a vector of LLVM pointers", |ctx, ty| is_vector_of(ctx, ty, is_pointer));

/// The element of a vector that LLVM has, or else the type itself.
#[inline]
pub(super) fn scalar_of(ctx: &Context, ty: Type) -> Type {
    VectorShape::of(ctx, ty).map_or(ty, |vector| vector.element)
}

#[inline]
pub(super) fn is_integer(ctx: &Context, ty: Type) -> bool {
    ctx.is_signless_int(ty)
}

#[inline]
pub(super) fn is_pointer(ctx: &Context, ty: Type) -> bool {
    PointerType::is(ctx, ty)
}

fn is_vector_of(ctx: &Context, ty: Type, test: fn(&Context, Type) -> bool) -> bool {
    VectorShape::of(ctx, ty).is_some_and(|vector| test(ctx, vector.element))
}

fn is_aggregate(ctx: &Context, ty: Type) -> bool {
    StructType::is(ctx, ty) || ArrayType::is(ctx, ty)
}

fn is_loadable(ctx: &Context, ty: Type) -> bool {
    is_pointer(ctx, ty)
        || (FIRST_CLASS.accepts(ctx, ty)
            && StructType::of(ctx, ty).is_none_or(|it| it.body().is_some())
            && TargetType::of(ctx, ty).is_none_or(|it| it.fits_in_memory(ctx)))
}

type Attrs = AttrConstraint;

pub(super) const LLVM_FUNCTION_TYPE: Attrs = Attrs::new("an LLVM function type", |ctx, attr| {
    ctx.as_type(attr).is_some_and(|ty| FunctionType::is(ctx, ty))
});
pub(super) const ANY_INTEGER: Attrs = Attrs::new("an integer", |ctx, attr| ctx.as_int(attr).is_some());
pub(super) const ADDRESS_SPACE: Attrs = Attrs::of_type("an i32 that is not negative", "i32", |ctx, attr| {
    Attrs::I32.accepts(ctx, attr) && ctx.as_i64(attr).is_some_and(|space| space >= 0)
});
pub(super) const STRINGS: Attrs =
    Attrs::new("an array of strings", |ctx, attr| is_array_of(ctx, attr, |it| ctx.as_string(it).is_some()));
pub(super) const ACCESS_GROUP_LIST: Attrs = Attrs::new("an array of access groups", |ctx, attr| {
    is_array_of(ctx, attr, |it| AccessGroup::is(ctx, it))
});
pub(super) const SCOPE_LIST: Attrs =
    Attrs::new("an array of alias scopes", |ctx, attr| is_array_of(ctx, attr, |it| AliasScope::is(ctx, it)));
pub(super) const TBAA_LIST: Attrs =
    Attrs::new("an array of TBAA tags", |ctx, attr| is_array_of(ctx, attr, |it| TbaaTag::is(ctx, it)));

pub(super) fn is_array_of(ctx: &Context, attr: Attr, test: impl FnMut(Attr) -> bool) -> bool {
    ctx.as_array(attr).is_some_and(|elements| elements.iter().copied().all(test))
}
