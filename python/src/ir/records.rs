//! The op records, from which the dialect modules make their classes.

use isopass::ir::def::{Arity, AttrSyntax, EnumDef, OpInfo, Prop, Slot};
use pyo3::prelude::*;

use super::context::Context;

#[derive(IntoPyObject)]
pub(crate) struct OpRecord {
    name: String,
    summary: String,
    infers_results: bool,
    operands: Vec<Group>,
    results: Vec<Group>,
    regions: Vec<Group>,
    successors: Vec<Group>,
    properties: Vec<PropertyRecord>,
}

/// A name, and `one`, `optional` or `variadic`.
type Group = (String, &'static str);

#[derive(IntoPyObject)]
struct PropertyRecord {
    name: String,
    description: String,
    optional: bool,
    has_default: bool,
    /// The enumeration of an integer that is written as a keyword, and the integer's type.
    keyword: Option<(EnumRecord, String)>,
    /// The name of the dialect's enumeration that it is a value of.
    enumeration: Option<String>,
}

#[derive(IntoPyObject)]
pub(crate) struct EnumRecord {
    name: String,
    cases: Vec<(String, u64)>,
    separator: Option<&'static str>,
}

#[pyfunction]
pub(crate) fn op_records(context: &Context, dialect: &str) -> Vec<OpRecord> {
    let record = |info: &OpInfo| OpRecord {
        name: info.name().into(),
        summary: info.summary().into(),
        infers_results: info.infers_results(&context.ctx),
        operands: groups(info.operands()),
        results: groups(info.results()),
        regions: groups(info.regions()),
        successors: groups(info.successors()),
        properties: info.props().iter().map(|prop| property(context, prop)).collect(),
    };
    context.ctx.ops_of_dialect(dialect).map(record).collect()
}

#[pyfunction]
pub(crate) fn enum_record(context: &Context, name: &str) -> Option<EnumRecord> {
    context.ctx.enum_id(name).map(|id| enumeration(context.ctx.enum_def(id)))
}

fn groups<C>(slots: &[Slot<C>]) -> Vec<Group> {
    let arity = |slot: &Slot<C>| match slot.arity {
        Arity::One => "one",
        Arity::Optional => "optional",
        _ => "variadic",
    };
    slots.iter().map(|slot| (slot.name.to_string(), arity(slot))).collect()
}

fn property(context: &Context, prop: &Prop) -> PropertyRecord {
    let (keyword, enumeration) = match prop.constraint.syntax() {
        AttrSyntax::Keyword(cases, ty) => (Some((enumeration(cases), context.ctx.type_to_string(*ty))), None),
        AttrSyntax::Enum(name) => (None, Some(name.to_string())),
        _ => (None, None),
    };
    let (name, description) = (prop.name.to_string(), prop.constraint.description().into());
    PropertyRecord {
        name,
        description,
        optional: prop.optional,
        has_default: prop.default.is_some(),
        keyword,
        enumeration,
    }
}

fn enumeration(def: &EnumDef) -> EnumRecord {
    let cases = def.cases().map(|(name, value)| (name.into(), value)).collect();
    EnumRecord { name: def.name().into(), cases, separator: def.separator() }
}
