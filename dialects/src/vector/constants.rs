//! Rearranging the elements of constants. A splat stays a splat.

use isopass_ir::num::Int;
use isopass_ir::{Attr, AttrKind, Context, DenseElements, Type};

use super::position::Window;
use super::types::{Vector, vector_type};
use crate::tensor::constants::{from_elements, resized_splat};
use crate::ub::{PoisonAttr, is_poison};

/// Each step of a chain of insertions makes a whole new constant, so larger ones are left alone.
const MAX_OVERWRITTEN: usize = 1024;

/// A constant of more elements is overwritten only if that does not leave two of them.
pub(super) const MAX_COPIED: usize = 256;

pub(super) fn poison(ctx: &Context) -> Attr {
    PoisonAttr::get(ctx)
}

/// Poison, or a splat, under another type. No rearrangement changes those.
pub(super) fn uniform(ctx: &Context, constant: Attr, ty: Type) -> Option<Attr> {
    if is_poison(ctx, constant) { Some(constant) } else { resized_splat(ctx, constant, ty) }
}

/// The vector of these scalars, or the splat of the only one.
pub(super) fn from_scalars(ctx: &Context, ty: Type, scalars: &[Attr]) -> Option<Attr> {
    from_elements(ctx, ty, scalars).or_else(|| {
        let element = ctx.element_type(ty)?;
        let integers: Option<Vec<Attr>> = scalars.iter().map(|&it| as_integer(ctx, it, element)).collect();
        from_elements(ctx, ty, &integers?)
    })
}

/// An integer may come as an attribute of another type, as from `llvm.mlir.constant(1 : index) : i64`. This gives it
/// its own, unless that takes a choice between two ways of extending it.
fn as_integer(ctx: &Context, scalar: Attr, ty: Type) -> Option<Attr> {
    let width = ctx.int_width(ty).filter(|_| ty != Type::INDEX)?;
    let bits = match ctx.attr_kind(scalar) {
        AttrKind::Int { value, .. } if value.width() >= width || !value.is_negative() => {
            value.zext_or_trunc(width)
        }
        _ => {
            ctx.float_format(ctx.attr_type(scalar)?).filter(|format| format.width() == width)?;
            Int::from_u128(width, ctx.as_float(scalar)?.bits())
        }
    };
    Some(ctx.int_attr(ty, bits))
}

/// The stored bytes of a dense constant, element by element.
#[derive(Clone, Copy)]
pub(super) struct Elements<'c> {
    bytes: &'c [u8],
    element_size: usize,
}

impl<'c> Elements<'c> {
    pub(super) fn of(ctx: &'c Context, constant: Attr) -> Option<Self> {
        let dense = ctx.as_dense(constant)?;
        let stored = if dense.is_splat() { 1 } else { ctx.element_count(dense.ty())? as usize };
        let bytes = dense.bytes()?;
        Some(Self { bytes, element_size: bytes.len().checked_div(stored)? })
    }

    fn is_splat(self) -> bool {
        self.bytes.len() == self.element_size
    }

    pub(super) fn get(self, flat: usize) -> &'c [u8] {
        if self.is_splat() {
            self.bytes
        } else {
            &self.bytes[flat * self.element_size..][..self.element_size]
        }
    }
}

/// The constant with these elements.
pub(super) fn collect<'c>(ctx: &Context, ty: Type, elements: impl Iterator<Item = &'c [u8]>) -> Option<Attr> {
    let dense = DenseElements::from_bytes(ctx, ty, elements.flatten().copied().collect())?;
    Some(ctx.intern_attr(AttrKind::Dense(dense)))
}

/// The elements of a constant that lie in a window, as a vector of type `ty`.
pub(super) fn read(ctx: &Context, constant: Attr, window: &Window, ty: Type) -> Option<Attr> {
    resized_splat(ctx, constant, ty).or_else(|| {
        let elements = Elements::of(ctx, constant)?;
        let shape = ctx.shape(ctx.attr_type(constant)?)?;
        collect(ctx, ty, window.flat_indices(shape).map(|flat| elements.get(flat)))
    })
}

/// The constant `dest` with a scalar or a vector written into a window.
pub(super) fn overwrite(ctx: &Context, dest: Attr, window: &Window, part: Attr) -> Option<Attr> {
    let ty = ctx.attr_type(dest)?;
    let vector = Vector::new(ctx, ty)?;
    let count = vector.fixed_count()?;
    let part = match ctx.as_dense(part) {
        Some(_) => part,
        None => from_scalars(ctx, vector_type(ctx, &[], vector.element), &[part])?,
    };
    let (old, new) = (Elements::of(ctx, dest)?, Elements::of(ctx, part)?);
    if old.is_splat() && old.bytes == new.bytes {
        return Some(dest);
    } else if count > MAX_OVERWRITTEN {
        return None;
    }
    let mut all: Vec<&[u8]> = (0..count).map(|flat| old.get(flat)).collect();
    for (number, flat) in window.flat_indices(&vector.shape()).enumerate() {
        all[flat] = new.get(number);
    }
    collect(ctx, ty, all.into_iter())
}
