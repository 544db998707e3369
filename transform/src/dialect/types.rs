//! The types of handles.

use isopass_ir::def::{TypeConstraint, TypeDef, TypeKey};
use isopass_ir::{Attr, AttrKind, Context, Ident, Type, TypeKind, define_type};

/// `!transform.any_op` and `!transform.op<"name">`.
pub const OP_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to ops", |ctx, ty| Kind::of(ctx, ty) == Some(Kind::Ops));
/// `!transform.any_value`.
pub const VALUE_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to values", |ctx, ty| Kind::of(ctx, ty) == Some(Kind::Values));
/// `!transform.any_param`, `!transform.param<type>`, `!transform.type` and `!transform.affine_map`.
pub const PARAM: TypeConstraint =
    TypeConstraint::new("a parameter", |ctx, ty| Kind::of(ctx, ty) == Some(Kind::Params));
/// A handle to ops or to values, or a parameter.
pub const ANY_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle or a parameter", |ctx, ty| Kind::of(ctx, ty).is_some());

/// It has a definition if the `pdl` dialect was loaded.
const PDL_OPERATION: TypeKey = TypeKey::new("pdl.operation");

define_type! { struct AnyOp("transform.any_op") {} }
define_type! { struct AnyValue("transform.any_value") {} }
define_type! { struct AnyParam("transform.any_param") {} }
define_type! { struct TypeParam("transform.type") {} }
define_type! { struct AffineMapParam("transform.affine_map") {} }
define_type! { struct NamedOp("transform.op") { name: Ident } }
define_type! {
    struct IntParam("transform.param") { ty: Type }
    .verify(|ctx, param| match ctx.int_width(param.ty()) {
        Some(_) => Ok(()),
        None => Err("!transform.param takes an integer type".into()),
    })
}

pub(super) fn definitions() -> [TypeDef; 7] {
    [
        AnyOp::definition(),
        NamedOp::definition(),
        AnyValue::definition(),
        AnyParam::definition(),
        IntParam::definition(),
        TypeParam::definition(),
        AffineMapParam::definition(),
    ]
}

/// What a handle lists.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Kind {
    Ops,
    Values,
    Params,
}

impl Kind {
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        Some(match HandleType::of(ctx, ty)? {
            HandleType::AnyOp | HandleType::Op(_) => Self::Ops,
            HandleType::AnyValue => Self::Values,
            _ => Self::Params,
        })
    }
}

/// Whether two lists have one length, and the same kind of handle at each place.
pub(crate) fn same_kinds(
    ctx: &Context,
    a: impl IntoIterator<Item = Type>,
    b: impl IntoIterator<Item = Type>,
) -> bool {
    a.into_iter().map(|ty| Kind::of(ctx, ty)).eq(b.into_iter().map(|ty| Kind::of(ctx, ty)))
}

#[derive(Clone, Copy)]
pub(crate) enum HandleType {
    AnyOp,
    Op(Ident),
    AnyValue,
    AnyParam,
    IntParam(Type),
    TypeParam,
    AffineMapParam,
}

impl HandleType {
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        if let TypeKind::Opaque(opaque) = ctx.type_kind(ty) {
            // Older scripts use this for any op.
            return (ctx.bytes(opaque.dialect()) == b"pdl" && opaque.data() == b"operation")
                .then_some(Self::AnyOp);
        }
        Some(match ty {
            _ if AnyOp::is(ctx, ty) || PDL_OPERATION.params_of(ctx, ty).is_some() => Self::AnyOp,
            _ if let Some(handle) = NamedOp::of(ctx, ty) => Self::Op(handle.name()),
            _ if AnyValue::is(ctx, ty) => Self::AnyValue,
            _ if AnyParam::is(ctx, ty) => Self::AnyParam,
            _ if let Some(param) = IntParam::of(ctx, ty) => Self::IntParam(param.ty()),
            _ if TypeParam::is(ctx, ty) => Self::TypeParam,
            _ if AffineMapParam::is(ctx, ty) => Self::AffineMapParam,
            _ => return None,
        })
    }

    pub(crate) fn admits_param(self, ctx: &Context, param: Attr) -> bool {
        match (self, ctx.attr_kind(param)) {
            (Self::IntParam(wanted), AttrKind::Int { ty, .. }) => *ty == wanted,
            (Self::AnyParam, _)
            | (Self::TypeParam, AttrKind::Type(_))
            | (Self::AffineMapParam, AttrKind::AffineMap(_)) => true,
            _ => false,
        }
    }
}
