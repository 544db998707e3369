//! The kinds and parts of types.

use std::borrow::Cow;

use isopass::ir::num::FloatFormat;
use isopass::ir::{self, Attr, AttrKind, Opaque, Signedness, Type, TypeKind};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::atom::{Part, Parts, write_all};
use super::context::Context;
use super::structured;

/// In the order of `IntegerType.Signedness`.
const SIGNEDNESS: [Signedness; 3] = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];

pub(super) fn kind(ctx: &ir::Context, ty: Type) -> Cow<'static, str> {
    Cow::Borrowed(match ctx.type_kind(ty) {
        TypeKind::Integer { .. } => "type.integer",
        TypeKind::Index => "type.index",
        TypeKind::Float(format) => return ["type.float.", format.name()].concat().into(),
        TypeKind::None => "type.none",
        TypeKind::Complex(_) => "type.complex",
        TypeKind::Tuple(_) => "type.tuple",
        TypeKind::Function { .. } => "type.function",
        TypeKind::Vector { .. } => "type.shaped.vector",
        TypeKind::Tensor { .. } => "type.shaped.tensor",
        TypeKind::UnrankedTensor { .. } => "type.shaped.unranked_tensor",
        TypeKind::MemRef { .. } => "type.shaped.memref",
        TypeKind::UnrankedMemRef { .. } => "type.shaped.unranked_memref",
        TypeKind::Structured(value) => return structured::kind(ctx, "type", value).into(),
        TypeKind::Opaque(opaque) => return opaque_kind(ctx, "type", opaque).into(),
        _ => "type",
    })
}

/// It ends with the dialect and the name, and is opaque only if the context does not know the dialect.
pub(super) fn opaque_kind(ctx: &ir::Context, family: &str, opaque: &Opaque) -> String {
    let name = opaque.data().split(|&byte| byte == b'<').next().unwrap_or_default();
    let group = if ctx.dialect(ctx.bytes(opaque.dialect())).is_some() { "dialect" } else { "opaque" };
    format!("{family}.{group}.{}.{}", ctx.text(opaque.dialect()), String::from_utf8_lossy(name))
}

/// A shaped type's parts start with its element type and its shape.
pub(super) fn parts<'py>(context: &Bound<'py, Context>, ty: Type) -> PyResult<Bound<'py, PyTuple>> {
    let (py, c) = (context.py(), context);
    match context.get().ctx.type_kind(ty) {
        TypeKind::Integer { width, signedness } => {
            (width, SIGNEDNESS.iter().position(|known| known == signedness)).into_pyobject(py)
        }
        TypeKind::Float(format) => (format.width(),).into_pyobject(py),
        TypeKind::Complex(element) => (element.write(c)?,).into_pyobject(py),
        TypeKind::Tuple(types) => PyTuple::new(py, write_all(c, types)?),
        TypeKind::Function { inputs, results } => {
            (write_all(c, inputs)?, write_all(c, results)?).into_pyobject(py)
        }
        TypeKind::Vector { shape, scalable, element } => {
            (element.write(c)?, &shape[..], &scalable[..]).into_pyobject(py)
        }
        TypeKind::Tensor { shape, element, encoding } => {
            (element.write(c)?, &shape[..], encoding.write(c)?).into_pyobject(py)
        }
        TypeKind::UnrankedTensor { element } => (element.write(c)?, py.None()).into_pyobject(py),
        TypeKind::MemRef { shape, element, layout, memory_space } => {
            (element.write(c)?, &shape[..], memory_space.write(c)?, layout.write(c)?).into_pyobject(py)
        }
        TypeKind::UnrankedMemRef { element, memory_space } => {
            (element.write(c)?, py.None(), memory_space.write(c)?).into_pyobject(py)
        }
        TypeKind::Structured(value) => structured::parts(context, value),
        TypeKind::Opaque(opaque) => {
            (opaque.dialect().write(c)?, PyBytes::new(py, opaque.data())).into_pyobject(py)
        }
        _ => Ok(PyTuple::empty(py)),
    }
}

pub(super) fn make(kind: &str, parts: &Parts<'_, '_>) -> PyResult<Type> {
    let ctx = parts.ctx();
    let shape = || parts.plain::<Vec<i64>>(1).map(Into::into);
    let space =
        || Ok::<_, PyErr>(parts.get::<Option<Attr>>(2)?.filter(|&space| ctx.as_i64(space) != Some(0)));
    let kind = match kind {
        "integer" => {
            TypeKind::Integer { width: parts.plain(0)?, signedness: SIGNEDNESS[parts.plain::<usize>(1)?] }
        }
        "index" => TypeKind::Index,
        "none" => TypeKind::None,
        "complex" => TypeKind::Complex(parts.get(0)?),
        "tuple" => TypeKind::Tuple(parts.all(0)?),
        "function" => TypeKind::Function { inputs: parts.all(0)?, results: parts.all(1)? },
        "shaped.vector" => TypeKind::Vector {
            element: parts.get(0)?,
            shape: shape()?,
            scalable: parts.plain::<Vec<bool>>(2)?.into(),
        },
        "shaped.tensor" => {
            TypeKind::Tensor { element: parts.get(0)?, shape: shape()?, encoding: parts.get(2)? }
        }
        "shaped.unranked_tensor" => TypeKind::UnrankedTensor { element: parts.get(0)? },
        "shaped.memref" => {
            let (shape, layout): (ir::Shape, Option<Attr>) = (shape()?, parts.get(3)?);
            let is_identity = |&layout: &Attr| matches!(ctx.attr_kind(layout), AttrKind::AffineMap(map) if map.is_identity() && map.dims() as usize == shape.len());
            let layout = layout.filter(|layout| !is_identity(layout));
            TypeKind::MemRef { element: parts.get(0)?, shape, memory_space: space()?, layout }
        }
        "shaped.unranked_memref" => {
            TypeKind::UnrankedMemRef { element: parts.get(0)?, memory_space: space()? }
        }
        "opaque" => TypeKind::Opaque(Box::new(Opaque::new(parts.get(0)?, &parts.plain::<Vec<u8>>(1)?))),
        _ if let Some(name) = kind.strip_prefix("dialect.") => return structured::make_type(name, parts),
        _ => {
            let format = kind.strip_prefix("float.").and_then(|name| FloatFormat::from_name(name.as_bytes()));
            TypeKind::Float(format.ok_or_else(|| parts.unknown(kind))?)
        }
    };
    kind.check(ctx).map_err(|message| parts.invalid("Invalid type", message))?;
    Ok(ctx.intern_type(kind))
}
