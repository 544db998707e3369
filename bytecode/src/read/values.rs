//! The table of attributes and types. An entry may refer to any other, and is decoded when it is first needed.
//!
//! Two threads may decode one entry at once. They get the same value, so neither waits for the other.

use std::sync::OnceLock;

use isopass_ir::limits::{MAX_EXPANSION, MAX_NESTING, with_stack};
use isopass_ir::text::{Fragments, Progress};
use isopass_ir::{Attr, AttrKind, Context, Diagnostic, Ident, Loc, Type};

use super::cursor::{Cursor, Fault, Outcome};
use super::file::File;
use super::needs_cpp;
use super::resources::Handle;
use crate::format::{attr_code, section};

const BUILTIN: &[u8] = b"builtin";

/// The first byte of a `file:line:col`.
const FILE_POSITION: u8 = (attr_code::FILE_POSITION as u8) << 1 | 1;

/// This many bytes count as one part of a value.
const BYTES_OF_PART: usize = 16;

/// In text a number and its type, and the like, are no levels of their own.
const LEAF_LEVELS: usize = 4;

pub(super) struct Values<'a> {
    pub(super) ctx: &'a Context,
    pub(super) file: &'a File<'a>,
    pub(super) fragments: &'a Fragments<'a>,
    pub(super) handles: &'a [Handle<'a>],
    pub(super) progress: Option<&'a dyn Progress>,
    data: Cursor<'a>,
    /// Where each entry starts in `data`, and where the last ends. The attributes come before the types.
    bounds: Vec<usize>,
    /// The place of each entry in `slots`. Most are a `file:line:col`, which needs none.
    places: Vec<u32>,
    slots: Vec<Slot<'a>>,
    attr_count: usize,
    /// The file's strings, once they are interned.
    idents: Vec<OnceLock<Ident>>,
}

struct Slot<'a> {
    /// The dialect whose encoding it is in, or none for text.
    dialect: Option<&'a [u8]>,
    known: OnceLock<(Decoded, Extent)>,
}

#[derive(Clone, Copy)]
pub(super) enum Decoded {
    Attr(Attr),
    /// Kept apart, so that a plain `file:line:col` is never interned.
    Loc(Loc),
    Type(Type),
}

/// What a value comes to when it is written out. A few entries can share their parts exponentially often.
#[derive(Clone, Copy, Default)]
struct Extent {
    parts: u32,
    depth: u32,
}

/// How the decoding got to an entry. A cycle comes back to the mark, which moves on each time that the depth doubles.
#[derive(Clone, Copy, Default)]
struct Path {
    depth: usize,
    mark: Option<usize>,
}

impl<'a> Values<'a> {
    pub(super) fn new(
        ctx: &'a Context,
        file: &'a File<'a>,
        fragments: &'a Fragments<'a>,
        handles: &'a [Handle<'a>],
        progress: Option<&'a dyn Progress>,
    ) -> Outcome<Self> {
        let (data, mut sizes) = (file.section(section::VALUES)?, file.section(section::VALUE_SIZES)?);
        let (attr_count, type_count) = (sizes.count()?, sizes.count()?);
        let count = sizes.fit((attr_count + type_count).min(u32::MAX as usize) as u64)?;
        let (mut bounds, mut places) = (Vec::with_capacity(count + 1), Vec::with_capacity(count));
        let (mut slots, mut rest) = (Vec::new(), data);
        bounds.push(0);
        while !sizes.rest().is_empty() {
            let dialect = *sizes.entry(&file.dialects, "dialect")?;
            let is_builtin = dialect == BUILTIN;
            for _ in 0..sizes.count()? {
                let (size, is_encoded) = sizes.flagged()?;
                let starts_as_position = rest.bytes(size)?.first() == Some(&FILE_POSITION);
                if is_builtin && is_encoded && starts_as_position && places.len() < attr_count {
                    places.push(u32::MAX);
                } else {
                    places.push(slots.len() as u32);
                    slots.push(Slot { dialect: is_encoded.then_some(dialect), known: OnceLock::new() });
                }
                bounds.push(rest.offset() - data.offset());
            }
        }
        if places.len() != attr_count + type_count {
            return Err(sizes.fault("the sizes are not as many as the attributes and types"));
        }
        let idents = vec![OnceLock::new(); file.strings.len()];
        Ok(Self { ctx, file, fragments, handles, progress, data, bounds, places, slots, attr_count, idents })
    }

    /// A decoder of something that is no entry.
    #[inline(always)]
    pub(super) fn decoder(&self, cursor: Cursor<'a>) -> Decoder<'_, 'a> {
        Decoder { values: self, ctx: self.ctx, cursor, path: Path::default(), extent: Extent::default() }
    }

    #[inline(always)]
    fn entry(&self, index: usize, path: Path) -> Outcome<(Decoded, Extent)> {
        match self.slots.get(self.places[index] as usize) {
            Some(slot) => slot.known.get().map_or_else(|| self.decode(index, slot, path), |known| Ok(*known)),
            None => Ok((Decoded::Loc(self.file_position(index, path)?), Extent::default())),
        }
    }

    #[inline]
    fn enter(&self, index: usize, Path { depth, mark }: Path) -> Outcome<Decoder<'_, 'a>> {
        let mut decoder = self.decoder(self.data.part(self.bounds[index], self.bounds[index + 1]));
        if mark == Some(index) {
            return Err(decoder.fault("this attribute or type holds itself"));
        }
        decoder.path =
            Path { depth: depth + 1, mark: if depth.is_power_of_two() { Some(index) } else { mark } };
        Ok(decoder)
    }

    #[inline(never)]
    fn file_position(&self, index: usize, path: Path) -> Outcome<Loc> {
        let mut decoder = self.enter(index, path)?;
        decoder.cursor.byte()?;
        let loc = decoder.file_position()?;
        decoder.cursor.finish("a location").map(|()| loc)
    }

    #[inline(never)]
    fn decode(&self, index: usize, slot: &Slot<'a>, path: Path) -> Outcome<(Decoded, Extent)> {
        let mut decoder = self.enter(index, path)?;
        let (start, is_type) = (decoder.cursor, index >= self.attr_count);
        decoder.add_bytes(start.rest().len());
        let decoded = with_stack(|| match slot.dialect {
            None => decoder.text(is_type),
            Some(BUILTIN) if is_type => decoder.builtin_type().map(Decoded::Type),
            Some(BUILTIN) => decoder.builtin_attr(index),
            Some(dialect) if is_type => Err(start.fault(needs_cpp("this type", dialect.escape_ascii()))),
            Some(dialect) => decoder.structured_attr(dialect).map(Decoded::Attr),
        })?;
        decoder.cursor.finish("an attribute or a type")?;
        let Extent { parts, depth } = decoder.extent;
        if depth as usize > MAX_NESTING + LEAF_LEVELS {
            return Err(start.fault(format_args!("this nests deeper than the limit of {MAX_NESTING} levels")));
        }
        let limit = (MAX_EXPANSION / 4 + self.file.size()).min(u32::MAX as usize - 1);
        if parts as usize > limit {
            return Err(start.fault(format_args!("this expands to more than the limit of {limit} parts")));
        }
        let extent = match self.prints_through_alias(decoded) {
            true => Extent::default(),
            false => Extent { parts: parts + 1, depth: depth + 1 },
        };
        Ok(*slot.known.get_or_init(|| (decoded, extent)))
    }

    fn prints_through_alias(&self, value: Decoded) -> bool {
        let structured = match value {
            Decoded::Loc(_) => return true,
            Decoded::Attr(attr) => self.ctx.as_structured_attr(attr),
            Decoded::Type(ty) => self.ctx.as_structured_type(ty),
        };
        structured.is_some_and(|value| value.has_alias())
    }
}

/// Reads bytes that refer to the tables.
pub(super) struct Decoder<'v, 'a> {
    pub(super) values: &'v Values<'a>,
    pub(super) ctx: &'a Context,
    pub(super) cursor: Cursor<'a>,
    path: Path,
    /// That of all the parts so far.
    extent: Extent,
}

impl<'a> Decoder<'_, 'a> {
    pub(super) fn fault(&self, message: impl std::fmt::Display) -> Fault {
        self.cursor.fault(message)
    }

    fn add_bytes(&mut self, count: usize) {
        let parts = u32::try_from(count / BYTES_OF_PART).unwrap_or(u32::MAX);
        self.extent.parts = self.extent.parts.saturating_add(parts);
    }

    #[inline(always)]
    fn part(&mut self, index: usize) -> Outcome<Decoded> {
        let (decoded, Extent { parts, depth }) = self.values.entry(index, self.path)?;
        self.extent =
            Extent { parts: self.extent.parts.saturating_add(parts), depth: self.extent.depth.max(depth) };
        Ok(decoded)
    }

    #[inline]
    pub(super) fn attr_at(&mut self, index: u64) -> Outcome<Attr> {
        match self.part(self.cursor.check_index(index, self.values.attr_count, "attribute")?)? {
            Decoded::Attr(attr) => Ok(attr),
            Decoded::Loc(loc) => Ok(self.ctx.loc_attr(loc)),
            Decoded::Type(ty) => Ok(self.ctx.type_attr(ty)),
        }
    }

    #[inline(always)]
    pub(super) fn loc_at(&mut self, index: u64) -> Outcome<Loc> {
        match self.part(self.cursor.check_index(index, self.values.attr_count, "attribute")?)? {
            Decoded::Loc(loc) => Ok(loc),
            _ => Err(self.fault("expected a location")),
        }
    }

    #[inline(always)]
    pub(super) fn type_at(&mut self, index: u64) -> Outcome<Type> {
        let Values { attr_count, places, .. } = self.values;
        match self.part(attr_count + self.cursor.check_index(index, places.len() - attr_count, "type")?)? {
            Decoded::Type(ty) => Ok(ty),
            _ => Err(self.fault("expected a type")),
        }
    }

    pub(super) fn attr(&mut self) -> Outcome<Attr> {
        let index = self.cursor.number()?;
        self.attr_at(index)
    }

    pub(super) fn optional_attr(&mut self) -> Outcome<Option<Attr>> {
        match self.cursor.flagged()? {
            (index, true) => self.attr_at(index).map(Some),
            (0, false) => Ok(None),
            _ => Err(self.fault("expected an optional attribute")),
        }
    }

    #[inline(always)]
    pub(super) fn loc(&mut self) -> Outcome<Loc> {
        let index = self.cursor.number()?;
        self.loc_at(index)
    }

    #[inline(always)]
    pub(super) fn ty(&mut self) -> Outcome<Type> {
        let index = self.cursor.number()?;
        self.type_at(index)
    }

    pub(super) fn string(&mut self) -> Outcome<Ident> {
        let (Values { file, idents, .. }, index) = (self.values, self.cursor.number()?);
        let index = self.cursor.check_index(index, idents.len(), "string")?;
        self.add_bytes(file.strings[index].len());
        Ok(*idents[index].get_or_init(|| self.ctx.ident(file.strings[index])))
    }

    /// The contents of an attribute that must be a string.
    #[inline]
    pub(super) fn string_of(&self, attr: Attr) -> Outcome<Ident> {
        match *self.ctx.attr_kind(attr) {
            AttrKind::String { value, .. } => Ok(value),
            _ => Err(self.fault("expected a string")),
        }
    }

    #[inline]
    pub(super) fn string_attr(&mut self) -> Outcome<Ident> {
        let attr = self.attr()?;
        self.string_of(attr)
    }

    /// A count, and that many items.
    pub(super) fn list<T, List: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<List> {
        (0..self.cursor.count()?).map(|_| item(self)).collect()
    }

    fn text(&mut self, is_type: bool) -> Outcome<Decoded> {
        let (start, text, fragments) = (self.cursor, self.cursor.terminated()?, self.values.fragments);
        let fault = |error: Diagnostic| {
            let shown = String::from_utf8_lossy(&text[..text.len().min(80)]);
            start.fault(format_args!("in '{}': {}", shown.escape_debug(), error.message()))
        };
        if is_type {
            return fragments.ty(text).map(Decoded::Type).map_err(fault);
        }
        let attr = fragments.attr(text).map_err(fault)?;
        Ok(self.ctx.as_loc(attr).map_or(Decoded::Attr(attr), Decoded::Loc))
    }
}
