//! The tables that the whole file shares. An entry gets its index when it is first named, and is encoded later.

use std::hash::Hash;

use hashbrown::HashMap;
use isopass_ir::def::OpName;
use isopass_ir::text::{Blob, Fragment};
use isopass_ir::{Attr, AttrKind, Context, Ident, Loc, Type, TypeOrAttr};

use super::bytes::Put;
use crate::properties::Field;

/// Numbers things in the order in which they are first met.
pub(super) struct Numbering<T> {
    indices: HashMap<T, u32>,
    pub(super) items: Vec<T>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { indices: HashMap::new(), items: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    #[inline]
    pub(super) fn index(&mut self, item: T) -> usize {
        match self.indices.get(&item) {
            Some(&index) => index as usize,
            None => self.add(item),
        }
    }

    #[inline(never)]
    fn add(&mut self, item: T) -> usize {
        self.indices.insert(item.clone(), self.items.len() as u32);
        self.items.push(item);
        self.items.len() - 1
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }
}

/// An entry of the table of attributes. A location is kept apart, since making it an attribute interns it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Attr(Attr),
    Loc(Loc),
}

pub(super) struct Tables<'c> {
    pub(super) ctx: &'c Context,
    pub(super) version: u64,
    pub(super) strings: Numbering<Ident>,
    /// The first is `builtin`.
    pub(super) dialects: Numbering<Ident>,
    pub(super) names: Numbering<OpName>,
    /// Those of each of `names`.
    pub(super) fields: Vec<Vec<Field>>,
    pub(super) attrs: Numbering<Item>,
    pub(super) types: Numbering<Type>,
    pub(super) properties: Numbering<Box<[u8]>>,
    /// The keys of the builtin resources that are used.
    pub(super) blobs: Numbering<Ident>,
}

pub(super) const BUILTIN: usize = 0;

/// Encoded attributes or types.
#[derive(Default)]
pub(super) struct Entries {
    pub(super) data: Vec<u8>,
    /// Large elements, each with the place in `data` where it belongs.
    pub(super) bulk: Vec<(usize, Blob)>,
    /// The dialect and the size of each entry, and whether it is in the dialect's encoding and not text.
    pub(super) sizes: Vec<(usize, usize, bool)>,
}

impl<'c> Tables<'c> {
    pub(super) fn new(ctx: &'c Context, version: u64) -> Self {
        let mut dialects = Numbering::default();
        dialects.index(ctx.ident("builtin"));
        Self {
            ctx,
            version,
            strings: Numbering::default(),
            dialects,
            names: Numbering::default(),
            fields: Vec::new(),
            attrs: Numbering::default(),
            types: Numbering::default(),
            properties: Numbering::default(),
            blobs: Numbering::default(),
        }
    }

    pub(super) fn attr_index(&mut self, attr: Attr) -> usize {
        self.attrs.index(self.ctx.as_loc(attr).map_or(Item::Attr(attr), Item::Loc))
    }

    pub(super) fn name_index(&mut self, name: OpName) -> usize {
        let index = self.names.index(name);
        if index == self.fields.len() {
            self.fields.push(crate::properties::fields(self.ctx.op_info(name), self.version));
        }
        index
    }

    /// Encodes the attributes and the types, and all that those name in turn.
    pub(super) fn encode_values(&mut self) -> Result<[Entries; 2], String> {
        let [mut attrs, mut types] = [Entries::default(), Entries::default()];
        loop {
            if let Some(&item) = self.attrs.items.get(attrs.sizes.len()) {
                self.add_entry(&mut attrs, |encoder| match item {
                    Item::Loc(loc) => Ok(encoder.location(loc)),
                    Item::Attr(attr) => {
                        encoder.attr_entry(attr).map_or_else(|| encoder.text(attr.into()), Ok)
                    }
                })?;
            } else if let Some(&ty) = self.types.items.get(types.sizes.len()) {
                self.add_entry(&mut types, |it| it.type_entry(ty).map_or_else(|| it.text(ty.into()), Ok))?;
            } else {
                return Ok([attrs, types]);
            }
        }
    }

    fn add_entry(
        &mut self,
        entries: &mut Entries,
        encode: impl FnOnce(&mut Encoder<'_, 'c>) -> Result<Written, String>,
    ) -> Result<(), String> {
        let start = entries.data.len();
        let mut encoder = Encoder::new(self, &mut entries.data);
        let (written, tail) = (encode(&mut encoder)?, encoder.tail);
        let size = entries.data.len() - start + tail.as_ref().map_or(0, Blob::size);
        entries.bulk.extend(tail.map(|tail| (entries.data.len(), tail)));
        entries.sizes.push(match written {
            Written::Encoded(dialect) => (dialect, size, true),
            Written::Text(dialect) => (dialect, size, false),
        });
        Ok(())
    }
}

/// How an entry was written, with the index of its dialect.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Encoded(usize),
    Text(usize),
}

/// Writes bytes that refer to the tables.
pub(super) struct Encoder<'t, 'c> {
    pub(super) ctx: &'c Context,
    pub(super) tables: &'t mut Tables<'c>,
    pub(super) out: &'t mut Vec<u8>,
    /// Data that ends the entry, and is too large to copy.
    pub(super) tail: Option<Blob>,
}

impl<'t, 'c> Encoder<'t, 'c> {
    pub(super) fn new(tables: &'t mut Tables<'c>, out: &'t mut Vec<u8>) -> Self {
        Self { ctx: tables.ctx, tables, out, tail: None }
    }

    pub(super) fn attr(&mut self, attr: Attr) {
        self.out.index(self.tables.attr_index(attr));
    }

    pub(super) fn optional_attr(&mut self, attr: Option<Attr>) {
        self.out.flagged(attr.map_or(0, |attr| self.tables.attr_index(attr)), attr.is_some());
    }

    pub(super) fn loc(&mut self, loc: Loc) {
        self.out.index(self.tables.attrs.index(Item::Loc(loc)));
    }

    pub(super) fn ty(&mut self, ty: Type) {
        self.out.index(self.tables.types.index(ty));
    }

    pub(super) fn string(&mut self, text: Ident) {
        self.out.index(self.tables.strings.index(text));
    }

    pub(super) fn string_attr(&mut self, text: Ident) {
        self.attr(string_attr(self.ctx, text));
    }

    /// A count, and that many items.
    pub(super) fn list<T: Copy>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, T)) {
        self.out.index(items.len());
        items.iter().for_each(|&each| item(self, each));
    }

    /// A `distinct` attribute in the text is numbered by its own entry. MLIR's reader makes a new one for each text, but
    /// this one can tell which are the same.
    fn text(&mut self, value: TypeOrAttr) -> Result<Written, String> {
        let fragment = Fragment::of(self.ctx, value, |distinct| self.tables.attr_index(distinct));
        let fragment =
            fragment.ok_or("an attribute or a type shares its parts too often to be stored as text")?;
        if fragment.text.contains(&0) {
            return Err("the text of an attribute or a type holds a zero byte".into());
        }
        fragment.resources.iter().for_each(|&key| _ = self.tables.blobs.index(key));
        self.out.extend_from_slice(&fragment.text);
        self.out.push(0);
        Ok(Written::Text(match &fragment.text[..] {
            [b'#' | b'!', rest @ ..] => {
                let dialect = rest.split(|byte| matches!(byte, b'.' | b'<')).next().unwrap_or_default();
                self.tables.dialects.index(self.ctx.ident(dialect))
            }
            _ => BUILTIN,
        }))
    }
}

pub(super) fn string_attr(ctx: &Context, text: Ident) -> Attr {
    ctx.intern_attr(AttrKind::String { value: text, ty: None })
}
