//! Types and attributes that have a definition, and the definitions that Python classes give.

use isopass::ir::def::{
    AttrConstraint, AttrDef, AttrSyntax, EnumDef, ParamDef, ParamKind, Roles, StructuredDef, StructuredInfo,
    TypeConstraint, TypeDef,
};
use isopass::ir::{self, Attr, Ident, Param, Structured, Type};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::atom::{Part, Parts};
use super::context::Context;
use super::{attributes, types};

/// A `Definition` of `isopass.ir._parameters`.
#[derive(FromPyObject)]
pub(crate) struct Definition<'py> {
    name: String,
    is_type: bool,
    assembly_format: Option<String>,
    alias: Option<String>,
    parameters: Vec<Parameter<'py>>,
}

/// An `ir.Parameter`.
#[derive(FromPyObject)]
struct Parameter<'py> {
    name: String,
    /// `bool`, `int`, `str`, `enum`, `flag`, or what the kinds of its types or attributes start with.
    kind: String,
    cases: Vec<(String, u64)>,
    is_list: bool,
    is_optional: bool,
    /// Never a type or an attribute, which belong to one context.
    plain_default: Bound<'py, PyAny>,
    names_type: bool,
}

impl Definition<'_> {
    pub(crate) fn add_to(&self, context: &Bound<'_, Context>) -> PyResult<()> {
        match self.is_type {
            true => self.add(context, TypeDef::new(self.name.clone())),
            false => self.add(context, AttrDef::new(self.name.clone())),
        }
    }

    fn add<Of>(&self, context: &Bound<'_, Context>, mut def: StructuredDef<Of>) -> PyResult<()> {
        for parameter in &self.parameters {
            def = def.param(parameter.declare(context)?);
        }
        let def = self.assembly_format.iter().cloned().fold(def, StructuredDef::format);
        let def = self.alias.iter().cloned().fold(def, StructuredDef::alias);
        if let Some(problem) = def.format_problem() {
            return Err(PyValueError::new_err(format!("the format of '{}' {problem}", self.name)));
        }
        let def = def.roles(Roles::MEMREF_ELEMENT | Roles::VECTOR_ELEMENT);
        context.get().ctx.define(def).map_err(|error| PyValueError::new_err(error.to_string()))
    }
}

impl Parameter<'_> {
    fn declare(&self, context: &Bound<'_, Context>) -> PyResult<ParamDef> {
        let mut param = ParamDef::new(self.name.clone(), self.param_kind());
        if self.is_list {
            param = param.list();
        }
        if self.names_type {
            param = param.names_type();
        }
        if !self.is_optional {
            return Ok(param);
        }
        let default = read(context, &param, &self.plain_default)?;
        Ok(param.default(default))
    }

    fn param_kind(&self) -> ParamKind {
        let cases = EnumDef::new(self.name.clone(), self.cases.clone());
        match self.kind.split('.').next() {
            Some("bool") => ParamKind::Bool,
            Some("int") => ParamKind::Int(i64::MIN.into()..=i64::MAX.into()),
            Some("str") => ParamKind::String,
            Some("enum") => ParamKind::Enum(Box::new(cases)),
            Some("flag") => ParamKind::Enum(Box::new(cases.flags("|"))),
            Some("type") => ParamKind::Type(types_of_kind(&self.kind)),
            _ => ParamKind::Attr(attrs_of_kind(&self.kind)),
        }
    }
}

/// The types that a Python class of this kind stands for.
pub(super) fn types_of_kind(kind: &str) -> TypeConstraint {
    let wanted = kind.to_owned();
    let test = move |ctx: &ir::Context, ty| is_within(&types::kind(ctx, ty), &wanted);
    let set = TypeConstraint::with(format!("of the kind {kind}"), test);
    defined_name(kind).into_iter().fold(set, TypeConstraint::stripped)
}

/// The attributes that a Python class of this kind stands for.
pub(super) fn attrs_of_kind(kind: &str) -> AttrConstraint {
    let wanted = kind.to_owned();
    let test = move |ctx: &ir::Context, attr| is_within(&attributes::kind(ctx, attr), &wanted);
    let syntax = defined_name(kind).map_or(AttrSyntax::Full, |name| AttrSyntax::Stripped(name.into()));
    AttrConstraint::with(format!("of the kind {kind}"), syntax, test)
}

fn is_within(kind: &str, wider: &str) -> bool {
    kind.strip_prefix(wider).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The name of a class that has a definition. As in ODS, a format leaves it out.
fn defined_name(kind: &str) -> Option<String> {
    kind.split_once(".dialect.").map(|(_, name)| name.to_owned())
}

pub(super) fn kind(ctx: &ir::Context, family: &str, value: &Structured) -> String {
    format!("{family}.dialect.{}", ctx.definition_of(value).name())
}

/// The parts are the parameters. An absent one is `None`, and a case is its number.
pub(super) fn parts<'py>(context: &Bound<'py, Context>, value: &Structured) -> PyResult<Bound<'py, PyTuple>> {
    let (py, def) = (context.py(), context.get().ctx.definition_of(value));
    let part = |(param, value): (&ParamDef, &Param)| {
        if !param.is_list() || *value == Param::Absent {
            return write_element(context, param.kind(), value);
        }
        let elements = param.kind().elements(value).map(|it| write_element(context, param.kind(), &it));
        elements.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
    };
    PyTuple::new(py, def.params().iter().zip(value.params()).map(part).collect::<PyResult<Vec<_>>>()?)
}

fn write_element<'py>(
    context: &Bound<'py, Context>,
    kind: &ParamKind,
    value: &Param,
) -> PyResult<Bound<'py, PyAny>> {
    let py = context.py();
    match *value {
        Param::Bool(value) => value.into_bound_py_any(py),
        Param::Int(bits) => kind.number(bits).into_bound_py_any(py),
        Param::String(text) => context.get().ctx.text(text).into_bound_py_any(py),
        Param::Type(ty) => ty.write(context),
        Param::Attr(attr) => attr.write(context),
        _ => Ok(py.None().into_bound(py)),
    }
}

pub(super) fn make_type(name: &str, parts: &Parts<'_, '_>) -> PyResult<Type> {
    let def = parts.ctx().find_type_def(name).ok_or_else(|| parts.unknown(name))?;
    parts
        .ctx()
        .structured_type(def, read_all(def, parts)?)
        .map_err(|message| parts.invalid("Invalid type", message))
}

pub(super) fn make_attr(name: &str, parts: &Parts<'_, '_>) -> PyResult<Attr> {
    let def = parts.ctx().find_attr_def(name).ok_or_else(|| parts.unknown(name))?;
    let made = parts.ctx().structured_attr(def, read_all(def, parts)?);
    made.map_err(|message| parts.invalid("Invalid attribute", message))
}

fn read_all(def: &StructuredInfo, parts: &Parts<'_, '_>) -> PyResult<Vec<Param>> {
    let params = def.params().iter().enumerate();
    params.map(|(position, param)| read(parts.context, param, &parts.object(position)?)).collect()
}

fn read(context: &Bound<'_, Context>, param: &ParamDef, object: &Bound<'_, PyAny>) -> PyResult<Param> {
    if object.is_none() {
        return Ok(Param::Absent);
    }
    if !param.is_list() {
        return read_element(context, param.kind(), object);
    }
    let elements = object.try_iter()?.map(|element| read_element(context, param.kind(), &element?));
    Ok(param.kind().list_of(&elements.collect::<PyResult<Vec<_>>>()?))
}

fn read_element(
    context: &Bound<'_, Context>,
    kind: &ParamKind,
    object: &Bound<'_, PyAny>,
) -> PyResult<Param> {
    Ok(match kind {
        ParamKind::Bool => object.extract::<bool>()?.into(),
        ParamKind::Int(range) if *range.start() < 0 => object.extract::<i64>()?.into(),
        ParamKind::String => Ident::read(context, object)?.into(),
        ParamKind::Type(_) => Type::read(context, object)?.into(),
        ParamKind::Attr(_) => Attr::read(context, object)?.into(),
        _ => object.extract::<u64>()?.into(),
    })
}
