//! Constants that are stored as a flat list of numbers: strings, and dense, sparse and resource elements.
//!
//! The type gives the nesting. In `array<2 x array<3 x i32>>`, member 1 is the same list from number 3 on.

use std::borrow::Cow;
use std::sync::Arc;

use isopass_dialects::llvm::VectorShape;
use isopass_ir::num::{Float, Int};
use isopass_ir::text::{Resource, ResourceSection};
use isopass_ir::{Attr, AttrKind, Context, Signedness, Type, TypeKind};

use super::{Aggregate, Constant, MOST_BYTES};
use crate::llvm_ir::writer::{Quoted, Writer};

pub(in crate::llvm_ir) struct Elements<'a> {
    /// Little-endian. If they are too few they repeat, as those of a splat do.
    bytes: Cow<'a, [u8]>,
    /// The type of a stored number. A complex number is two.
    scalar: Type,
    /// Its size in bytes.
    size: usize,
}

impl Elements<'_> {
    fn is_splat(&self) -> bool {
        self.bytes.len() == self.size
    }

    /// The bytes of `count` numbers from `first` on, or else all that repeat.
    fn stretch(&self, first: usize, count: usize) -> &[u8] {
        let (start, len) = (first.saturating_mul(self.size), count.saturating_mul(self.size));
        self.bytes.get(start..start.saturating_add(len)).unwrap_or(&self.bytes)
    }
}

/// How many numbers a type holds. A struct stands for a complex number, so it is flat.
fn scalar_count(ctx: &Context, mut ty: Type) -> usize {
    let mut count = 1_usize;
    while let Some(shape) = Aggregate::of(ctx, ty) {
        count = count.saturating_mul(shape.len());
        match shape {
            Aggregate::Struct(_) => break,
            _ => ty = shape.member_type(0),
        }
    }
    count
}

/// The type of the numbers in an element, their size, and how many they are.
fn storage(ctx: &Context, element: Type) -> Option<(Type, usize, usize)> {
    let (scalar, parts) = match *ctx.type_kind(element) {
        TypeKind::Complex(part) => (part, 2),
        _ => (element, 1),
    };
    let width =
        ctx.float_format(scalar).map(|format| format.width()).or_else(|| ctx.storage_width(scalar))?;
    (width > 0).then_some((scalar, width.div_ceil(8) as usize, parts))
}

/// The bytes of all elements of a sparse attribute.
fn expanded(ctx: &Context, ty: Type, indices: Attr, values: Attr) -> Option<Vec<u8>> {
    let (shape, (_, size, parts)) = (ctx.shape(ty)?, storage(ctx, ctx.element_type(ty)?)?);
    let (indices, values, size) = (ctx.as_dense(indices)?, ctx.as_dense(values)?, size * parts);
    let len =
        usize::try_from(ctx.element_count(ty)?).ok()?.checked_mul(size).filter(|&len| len <= MOST_BYTES)?;
    let (coordinates, stored, mut all) = (indices.ints(ctx)?, values.bytes()?, vec![0; len]);
    let entries = usize::try_from(ctx.element_count(values.ty())?).ok()?;
    // Backwards, since the first entry for a place counts. If the indices are a splat, all have one place.
    for entry in (0..if indices.is_splat() { entries.min(1) } else { entries }).rev() {
        let mut place = 0;
        for (axis, &extent) in shape.iter().enumerate() {
            let index = if indices.is_splat() { 0 } else { entry * shape.len() + axis };
            place = place * extent as usize + coordinates.get(index)?.to_u64()? as usize;
        }
        let value = stored.chunks_exact(size).nth(if values.is_splat() { 0 } else { entry })?;
        all.chunks_exact_mut(size).nth(place)?.copy_from_slice(value);
    }
    Some(all)
}

impl<'a> Writer<'a> {
    pub(super) fn elements_of(&mut self, attr: Attr, ty: Type) -> Option<Constant<'a>> {
        let ctx = self.ctx;
        let (bytes, element, is_splat): (Cow<'a, [u8]>, _, _) = match ctx.attr_kind(attr) {
            AttrKind::String { value, .. } => (ctx.bytes(*value).into(), Type::I8, false),
            AttrKind::DenseArray(array) => (array.bytes().into(), array.element_type(), false),
            AttrKind::Dense(dense) => {
                (dense.bytes()?.into(), ctx.element_type(dense.ty())?, dense.is_splat())
            }
            AttrKind::Sparse { ty, indices, values } => {
                (expanded(ctx, *ty, *indices, *values)?.into(), ctx.element_type(*ty)?, false)
            }
            AttrKind::DenseResource { ty, name } => {
                let resources = self.module.resources;
                let found =
                    resources.and_then(|all| all.get(ResourceSection::Dialect, "builtin", ctx.bytes(*name)));
                let Some(Resource::Blob { data, .. }) = found else {
                    self.fail(format_args!("the resource '{}' has no data", ctx.text(*name)));
                    return None;
                };
                (data[..].into(), ctx.element_type(*ty)?, false)
            }
            _ => return None,
        };
        let (scalar, size, _) = storage(ctx, element)?;
        let fits = is_splat || scalar_count(ctx, ty).checked_mul(size) == Some(bytes.len());
        fits.then(|| self.member_of_elements(&Arc::new(Elements { bytes, scalar, size }), 0, 0, ty))
    }

    /// Member `index`, of type `ty`, of the aggregate whose numbers start at `first`.
    pub(super) fn member_of_elements(
        &mut self,
        elements: &Arc<Elements<'a>>,
        first: usize,
        index: usize,
        ty: Type,
    ) -> Constant<'a> {
        let ctx = self.ctx;
        let is_number = matches!(ctx.type_kind(ty), TypeKind::Integer { .. } | TypeKind::Float(_));
        if !is_number && (Aggregate::of(ctx, ty).is_some() || VectorShape::of(ctx, ty).is_some()) {
            let first = first.wrapping_add(index.wrapping_mul(scalar_count(ctx, ty)));
            return Constant::Elements(Arc::clone(elements), first);
        }
        self.number(elements, first.wrapping_add(index), ty).unwrap_or_else(|| self.misfit(ty))
    }

    fn number(&mut self, elements: &Elements<'a>, index: usize, ty: Type) -> Option<Constant<'a>> {
        let ctx = self.ctx;
        let bytes = elements.stretch(index.checked_rem(elements.bytes.len() / elements.size)?, 1);
        if let Some(format) = ctx.float_format(elements.scalar) {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| (bits << 8) | u128::from(byte));
            return self.float_as(Float::from_bits(format, bits), ty);
        }
        let (value, width) =
            (Int::from_le_bytes(ctx.storage_width(elements.scalar)?, bytes), ctx.int_width(ty)?);
        let is_unsigned = value.width() == 1
            || matches!(
                ctx.type_kind(elements.scalar),
                TypeKind::Integer { signedness: Signedness::Unsigned, .. }
            );
        Some(Constant::Int(if is_unsigned { value.zext_or_trunc(width) } else { value.sext_or_trunc(width) }))
    }

    /// Writes zeros, a string or a vector splat in its short form. Gives whether it was one of those.
    pub(super) fn short_elements(&mut self, elements: &Elements<'a>, first: usize, ty: Type) -> bool {
        let count = scalar_count(self.ctx, ty);
        let bytes = elements.stretch(first, count);
        let is_string = matches!(Aggregate::of(self.ctx, ty), Some(Aggregate::Array(_, Type::I8)));
        if bytes.iter().all(|&byte| byte == 0) {
            self.put("zeroinitializer");
        } else if is_string && elements.scalar == Type::I8 && bytes.len() == count {
            self.put(("c", Quoted(bytes)));
        } else if let Some(vector) = VectorShape::of(self.ctx, ty).filter(|_| elements.is_splat()) {
            let number = self.number(elements, 0, vector.element).unwrap_or_else(|| self.misfit(ty));
            self.put(("splat (", vector.element, " "));
            self.constant(&number, vector.element);
            self.put(")");
        } else {
            return false;
        }
        true
    }
}
