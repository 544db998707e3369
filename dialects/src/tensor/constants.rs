//! Dense constants, for folds. None of these expands a splat, or holds more than its input and its result.

use isopass_ir::num::{Float, Int};
use isopass_ir::{Attr, AttrKind, Context, DenseElements, Type, TypeKind};

/// The one element of a splat of numbers. A complex number is an array of its two parts.
pub fn splat_element(ctx: &Context, constant: Attr) -> Option<Attr> {
    stored_element(ctx, ctx.as_dense(constant).filter(|dense| dense.is_splat())?, 0)
}

/// The element of a dense or sparse constant at these indices, if they are in range.
pub fn element_at(ctx: &Context, constant: Attr, indices: &[i64]) -> Option<Attr> {
    let ty = ctx.attr_type(constant)?;
    let position = flat_position(ctx.shape(ty)?, indices)?;
    match *ctx.attr_kind(constant) {
        AttrKind::Dense(ref dense) => stored_element(ctx, dense, position),
        AttrKind::Sparse { indices: listed, values, .. } => {
            let values = ctx.as_dense(values)?;
            match sparse_entry(ctx, ctx.as_dense(listed)?, indices)? {
                Some(entry) => stored_element(ctx, values, entry),
                None => zero(ctx, ctx.element_type(ty)?),
            }
        }
        _ => None,
    }
}

/// How many elements precede the one at these indices in row-major order, if they are in range.
pub fn flat_position(shape: &[i64], indices: &[i64]) -> Option<usize> {
    if shape.len() != indices.len() {
        return None;
    }
    shape.iter().zip(indices).try_fold(0usize, |position, (&size, &index)| {
        (0..size).contains(&index).then_some(())?;
        position.checked_mul(usize::try_from(size).ok()?)?.checked_add(usize::try_from(index).ok()?)
    })
}

/// The constant of a static type that has all these elements, or the one throughout. They must be numbers of its
/// element type.
pub fn from_elements(ctx: &Context, ty: Type, elements: &[Attr]) -> Option<Attr> {
    let (element_type, mut bytes) = (ctx.element_type(ty)?, Vec::new());
    for &element in elements {
        match *ctx.type_kind(element_type) {
            TypeKind::Complex(part_type) => {
                let &[real, imaginary] = ctx.as_array(element)? else { return None };
                store(ctx, real, part_type, &mut bytes)?;
                store(ctx, imaginary, part_type, &mut bytes)?;
            }
            _ => store(ctx, element, element_type, &mut bytes)?,
        }
    }
    of_bytes(ctx, ty, bytes)
}

/// A dense constant's elements under another static type: one of any size for a splat, and else one with as many.
pub fn reshaped(ctx: &Context, constant: Attr, ty: Type) -> Option<Attr> {
    let dense = ctx.as_dense(constant)?;
    (ctx.element_type(dense.ty()) == ctx.element_type(ty)).then_some(())?;
    of_bytes(ctx, ty, dense.bytes()?.to_vec())
}

/// [`reshaped`], for a splat only.
pub fn resized_splat(ctx: &Context, constant: Attr, ty: Type) -> Option<Attr> {
    ctx.as_dense(constant)?.is_splat().then(|| reshaped(ctx, constant, ty))?
}

fn of_bytes(ctx: &Context, ty: Type, bytes: Vec<u8>) -> Option<Attr> {
    DenseElements::from_bytes(ctx, ty, bytes).map(|dense| ctx.intern_attr(AttrKind::Dense(dense)))
}

/// How many bytes store an integer, an index or a float.
fn scalar_size(ctx: &Context, ty: Type) -> Option<usize> {
    let width = ctx.storage_width(ty).or_else(|| ctx.float_format(ty).map(|format| format.width()))?;
    Some(width.div_ceil(8).max(1) as usize)
}

fn store(ctx: &Context, scalar: Attr, wanted: Type, bytes: &mut Vec<u8>) -> Option<()> {
    let end = bytes.len() + scalar_size(ctx, wanted)?;
    match ctx.attr_kind(scalar) {
        AttrKind::Int { ty, value } if *ty == wanted => value.write_le_bytes(bytes),
        AttrKind::Float { ty, value } if *ty == wanted => bytes.extend(value.bits().to_le_bytes()),
        _ => return None,
    }
    bytes.resize(end, 0);
    Some(())
}

/// The scalar with this number among those that are stored.
fn load(ctx: &Context, ty: Type, stored: &[u8], number: usize) -> Option<Attr> {
    let bytes = stored.chunks_exact(scalar_size(ctx, ty)?).nth(number)?;
    Some(match ctx.float_format(ty) {
        Some(format) => {
            let mut bits = [0; 16];
            bits[..bytes.len()].copy_from_slice(bytes);
            ctx.float_attr(Float::from_bits(format, u128::from_le_bytes(bits)))
        }
        None => ctx.int_attr(ty, Int::from_le_bytes(ctx.storage_width(ty)?, bytes)),
    })
}

fn stored_element(ctx: &Context, dense: &DenseElements, position: usize) -> Option<Attr> {
    let position = if dense.is_splat() { 0 } else { position };
    let (element_type, stored) = (ctx.element_type(dense.ty())?, dense.bytes()?);
    match *ctx.type_kind(element_type) {
        TypeKind::Complex(part_type) => {
            let part = |number| load(ctx, part_type, stored, 2 * position + number);
            Some(ctx.array_attr(&[part(0)?, part(1)?]))
        }
        _ => load(ctx, element_type, stored, position),
    }
}

/// Zero as an element of this type.
pub fn zero(ctx: &Context, ty: Type) -> Option<Attr> {
    match *ctx.type_kind(ty) {
        TypeKind::Complex(part_type) => Some(ctx.array_attr(&[zero(ctx, part_type)?; 2])),
        TypeKind::Float(format) => format.has_zero().then(|| ctx.float_attr(Float::zero(format))),
        _ => ctx.storage_width(ty).map(|_| ctx.i64_attr(ty, 0)),
    }
}

/// The number of the first entry of a sparse constant that has these indices, or `Some(None)` if none has.
fn sparse_entry(ctx: &Context, listed: &DenseElements, indices: &[i64]) -> Option<Option<usize>> {
    /// Each fold searches all entries, so a larger constant would take quadratic time.
    const MAX_SEARCHED_ENTRIES: usize = 4096;

    let entries = usize::try_from(*ctx.shape(listed.ty())?.first()?).ok()?;
    (entries <= MAX_SEARCHED_ENTRIES && ctx.element_type(listed.ty()) == Some(Type::I64)).then_some(())?;
    let (stored, _) = listed.bytes()?.as_chunks::<8>();
    let is_listed = |position: usize, index: i64| {
        stored.get(if listed.is_splat() { 0 } else { position }) == Some(&index.to_le_bytes())
    };
    let has_indices = |&entry: &usize| {
        indices
            .iter()
            .enumerate()
            .all(|(dimension, &index)| is_listed(entry * indices.len() + dimension, index))
    };
    Some((0..entries).find(has_indices))
}
