//! The definitions that Python classes give to ops.

use isopass::ir::def::{AttrConstraint, Dialect, Effects, OpDef, Prop, RegionShape, Traits, TypeConstraint};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::context::Context;
use super::structured::{attrs_of_kind, types_of_kind};

/// A `_Definition` of `isopass.definitions`.
#[derive(FromPyObject)]
pub(crate) struct OpDefinition {
    name: String,
    assembly_format: Option<String>,
    traits: Vec<String>,
    /// The bits of the effects that may touch any memory.
    effects: Option<u8>,
    same_types: Vec<Vec<String>>,
    operands: Vec<Group>,
    results: Vec<Group>,
    properties: Vec<Property>,
    regions: Vec<String>,
}

/// A group of operands or results.
#[derive(FromPyObject)]
struct Group {
    name: String,
    /// What the kinds of its types start with, or else the text of its one type.
    kind: String,
    is_exact: bool,
    is_optional: bool,
    is_variadic: bool,
    effect_bits: u8,
}

#[derive(FromPyObject)]
struct Property {
    name: String,
    kind: String,
    is_optional: bool,
}

impl OpDefinition {
    pub(crate) fn add_to(self, context: &Context) -> PyResult<()> {
        let namespace = self.name.split('.').next().unwrap_or_default().to_owned();
        // Other ops of the namespace may have no definition.
        let dialect = Dialect::new(namespace).partial().op(self.record()?);
        context.ctx.register(dialect).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn record(self) -> PyResult<OpDef> {
        let mut def = OpDef::new(self.name);
        for group in &self.operands {
            def = group.add_to(def, [OpDef::operand, OpDef::optional_operand, OpDef::variadic_operand]);
        }
        for group in &self.results {
            def = group.add_to(def, [OpDef::result, OpDef::optional_result, OpDef::variadic_result]);
        }
        for property in self.properties {
            def = def.prop(property.record());
        }
        for region in self.regions {
            def = def.region(region, RegionShape::Any);
        }
        for names in self.same_types {
            def = def.same_types(names);
        }
        if let Some(bits) = self.effects {
            def = def.effects(Effects::from_bits_truncate(bits));
        }
        for name in self.traits {
            let unknown = || PyValueError::new_err(format!("there is no trait '{name}'"));
            def = def.traits(Traits::from_name(&name).ok_or_else(unknown)?);
        }
        Ok(self.assembly_format.into_iter().fold(def, OpDef::format))
    }
}

type AddGroup = fn(OpDef, String, TypeConstraint) -> OpDef;

impl Group {
    fn add_to(&self, def: OpDef, [one, optional, variadic]: [AddGroup; 3]) -> OpDef {
        let add = match (self.is_variadic, self.is_optional) {
            (true, _) => variadic,
            (false, true) => optional,
            (false, false) => one,
        };
        let types = if self.is_exact {
            TypeConstraint::spelled(self.kind.clone())
        } else {
            types_of_kind(&self.kind)
        };
        let def = add(def, self.name.clone(), types);
        let effects = Effects::from_bits_truncate(self.effect_bits);
        effects.iter().fold(def, |def, effect| def.effect_on(self.name.clone(), effect))
    }
}

impl Property {
    fn record(self) -> Prop {
        // These have a short form in a format, as in ODS.
        let constraint = match &*self.kind {
            "int" => AttrConstraint::I64,
            "attr.integer.bool" => AttrConstraint::BOOL,
            "attr.string" => AttrConstraint::STRING,
            "attr.unit" => AttrConstraint::UNIT,
            "attr.dense_array.i32" => AttrConstraint::I32_ARRAY,
            "attr.dense_array.i64" => AttrConstraint::I64_ARRAY,
            kind => attrs_of_kind(kind),
        };
        let prop = Prop::new(self.name, constraint);
        if self.is_optional { prop.optional() } else { prop }
    }
}
