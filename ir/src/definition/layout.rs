//! A definition with its names and texts resolved against a context. It is made when the op is first used.

use super::effects::GroupEffect;
use super::flat::Flat;
use super::format::Format;
use super::op::Derivation;
use super::{Arity, AttrSyntax, EnumId, OpDef, OpName, Slot, Traits, TypeConstraint};
use crate::builtin::CONSTANT_TYPES;
use crate::{Attr, Context, Ident, Type};

pub(crate) struct Layout {
    /// The place of its dialect in the registry.
    pub(super) dialect: Option<usize>,
    pub(crate) props: Vec<PropLayout>,
    /// The slots that have a [stored default](PropLayout::stored_default), each with that.
    pub(crate) stored_defaults: Vec<(usize, Attr)>,
    /// The property slots in the order of their names.
    pub(crate) sorted_props: Vec<usize>,
    pub(crate) operands: Vec<TypeCheck>,
    pub(crate) results: Vec<TypeCheck>,
    pub(crate) same_types: Vec<Vec<Part>>,
    /// What is derived, from what, and how.
    pub(crate) derived_types: Vec<(Part, Part, Derivation)>,
    pub(crate) group_effects: Vec<GroupEffect<Part>>,
    pub(crate) implicit_terminator: Option<OpName>,
    pub(crate) format: Option<Format>,
    pub(crate) flat: Option<Flat>,
    /// Whether alike ops have the same custom syntax, but for the names of their values and blocks.
    pub(crate) prints_alike: bool,
    pub(crate) problems: Vec<String>,
}

pub(crate) struct PropLayout {
    pub(crate) name: Ident,
    /// What custom syntax leaves out.
    pub(crate) default: Option<Attr>,
    /// What an op gets that is made without the property.
    pub(crate) stored_default: Option<Attr>,
    /// The type that its syntax leaves out.
    pub(crate) ty: Option<Type>,
    pub(crate) dialect_enum: Option<EnumId>,
}

/// A type constraint with its answers for the commonest types worked out.
pub(crate) struct TypeCheck {
    /// A bit for each of the constant types that it accepts.
    pub(super) constants: u32,
    pub(crate) exact: Option<Type>,
    constraint: TypeConstraint,
}

/// Something of an op that has a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Part {
    Operand(usize),
    Result(usize),
    Prop(usize),
}

/// Where the type of a part comes from when the text does not spell it.
#[derive(Clone)]
pub(crate) enum Inference {
    Exact(Type),
    SameAs(Part),
    Derived(Part, Derivation),
}

impl TypeCheck {
    #[inline(always)]
    pub(crate) fn accepts(&self, ctx: &Context, ty: Type) -> bool {
        match (ty.0.index(), self.exact) {
            (index, _) if (index as usize) < CONSTANT_TYPES.len() => self.constants >> index & 1 != 0,
            (_, Some(exact)) => ty == exact,
            _ => self.constraint.accepts(ctx, ty),
        }
    }
}

impl Layout {
    #[cold]
    pub(super) fn new(ctx: &Context, def: &OpDef) -> Self {
        let mut resolver = Resolver { ctx, def, problems: Vec::new() };
        let mut sorted_props: Vec<usize> = (0..def.props.len()).collect();
        sorted_props.sort_by_key(|&slot| &def.props[slot].name);
        let props: Vec<PropLayout> = (0..def.props.len()).map(|slot| resolver.prop(slot)).collect();
        let defaults = props.iter().enumerate().filter_map(|(slot, prop)| Some((slot, prop.stored_default?)));
        let mut layout = Self {
            dialect: ctx.dialect_place(def.name.split('.').next().unwrap_or_default()),
            stored_defaults: defaults.collect(),
            props,
            sorted_props,
            operands: def.operands.iter().map(|slot| resolver.check(slot)).collect(),
            results: def.results.iter().map(|slot| resolver.check(slot)).collect(),
            same_types: def
                .same_types
                .iter()
                .map(|names| names.iter().filter_map(|n| resolver.part(n)).collect())
                .collect(),
            derived_types: (def.derived_types.iter())
                .filter_map(|(name, source, derive)| {
                    Some((resolver.part(name)?, resolver.part(source)?, derive.clone()))
                })
                .collect(),
            group_effects: (def.group_effects.iter())
                .filter_map(|effect| {
                    Some(GroupEffect {
                        group: resolver.part(&effect.group)?,
                        kind: effect.kind,
                        resource: effect.resource,
                    })
                })
                .collect(),
            implicit_terminator: def.implicit_terminator.as_ref().map(|name| ctx.op_name(&**name)),
            format: None,
            flat: None,
            prints_alike: false,
            problems: resolver.problems,
        };
        match def.format.as_ref().map(|text| Format::compile(ctx, text, def, &layout)) {
            Some(Ok(format)) => layout.format = Some(format),
            Some(Err(problem)) => layout.problems.push(format!("its format {problem}")),
            None => {}
        }
        layout.flat = Flat::new(def, &layout);
        let has_hook = def.syntax.is_some() || layout.format.as_ref().is_some_and(Format::has_directive);
        layout.prints_alike = !has_hook || def.traits.contains(Traits::SELF_CONTAINED);
        layout
    }

    /// How to get the type of `part` from the parts that are `known`.
    pub(crate) fn inference(&self, part: Part, known: impl Fn(Part) -> bool) -> Option<Inference> {
        let exact = match part {
            Part::Operand(group) => self.operands[group].exact,
            Part::Result(group) => self.results[group].exact,
            Part::Prop(_) => None,
        };
        let classes = self.same_types.iter().filter(|class| class.contains(&part));
        let same = classes.flatten().copied().find(|&other| other != part && known(other));
        let derived = self.derived_types.iter().find(|(target, source, _)| *target == part && known(*source));
        (exact.map(Inference::Exact))
            .or(same.map(Inference::SameAs))
            .or_else(|| derived.map(|(_, source, derive)| Inference::Derived(*source, derive.clone())))
    }
}

impl Inference {
    #[inline]
    pub(crate) fn apply(&self, ctx: &Context, type_of: impl FnOnce(Part) -> Option<Type>) -> Option<Type> {
        match self {
            Self::Exact(ty) => Some(*ty),
            Self::SameAs(source) => type_of(*source),
            Self::Derived(source, derive) => derive(ctx, type_of(*source)?),
        }
    }
}

impl super::OpInfo {
    /// Whether its type rules give every result's type, so that a builder need not be told.
    pub fn infers_results(&self, ctx: &Context) -> bool {
        let Some(layout) = self.layout(ctx) else { return false };
        if self.def.as_ref().is_some_and(|def| def.infer_results.is_some()) {
            return true;
        }
        let mut known = vec![false; self.results().len()];
        for group in (0..known.len()).cycle().take(known.len().pow(2)) {
            let is_known = |part| if let Part::Result(other) = part { known[other] } else { true };
            known[group] |= self.results()[group].arity == Arity::One
                && layout.inference(Part::Result(group), is_known).is_some();
        }
        known.iter().all(|&known| known)
    }
}

struct Resolver<'a> {
    ctx: &'a Context,
    def: &'a OpDef,
    problems: Vec<String>,
}

impl Resolver<'_> {
    fn prop(&mut self, slot: usize) -> PropLayout {
        let prop = &self.def.props[slot];
        let default = prop.default.as_ref().and_then(|text| self.note(text, self.ctx.parse_attr(text).ok()));
        let (ty, dialect_enum) = match prop.constraint.syntax() {
            AttrSyntax::OfType(text) => (self.note(text, self.ctx.parse_type(text).ok()), None),
            AttrSyntax::Enum(name) => (None, self.note(name, self.ctx.enum_id(&**name))),
            _ => (None, None),
        };
        let stored_default = default.filter(|_| !prop.optional);
        PropLayout { name: self.ctx.ident(&*prop.name), default, stored_default, ty, dialect_enum }
    }

    fn check(&mut self, slot: &Slot<TypeConstraint>) -> TypeCheck {
        let (constraint, text) = (slot.constraint.clone(), slot.constraint.description());
        let exact = if constraint.exact { self.note(text, self.ctx.parse_type(text).ok()) } else { None };
        let accepts = |ty| exact.map_or_else(|| constraint.accepts(self.ctx, ty), |exact| exact == ty);
        let constants = CONSTANT_TYPES.iter().rev().fold(0, |bits, &ty| bits << 1 | u32::from(accepts(ty)));
        TypeCheck { constants, exact, constraint }
    }

    fn part(&mut self, name: &str) -> Option<Part> {
        self.note(name, find_part(self.def, name))
    }

    fn note<T>(&mut self, text: &str, resolved: Option<T>) -> Option<T> {
        if resolved.is_none() {
            self.problems.push(format!("'{text}' names nothing that is known"));
        }
        resolved
    }
}

/// The operand group, result group or property of this name.
pub(super) fn find_part(def: &OpDef, name: &str) -> Option<Part> {
    (def.operands.iter().position(|slot| slot.name == name).map(Part::Operand))
        .or_else(|| def.results.iter().position(|slot| slot.name == name).map(Part::Result))
        .or_else(|| def.props.iter().position(|prop| prop.name == name).map(Part::Prop))
}
