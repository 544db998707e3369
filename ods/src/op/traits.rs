//! The traits that passes and the verifier know.

use std::collections::HashSet;

use isopass_ir::def::{Arity, OpDef, Traits};

use super::Parts;
use crate::classes::plain_name;
use crate::records::Record;
use crate::{LoadError, Loader};

const NATIVE: &[(&str, Traits)] = &[
    ("IsCommutative", Traits::COMMUTATIVE),
    ("IsTerminator", Traits::TERMINATOR),
    ("ReturnLike", Traits::RETURN_LIKE),
    ("IsIsolatedFromAbove", Traits::ISOLATED),
    ("SymbolOpInterface::Trait", Traits::SYMBOL),
    ("SymbolTable", Traits::SYMBOL_TABLE),
    ("NoTerminator", Traits::NO_TERMINATOR),
    ("SingleBlock", Traits::SINGLE_BLOCK),
    ("HasOnlyGraphRegion", Traits::GRAPH_REGIONS),
    ("NoRegionArguments", Traits::NO_REGION_ARGUMENTS),
    ("HasRecursiveMemoryEffects", Traits::RECURSIVE_EFFECTS),
    ("AlwaysSpeculatableImplTrait", Traits::SPECULATABLE),
    ("RecursivelySpeculatableImplTrait", Traits::RECURSIVELY_SPECULATABLE),
    ("LoopLikeOpInterface::Trait", Traits::LOOP),
    ("Elementwise", Traits::ELEMENTWISE),
    ("IsIdempotent", Traits::IDEMPOTENT),
    ("IsInvolution", Traits::INVOLUTION),
    ("CastOpInterface::Trait", Traits::CAST),
    ("AffineScope", Traits::AFFINE_SCOPE),
    ("AutomaticAllocationScope", Traits::ALLOCATION_SCOPE),
    ("SameVariadicOperandSize", Traits::SAME_VARIADIC_SIZE),
    ("SameVariadicResultSize", Traits::SAME_VARIADIC_SIZE),
];

/// An op's traits, with lists taken apart.
pub(super) struct TraitSet<'a>(Vec<Record<'a>>);

impl<'a> TraitSet<'a> {
    pub(super) fn new(op: Record<'a>) -> Result<Self, LoadError> {
        let (mut all, mut seen, mut pending) = (Vec::new(), HashSet::new(), op.list("traits")?);
        pending.reverse();
        while let Some(record) = pending.pop() {
            if !seen.insert(record.name) {
                continue;
            }
            if record.is("TraitList") {
                pending.extend(record.list("traits")?.into_iter().rev());
            } else {
                pending.extend(record.list("baseInterfaces").unwrap_or_default());
                all.push(record);
            }
        }
        Ok(Self(all))
    }

    /// Whether it has one of MLIR's own traits, by the name in C++.
    pub(super) fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Record<'a>> {
        self.0.iter().copied().filter(move |&record| native_name(record) == Some(name))
    }

    pub(super) fn of_class(&self, class: &str) -> impl Iterator<Item = Record<'a>> {
        self.0.iter().copied().filter(move |record| record.is(class))
    }

    /// What stands in the brackets of `name<...>::Impl`.
    fn parameter(&self, name: &str) -> Option<&'a str> {
        let mut names = self.0.iter().filter_map(|&record| native_name(record));
        names.find_map(|text| text.strip_prefix(name)?.strip_prefix('<')?.strip_suffix(">::Impl"))
    }
}

/// A dialect's own trait may have the name of one of MLIR's, in another namespace.
fn native_name(record: Record<'_>) -> Option<&str> {
    let is_mlirs = matches!(plain_name(record.text("cppNamespace")), "" | "mlir" | "OpTrait");
    is_mlirs.then(|| plain_name(record.text("trait")).trim_start_matches("OpTrait::"))
}

impl Loader<'_> {
    pub(super) fn add_traits(&self, def: OpDef, parts: &Parts<'_>) -> OpDef {
        let mut traits: Traits =
            NATIVE.iter().filter(|(name, _)| parts.traits.has(name)).map(|(_, traits)| *traits).collect();
        let always_named = parts.find("sym_name").is_some_and(|name| !name.constraint.flag("isOptional"));
        traits.set(Traits::OPTIONAL_SYMBOL, traits.contains(Traits::SYMBOL) && !always_named);
        traits.set(Traits::CONSTANT, parts.traits.has("ConstantLike") && self.holds_its_value(parts));
        // Which of its regions are graphs is said in C++.
        if parts.traits.has("RegionKindInterface::Trait") {
            let has_one_block = traits.contains(Traits::SINGLE_BLOCK);
            traits |= if has_one_block { Traits::GRAPH_REGIONS } else { Traits::MAY_HAVE_GRAPH_REGIONS };
        }
        let has_one_type = parts.traits.has("SameOperandsAndResultType") && parts.infers_types();
        traits.set(Traits::COMPATIBLE_OPERANDS, has_one_type);
        traits.set(Traits::KEPT_IF_UNUSED, traits.contains(Traits::SYMBOL) && decides_its_liveness(parts));
        traits.set(Traits::STACK_ALLOCATION, super::effects::allocates_on_stack(parts));
        let mut def = def.traits(traits);
        let op_name = |class| self.classes.op(class, parts.namespace()).cloned();
        let parents = parts.traits.parameter("HasParent");
        if let Some(names) = parents.and_then(|all| all.split(',').map(op_name).collect::<Option<Vec<_>>>()) {
            def = def.parents(names);
        }
        if let Some(name) = parts.traits.parameter("SingleBlockImplicitTerminator").and_then(op_name) {
            def = def.implicit_terminator(name);
        }
        match default_dialect(parts.record) {
            Some(dialect) => def.default_dialect(dialect.to_owned()),
            None => def,
        }
    }

    /// A constant's value comes from a fold in C++. It is taken to be the op's only attribute if that has the
    /// result's type, or is an array, which no fold looks into.
    fn holds_its_value(&self, parts: &Parts<'_>) -> bool {
        let ([], [value], [result]) = (&parts.operands[..], &parts.props[..], &parts.results[..]) else {
            return false;
        };
        let value_type = value.constraint.record("valueType").and_then(|ty| self.built_type(ty));
        let names_both = |rule: Record<'_>| {
            [value, result].iter().all(|part| rule.texts("values").any(|name| name == part.name))
        };
        let fits = parts.traits.of_class("AllTypesMatch").any(names_both)
            || (value_type.is_some() && value_type == self.built_type(result.constraint))
            || plain_name(value.constraint.text("storageType")) == "ArrayAttr";
        fits && result.arity == Arity::One && !value.constraint.flag("isOptional")
    }
}

/// Whether a symbol has C++ of its own to say if it may be erased.
fn decides_its_liveness(parts: &Parts<'_>) -> bool {
    let is_overridden = |method: &str| {
        let mut interfaces = parts.traits.named("SymbolOpInterface::Trait");
        interfaces.any(|it| it.texts("alwaysOverriddenMethods").any(|name| name == method))
            || parts.record.text("extraClassDeclaration").contains(&format!(" {method}("))
    };
    ["canDiscardOnUseEmpty", "getVisibility", "isPublic"].into_iter().any(is_overridden)
}

/// The name in `getDefaultDialect() { return "name"; }`.
fn default_dialect(op: Record<'_>) -> Option<&str> {
    let body = op.text("extraClassDeclaration").split_once("getDefaultDialect()")?.1;
    let value = body.trim_start().strip_prefix('{')?.trim_start().strip_prefix("return")?;
    Some(value.trim_start().strip_prefix('"')?.split_once('"')?.0)
}
