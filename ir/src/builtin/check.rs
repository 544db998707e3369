//! Which types are well formed.

use super::Roles;
use super::{Attr, AttrKind, DYNAMIC, Opaque, Type, TypeKind};
use crate::Context;
use crate::num::Int;

impl TypeKind {
    /// Says what is wrong with the type's outermost level, if anything is. The parser checks every type;
    /// [`Context::intern_type`] does not.
    pub fn check(&self, ctx: &Context) -> Result<(), String> {
        match self {
            Self::Integer { width, .. } if *width > Int::MAX_WIDTH => {
                Err(format!("an integer type has at most {} bits", Int::MAX_WIDTH))
            }
            Self::Complex(element) => Container::Complex.check_element(ctx, *element),
            Self::Vector { shape, scalable, element } => {
                if scalable.len() != shape.len() {
                    return Err("a vector needs one scalable flag for each dimension".into());
                }
                if shape.iter().any(|&size| size <= 0) {
                    return Err("the sizes of a vector must be positive constants".into());
                }
                Container::Vector.check_element(ctx, *element)
            }
            Self::Tensor { shape, element, .. } => {
                check_sizes(shape)?;
                Container::Tensor.check_element(ctx, *element)
            }
            Self::UnrankedTensor { element } => Container::Tensor.check_element(ctx, *element),
            Self::MemRef { shape, element, layout, memory_space } => {
                check_sizes(shape)?;
                Container::MemRef.check_element(ctx, *element)?;
                layout.map_or(Ok(()), |layout| check_layout(ctx, layout, shape.len()))?;
                check_memory_space(ctx, *memory_space)
            }
            Self::UnrankedMemRef { element, memory_space } => {
                Container::MemRef.check_element(ctx, *element)?;
                check_memory_space(ctx, *memory_space)
            }
            _ => Ok(()),
        }
    }
}

/// A type that has an element type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Complex,
    Vector,
    Tensor,
    MemRef,
}

impl Container {
    pub(crate) fn check_element(self, ctx: &Context, element: Type) -> Result<(), String> {
        let allowed = match ctx.type_kind(element) {
            TypeKind::Integer { .. } | TypeKind::Float(_) => true,
            TypeKind::Index => self != Self::Complex,
            TypeKind::Complex(_) | TypeKind::Vector { .. } => matches!(self, Self::Tensor | Self::MemRef),
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => self == Self::MemRef,
            TypeKind::Structured(value) => match self {
                Self::Complex => false,
                Self::Vector => ctx.definition_of(value).roles().contains(Roles::VECTOR_ELEMENT),
                Self::Tensor => true,
                Self::MemRef => ctx.definition_of(value).roles().contains(Roles::MEMREF_ELEMENT),
            },
            TypeKind::Opaque(opaque) => {
                self == Self::Tensor || (self != Self::Complex && may_have_interfaces(ctx, opaque))
            }
            _ => false,
        };
        if allowed {
            return Ok(());
        }
        let container = match self {
            Self::Complex => "complex number",
            Self::Vector => "vector",
            Self::Tensor => "tensor",
            Self::MemRef => "memref",
        };
        Err(format!("'{}' cannot be the element type of a {container}", ctx.type_to_string(element)))
    }
}

/// Only its dialect knows where such a type or attribute may stand, so it gets the benefit of the doubt,
/// unless mlir-opt does not know the dialect either.
fn may_have_interfaces(ctx: &Context, opaque: &Opaque) -> bool {
    let dialect = ctx.bytes(opaque.dialect());
    super::is_upstream_dialect(dialect) || ctx.dialect(dialect).is_some()
}

fn check_sizes(shape: &[i64]) -> Result<(), String> {
    match shape.iter().find(|&&size| size < 0 && size != DYNAMIC) {
        Some(size) => Err(format!("a dimension cannot have the size {size}")),
        None => Ok(()),
    }
}

fn check_layout(ctx: &Context, layout: Attr, rank: usize) -> Result<(), String> {
    let dims = match ctx.attr_kind(layout) {
        AttrKind::AffineMap(map) => map.dims() as usize,
        AttrKind::Strided { strides, .. } => strides.len(),
        AttrKind::Structured(value) if ctx.definition_of(value).roles().contains(Roles::MEMREF_LAYOUT) => {
            rank
        }
        AttrKind::Opaque { opaque, .. } if may_have_interfaces(ctx, opaque) => rank,
        _ => return Err(format!("{} is not a memref layout", ctx.attr_to_string(layout))),
    };
    if dims == rank {
        Ok(())
    } else {
        Err(format!("the memref has rank {rank}, but its layout has rank {dims}"))
    }
}

fn check_memory_space(ctx: &Context, space: Option<Attr>) -> Result<(), String> {
    let Some(space) = space else { return Ok(()) };
    match ctx.attr_kind(space) {
        AttrKind::Int { .. }
        | AttrKind::String { .. }
        | AttrKind::Dictionary(_)
        | AttrKind::Enum { .. }
        | AttrKind::Structured(_) => Ok(()),
        AttrKind::Opaque { opaque, .. } if may_have_interfaces(ctx, opaque) => Ok(()),
        _ => Err(format!("{} cannot be a memory space", ctx.attr_to_string(space))),
    }
}
