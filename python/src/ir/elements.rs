//! The elements of dense attributes, one at a time and through the buffer protocol.
//!
//! The argument for `unsafe`: Python passes a valid `Py_buffer` to fill. It points at interned bytes, which never
//! move or change while their context lives, and holds the attribute and so the context. The view is read-only. Its
//! shape and strides are in a box that `__releasebuffer__` frees, which Python calls once for each filled view.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use isopass::ir::num::{Float, FloatFormat, Int};
use isopass::ir::{self, Attr, AttrKind, Signedness, Type, TypeKind};
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::types::{PyDict, PyTuple};
use pyo3::{ffi, prelude::*};

use super::atom::Atom;

#[pyclass(frozen, subclass, extends = Atom, module = "isopass._core")]
pub(crate) struct Elements;

#[pymethods]
impl Elements {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> PyClassInitializer<Self> {
        PyClassInitializer::from(Atom::default()).add_subclass(Self)
    }

    unsafe fn __getbuffer__(slf: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let atom = slf.as_super().get();
        let context = atom.context(slf.py())?;
        let layout = Layout::of(&context.get().ctx, atom.attr(&context)?)
            .ok_or_else(|| PyBufferError::new_err("these elements have no buffer format"))?;
        let wants = |flag| flags & flag == flag;
        let wants_contiguous =
            !wants(ffi::PyBUF_STRIDES) || wants(ffi::PyBUF_C_CONTIGUOUS) || wants(ffi::PyBUF_ANY_CONTIGUOUS);
        let (rank, is_repeated) = (layout.dims.len() / 2, layout.length != layout.bytes.len() as isize);
        if wants(ffi::PyBUF_WRITABLE)
            || (wants_contiguous && is_repeated)
            || (wants(ffi::PyBUF_F_CONTIGUOUS) && (rank > 1 || is_repeated))
        {
            return Err(PyBufferError::new_err(
                "the elements are read-only, in C order, and a splat has stride 0",
            ));
        }
        // SAFETY: see the top of the file.
        let view = unsafe { &mut *view };
        let mut dims = Box::new(layout.dims);
        (view.buf, view.len, view.readonly) = (layout.bytes.as_ptr().cast_mut().cast(), layout.length, 1);
        (view.itemsize, view.ndim) = (layout.item_size, if wants(ffi::PyBUF_ND) { rank as c_int } else { 1 });
        view.format = if wants(ffi::PyBUF_FORMAT) { layout.format.as_ptr().cast_mut() } else { null_mut() };
        view.shape = if wants(ffi::PyBUF_ND) && rank > 0 { dims.as_mut_ptr() } else { null_mut() };
        view.strides = if wants(ffi::PyBUF_STRIDES) && rank > 0 {
            dims.as_mut_ptr().wrapping_add(rank)
        } else {
            null_mut()
        };
        (view.suboffsets, view.internal, view.obj) =
            (null_mut(), Box::into_raw(dims).cast(), slf.clone().into_ptr());
        Ok(())
    }

    unsafe fn __releasebuffer__(&self, view: *mut ffi::Py_buffer) {
        // SAFETY: see the top of the file.
        drop(unsafe { Box::from_raw((*view).internal.cast::<Vec<isize>>()) });
    }
}

struct Layout<'c> {
    bytes: &'c [u8],
    format: &'static CStr,
    item_size: isize,
    /// The size in bytes, were a splat written out.
    length: isize,
    /// The shape, then the strides.
    dims: Vec<isize>,
}

impl<'c> Layout<'c> {
    fn of(ctx: &'c ir::Context, attr: Attr) -> Option<Self> {
        let dense = ctx.as_dense(attr)?;
        let (format, item_size) = buffer_format(ctx, ctx.element_type(dense.ty())?)?;
        let mut dims: Vec<isize> =
            ctx.shape(dense.ty())?.iter().map(|&size| size.try_into().ok()).collect::<Option<_>>()?;
        let (mut strides, mut length) = (vec![0; dims.len()], item_size);
        for (stride, &size) in strides.iter_mut().zip(&dims).rev() {
            *stride = if dense.is_splat() { 0 } else { length };
            length = length.checked_mul(size)?;
        }
        dims.append(&mut strides);
        (dims.len() / 2 <= ffi::PyBUF_MAX_NDIM).then_some(Self {
            bytes: dense.bytes()?,
            format,
            item_size,
            length,
            dims,
        })
    }
}

fn buffer_format(ctx: &ir::Context, element: Type) -> Option<(&'static CStr, isize)> {
    Some(match *ctx.type_kind(element) {
        TypeKind::Integer { width: 1, .. } => (c"?", 1),
        TypeKind::Integer { width: width @ (8 | 16 | 32 | 64), signedness } => {
            let unsigned = signedness == Signedness::Unsigned;
            let formats = if unsigned { [c"B", c"H", c"I", c"Q"] } else { [c"b", c"h", c"i", c"q"] };
            (formats[width.ilog2() as usize - 3], width as isize / 8)
        }
        TypeKind::Index => (c"q", 8),
        TypeKind::Float(FloatFormat::F16) => (c"e", 2),
        TypeKind::Float(FloatFormat::F32) => (c"f", 4),
        TypeKind::Float(FloatFormat::F64) => (c"d", 8),
        TypeKind::Complex(Type::F32) => (c"Zf", 8),
        TypeKind::Complex(Type::F64) => (c"Zd", 16),
        _ => return None,
    })
}

/// An element of an array or of dense scalars.
pub(crate) fn element(ctx: &ir::Context, attr: Attr, index: usize) -> Option<Attr> {
    if let Some(elements) = ctx.as_array(attr) {
        return elements.get(index).copied();
    }
    let dense = ctx.as_dense(attr).filter(|dense| ctx.element_count(dense.ty()) > Some(index as u64))?;
    let (ty, index) = (ctx.element_type(dense.ty())?, if dense.is_splat() { 0 } else { index });
    let stored = |width: u32| dense.bytes()?.chunks(width.div_ceil(8).max(1) as usize).nth(index);
    match ctx.float_format(ty) {
        Some(format) => {
            let bits = stored(format.width())?.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
            Some(ctx.float_attr(Float::from_bits(format, bits)))
        }
        None => ctx
            .storage_width(ty)
            .and_then(|width| Some(ctx.int_attr(ty, Int::from_le_bytes(width, stored(width)?)))),
    }
}

/// How dense elements store these scalars.
pub(crate) fn bytes_of(ctx: &ir::Context, scalars: &[Attr]) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    for &scalar in scalars {
        match ctx.attr_kind(scalar) {
            AttrKind::Int { value, .. } => value.write_le_bytes(&mut bytes),
            AttrKind::Float { value, .. } => {
                bytes.extend(&value.bits().to_le_bytes()[..value.format().width().div_ceil(8) as usize]);
            }
            _ => return Err(PyValueError::new_err("dense elements are made of integer or float attributes")),
        }
    }
    Ok(bytes)
}
