//! The record that defines an op. The methods that give it hooks are in the `hooks.rs` of the layer that calls them.

use std::any::TypeId;
use std::sync::Arc;

use super::effects::GroupEffect;
use super::{Arity, Effects, Prop, RegionShape, Slot, Text, Traits, TypeConstraint};
use super::{AttrConstraint, Native, PartCounts, Resource};
use super::{Interface, InterfaceTable};
use crate::forward::{self, Held};
use crate::{Context, Type};

pub(crate) type Derivation = Arc<dyn Fn(&Context, Type) -> Option<Type> + Send + Sync>;

/// All that is known of one kind of op. Hooks may be called on any thread.
///
/// ```
/// # use isopass_ir::def::*;
/// let add = OpDef::new("toy.add")
///     .operand("lhs", TypeConstraint::ANY)
///     .operand("rhs", TypeConstraint::ANY)
///     .result("sum", TypeConstraint::ANY)
///     .same_types(["lhs", "rhs", "sum"])
///     .pure()
///     .traits(Traits::COMMUTATIVE)
///     .format("$lhs `,` $rhs attr-dict `:` type($sum)");
/// let ctx = isopass_ir::Context::new();
/// ctx.register(Dialect::new("toy").op(add)).unwrap();
/// assert!(ctx.definition_problems("toy").is_empty());
/// ```
#[derive(Clone, Default)]
pub struct OpDef {
    pub(crate) name: Text,
    pub(crate) summary: Text,
    pub(crate) traits: Traits,
    /// Those that may touch any memory. `None` if nothing is known of its effects.
    pub(crate) effects: Option<Effects>,
    pub(crate) group_effects: Vec<GroupEffect<Text>>,
    pub(crate) effects_by: Option<Held<forward::EffectsHook>>,
    /// The typed views that fit it, beside its own.
    pub(super) families: Vec<TypeId>,
    /// The group of operands and the property of each mixed list.
    pub(crate) mixed_lists: Vec<(usize, usize)>,
    pub(crate) infer_results: Option<Held<forward::ResultsHook>>,
    pub(crate) operands: Vec<Slot<TypeConstraint>>,
    pub(crate) results: Vec<Slot<TypeConstraint>>,
    pub(crate) props: Vec<Prop>,
    pub(crate) regions: Vec<Slot<RegionShape>>,
    pub(crate) successors: Vec<Slot<()>>,
    pub(crate) same_types: Vec<Vec<Text>>,
    /// The name of what is derived, the name of its source, and how.
    pub(crate) derived_types: Vec<(Text, Text, Derivation)>,
    pub(crate) parents: Vec<Text>,
    pub(crate) implicit_terminator: Option<Text>,
    pub(crate) default_dialect: Option<Text>,
    pub(crate) format: Option<Text>,
    pub(crate) syntax: Option<Held<forward::Syntax>>,
    pub(crate) verify: Option<Held<forward::Check>>,
    pub(crate) verify_regions: Option<Held<forward::Check>>,
    pub(crate) verify_symbol_uses: Option<Held<forward::SymbolCheck>>,
    pub(crate) result_names: Option<Held<forward::NameHook>>,
    pub(crate) speculatable_if: Option<Held<forward::SpeculationHook>>,
    pub(crate) fold: Option<Held<forward::FoldHook>>,
    pub(crate) patterns: Vec<Held<forward::Pattern>>,
    /// Those of its patterns whose root is another op.
    pub(crate) lent_patterns: Vec<Held<forward::Pattern>>,
    pub(crate) branch: Option<Held<forward::Branch>>,
    pub(crate) region_branch: Option<Held<forward::RegionBranch>>,
    pub(super) interfaces: InterfaceTable,
}

macro_rules! slot_adders {
    ($($(#[$doc:meta])* $method:ident $list:ident $arity:ident $constraint:ty;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $method(mut self, name: impl Into<Text>, constraint: $constraint) -> Self {
            self.$list.push(Slot { name: name.into(), arity: Arity::$arity, constraint });
            self
        }
    )*};
}

/// The op's parts. Groups and properties are numbered in the order in which they are added. If more than one
/// group of operands varies in size, registering adds the property `operandSegmentSizes`; results likewise.
impl OpDef {
    /// An op with this full name, no parts and unknown effects.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Says in a line what the op does.
    #[must_use]
    pub fn summary(mut self, summary: impl Into<Text>) -> Self {
        self.summary = summary.into();
        self
    }

    slot_adders! {
        /// Adds an operand.
        operand operands One TypeConstraint;
        /// Adds a group of at most one operand.
        optional_operand operands Optional TypeConstraint;
        /// Adds a group of any number of operands.
        variadic_operand operands Variadic TypeConstraint;
        /// Adds a result.
        result results One TypeConstraint;
        /// Adds a group of at most one result.
        optional_result results Optional TypeConstraint;
        /// Adds a group of any number of results.
        variadic_result results Variadic TypeConstraint;
        /// Adds a region.
        region regions One RegionShape;
        /// Adds any number of regions, behind all others.
        variadic_region regions Variadic RegionShape;
    }

    /// Adds a successor.
    #[must_use]
    pub fn successor(mut self, name: impl Into<Text>) -> Self {
        push(&mut self.successors, Slot { name: name.into(), arity: Arity::One, constraint: () });
        self
    }

    /// Adds any number of successors, behind all others.
    #[must_use]
    pub fn variadic_successor(mut self, name: impl Into<Text>) -> Self {
        push(&mut self.successors, Slot { name: name.into(), arity: Arity::Variadic, constraint: () });
        self
    }

    /// Adds a property.
    #[must_use]
    pub fn prop(mut self, prop: Prop) -> Self {
        push(&mut self.props, prop);
        self
    }

    /// Says that MLIR keeps the property of this name as a plain value, which bytecode encodes in its own way.
    /// An attribute dictionary does not set it, so the op's format must spell it or have a `prop-dict`.
    ///
    /// # Panics
    /// If it has no such property.
    #[must_use]
    #[track_caller]
    pub fn native(mut self, name: &str, native: Native) -> Self {
        let prop = self.props.iter_mut().find(|prop| prop.name == name);
        prop.expect("the op has a property of this name").native = Some(native);
        self
    }

    /// Adds a [mixed list](crate::MixedList): a group of `index` operands, and the property with its numbers.
    #[must_use]
    pub fn mixed_list(mut self, operands: impl Into<Text>, numbers: impl Into<Text>) -> Self {
        self.mixed_lists.push((self.operands.len(), self.props.len()));
        self.variadic_operand(operands, TypeConstraint::INDEX)
            .prop(Prop::new(numbers, AttrConstraint::I64_ARRAY))
    }

    /// Gives these groups of operands and results another constraint, as a member of a family may need.
    ///
    /// # Panics
    /// If it has no group of one of the names.
    #[must_use]
    #[track_caller]
    pub fn constrain(mut self, names: &[&str], constraint: TypeConstraint) -> Self {
        for &name in names {
            let group = self.operands.iter_mut().chain(&mut self.results).find(|group| &*group.name == name);
            group.expect("the op has a group of this name").constraint = constraint.clone();
        }
        self
    }

    /// Passes it through a function that adds what several ops share.
    #[must_use]
    pub fn with(self, add: impl FnOnce(Self) -> Self) -> Self {
        add(self)
    }

    /// Says that the view of a [family](crate::ops#families) fits it.
    #[must_use]
    pub fn in_family(mut self, view: TypeId) -> Self {
        push(&mut self.families, view);
        self
    }

    /// Checks that it has just the parts that its family declares, so that further ones get the right numbers.
    ///
    /// # Panics
    /// If the family adds a part by a method.
    #[must_use]
    #[track_caller]
    pub fn having_parts(self, parts: PartCounts) -> Self {
        let declared = [parts.operands, parts.results, parts.props, parts.regions, parts.successors];
        let added = [
            self.operands.len(),
            self.results.len(),
            self.props.len(),
            self.regions.len(),
            self.successors.len(),
        ];
        assert!(declared == added, "the family of '{}' has parts that it does not declare", self.name);
        self
    }
}

/// What holds for the op.
impl OpDef {
    /// Adds traits.
    #[must_use]
    pub fn traits(mut self, traits: Traits) -> Self {
        self.traits |= traits;
        self
    }

    /// Lists the op's own effects that may touch any memory. With those on its groups, that must be all.
    #[must_use]
    pub fn effects(mut self, effects: Effects) -> Self {
        self.effects = Some(effects);
        self
    }

    /// Adds an effect on the memory of each value in a group of operands or results.
    #[must_use]
    pub fn effect_on(self, group: impl Into<Text>, kind: Effects) -> Self {
        self.effect_in(Resource::DEFAULT, group, kind)
    }

    /// Like [`Self::effect_on`], for another resource.
    #[must_use]
    pub fn effect_in(mut self, resource: Resource, group: impl Into<Text>, kind: Effects) -> Self {
        push(&mut self.group_effects, GroupEffect { group: group.into(), kind, resource });
        self.effects.get_or_insert_default();
        self
    }

    /// Says that the op has no effects and is speculatable.
    #[must_use]
    pub fn pure(self) -> Self {
        self.effects(Effects::empty()).traits(Traits::SPECULATABLE)
    }

    /// Says that the op's effects are those of the ops in its regions.
    #[must_use]
    pub fn recursive_effects(self) -> Self {
        let own = self.effects.unwrap_or_default();
        self.effects(own).traits(Traits::RECURSIVE_EFFECTS)
    }

    /// Says that these groups of operands and results, and these properties, all have one type. Formats and
    /// builders infer each from any other.
    #[must_use]
    pub fn same_types<N: Into<Text>>(mut self, names: impl IntoIterator<Item = N>) -> Self {
        push(&mut self.same_types, names.into_iter().map(Into::into).collect());
        self
    }

    /// Says that the type of `name` follows from that of `source`. Formats and builders infer it.
    #[must_use]
    pub fn derived_type(
        mut self,
        name: impl Into<Text>,
        source: impl Into<Text>,
        derive: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        push(&mut self.derived_types, (name.into(), source.into(), Arc::new(derive)));
        self
    }

    /// Says that the op's parent has one of these names.
    #[must_use]
    pub fn parents<N: Into<Text>>(mut self, names: impl IntoIterator<Item = N>) -> Self {
        self.parents.extend(names.into_iter().map(Into::into));
        self
    }

    /// Says that each region is at most one block, which ends with this op. Custom syntax may leave it out.
    #[must_use]
    pub fn implicit_terminator(mut self, name: impl Into<Text>) -> Self {
        self.implicit_terminator = Some(name.into());
        self.traits(Traits::SINGLE_BLOCK)
    }

    /// Extends the op with an interface, which [`OpInfo::interface`](super::OpInfo::interface) finds.
    #[must_use]
    pub fn extension(mut self, interface: impl Interface) -> Self {
        self.interfaces.insert(interface);
        self
    }
}

/// How much the verifier has to do.
impl OpDef {
    /// Whether it says anything of its blocks, or of where the op may lie.
    #[inline(always)]
    pub(crate) fn has_structure(&self) -> bool {
        const STRUCTURAL: Traits = Traits::TERMINATOR
            .union(Traits::SYMBOL)
            .union(Traits::FUNCTION)
            .union(Traits::SINGLE_BLOCK)
            .union(Traits::NO_REGION_ARGUMENTS);
        self.traits.intersects(STRUCTURAL) || !self.parents.is_empty()
    }

    /// Whether more is checked of such an op than its types, its properties and its `verify` hook.
    pub(crate) fn has_wider_checks(&self) -> bool {
        self.verify_regions.is_some()
            || self.verify_symbol_uses.is_some()
            || self.branch.is_some()
            || self.has_structure()
    }
}

/// The op's custom syntax. Without one it has only the generic form.
impl OpDef {
    /// Gives a declarative format, in the language of MLIR's `assemblyFormat`. A `custom<Name>(...)` in it names an
    /// [`OpDirective`](crate::def::OpDirective).
    #[must_use]
    pub fn format(mut self, format: impl Into<Text>) -> Self {
        self.format = Some(format.into());
        self
    }

    /// Lets the ops directly in its regions leave out this dialect's name.
    #[must_use]
    pub fn default_dialect(mut self, dialect: impl Into<Text>) -> Self {
        self.default_dialect = Some(dialect.into());
        self
    }
}

/// A run defines hundreds of ops. Spare room in their short lists would be as many pages to fault in.
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len().max(1));
    }
    list.push(item);
}
