//! Tensor types, and what two of them say together.

use isopass_ir::def::TypeConstraint;
use isopass_ir::{Attr, Body, Context, DYNAMIC, Shape, Type, TypeKind, Value};

use crate::shaped::all_compatible;

/// A ranked or unranked tensor.
pub const TENSOR: TypeConstraint = TypeConstraint::new("a tensor", is_tensor);
/// A ranked tensor.
pub const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked tensor", |ctx, ty| Ranked::new(ctx, ty).is_some());

/// Whether the type is a ranked or unranked tensor.
#[inline]
pub fn is_tensor(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
}

/// The parts of a ranked tensor type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Ranked<'c> {
    /// Its sizes.
    pub shape: &'c [i64],
    /// The type of its elements.
    pub element: Type,
    /// What follows the element type.
    pub encoding: Option<Attr>,
}

impl<'c> Ranked<'c> {
    /// Takes a type apart, if it is a ranked tensor.
    #[inline]
    pub fn new(ctx: &'c Context, ty: Type) -> Option<Self> {
        match ctx.type_kind(ty) {
            TypeKind::Tensor { shape, element, encoding } => {
                Some(Self { shape, element: *element, encoding: *encoding })
            }
            _ => None,
        }
    }

    /// The type of a value that is known to be a ranked tensor.
    #[inline]
    #[track_caller]
    pub fn of(body: &'c Body, value: Value) -> Self {
        Self::new(body.ctx(), body.ty(value)).expect("the value is a ranked tensor")
    }

    /// The type with these parts, but another shape.
    pub fn with_shape(self, ctx: &Context, shape: &[i64]) -> Type {
        ctx.intern_type(TypeKind::Tensor {
            shape: shape.into(),
            element: self.element,
            encoding: self.encoding,
        })
    }

    /// The number of dimensions.
    pub fn rank(self) -> usize {
        self.shape.len()
    }

    /// Whether no size is dynamic.
    pub fn is_static(self) -> bool {
        !self.shape.contains(&DYNAMIC)
    }
}

/// The ranked tensor type with no encoding.
pub fn tensor_type(ctx: &Context, shape: &[i64], element: Type) -> Type {
    Ranked { shape, element, encoding: None }.with_shape(ctx, shape)
}

/// Whether both are ranked tensors, and `from` says all that `to` does.
pub fn only_forgets(ctx: &Context, from: Type, to: Type) -> bool {
    let (Some(from), Some(to)) = (Ranked::new(ctx, from), Ranked::new(ctx, to)) else { return false };
    (from.element, from.encoding, from.rank()) == (to.element, to.encoding, to.rank())
        && from.shape.iter().zip(to.shape).all(|(&known, &kept)| known == kept || kept == DYNAMIC)
}

/// Whether two shaped types can have one shape at run time.
pub fn have_compatible_shapes(ctx: &Context, a: Type, b: Type) -> bool {
    ctx.shape(a).zip(ctx.shape(b)).is_none_or(|(a, b)| all_compatible(a, b))
}

/// The shape that has the static sizes of both, unless they contradict each other.
pub fn join_shapes(a: &[i64], b: &[i64]) -> Option<Shape> {
    all_compatible(a, b).then(|| a.iter().zip(b).map(|(&a, &b)| if a == DYNAMIC { b } else { a }).collect())
}

pub(super) fn element_of(ctx: &Context, tensor: Type) -> Option<Type> {
    ctx.element_type(tensor)
}
