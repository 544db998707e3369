//! One op.

mod checks;
mod effects;
mod traits;
mod type_rules;

use isopass_ir::def::{Arity, AttrConstraint, OpDef, Prop, RegionShape};

use crate::attributes::Spelling;
use crate::records::Record;
use crate::{LoadError, Loaded, LoadedOp, Loader, Syntax};
use traits::TraitSet;

/// An op's record, taken apart.
struct Parts<'a> {
    record: Record<'a>,
    traits: TraitSet<'a>,
    operands: Vec<Part<'a>>,
    results: Vec<Part<'a>>,
    props: Vec<Part<'a>>,
    /// The format with no white space, for matching.
    format: String,
}

/// An argument or a result.
struct Part<'a> {
    name: String,
    /// Without `Variadic`, `Optional`, `Arg` or `Res` around it.
    constraint: Record<'a>,
    arity: Arity,
    is_nested: bool,
    decorators: Vec<Record<'a>>,
}

impl Loader<'_> {
    pub(crate) fn op(&self, name: String, record: Record<'_>) -> Result<(OpDef, LoadedOp), LoadError> {
        let parts = Parts::new(record)?;
        let mut format = Format::new(&parts);
        let mut def = OpDef::new(name.clone()).summary(record.text("summary").to_owned());
        def = self.add_values(def, &parts);
        def = self.add_props(def, &parts, &mut format);
        def = add_regions_and_successors(def, record)?;
        def = self.add_traits(def, &parts);
        let (def, unchecked) = self.add_type_rules(def, &parts);
        let def = self.add_checks(def, &parts, &unchecked);
        let (mut def, effects_known) = effects::add(def, &parts)?;
        if format.syntax == Syntax::Custom {
            def = def.format(format.text);
        }
        let any = |fields: &[&str]| fields.iter().any(|field| record.flag(field));
        let summary = LoadedOp {
            name,
            syntax: format.syntax,
            effects_known,
            skipped_verifier: any(&["hasVerifier", "hasRegionVerifier"]),
            skipped_rewrites: any(&["hasFolder", "hasCanonicalizer", "hasCanonicalizeMethod"]),
        };
        let dialect_rewrites = record.record("opDialect").is_some_and(|it| it.flag("hasCanonicalizer"));
        let needs_cpp = summary.skipped_rewrites || dialect_rewrites || parts.answers_passes_in_cpp();
        Ok((def.extension(Loaded { needs_cpp }), summary))
    }

    fn add_values(&self, mut def: OpDef, parts: &Parts<'_>) -> OpDef {
        for (all, is_operand) in [(&parts.operands, true), (&parts.results, false)] {
            for part in all {
                let (name, constraint) = (part.name.clone(), self.type_constraint(part.constraint));
                def = match (part.arity, is_operand) {
                    (Arity::One, true) => def.operand(name, constraint),
                    (Arity::Optional, true) => def.optional_operand(name, constraint),
                    (_, true) => def.variadic_operand(name, constraint),
                    (Arity::One, false) => def.result(name, constraint),
                    (Arity::Optional, false) => def.optional_result(name, constraint),
                    (_, false) => def.variadic_result(name, constraint),
                };
            }
        }
        def
    }

    fn add_props(&self, mut def: OpDef, parts: &Parts<'_>, format: &mut Format) -> OpDef {
        for Part { name, constraint, .. } in &parts.props {
            let (prop, spelling) = if constraint.is("Property") {
                self.property(name, *constraint)
            } else {
                self.attribute(name, *constraint, parts.format.contains(&format!("qualified(${name})")))
            };
            format.spell(name, spelling);
            def = def.prop(prop);
        }
        let sizes = [
            ("AttrSizedOperandSegments", "operandSegmentSizes"),
            ("AttrSizedResultSegments", "resultSegmentSizes"),
        ];
        let sizes = sizes.into_iter().filter(|(sized, _)| parts.traits.has(sized));
        sizes.fold(def, |def, (_, name)| def.prop(Prop::new(name, AttrConstraint::I32_ARRAY)))
    }
}

fn add_regions_and_successors(mut def: OpDef, record: Record<'_>) -> Result<OpDef, LoadError> {
    for (region, name) in record.dag("regions")? {
        let shape = match region.number("blocks").or_else(|| block_limit(region)) {
            Some(1) if region.is("SizedRegion") => RegionShape::OneBlock,
            Some(1) if region.is("MaxSizedRegion") => RegionShape::AtMostOneBlock,
            _ => RegionShape::Any,
        };
        let add = if region.is("VariadicRegion") { OpDef::variadic_region } else { OpDef::region };
        def = add(def, name.to_owned(), shape);
    }
    for (successor, name) in record.dag("successors")? {
        let add =
            if successor.is("VariadicSuccessor") { OpDef::variadic_successor } else { OpDef::successor };
        def = add(def, name.to_owned());
    }
    Ok(def)
}

/// The number in a condition such as `hasNItemsOrLess($_self, 1)`.
fn block_limit(region: Record<'_>) -> Option<i64> {
    region.record("predicate")?.text("predExpr").rsplit_once(',')?.1.trim_matches([' ', ')']).parse().ok()
}

impl<'a> Parts<'a> {
    fn new(record: Record<'a>) -> Result<Self, LoadError> {
        let parts = |field: &'static str| -> Result<Vec<_>, LoadError> {
            let entries = record.dag(field)?.into_iter().enumerate();
            entries
                .map(|(number, (entry, name))| Part::new(entry, name, || format!("{field}#{number}")))
                .collect()
        };
        let (operands, props): (Vec<_>, Vec<_>) =
            parts("arguments")?.into_iter().partition(|part| part.constraint.is("TypeConstraint"));
        if !props.iter().all(|part| part.constraint.is("Attr") || part.constraint.is("Property")) {
            return Err(record.damaged("arguments"));
        }
        let (traits, format) = (TraitSet::new(record)?, record.dense_format());
        Ok(Self { record, traits, operands, results: parts("results")?, props, format })
    }

    fn values(&self) -> impl Iterator<Item = &Part<'a>> {
        self.operands.iter().chain(&self.results)
    }

    fn find(&self, name: &str) -> Option<&Part<'a>> {
        self.values().chain(&self.props).find(|part| part.name == name)
    }

    /// Whether it has an interface that the generic passes ask, and whose answers ODS does not hold.
    fn answers_passes_in_cpp(&self) -> bool {
        let has = |name| self.traits.has(name);
        let control_flow = [
            "BranchOpInterface::Trait",
            "RegionBranchOpInterface::Trait",
            "CallOpInterface::Trait",
            "CallableOpInterface::Trait",
        ];
        let decides_speculation = has("ConditionallySpeculatable::Trait")
            && !has("AlwaysSpeculatableImplTrait")
            && !has("RecursivelySpeculatableImplTrait");
        effects::are_in_cpp(self) || decides_speculation || control_flow.into_iter().any(has)
    }

    fn namespace(&self) -> &'a str {
        self.record.text("cppNamespace")
    }
}

impl<'a> Part<'a> {
    fn new(entry: Record<'a>, name: &str, unnamed: impl Fn() -> String) -> Result<Self, LoadError> {
        let (outer, decorators) = match entry.is("OpVariable") {
            true => (entry.needed("constraint")?, entry.list("decorators")?),
            false => (entry, Vec::new()),
        };
        let arity = match (outer.is("Variadic"), outer.is("Optional")) {
            (true, _) => Arity::Variadic,
            (_, true) => Arity::Optional,
            _ => Arity::One,
        };
        let constraint = if arity == Arity::One { outer } else { outer.needed("baseType")? };
        let name = if name.is_empty() { unnamed() } else { name.into() };
        Ok(Self { name, constraint, arity, is_nested: outer.is("VariadicOfVariadic"), decorators })
    }
}

/// An op's declarative format, adapted to how its properties are spelled.
struct Format {
    text: String,
    syntax: Syntax,
}

impl Format {
    fn new(parts: &Parts<'_>) -> Self {
        let text = parts.record.text("assemblyFormat").to_owned();
        let syntax = match parts.operands.iter().find(|part| part.is_nested) {
            _ if text.is_empty() => Syntax::NoFormat,
            Some(part) => Syntax::Unusable(format!("its operand '{}' is a list of lists", part.name)),
            None => Syntax::Custom,
        };
        Self { text, syntax }
    }

    fn spell(&mut self, name: &str, spelling: Spelling) {
        let variable = format!("${name}");
        let continues = |rest: &str| rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        let mut places = self.text.match_indices(&variable).map(|(start, _)| start..start + variable.len());
        let Some(mut place) = places.find(|place| !continues(&self.text[place.end..])) else { return };
        match spelling {
            Spelling::Declared => {}
            // A directive spells its arguments itself.
            _ if ends_in_directive(&self.text[..place.start]) => {}
            Spelling::Named(mnemonic) => {
                place.end += usize::from(self.text[place.end..].starts_with('^'));
                let spelled = format!("`{mnemonic}` `<` {} `>`", &self.text[place.clone()]);
                self.text.replace_range(place, &spelled);
            }
            Spelling::NeedsCpp => self.syntax = Syntax::Unusable(format!("the syntax of '{name}' needs C++")),
        }
    }
}

/// Whether the start of a format stops between the parentheses of a `custom<Name>(...)`.
fn ends_in_directive(start: &str) -> bool {
    let arguments = start.rsplit_once("custom<").and_then(|(_, directive)| directive.split_once('('));
    let mut depth = 1;
    arguments.is_some_and(|(_, rest)| {
        rest.chars().all(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth > 0
        })
    })
}
