//! What a context knows of an op's name.

use std::ops::Range;
use std::sync::OnceLock;

use super::layout::Layout;
use super::{
    Arity, AttrConstraint, Effects, Interface, OpDef, Prop, RegionShape, Slot, Text, Traits, TypeConstraint,
};
use crate::Context;

/// An interned op name, registered or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct OpName(pub(super) u32);

impl OpName {
    /// A dense index for side tables. It depends on thread timing, so nothing may be ordered by it.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An op's name as a constant, which ops are tested against with one comparison.
///
/// ```
/// const MODULE: isopass_ir::def::OpKey = isopass_ir::def::OpKey::new("builtin.module");
/// assert_eq!(MODULE.name(), "builtin.module");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct OpKey {
    pub(super) hash: u64,
    name: &'static str,
}

impl OpKey {
    /// The key of the op with this full name.
    pub const fn new(name: &'static str) -> Self {
        Self { hash: hash_name(name.as_bytes()), name }
    }

    /// The op's full name.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl From<OpKey> for Text {
    fn from(key: OpKey) -> Text {
        key.name.into()
    }
}

/// Never zero. Registering refuses two ops with one hash.
#[inline]
pub(super) const fn hash_name(name: &[u8]) -> u64 {
    const fn mix(state: u64, word: u64) -> u64 {
        let product = (state ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    }
    let (mut state, mut rest) = (name.len() as u64, name);
    while let Some((word, tail)) = rest.split_first_chunk() {
        (state, rest) = (mix(state, u64::from_le_bytes(*word)), tail);
    }
    let mut last = 0;
    match name.last_chunk() {
        Some(word) => last = u64::from_le_bytes(*word),
        None => {
            while let [byte, tail @ ..] = rest {
                (last, rest) = (last << 8 | *byte as u64, tail);
            }
        }
    }
    mix(state, last) | 1 << 32
}

/// An op's name and, if it is registered, its definition.
pub struct OpInfo {
    /// The hash of a registered op's name, else zero.
    pub(super) key: u64,
    traits: Traits,
    effects: Option<Effects>,
    prop_slots: u16,
    pub(crate) has_defaults: bool,
    /// The slots of the [`Known`] properties.
    pub(crate) known_slots: [Option<u8>; Known::NAMES.len()],
    pub(super) id: OnceLock<OpName>,
    name: Text,
    /// The name as it is spelled, which need not be UTF-8.
    pub(crate) bytes: Box<[u8]>,
    /// The name as a string literal.
    quoted: OnceLock<Box<[u8]>>,
    pub(crate) operand_groups: Groups,
    pub(crate) result_groups: Groups,
    pub(crate) def: Option<Box<OpDef>>,
    layout: OnceLock<Box<Layout>>,
}

/// The attributes that are asked for by name all the time.
#[derive(Clone, Copy)]
pub(crate) enum Known {
    SymbolName,
    Visibility,
    FunctionType,
    ArgumentAttrs,
    ResultAttrs,
}

impl Known {
    pub(crate) const NAMES: [&str; 5] =
        ["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// How an op's operands or results fall into the groups of its definition.
#[derive(Default)]
pub(crate) struct Groups {
    pub(crate) count: usize,
    /// A bit for each group that varies in size.
    varying: u64,
    /// Whether the last group is variadic and the others hold one each, as in a load or a call.
    pub(crate) has_only_a_tail: bool,
    /// The property that holds each group's size, if the total does not tell.
    pub(crate) sizes_slot: Option<usize>,
}

impl Groups {
    fn new(
        slots: &[Slot<TypeConstraint>],
        traits: Traits,
        props: &mut Vec<Prop>,
        sizes: &'static str,
    ) -> Self {
        let varies = slots.iter().take(64).enumerate().filter(|(_, slot)| slot.arity != Arity::One);
        let varying = varies.fold(0u64, |bits, (group, _)| bits | 1 << group);
        let mut sizes_slot = props.iter().position(|prop| prop.name == sizes);
        if sizes_slot.is_none() && varying.count_ones() > 1 && !traits.contains(Traits::SAME_VARIADIC_SIZE) {
            sizes_slot = Some(props.len());
            props.push(Prop::new(sizes, AttrConstraint::I32_ARRAY));
        }
        let first_varying = slots.iter().position(|slot| slot.arity != Arity::One);
        let has_only_a_tail = sizes_slot.is_none()
            && first_varying
                .is_some_and(|first| matches!(slots[first..], [Slot { arity: Arity::Variadic, .. }]));
        Self { count: slots.len(), varying, has_only_a_tail, sizes_slot }
    }

    /// Whether every group holds exactly one.
    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.varying == 0
    }

    /// Where a group lies, if those that vary all have one size.
    #[inline]
    pub(crate) fn range(&self, group: usize, total: usize) -> Range<usize> {
        if self.varying == 0 {
            return group..group + 1;
        }
        if self.varying.is_power_of_two() {
            let (varies, size) =
                (self.varying.trailing_zeros() as usize, total.saturating_sub(self.count - 1));
            let start = if group > varies { group - 1 + size } else { group };
            return start..start + if group == varies { size } else { 1 };
        }
        let varying = self.varying.count_ones() as usize;
        let size = total.saturating_sub(self.count - varying) / varying;
        let earlier = (self.varying & ((1 << group.min(63)) - 1)).count_ones() as usize;
        let start = group - earlier + earlier * size;
        start..start + if self.varying >> group.min(63) & 1 != 0 { size } else { 1 }
    }
}

impl OpInfo {
    pub(super) fn unregistered(name: &[u8]) -> Self {
        Self {
            key: 0,
            traits: Traits::empty(),
            effects: None,
            prop_slots: 1,
            has_defaults: false,
            known_slots: [None; Known::NAMES.len()],
            id: OnceLock::new(),
            quoted: OnceLock::new(),
            name: String::from_utf8_lossy(name).into_owned().into(),
            bytes: name.into(),
            operand_groups: Groups::default(),
            result_groups: Groups::default(),
            def: None,
            layout: OnceLock::new(),
        }
    }

    pub(super) fn registered(mut def: Box<OpDef>) -> Self {
        let operand_groups = Groups::new(&def.operands, def.traits, &mut def.props, "operandSegmentSizes");
        let result_groups = Groups::new(&def.results, def.traits, &mut def.props, "resultSegmentSizes");
        Self {
            key: hash_name(def.name.as_bytes()),
            traits: def.traits,
            effects: def
                .effects
                .filter(|_| def.effects_by.is_none())
                .map(|anywhere| def.group_effects.iter().fold(anywhere, |all, effect| all | effect.kind)),
            prop_slots: def.props.len() as u16,
            known_slots: Known::NAMES
                .map(|name| def.props.iter().position(|prop| prop.name == name).map(|slot| slot as u8)),
            has_defaults: def.props.iter().any(|prop| prop.default.is_some() && !prop.optional),
            id: OnceLock::new(),
            quoted: OnceLock::new(),
            name: def.name.clone(),
            bytes: def.name.as_bytes().into(),
            operand_groups,
            result_groups,
            def: Some(def),
            layout: OnceLock::new(),
        }
    }

    /// The interned name.
    #[inline(always)]
    pub fn id(&self) -> OpName {
        *self.id.wait()
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes of the name, which need not be UTF-8.
    pub fn spelling(&self) -> &[u8] {
        &self.bytes
    }

    /// The name as the generic form spells it.
    #[inline]
    pub(crate) fn quoted(&self, ctx: &Context) -> &[u8] {
        self.quoted.get_or_init(|| ctx.attr_to_string(ctx.string_attr(&self.bytes)).into_bytes().into())
    }

    /// What comes before the first dot of the name.
    pub fn dialect_name(&self) -> &str {
        &self.name[..self.name.bytes().position(|byte| byte == b'.').unwrap_or(self.name.len())]
    }

    /// Its dialect, if it is registered.
    #[inline]
    pub fn dialect<'c>(&self, ctx: &'c Context) -> Option<&'c super::Dialect> {
        ctx.dialect_at(self.layout(ctx)?.dialect?)
    }

    /// Whether it has a definition.
    #[inline(always)]
    pub fn is_registered(&self) -> bool {
        self.key != 0
    }

    /// Whether it is the registered op of this name.
    #[inline(always)]
    pub fn is(&self, key: OpKey) -> bool {
        self.key == key.hash
    }

    /// The traits that it is known to have.
    #[inline(always)]
    pub fn traits(&self) -> Traits {
        self.traits
    }

    /// Whether it has these traits or, being unregistered, might.
    #[inline(always)]
    pub fn might_have(&self, traits: Traits) -> bool {
        self.traits.contains(traits) || !self.is_registered()
    }

    /// Whether the view of a family fits it.
    #[inline]
    pub fn is_in_family(&self, view: std::any::TypeId) -> bool {
        self.def.as_ref().is_some_and(|def| def.families.contains(&view))
    }

    /// Its own effects, if they are known and the same for all such ops. `Body::own_effects` asks one op.
    #[inline(always)]
    pub fn effects(&self) -> Option<Effects> {
        self.effects
    }

    /// The number of its property slots.
    #[inline(always)]
    pub(crate) fn prop_slots(&self) -> usize {
        self.prop_slots.into()
    }

    /// The slot of the property with this name.
    #[inline]
    pub fn prop_slot(&self, name: &[u8]) -> Option<usize> {
        self.props().iter().position(|prop| prop.name.as_bytes() == name)
    }

    /// Its line of description.
    pub fn summary(&self) -> &str {
        self.def.as_ref().map_or("", |def| &def.summary)
    }

    /// Its declarative format, if it has one.
    pub fn format(&self) -> Option<&str> {
        self.def.as_ref()?.format.as_deref()
    }

    /// Its groups of operands.
    pub fn operands(&self) -> &[Slot<TypeConstraint>] {
        self.def.as_ref().map_or(&[], |def| &def.operands)
    }

    /// Its groups of results.
    pub fn results(&self) -> &[Slot<TypeConstraint>] {
        self.def.as_ref().map_or(&[], |def| &def.results)
    }

    /// Its properties.
    #[inline]
    pub fn props(&self) -> &[Prop] {
        self.def.as_ref().map_or(&[], |def| &def.props)
    }

    /// Its regions.
    pub fn regions(&self) -> &[Slot<RegionShape>] {
        self.def.as_ref().map_or(&[], |def| &def.regions)
    }

    /// Its successors.
    pub fn successors(&self) -> &[Slot<()>] {
        self.def.as_ref().map_or(&[], |def| &def.successors)
    }

    /// The interface of this type that its definition carries.
    #[inline]
    pub fn interface<I: Interface>(&self) -> Option<&I> {
        self.def.as_ref()?.interfaces.get()
    }

    /// The definition with its names and texts resolved, which happens on first use.
    #[inline(always)]
    pub(crate) fn layout(&self, ctx: &Context) -> Option<&Layout> {
        match self.layout.get() {
            Some(layout) => Some(layout),
            None => {
                self.def.as_ref().map(|def| &**self.layout.get_or_init(|| Box::new(Layout::new(ctx, def))))
            }
        }
    }
}
