//! Vector types, taken apart, and the constraints that several ops ask for.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::{Body, Context, OpRef, Shape, Type, TypeKind, Value};
use smallvec::SmallVec;

/// One dimension of a vector.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Dimension {
    /// How many elements it has, or has at least if it is scalable.
    pub size: i64,
    /// Whether the size is multiplied by `vector.vscale`, which is written `[4]`.
    pub is_scalable: bool,
}

/// The dimensions of a vector, outermost first.
pub type Dimensions = SmallVec<[Dimension; 4]>;

impl Dimension {
    /// The dimension of exactly one element.
    pub const UNIT: Self = Self::fixed(1);

    /// A dimension that is not scalable.
    pub const fn fixed(size: i64) -> Self {
        Self { size, is_scalable: false }
    }
}

/// The parts of a vector type.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Vector {
    /// Its dimensions.
    pub dims: Dimensions,
    /// The type of its elements.
    pub element: Type,
}

impl Vector {
    /// The parts of a type, if it is a vector.
    pub fn new(ctx: &Context, ty: Type) -> Option<Self> {
        let TypeKind::Vector { shape, scalable, element } = ctx.type_kind(ty) else { return None };
        let dims = shape.iter().zip(scalable).map(|(&size, &is_scalable)| Dimension { size, is_scalable });
        Some(Self { dims: dims.collect(), element: *element })
    }

    /// The parts of a value's type. A scalar counts as a vector with no dimensions.
    pub fn of(body: &Body, value: Value) -> Self {
        let ty = body.ty(value);
        Self::new(body.ctx(), ty).unwrap_or(Self { dims: Dimensions::new(), element: ty })
    }

    /// The type.
    pub fn intern(&self, ctx: &Context) -> Type {
        vector_type(ctx, &self.dims, self.element)
    }

    /// How many dimensions it has.
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// The sizes of its dimensions, scalable or not.
    pub fn shape(&self) -> Shape {
        self.dims.iter().map(|dim| dim.size).collect()
    }

    /// Whether any dimension is scalable.
    pub fn is_scalable(&self) -> bool {
        any_scalable(&self.dims)
    }

    /// How many elements it has, unless it is scalable or they are too many to count.
    pub fn fixed_count(&self) -> Option<usize> {
        let (count, scalable_dims) = capacity(&self.dims)?;
        usize::try_from(count).ok().filter(|_| scalable_dims == 0)
    }
}

pub(super) fn vector_type(ctx: &Context, dims: &[Dimension], element: Type) -> Type {
    let shape = dims.iter().map(|dim| dim.size).collect();
    let scalable = dims.iter().map(|dim| dim.is_scalable).collect();
    ctx.intern_type(TypeKind::Vector { shape, scalable, element })
}

/// The vector type, or the element's own if there are no dimensions.
pub(super) fn vector_or_scalar_type(ctx: &Context, dims: &[Dimension], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_type(ctx, dims, element) }
}

pub(super) fn any_scalable(dims: &[Dimension]) -> bool {
    dims.iter().any(|dim| dim.is_scalable)
}

/// The product of the sizes, and how often `vscale` multiplies it.
pub(super) fn capacity(dims: &[Dimension]) -> Option<(i64, usize)> {
    let product = dims.iter().try_fold(1i64, |product, dim| product.checked_mul(dim.size))?;
    Some((product, dims.iter().filter(|dim| dim.is_scalable).count()))
}

/// Whether both hold equally many elements on every machine.
pub(super) fn same_capacity(a: &[Dimension], b: &[Dimension]) -> bool {
    capacity(a).is_some_and(|of_a| Some(of_a) == capacity(b))
}

pub(super) fn is_vector(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::Vector { .. })
}

pub(super) fn is_int_or_index(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::Integer { .. } | TypeKind::Index)
}

pub(super) fn is_number(ctx: &Context, ty: Type) -> bool {
    is_int_or_index(ctx, ty) || ctx.float_format(ty).is_some()
}

/// How many bits an element takes. An `index`, or a dialect's pointer, has 64.
pub(super) fn bit_width(ctx: &Context, ty: Type) -> i128 {
    match *ctx.type_kind(ty) {
        TypeKind::Integer { width, .. } => width.into(),
        TypeKind::Float(format) => format.width().into(),
        TypeKind::Complex(part) => 2 * bit_width(ctx, part),
        _ => 64,
    }
}

/// Checks that two values are, or hold, scalars of one type.
pub(super) fn check_same_element(op: &OpRef<'_>, a: Value, b: Value) -> Verdict {
    let element = |value| op.ctx().element_type(op.type_of(value)).unwrap_or(op.type_of(value));
    op.require(element(a) == element(b), "mixes different element types")
}

/// Whether the type is a vector whose scalable flags, one for each dimension, and element type pass the test.
pub(super) fn is_vector_with(ctx: &Context, ty: Type, test: impl FnOnce(&[bool], Type) -> bool) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::Vector { scalable, element, .. } if test(scalable, *element))
}

pub(super) const VECTOR: TypeConstraint = TypeConstraint::new("a vector", is_vector);
pub(super) const NON_0D: TypeConstraint = TypeConstraint::new("a vector with a dimension", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, _| !scalable.is_empty())
});
pub(super) const FIXED: TypeConstraint = TypeConstraint::new("a vector that is not scalable", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, _| !scalable.contains(&true))
});
pub(super) const MASK: TypeConstraint = TypeConstraint::new("a vector of i1", |ctx, ty| {
    is_vector_with(ctx, ty, |_, element| element == Type::I1)
});
pub(super) const NON_0D_MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 with a dimension", |ctx, ty| {
        is_vector_with(ctx, ty, |scalable, element| !scalable.is_empty() && element == Type::I1)
    });
pub(super) const MEMREF: TypeConstraint =
    TypeConstraint::new("a ranked memref", |ctx, ty| matches!(ctx.type_kind(ty), TypeKind::MemRef { .. }));
pub(super) const MEMREF_OR_TENSOR: TypeConstraint =
    TypeConstraint::new("a ranked memref or tensor", is_ranked_memref_or_tensor);

pub(super) fn is_ranked_memref_or_tensor(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::MemRef { .. } | TypeKind::Tensor { .. })
}

/// `[1, 2]`, as opposed to `array<i64: 1, 2>`.
pub(super) const I64_LIST: AttrConstraint = AttrConstraint::new("an array of i64", |ctx, attr| {
    let is_i64 = |&entry| ctx.as_i64(entry).is_some() && ctx.attr_type(entry) == Some(Type::I64);
    ctx.as_array(attr).is_some_and(|entries| entries.iter().all(is_i64))
});

pub(super) const ALIGNMENT: AttrConstraint =
    AttrConstraint::of_type("an i64 that is a power of two", "i64", |ctx, attr| {
        let is_power_of_two = |number: i64| number > 0 && number.count_ones() == 1;
        ctx.attr_type(attr) == Some(Type::I64) && ctx.as_i64(attr).is_some_and(is_power_of_two)
    });
