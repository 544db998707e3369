//! Making ops.
//!
//! The argument for `unsafe`: each `InfoRef` here comes from the body's own context, and is stored only in that body.
#![allow(unsafe_code)]

use smallvec::SmallVec;

use super::info_ref::InfoRef;
use super::prop_pool::bits_of;
use super::storage::{COUNT_SHIFT, OpData, RegionData, Span};
use super::{Block, Body, Op, OpParts, Region, Value};
use crate::definition::{OpInfo, OpName, Traits};
use crate::intern::Marks;
use crate::limits::{Exhausted, RESULT_CAPACITY};
use crate::{Attr, Context, Ident, Loc, NamedAttr, Type, TypeList};

/// The parts of an op that is yet to be made. [`Rewriter::build`](crate::Rewriter::build) fills one in a chain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpSpec {
    /// Which op it is.
    pub name: OpName,
    /// Where it came from.
    pub loc: Loc,
    /// Its operands.
    pub operands: SmallVec<[Value; 4]>,
    /// The types of its results.
    pub results: TypeList,
    /// Its properties, by slot. A missing one takes its default, if it has one.
    pub props: SmallVec<[Option<Attr>; 4]>,
    /// Its discardable attributes.
    pub attrs: SmallVec<[NamedAttr; 2]>,
    /// Its regions, each from [`Body::new_region`].
    pub regions: SmallVec<[Region; 4]>,
    /// Its successors.
    pub successors: SmallVec<[Block; 4]>,
}

impl OpSpec {
    /// An op with nothing but a name and a location.
    #[inline]
    pub fn new(name: OpName, loc: Loc) -> Self {
        Self {
            name,
            loc,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            props: SmallVec::new(),
            attrs: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// The property in a slot.
    #[inline]
    pub fn prop(&self, slot: usize) -> Option<Attr> {
        self.props.get(slot).copied().flatten()
    }

    /// Sets the property in a slot.
    #[inline]
    pub fn set_prop(&mut self, slot: usize, value: Attr) {
        while self.props.len() <= slot {
            self.props.push(None);
        }
        self.props[slot] = Some(value);
    }

    /// Sets the property of this name, or else adds a discardable attribute.
    pub fn set_attr(&mut self, ctx: &Context, name: Ident, value: Attr) {
        match ctx.op_info(self.name).prop_slot(ctx.bytes(name)) {
            Some(slot) => self.set_prop(slot, value),
            None => self.attrs.push((name, value)),
        }
    }

    /// Records how many operands each group has, if the op needs `operandSegmentSizes` to tell.
    pub fn set_operand_groups(&mut self, ctx: &Context, sizes: impl IntoIterator<Item = usize>) {
        if let Some(slot) = ctx.op_info(self.name).operand_groups.sizes_slot {
            let sizes: SmallVec<[i32; 8]> = sizes.into_iter().map(|size| size as i32).collect();
            self.set_prop(slot, ctx.i32_array_attr(&sizes));
        }
    }
}

impl Body {
    /// Makes a detached op, which [`Self::insert`] then puts in a block.
    ///
    /// # Panics
    /// If a handle is stale, a region has an owner already, or a property has no slot.
    #[track_caller]
    pub fn create(&mut self, spec: &OpSpec) -> Op {
        spec.operands.iter().for_each(|&value| _ = self.value_data(value));
        spec.successors.iter().for_each(|&block| _ = self.block_data(block));
        assert!(
            spec.regions.iter().all(|&region| self.region_op(region).is_none()),
            "the region has an owner"
        );
        if spec.results.len() > RESULT_CAPACITY {
            Exhausted::List.raise();
        }
        assert!(spec.props.len() <= self.ctx.op_info(spec.name).prop_slots(), "the op has no such property");
        self.create_unchecked(spec)
    }

    /// Makes a detached op from parts that are known to be sound.
    #[inline]
    pub(crate) fn create_unchecked(&mut self, spec: &OpSpec) -> Op {
        // SAFETY: see the top of the file.
        let info = unsafe { InfoRef::new(&self.ctx, spec.name) };
        let op = self.create_plain(info, spec.loc, spec.operands.iter().copied(), &spec.results, &spec.props);
        if !(spec.attrs.is_empty() && spec.regions.is_empty() && spec.successors.is_empty()) {
            self.fill_extra(op, spec);
        }
        self.note_attributes(op);
        op
    }

    #[inline(always)]
    pub(super) fn create_from_parts(&mut self, parts: &OpParts<'_>) -> Op {
        // SAFETY: see the top of the file.
        let info = unsafe { InfoRef::new(&self.ctx, parts.name) };
        assert!(parts.props.len() <= info.get().prop_slots(), "the op has no such property");
        let op =
            self.create_plain(info, parts.loc, parts.operands.iter().copied(), parts.results, parts.props);
        if parts.attrs.is_some() || !parts.successors.is_empty() {
            self.store_successors(op, parts.successors);
            self.store_dictionary(op, parts.attrs);
        }
        op
    }

    #[inline(always)]
    fn create_plain(
        &mut self,
        info: InfoRef,
        loc: Loc,
        values: impl ExactSizeIterator<Item = Value>,
        types: &[Type],
        given: &[Option<Attr>],
    ) -> Op {
        let op = self.next_op_slot();
        let first_result = match *types {
            [] => None,
            [ty] => Some(self.new_value(ty, op.0, 0, true)),
            _ => {
                let values =
                    types.iter().zip(0..).map(|(&ty, n)| self.new_value(ty, op.0, n << COUNT_SHIFT, false));
                values.reduce(|first, _| first)
            }
        };
        let operands = if values.len() == 0 { Span::default() } else { self.new_links(values.len(), op) };
        for (position, value) in (operands.start as usize..).zip(values) {
            self.link_operand(position, op, value);
        }
        let tag = u32::from(op.generation()) | (types.len() as u32) << COUNT_SHIFT;
        let (block, prev, next, slots) = (None, None, None, info.get().prop_slots());
        let default =
            || info.get().has_defaults.then(|| info.get().layout(&self.ctx))??.props[0].stored_default;
        let only_prop = || given.first().copied().flatten().or_else(default);
        let prop = if slots == 1 { only_prop().map(|attr| attr.0) } else { None };
        self.note_handle(prop);
        let props = prop.map_or(0, |handle| handle.to_bits());
        let data =
            OpData { info, loc, tag, block, prev, next, order: 0, operands, first_result, props, extra: 0 };
        self.store_op(op, data);
        if slots > 1 {
            self.fill_props(op, info.get(), given);
        }
        self.live_ops += 1;
        self.changes.added = self.changes.added.wrapping_add(1);
        op
    }

    /// For an op that has no property yet.
    #[inline(never)]
    fn fill_props(&mut self, op: Op, info: &OpInfo, given: &[Option<Attr>]) {
        let layout = if info.has_defaults { info.layout(&self.ctx) } else { None };
        let defaults = layout.map_or(&[][..], |layout| &layout.stored_defaults);
        if info.prop_slots() == 1 {
            let default = || defaults.first().map(|&(_, value)| value);
            return self.store_prop(op, 0, given.first().copied().flatten().or_else(default));
        }
        let bits = given.iter().fold(0, |bits, &prop| bits | bits_of(prop));
        if bits == 0 && defaults.is_empty() {
            return;
        }
        let bits = defaults.iter().fold(bits, |bits, (_, default)| bits | default.0.to_bits());
        self.marks |= Marks::from_bits_truncate(bits);
        self.ops[op.index()].props = self.prop_pool.add(info.prop_slots(), given, defaults, &mut self.growth);
    }

    #[inline(never)]
    pub(super) fn fill_extra(&mut self, op: Op, spec: &OpSpec) {
        self.store_successors(op, &spec.successors);
        let attrs = (!spec.attrs.is_empty()).then(|| self.ctx.dict_attr(&spec.attrs));
        self.store_dictionary(op, attrs);
        spec.regions.iter().for_each(|&region| self.attach_region(op, region));
    }

    fn store_successors(&mut self, op: Op, blocks: &[Block]) {
        let successors = if blocks.is_empty() { Span::default() } else { self.new_links(blocks.len(), op) };
        for (position, &block) in successors.range().zip(blocks) {
            self.link_successor(position, op, block);
        }
        self.extra_mut(op).successors = successors;
    }

    /// Turns an op into another kind in place, with the name, properties and attributes of `spec`. It keeps its
    /// handle, operands, results, regions and successors. This is the only way to replace the root.
    ///
    /// # Panics
    /// If a property has no slot, or the op has a nested body and the new kind is not isolated.
    #[track_caller]
    pub fn redefine(&mut self, op: Op, spec: &OpSpec) {
        // SAFETY: see the top of the file.
        let info = unsafe { InfoRef::new(&self.ctx, spec.name) };
        assert!(spec.props.len() <= info.get().prop_slots(), "the op has no such property");
        if let Some(nested) = self.nested_mut(op) {
            assert!(
                info.get().traits().contains(Traits::ISOLATED),
                "an op with a body of its own stays isolated"
            );
            nested.redefine(nested.root(), spec);
            return self.refresh_stub(op);
        }
        let data = self.op_data_mut(op);
        (data.info, data.props) = (info, 0);
        self.fill_props(op, info.get(), &spec.props);
        if !(spec.attrs.is_empty() && self.is_plain(op)) {
            self.store_dictionary(op, (!spec.attrs.is_empty()).then(|| self.ctx.dict_attr(&spec.attrs)));
        }
        if op == self.root() {
            self.news.get_or_insert_default().root_is_redefined = true;
        }
        self.note_attributes(op);
        self.note_modified(op);
    }

    /// Gives an op that stands for a nested body the name of that body's root.
    pub(super) fn refresh_stub(&mut self, stub: Op) {
        let (nested, root) = self.resolve(stub);
        // SAFETY: see the top of the file.
        self.op_data_mut(stub).info = unsafe { InfoRef::new(&self.ctx, nested.info(root).id()) };
        self.note_modified(stub);
    }

    /// The parts of an op, without its regions: the start of an op that is like it.
    pub fn spec_of(&self, op: Op) -> OpSpec {
        OpSpec {
            name: self.info(op).id(),
            loc: self.loc(op),
            operands: self.operands(op).collect(),
            results: self.result_types(op).collect(),
            props: self.props(op).collect(),
            attrs: self.discardable_attrs(op).into(),
            regions: SmallVec::new(),
            successors: self.successors(op).collect(),
        }
    }

    /// Makes an empty region for [`OpSpec::regions`].
    pub fn new_region(&mut self) -> Region {
        self.growth.push(&mut self.regions, RegionData::default());
        Region::new(self.regions.len() - 1, 0)
    }

    /// Gives the op one more region, which is empty.
    #[track_caller]
    pub fn add_region(&mut self, op: Op) -> Region {
        assert!(self.nested(op).is_none(), "the op's regions are in its nested body");
        let region = self.new_region();
        self.attach_region(op, region);
        self.count_edit();
        region
    }

    pub(super) fn attach_region(&mut self, op: Op, region: Region) {
        let regions = &mut self.extra_mut(op).regions;
        let number = regions.len() as u32;
        regions.push(region);
        let data = self.region_data_mut(region);
        (data.op, data.number) = (Some(op), number);
    }
}
