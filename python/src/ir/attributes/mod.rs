//! The kinds and parts of attributes.

pub(super) mod affine;

use std::borrow::Cow;

use isopass::ir::num::{Float, Int};
use isopass::ir::{
    self, Attr, AttrKind, DenseArray, DenseElements, Ident, Opaque, Signedness, Type, TypeKind,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt, PyTuple};

use super::atom::{Part, Parts, write_all};
use super::context::Context;
use super::structured;
use super::types::opaque_kind;

pub(super) fn kind(ctx: &ir::Context, attr: Attr) -> Cow<'static, str> {
    Cow::Borrowed(match ctx.attr_kind(attr) {
        AttrKind::Unit => "attr.unit",
        AttrKind::Int { ty: Type::I1, .. } => "attr.integer.bool",
        AttrKind::Int { .. } => "attr.integer",
        AttrKind::Float { .. } => "attr.float",
        AttrKind::String { .. } => "attr.string",
        AttrKind::Type(_) => "attr.type",
        AttrKind::Array(_) => "attr.array",
        AttrKind::Dictionary(_) => "attr.dictionary",
        AttrKind::SymbolRef { nested, .. } if nested.is_empty() => "attr.symbol_ref.flat",
        AttrKind::SymbolRef { .. } => "attr.symbol_ref",
        AttrKind::DenseArray(array) => {
            return format!("attr.dense_array.{}", ctx.type_to_string(array.element_type())).into();
        }
        AttrKind::Dense(dense) => match ctx.element_type(dense.ty()).map(|element| ctx.type_kind(element)) {
            Some(TypeKind::Integer { .. } | TypeKind::Index) => "attr.dense.int",
            Some(TypeKind::Float(_)) => "attr.dense.float",
            _ => "attr.dense",
        },
        AttrKind::Sparse { .. } => "attr.sparse",
        AttrKind::DenseResource { .. } => "attr.dense_resource",
        AttrKind::AffineMap(_) => "attr.affine_map",
        AttrKind::IntegerSet(_) => "attr.integer_set",
        AttrKind::Strided { .. } => "attr.strided_layout",
        AttrKind::Distinct { .. } => "attr.distinct",
        AttrKind::Location(_) => "attr.location",
        AttrKind::Enum { id, .. } => return format!("attr.dialect.{}", ctx.enum_def(*id).name()).into(),
        AttrKind::Structured(value) => return structured::kind(ctx, "attr", value).into(),
        AttrKind::Opaque { opaque, .. } => return opaque_kind(ctx, "attr", opaque).into(),
        _ => "attr",
    })
}

pub(super) fn parts<'py>(context: &Bound<'py, Context>, attr: Attr) -> PyResult<Bound<'py, PyTuple>> {
    let (py, c, ctx) = (context.py(), context, &context.get().ctx);
    match ctx.attr_kind(attr) {
        AttrKind::Int { ty, value } => {
            let unsigned =
                matches!(ctx.type_kind(*ty), TypeKind::Integer { signedness: Signedness::Unsigned, .. });
            (write_int(py, value, !unsigned)?,).into_pyobject(py)
        }
        AttrKind::Float { value, .. } => (value.to_f64(),).into_pyobject(py),
        AttrKind::String { value, .. } => (value.write(c)?,).into_pyobject(py),
        AttrKind::Type(ty) => (ty.write(c)?,).into_pyobject(py),
        AttrKind::Array(elements) => (elements.len(),).into_pyobject(py),
        AttrKind::Dictionary(entries) => {
            let entries = entries.iter().map(|(name, value)| Ok((ctx.text(*name), value.write(c)?)));
            PyTuple::new(py, entries.collect::<PyResult<Vec<_>>>()?)
        }
        AttrKind::SymbolRef { root, nested } => {
            PyTuple::new(py, write_all(c, &[&[*root], &nested[..]].concat())?)
        }
        AttrKind::DenseArray(array) => (PyBytes::new(py, array.bytes()),).into_pyobject(py),
        AttrKind::DenseResource { name, .. } => (PyBytes::new(py, ctx.bytes(*name)),).into_pyobject(py),
        AttrKind::Dense(dense) => (ctx.element_count(dense.ty()), dense.is_splat()).into_pyobject(py),
        AttrKind::AffineMap(map) => {
            (map.dims(), map.symbols(), write_all(c, map.results())?).into_pyobject(py)
        }
        AttrKind::IntegerSet(set) => affine::set_parts(context, set),
        AttrKind::Strided { strides, offset } => (offset, &strides[..]).into_pyobject(py),
        AttrKind::Structured(value) => structured::parts(context, value),
        AttrKind::Opaque { opaque, .. } => {
            (opaque.dialect().write(c)?, PyBytes::new(py, opaque.data())).into_pyobject(py)
        }
        _ => Ok(PyTuple::empty(py)),
    }
}

pub(super) fn make(kind: &str, parts: &Parts<'_, '_>) -> PyResult<Attr> {
    let ctx = parts.ctx();
    let typed = |index| Ok::<_, PyErr>(parts.get::<Option<Type>>(index)?.filter(|&ty| ty != Type::NONE));
    let unfilled =
        || PyValueError::new_err("the data is neither one element nor all those of a static shape");
    let kind = match kind {
        "unit" => AttrKind::Unit,
        "integer.bool" => return Ok(Attr::from_bool(parts.plain(0)?)),
        "integer" => {
            let ty = parts.get(0)?;
            let width = ctx
                .storage_width(ty)
                .ok_or_else(|| PyTypeError::new_err("expected an integer or index type"))?;
            return Ok(ctx.int_attr(ty, read_int(width, &parts.object(1)?)?));
        }
        "float" => {
            let format = ctx.float_format(parts.get(0)?);
            let format = format.ok_or_else(|| parts.invalid("Invalid attribute", "expected a float type"))?;
            return Ok(ctx.float_attr(Float::from_f64(format, parts.plain(1)?)));
        }
        "string" => AttrKind::String { value: parts.get(0)?, ty: typed(1)? },
        "type" => AttrKind::Type(parts.get(0)?),
        "array" => AttrKind::Array(parts.all(0)?),
        "dictionary" => {
            let (names, values): (Vec<Ident>, Vec<Attr>) = (parts.all(0)?, parts.all(1)?);
            return Ok(ctx.dict_attr(&names.into_iter().zip(values).collect::<Vec<_>>()));
        }
        "symbol_ref" => AttrKind::SymbolRef { root: parts.get(0)?, nested: parts.all(1)? },
        "dense_array" => {
            let bytes = parts.object(1)?.cast_into::<PyBytes>()?;
            AttrKind::DenseArray(
                DenseArray::from_bytes(ctx, parts.get(0)?, bytes.as_bytes()).ok_or_else(unfilled)?,
            )
        }
        "dense" => {
            let bytes = parts.object(1)?.cast::<PyBytes>()?.as_bytes().to_vec();
            AttrKind::Dense(DenseElements::from_bytes(ctx, parts.get(0)?, bytes).ok_or_else(unfilled)?)
        }
        "dense_list" => {
            let bytes = super::elements::bytes_of(ctx, &parts.all::<Attr, Vec<_>>(1)?)?;
            AttrKind::Dense(DenseElements::from_bytes(ctx, parts.get(0)?, bytes).ok_or_else(unfilled)?)
        }
        "dense_resource" => AttrKind::DenseResource { ty: parts.get(0)?, name: parts.get(1)? },
        "affine_map" => affine::make_map(parts)?,
        "integer_set" => affine::make_set(parts)?,
        "strided_layout" => {
            AttrKind::Strided { offset: parts.plain(0)?, strides: parts.plain::<Vec<i64>>(1)?.into() }
        }
        "location" => return Ok(ctx.loc_attr(parts.get(0)?)),
        "opaque" => {
            let opaque = Box::new(Opaque::new(parts.get(0)?, &parts.plain::<Vec<u8>>(1)?));
            AttrKind::Opaque { opaque, ty: typed(2)? }
        }
        _ if let Some(name) = kind.strip_prefix("dialect.") => return structured::make_attr(name, parts),
        _ => return Err(parts.unknown(kind)),
    };
    Ok(ctx.intern_attr(kind))
}

/// Wraps a Python integer to a width.
fn read_int(width: u32, object: &Bound<'_, PyAny>) -> PyResult<Int> {
    if let Ok(small) = object.extract::<i64>() {
        return Ok(Int::from_i64(width, small));
    }
    let (py, size) = (object.py(), width.div_ceil(8));
    let mask = PyInt::new(py, 1).lshift(width)?.sub(1)?;
    let whole = py.import("operator")?.call_method1("index", (object,))?;
    let bytes = whole.bitand(mask)?.call_method1("to_bytes", (size, "little"))?;
    Ok(Int::from_le_bytes(width, bytes.cast::<PyBytes>()?.as_bytes()))
}

fn write_int<'py>(py: Python<'py>, value: &Int, signed: bool) -> PyResult<Bound<'py, PyAny>> {
    if let Some(small) = value.to_i64().filter(|&small| signed || small >= 0) {
        return Ok(PyInt::new(py, small).into_any());
    }
    let (width, mut bytes) = (value.width().next_multiple_of(8), Vec::new());
    if signed { value.sext_or_trunc(width) } else { value.zext_or_trunc(width) }.write_le_bytes(&mut bytes);
    let options = [("signed", signed)].into_py_dict(py)?;
    py.get_type::<PyInt>().call_method("from_bytes", (PyBytes::new(py, &bytes), "little"), Some(&options))
}
