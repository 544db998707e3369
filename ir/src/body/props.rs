//! An op's attributes: the properties that its definition lists, in numbered slots, and the discardable rest.

use std::ops::Range;

use smallvec::SmallVec;

use super::prop_pool::bits_of;
use super::{Body, Op, Operands, Results, Value};
use crate::definition::{Groups, Known};
use crate::intern::Handle;
use crate::{Attr, Ident, NamedAttr};

impl Body {
    /// The property in this slot, which is its place in the op's definition. An unregistered op has one slot,
    /// for all that stands between `<` and `>`.
    #[inline(always)]
    #[track_caller]
    pub fn prop(&self, op: Op, slot: usize) -> Option<Attr> {
        let data = self.op_data(op);
        let slots = data.info.get().prop_slots();
        assert!(slot < slots, "the op has no such property");
        match (data.props, slots) {
            (0, _) if data.extra == 0 => None,
            (0, _) => self.nested_prop(op, slot),
            (bits, 1) => Handle::from_bits(bits).map(Attr),
            (run, _) => self.prop_pool.get(run, slot),
        }
    }

    #[inline(never)]
    fn nested_prop(&self, op: Op, slot: usize) -> Option<Attr> {
        self.nested(op).and_then(|body| body.prop(body.root(), slot))
    }

    /// Every property slot, in order.
    #[inline]
    pub fn props(&self, op: Op) -> impl ExactSizeIterator<Item = Option<Attr>> + Clone {
        (0..self.info(op).prop_slots()).map(move |slot| self.prop(op, slot))
    }

    /// Sets or clears a property.
    #[track_caller]
    pub fn set_prop(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        if self.prop(op, slot) != value {
            let (body, op) = self.resolve_mut(op);
            body.store_prop(op, slot, value);
            body.note_attributes(op);
            body.note_modified(op);
        }
    }

    #[inline]
    pub(super) fn store_prop(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        self.note_handle(value.map(|attr| attr.0));
        let data = &mut self.ops[op.index()];
        let slots = data.info.get().prop_slots();
        data.props = match slots {
            1 => bits_of(value),
            _ => self.prop_pool.set((data.props, slots), slot, value, &mut self.growth),
        };
    }

    #[inline]
    pub(super) fn store_dictionary(&mut self, op: Op, dictionary: Option<Attr>) {
        self.note_handle(dictionary.map(|attr| attr.0));
        self.extra_mut(op).attrs = dictionary;
    }

    /// Whether the op surely has no attribute with a symbol reference.
    #[inline(always)]
    pub(crate) fn plainly_refers_to_nothing(&self, op: Op) -> bool {
        let data = self.op_data(op);
        data.extra == 0 && (data.props == 0 || data.inline_prop().is_some_and(|attr| !attr.0.is_referring()))
    }

    /// The dictionary of the attributes that are not properties, unless it is empty.
    #[inline]
    #[track_caller]
    pub fn discardable_dict(&self, op: Op) -> Option<Attr> {
        let (body, op) = self.resolve(op);
        body.extra(body.op_data(op))?.attrs
    }

    /// The attributes that are not properties, sorted by name.
    #[inline]
    #[track_caller]
    pub fn discardable_attrs(&self, op: Op) -> &[NamedAttr] {
        self.discardable_dict(op).and_then(|dict| self.ctx.as_dict(dict)).unwrap_or(&[])
    }

    /// Replaces the attributes that are not properties.
    #[track_caller]
    pub fn set_discardable_attrs(&mut self, op: Op, attrs: &[NamedAttr]) {
        let dict = (!attrs.is_empty()).then(|| self.ctx.dict_attr(attrs));
        if self.discardable_dict(op) != dict {
            let (body, op) = self.resolve_mut(op);
            body.store_dictionary(op, dict);
            body.note_attributes(op);
            body.note_modified(op);
        }
    }

    /// The property or discardable attribute of this name. As in MLIR, the properties of an unregistered op
    /// do not count.
    #[track_caller]
    pub fn attr(&self, op: Op, name: &str) -> Option<Attr> {
        match self.info(op).prop_slot(name.as_bytes()) {
            Some(slot) => self.prop(op, slot),
            None => self.ctx.find_entry(self.discardable_attrs(op), name),
        }
    }

    /// Like [`Self::attr`], with no search among the properties.
    #[inline]
    pub(crate) fn known_attr(&self, op: Op, known: Known) -> Option<Attr> {
        match self.info(op).known_slots[known as usize] {
            Some(slot) => self.prop(op, slot.into()),
            None if self.is_plain(op) => None,
            None => self.ctx.find_entry(self.discardable_attrs(op), known.name()),
        }
    }

    /// Sets or removes the property or discardable attribute of this name.
    #[track_caller]
    pub fn set_attr(&mut self, op: Op, name: impl AsRef<[u8]>, value: Option<Attr>) {
        if let Some(slot) = self.info(op).prop_slot(name.as_ref()) {
            return self.set_prop(op, slot, value);
        }
        let name = self.ctx.ident(name);
        let others = self.discardable_attrs(op).iter().copied().filter(|entry| entry.0 != name);
        let attrs: SmallVec<[NamedAttr; 4]> = others.chain(value.map(|value| (name, value))).collect();
        self.set_discardable_attrs(op, &attrs);
    }

    /// The properties of a registered op that are set, and the discardable attributes, sorted by name.
    pub fn attrs(&self, op: Op) -> SmallVec<[NamedAttr; 4]> {
        let mut attrs = SmallVec::from_slice(self.discardable_attrs(op));
        if let Some(layout) = self.info(op).layout(&self.ctx) {
            attrs.extend(
                layout.props.iter().zip(self.props(op)).filter_map(|(prop, value)| Some((prop.name, value?))),
            );
            attrs.sort_by_key(|entry: &(Ident, Attr)| self.ctx.bytes(entry.0));
        }
        attrs
    }
}

/// The groups of operands and results that an op's definition lists, for a verified op.
impl Body {
    /// The operands of the group with this number.
    #[inline]
    #[track_caller]
    pub fn operand_group(&self, op: Op, group: usize) -> Operands<'_> {
        self.operands(op).slice(self.operand_range(op, group))
    }

    /// The numbers of the operands of a group.
    #[inline]
    #[track_caller]
    pub fn operand_range(&self, op: Op, group: usize) -> Range<usize> {
        self.group_range(op, &self.info(op).operand_groups, group, self.operands(op).len())
    }

    /// The results of the group with this number.
    #[inline]
    #[track_caller]
    pub fn result_group(&self, op: Op, group: usize) -> Results {
        self.results(op).slice(self.result_range(op, group))
    }

    #[inline]
    pub(crate) fn result_range(&self, op: Op, group: usize) -> Range<usize> {
        self.group_range(op, &self.info(op).result_groups, group, self.results(op).len())
    }

    #[inline(always)]
    fn group_range(&self, op: Op, groups: &Groups, group: usize, total: usize) -> Range<usize> {
        let range = match groups.sizes_slot {
            None => groups.range(group, total),
            Some(slot) => self.segment(op, slot, group),
        };
        range.start.min(total)..range.end.min(total)
    }

    #[inline(never)]
    fn segment(&self, op: Op, slot: usize, group: usize) -> Range<usize> {
        let Some(sizes) = self.prop(op, slot).and_then(|sizes| self.ctx.as_i32_array(sizes)) else {
            return 0..0;
        };
        let mut sizes = sizes.map(|size| size.max(0) as usize);
        let start = sizes.by_ref().take(group).sum();
        start..start + sizes.next().unwrap_or(0)
    }

    /// Replaces the operands of one group, and keeps `operandSegmentSizes` right.
    #[track_caller]
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let range = self.operand_range(op, group);
        let old = self.operands(op);
        let new: SmallVec<[Value; 8]> =
            old.slice(..range.start).chain(values.iter().copied()).chain(old.slice(range.end..)).collect();
        if let Some(slot) = self.info(op).operand_groups.sizes_slot {
            let size = |other| if other == group { values.len() } else { self.operand_range(op, other).len() } as i32;
            let sizes: SmallVec<[i32; 8]> = (0..self.info(op).operand_groups.count).map(size).collect();
            self.store_prop(op, slot, Some(self.ctx.i32_array_attr(&sizes)));
        }
        self.set_operands(op, &new);
    }
}
