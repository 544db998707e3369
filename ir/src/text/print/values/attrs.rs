//! Attributes, and the text of dialects' types and attributes.

use super::Writer;
use super::aliases::stem;
use super::mentions::Item;
use crate::builtin::Reference;
use crate::definition::EnumDef;
use crate::{Attr, AttrKind, NamedAttr, Opaque, Signedness, Type, TypeKind};

impl Writer<'_> {
    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) {
        if attr.0.is_contextual() {
            return self.contextual(self.ctx.as_loc(attr).map_or(Item::Attr(attr), Item::Loc));
        }
        let cache = self.ctx.attr_text(attr);
        match cache.get() {
            Some(text) => self.out.extend_from_slice(text),
            None => self.caching(cache, Item::Attr(attr)),
        }
    }

    /// Writes an attribute without its trailing `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) {
        let has_alias = || self.ctx.as_structured_attr(attr).is_some_and(|value| value.alias.is_some());
        if self.ctx.attr_type(attr).is_none() || has_alias() {
            self.attr(attr);
        } else if attr.0.is_contextual() {
            self.contextual(Item::Untyped(attr));
        } else if self.mentions.is_none() {
            self.attr_value(attr);
        }
    }

    /// Writes the `<...>` of a value of a dialect's enumeration.
    pub fn enum_attr(&mut self, attr: Attr) {
        let AttrKind::Enum { id, value } = *self.ctx.attr_kind(attr) else { return self.attr(attr) };
        let def = self.ctx.enum_def(id);
        self.text(if def.bare { " " } else { "<" });
        self.enum_cases(def, value);
        self.text(if def.bare { "" } else { ">" });
    }

    /// Writes a type, without `!name` if it has this name and more text follows.
    pub fn stripped_type(&mut self, ty: Type, name: &str) {
        match self.ctx.type_kind(ty) {
            TypeKind::Structured(value) if self.ctx.definition_of(value).name() == name => {
                self.stripped(Item::Type(ty), value);
            }
            TypeKind::Opaque(opaque) if self.parameters(opaque, name) => {}
            _ => self.ty(ty),
        }
    }

    /// Like [`Self::stripped_type`], for an attribute.
    pub fn stripped_attr(&mut self, attr: Attr, name: &str) {
        match self.ctx.attr_kind(attr) {
            AttrKind::Structured(value) if self.ctx.definition_of(value).name() == name => {
                self.stripped(Item::Attr(attr), value);
            }
            AttrKind::Opaque { opaque, ty: None } if self.parameters(opaque, name) => {}
            _ => self.attr(attr),
        }
    }

    /// Writes what follows `name`, if that is `<...>` and refers to nothing.
    fn parameters(&mut self, opaque: &Opaque, name: &str) -> bool {
        let (dialect, mnemonic) = name.split_once('.').unwrap_or_default();
        let fits = self.ctx.bytes(opaque.dialect()) == dialect.as_bytes() && !opaque.is_contextual();
        match opaque.data().strip_prefix(mnemonic.as_bytes()) {
            Some(text @ [b'<', .., b'>']) if fits => self.out.extend_from_slice(text),
            _ => return false,
        }
        true
    }

    /// Writes `{name = value, ...}` in the given order.
    pub fn dict_entries(&mut self, entries: impl IntoIterator<Item = NamedAttr>) {
        self.text("{");
        self.commas(entries, |writer, (name, value)| {
            writer.word_or_string(writer.ctx.bytes(name));
            if value != Attr::UNIT {
                writer.text(" = ");
                writer.attr(value);
            }
        });
        self.text("}");
    }

    /// Leaves out `: i64` and `: f64` where a reader would assume them.
    pub(super) fn attr_without_default_type(&mut self, attr: Attr) {
        match self.ctx.attr_kind(attr) {
            AttrKind::Int { ty: Type::I64, value } => value.write_decimal(true, &mut self.out),
            AttrKind::Float { ty: Type::F64, value } => {
                let is_hex = value.write(&mut self.out);
                self.text(if is_hex { " : f64" } else { "" });
            }
            _ => self.attr(attr),
        }
    }

    pub(super) fn attr_in_full(&mut self, attr: Attr) {
        if let Some(ty) = self.attr_value(attr) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    /// Writes an attribute up to its `: type`, and gives that type.
    pub(super) fn attr_value(&mut self, attr: Attr) -> Option<Type> {
        let ctx = self.ctx;
        match ctx.attr_kind(attr) {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Int { ty: Type::I1, value } => {
                self.text(if value.is_zero() { "false" } else { "true" });
                return None;
            }
            AttrKind::Int { ty, value } => {
                let unsigned =
                    matches!(ctx.type_kind(*ty), TypeKind::Integer { signedness: Signedness::Unsigned, .. });
                value.write_decimal(!unsigned, &mut self.out);
            }
            AttrKind::Float { value, .. } => drop(value.write(&mut self.out)),
            AttrKind::String { value, .. } => self.string(ctx.bytes(*value)),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(elements) => {
                self.text("[");
                self.commas(elements.iter().copied(), Self::attr_without_default_type);
                self.text("]");
            }
            AttrKind::Dictionary(entries) => self.dict_entries(entries.iter().copied()),
            AttrKind::SymbolRef { root, nested } => {
                self.symbol_name(*root);
                for &name in nested {
                    self.text("::");
                    self.symbol_name(name);
                }
            }
            AttrKind::DenseArray(array) => self.dense_array(array),
            AttrKind::Dense(elements) => self.dense(attr, elements),
            AttrKind::Sparse { indices, values, .. } => self.sparse(*indices, *values),
            AttrKind::DenseResource { name, .. } => {
                self.contextual(Item::Resource(*name));
                self.text("dense_resource<");
                self.word_or_string(ctx.bytes(*name));
                self.text(">");
            }
            AttrKind::AffineMap(map) => self.affine_map(map),
            AttrKind::IntegerSet(set) => self.integer_set(set),
            AttrKind::Strided { strides, offset } => self.strided(strides, *offset),
            AttrKind::Distinct { id, referenced } => {
                self.text("distinct[");
                self.integer(self.aliases.distinct_id(attr).map_or((*id).into(), |id| id as i64));
                self.text("]<");
                if *referenced != Attr::UNIT {
                    self.attr(*referenced);
                }
                self.text(">");
            }
            AttrKind::Location(kind) => self.wrapped_loc(ctx.intern_loc(kind.clone())),
            AttrKind::Enum { id, .. } if ctx.enum_def(*id).bare => {
                self.text("#");
                self.text(&ctx.enum_def(*id).name.replacen('.', "<", 1));
                self.enum_attr(attr);
                self.text(">");
            }
            AttrKind::Enum { id, .. } => {
                self.text("#");
                self.text(&ctx.enum_def(*id).name);
                self.enum_attr(attr);
            }
            AttrKind::Structured(value) => self.structured(value),
            AttrKind::Opaque { opaque, .. } => self.opaque(b'#', opaque),
        }
        ctx.attr_type(attr).filter(|&ty| ty != Type::NONE)
    }

    fn strided(&mut self, strides: &[i64], offset: i64) {
        self.text("strided<[");
        self.commas(strides.iter().copied(), Self::size);
        self.text("]");
        if offset != 0 {
            self.text(", offset: ");
            self.size(offset);
        }
        self.text(">");
    }

    pub(crate) fn enum_cases(&mut self, def: &EnumDef, mut value: u64) {
        if let Some(case) = def.case_of(value) {
            return self.word_or_string(case.as_bytes());
        }
        let groups = def.cases.iter().rev().filter(|(_, bits)| bits.count_ones() > 1);
        let mut separator = "";
        for (case, bits) in groups.chain(def.cases.iter().filter(|(_, bits)| bits.is_power_of_two())) {
            if value & bits == *bits {
                value &= !bits;
                self.text(std::mem::replace(&mut separator, def.separator.unwrap_or(",")));
                self.word_or_string(case.as_bytes());
            }
        }
    }

    pub(super) fn opaque(&mut self, sigil: u8, opaque: &Opaque) {
        let data = opaque.data();
        let name = data
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'))
            .count();
        let dotted = data.first().is_some_and(u8::is_ascii_alphabetic)
            && match data[name..] {
                [] => opaque.references.is_empty(),
                [b'<', .., b'>'] => opaque.references.last().is_none_or(|&(offset, _)| offset < data.len()),
                _ => false,
            };
        self.out.push(sigil);
        self.out.extend_from_slice(self.ctx.bytes(opaque.dialect()));
        self.text(if dotted { "." } else { "<" });
        let mut written = 0;
        for &(offset, reference) in &opaque.references {
            self.out.extend_from_slice(&data[written..offset]);
            written = offset;
            self.contextual(self.referenced_item(reference));
        }
        self.out.extend_from_slice(&data[written..]);
        self.text(if dotted { "" } else { ">" });
    }

    fn referenced_item(&self, reference: Reference) -> Item {
        let has_alias = |item| stem(self.ctx, item).is_some();
        match reference {
            Reference::Resource(name) => Item::Resource(name),
            Reference::Type(ty) if has_alias(Item::Type(ty)) => Item::Type(ty),
            Reference::Type(ty) => Item::EmbeddedType(ty),
            Reference::Attr(attr) => match self.ctx.attr_kind(attr) {
                AttrKind::Location(kind) => Item::Loc(self.ctx.intern_loc(kind.clone())),
                AttrKind::Distinct { .. } => Item::Attr(attr),
                _ if has_alias(Item::Attr(attr)) => Item::Attr(attr),
                _ => Item::EmbeddedAttr(attr),
            },
        }
    }
}
