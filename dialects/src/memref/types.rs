//! Memref types, and the checks on them that several verifiers make.

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, AttrKind, Body, Context, DYNAMIC, OpRef, Shape, Type, TypeKind, Value};

use crate::shaped::count_dynamic;

/// The parts of a ranked memref type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ranked<'a> {
    /// The size of each dimension.
    pub shape: &'a [i64],
    /// The type of the elements.
    pub element: Type,
    /// The layout, unless it is the identity.
    pub layout: Option<Attr>,
    /// The memory space, unless it is the default.
    pub memory_space: Option<Attr>,
}

impl<'a> Ranked<'a> {
    /// The parts of a type, if it is a ranked memref.
    #[inline]
    pub fn new(ctx: &'a Context, ty: Type) -> Option<Self> {
        match *ctx.type_kind(ty) {
            TypeKind::MemRef { ref shape, element, layout, memory_space } => {
                Some(Self { shape, element, layout, memory_space })
            }
            _ => None,
        }
    }

    /// The type of a value that its op's definition constrains to be a ranked memref.
    #[inline]
    #[track_caller]
    pub fn of(body: &'a Body, value: Value) -> Self {
        Self::new(body.ctx(), body.ty(value)).expect("the definition asks for a ranked memref")
    }

    /// Whether the layout is the identity, which for rank 1 may be spelled `strided<[1]>`.
    pub fn is_plain(self, ctx: &Context) -> bool {
        self.layout.is_none_or(|layout| {
            matches!(ctx.attr_kind(layout), AttrKind::Strided { strides, offset: 0 } if **strides == [1])
        })
    }

    /// The type with these parts.
    pub fn intern(self, ctx: &Context) -> Type {
        let Self { shape, element, layout, memory_space } = self;
        ctx.intern_type(TypeKind::MemRef { shape: shape.into(), element, layout, memory_space })
    }

    /// Where its elements lie, if it is strided.
    pub fn geometry(self, ctx: &Context) -> Option<Geometry> {
        Geometry::of(ctx, self.intern(ctx))
    }
}

/// Where the elements of a strided memref lie. Any number may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq)]
pub struct Geometry {
    /// How many elements into the buffer the first lies.
    pub offset: i64,
    /// The size of each dimension.
    pub sizes: Shape,
    /// How many elements apart the neighbours in each dimension lie.
    pub strides: Shape,
}

impl Geometry {
    /// That of a type, if it is a strided memref.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let (strides, offset) = ctx.strides_and_offset(ty)?;
        Some(Self { offset, sizes: ctx.shape(ty)?.into(), strides })
    }

    /// The offset, the sizes, and then the strides.
    pub fn numbers(&self) -> impl Iterator<Item = i64> {
        std::iter::once(self.offset).chain(self.sizes.iter().chain(&self.strides).copied())
    }

    /// With just these dimensions, in this order.
    pub fn select(&self, dimensions: &[usize]) -> Self {
        let [sizes, strides] =
            [&self.sizes, &self.strides].map(|all| dimensions.iter().map(|&at| all[at]).collect());
        Self { offset: self.offset, sizes, strides }
    }

    /// Whether no number is dynamic.
    pub fn is_static(&self) -> bool {
        self.numbers().all(|number| number != DYNAMIC)
    }

    /// The type with this geometry as a `strided<...>` layout, and the elements and memory space of `like`.
    pub fn to_type(&self, ctx: &Context, like: Ranked<'_>) -> Type {
        let layout =
            ctx.intern_attr(AttrKind::Strided { strides: self.strides.clone(), offset: self.offset });
        Ranked { shape: &self.sizes, layout: Some(layout), ..like }.intern(ctx)
    }
}

/// The memory space of a ranked or unranked memref.
pub(super) fn memory_space(ctx: &Context, ty: Type) -> Option<Attr> {
    match ctx.type_kind(ty) {
        TypeKind::MemRef { memory_space, .. } | TypeKind::UnrankedMemRef { memory_space, .. } => {
            *memory_space
        }
        _ => None,
    }
}

pub(super) fn check_same_space(op: &OpRef<'_>, source: Value, result: Value) -> Verdict {
    let [from, to] = [source, result].map(|value| memory_space(op.ctx(), op.type_of(value)));
    op.require(from == to, "cannot change the memory space")
}

pub(super) fn check_same_element(op: &OpRef<'_>, source: Value, result: Value) -> Verdict {
    let [from, to] = [source, result].map(|value| op.ctx().element_type(op.type_of(value)));
    op.require(from == to, "cannot change the element type")
}

pub(super) fn check_identity_layouts(op: &OpRef<'_>, source: Value, result: Value) -> Verdict {
    let is_plain =
        |value| Ranked::new(op.ctx(), op.type_of(value)).is_none_or(|memref| memref.is_plain(op.ctx()));
    op.require(is_plain(source), "needs a source with the identity layout")?;
    op.require(is_plain(result), "needs a result with the identity layout")
}

/// Checks that there is an operand for each `?` in the result's shape.
#[inline]
pub(super) fn check_size_operands(op: &OpRef<'_>, result: Value, given: usize) -> Verdict {
    let wanted = count_dynamic(Ranked::of(op.body, result).shape);
    op.require(given == wanted, format_args!("has {given} size operands for {wanted} dynamic sizes"))
}

/// The error for a result type other than the one that the operands imply.
#[cold]
pub(super) fn wrong_result(op: &OpRef<'_>, result: Value, wanted: Type, or_else: &str) -> Verdict {
    let [wanted, found] = [wanted, op.type_of(result)].map(|ty| op.ctx().type_to_string(ty));
    Err(op.error(format_args!("must give '{wanted}'{or_else}, but gives '{found}'")))
}
