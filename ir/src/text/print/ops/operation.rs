//! One op: its results, its name, and its generic or custom form.

use smallvec::SmallVec;

use super::templates::Name;
use super::{OpPrinter, RegionStyle};
use crate::definition::OpInfo;
use crate::{NamedAttr, Op, Type, Value};

impl OpPrinter<'_> {
    /// Writes a value's name.
    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if let Some(names) = self.names {
            let start = self.writer.out.len();
            names.write_value(value, &mut self.writer.out);
            self.note_name(start, Name::Value(value));
        }
    }

    /// Writes values between commas.
    #[inline]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.separated(values, Self::value);
    }

    /// Writes items between commas.
    #[inline]
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    /// Writes `(inputs) -> results`.
    #[inline]
    pub fn functional_type(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl ExactSizeIterator<Item = Type>,
    ) {
        self.text("(");
        self.types(inputs);
        self.text(") -> ");
        self.result_types(results);
    }

    /// Writes ` {name = value, ...}`, if anything is left of the op's attributes without the `elided` ones and
    /// the properties that have their default.
    #[inline]
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) {
        self.attr_dict_after(" ", op, elided);
    }

    /// Like [`Self::attr_dict`], with `attributes` in front.
    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) {
        self.attr_dict_after(" attributes ", op, elided);
    }

    /// Writes `prefix` and the dictionary, unless that is empty. It leaves out the properties in the `spelled`
    /// slots, and the sizes of the groups of operands.
    #[inline]
    pub fn unspelled_attrs(&mut self, prefix: &str, op: Op, spelled: impl IntoIterator<Item = usize>) {
        let slots = spelled.into_iter().chain(self.body.info(op).operand_groups.sizes_slot);
        let entries = self.unspelled(op, slots.fold(0, |bits, slot| bits | 1 << slot), true);
        self.entries_after(prefix, &entries);
    }

    fn attr_dict_after(&mut self, prefix: &str, op: Op, elided: &[&str]) {
        if self.body.is_plain(op) && self.body.info(op).prop_slots() == 0 {
            return;
        }
        let ctx = self.ctx;
        let mut entries = self.unspelled(op, 0, true);
        entries.retain(|entry| !elided.iter().any(|name| name.as_bytes() == ctx.bytes(entry.0)));
        self.entries_after(prefix, &entries);
    }

    /// The properties that are not in `spelled` and differ from their default, and perhaps the discardable
    /// attributes, sorted by name.
    pub(crate) fn unspelled(&self, op: Op, spelled: u64, discardable: bool) -> SmallVec<[NamedAttr; 4]> {
        let mut entries = SmallVec::new();
        if discardable && let attrs @ [_, ..] = self.body.discardable_attrs(op) {
            entries.extend_from_slice(attrs);
        }
        let sorted = entries.len();
        let props = self
            .body
            .info(op)
            .layout(self.ctx)
            .into_iter()
            .flat_map(|layout| layout.props.iter().enumerate());
        for (slot, prop) in props.filter(|(slot, _)| spelled >> slot & 1 == 0) {
            if let Some(value) = self.body.prop(op, slot).filter(|&value| Some(value) != prop.default) {
                entries.push((prop.name, value));
            }
        }
        if entries.len() > sorted.max(1) {
            entries.sort_by_key(|entry: &NamedAttr| self.ctx.bytes(entry.0));
        }
        entries
    }

    /// Writes ` {name = value, ...}`, unless there are no entries.
    pub(crate) fn entries_if_any(&mut self, entries: &[NamedAttr]) {
        self.entries_after(" ", entries);
    }

    pub(crate) fn entries_after(&mut self, prefix: &str, entries: &[NamedAttr]) {
        if !entries.is_empty() {
            self.text(prefix);
            self.dict_entries(entries.iter().copied());
        }
    }

    /// Writes an op, with no indentation before it and no line break behind it.
    pub(super) fn op(&mut self, op: Op) {
        let body = self.body;
        if let Some(nested) = body.nested(op) {
            return self.nested(op, nested);
        }
        if self.names.is_none() {
            return self.collect_mentions(op);
        }
        match body.results(op) {
            results if results.is_empty() => {}
            results if results.len() == 1 => {
                self.values(results);
                self.text(" = ");
            }
            _ => self.result_groups(op),
        }
        if !self.by_template(op) {
            self.form(op);
        }
        if self.options.debug_info {
            self.op_loc(body.loc(op));
        }
        if self.options.value_users {
            self.users_comment(op);
        }
    }

    /// Writes an op of a region within the syntax of the op around it: with no names for its results, and no location.
    pub fn op_without_results(&mut self, op: Op) {
        if self.names.is_none() {
            self.collect_mentions(op);
        } else {
            self.form(op);
        }
    }

    /// Writes all from the op's name up to its location.
    pub(super) fn form(&mut self, op: Op) {
        if !self.custom_form(op) {
            self.generic_form(op);
        }
    }

    /// Aliases are numbered in the order in which mlir-opt meets them, which is not quite that of the text.
    fn collect_mentions(&mut self, op: Op) {
        let body = self.body;
        self.op_loc(body.loc(op));
        if body.regions(op).is_empty() && !body.has_contextual_parts(op) {
            return;
        }
        if !self.custom_form(op) {
            body.regions(op).iter().for_each(|&region| self.region(region, RegionStyle::ENTRY_ARGUMENTS));
            self.types(body.operand_types(op).chain(body.result_types(op)));
            let hidden = body.props(op).flatten().filter(|_| !body.info(op).is_registered());
            hidden.chain(body.attrs(op).into_iter().map(|entry| entry.1)).for_each(|attr| self.attr(attr));
        }
        self.writer.out.clear();
    }

    /// Writes `%a:2, %b = `.
    fn result_groups(&mut self, op: Op) {
        let Some(names) = self.names else { return };
        let stems: Vec<&[u8]> = self
            .body
            .results(op)
            .filter_map(|value| names.value(value).split(|&byte| byte == b'#').next())
            .collect();
        self.separated(stems.chunk_by(|a, b| a == b), |p, group| {
            p.writer.out.extend_from_slice(group[0]);
            if group.len() > 1 {
                p.text(":");
                p.integer(group.len() as i64);
            }
        });
        self.text(" = ");
    }

    /// Writes the op in its custom syntax, if it has one and that is wanted.
    #[inline(always)]
    fn custom_form(&mut self, op: Op) -> bool {
        let (body, info) = (self.body, self.body.info(op));
        let (Some(def), Some(layout), false) = (&info.def, info.layout(self.ctx), self.options.generic)
        else {
            return false;
        };
        // Custom syntax would spell one type for all the operands.
        if body.has_mixed_operands(op) {
            return false;
        }
        match (&def.syntax, &layout.format) {
            (Some((_, print)), _) => {
                self.short_name(info);
                print(self, body, op);
            }
            (None, Some(format)) => {
                self.short_name(info);
                self.declared_form(op, layout, format);
            }
            (None, None) => return false,
        }
        true
    }

    #[inline(always)]
    fn short_name(&mut self, info: &OpInfo) {
        let (name, dialect) = (&*info.bytes, self.default_dialect.as_bytes());
        let short =
            name.get(dialect.len()).filter(|&&byte| byte == b'.').and_then(|_| name.strip_prefix(dialect));
        self.writer.out.extend_from_slice(
            short.map(|rest| &rest[1..]).filter(|rest| !rest.contains(&b'.')).unwrap_or(name),
        );
    }

    fn generic_form(&mut self, op: Op) {
        let (body, info) = (self.body, self.body.info(op));
        self.writer.out.extend_from_slice(info.quoted(body.ctx()));
        self.text("(");
        self.values(body.operands(op));
        self.text(")");
        if !body.successors(op).is_empty() {
            self.text("[");
            self.separated(body.successors(op), Self::successor);
            self.text("]");
        }
        if body.props(op).any(|prop| prop.is_some()) {
            self.text(" <");
            match info.layout(self.ctx) {
                None => body.props(op).flatten().for_each(|props| self.attr(props)),
                Some(layout) => self.dict_entries(
                    layout
                        .sorted_props
                        .iter()
                        .filter_map(|&slot| Some((layout.props[slot].name, body.prop(op, slot)?))),
                ),
            }
            self.text(">");
        }
        if !body.regions(op).is_empty() {
            self.text(" (");
            self.separated(body.regions(op), |p, &region| {
                p.region(region, RegionStyle::ENTRY_ARGUMENTS | RegionStyle::EMPTY_ENTRY)
            });
            self.text(")");
        }
        if let Some(dict) = body.discardable_dict(op) {
            self.text(" ");
            self.attr(dict);
        }
        self.text(" : ");
        self.functional_type(body.operand_types(op), body.result_types(op));
    }
}
