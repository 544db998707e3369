//! The output buffer, and tokens.

use std::sync::OnceLock;

use super::bulk::push_hex;
use super::mentions::Item;
use super::{Aliases, Mentions, PrintOptions};
use crate::limits::with_stack;
use crate::text::Blob;
use crate::text::parse::values::lexer::{WORD, WORD_START, is};
use crate::{Attr, Context, Ident, Loc, Structured, Type};

/// The context keeps the text of a type or attribute up to this length.
const LONGEST_CACHED_TEXT: usize = 1024;

/// The same for a type that is not inside another: ops repeat whole C structs. Its parts are not kept again.
const LONGEST_CACHED_OUTER_TYPE: usize = 1 << 16;

/// Appends tokens, types, attributes and locations to a buffer.
pub struct Writer<'a> {
    pub(crate) ctx: &'a Context,
    pub(crate) out: Vec<u8>,
    pub(crate) options: &'a PrintOptions,
    pub(super) aliases: &'a Aliases,
    /// In the collecting phase, contextual values are noted here and the output is thrown away.
    pub(crate) mentions: Option<Mentions>,
    /// How often an option had a say. Text in which one did is not cached.
    pub(super) options_consulted: usize,
    /// The named types whose bodies are being written.
    pub(super) open_named: Vec<&'a Structured>,
    /// How many aliases may be used. While they are being defined, those of recursive types come too late.
    pub(super) usable_aliases: usize,
    /// Whether this is inside a value whose text may be cached.
    is_caching: bool,
    /// The large data that `out` lacks, each with its place there, if such data is deferred.
    pub(super) bulk: Option<Vec<(usize, Blob)>>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(ctx: &'a Context, options: &'a PrintOptions, aliases: &'a Aliases) -> Self {
        Self {
            ctx,
            out: Vec::new(),
            options,
            aliases,
            mentions: None,
            options_consulted: 0,
            open_named: Vec::new(),
            usable_aliases: usize::MAX,
            is_caching: false,
            bulk: None,
        }
    }

    /// The context of what is being printed.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// Writes text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Writes a decimal integer.
    #[inline]
    pub fn integer(&mut self, value: i64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Writes a decimal integer that has no sign.
    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Writes a string literal, with quotes and escapes.
    pub fn string(&mut self, contents: &[u8]) {
        self.out.push(b'"');
        let mut rest = contents;
        while let Some(stop) = rest.iter().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F..)) {
            self.out.extend_from_slice(&rest[..stop]);
            self.out.push(b'\\');
            if rest[stop] == b'\\' {
                self.out.push(b'\\')
            } else {
                self.hex(&rest[stop..=stop])
            }
            rest = &rest[stop + 1..];
        }
        self.out.extend_from_slice(rest);
        self.out.push(b'"');
    }

    /// Writes `@name`, with quotes if it needs them.
    pub fn symbol_name(&mut self, name: Ident) {
        self.out.push(b'@');
        self.word_or_string(self.ctx.bytes(name));
    }

    #[inline]
    pub(crate) fn word_or_string(&mut self, name: &[u8]) {
        if name.first().is_some_and(|&first| is(WORD_START, first)) && name.iter().all(|&byte| is(WORD, byte))
        {
            self.out.extend_from_slice(name);
        } else {
            self.string(name);
        }
    }

    pub(super) fn hex(&mut self, bytes: &[u8]) {
        push_hex(bytes, &mut self.out);
    }

    /// Writes items between commas.
    #[inline]
    pub(super) fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }

    /// Writes a value that is not contextual, and whose text is not in `cache` yet.
    #[inline(never)]
    pub(super) fn caching(&mut self, cache: &OnceLock<Box<[u8]>>, item: Item) {
        if self.mentions.is_some() {
            return;
        }
        let (start, consulted) = (self.out.len(), self.options_consulted);
        let is_inner = std::mem::replace(&mut self.is_caching, true);
        with_stack(|| self.definition(item));
        self.is_caching = is_inner;
        let is_outer_type = !is_inner && matches!(item, Item::Type(_));
        let longest = if is_outer_type { LONGEST_CACHED_OUTER_TYPE } else { LONGEST_CACHED_TEXT };
        if self.out.len() - start <= longest && consulted == self.options_consulted {
            cache.get_or_init(|| self.out[start..].into());
        }
    }

    /// Notes a contextual value, or writes its alias, or else writes it in full.
    pub(super) fn contextual(&mut self, item: Item) {
        if !self.note_or_write_alias(item) {
            with_stack(|| self.definition(item));
        }
    }

    /// Says `false` if the item must be written out instead.
    #[inline]
    pub(super) fn note_or_write_alias(&mut self, item: Item) -> bool {
        if let Some(mentions) = &mut self.mentions {
            mentions.note(item, false);
            return true;
        }
        let name = self.aliases.name_of(item, self.usable_aliases);
        self.out.extend_from_slice(name);
        !name.is_empty()
    }

    /// Writes a value in full, even if it has an alias.
    pub(super) fn definition(&mut self, item: Item) {
        match item {
            Item::Type(ty) | Item::EmbeddedType(ty) => self.type_in_full(ty),
            Item::Attr(attr) | Item::EmbeddedAttr(attr) => self.attr_in_full(attr),
            Item::Untyped(attr) => drop(self.attr_value(attr)),
            Item::Loc(loc) => self.wrapped_loc(loc),
            Item::Resource(_) => {}
        }
    }
}

/// Text for messages, with no aliases.
impl Context {
    /// A type as text.
    pub fn type_to_string(&self, ty: Type) -> String {
        String::from_utf8_lossy(&self.type_to_bytes(ty)).into_owned()
    }

    /// An attribute as text.
    pub fn attr_to_string(&self, attr: Attr) -> String {
        String::from_utf8_lossy(&self.standalone(|writer| writer.attr(attr))).into_owned()
    }

    /// A location as text, with its `loc(...)`.
    pub fn loc_to_string(&self, loc: Loc) -> String {
        String::from_utf8_lossy(&self.standalone(|writer| writer.contextual(Item::Loc(loc)))).into_owned()
    }

    pub(crate) fn type_to_bytes(&self, ty: Type) -> Vec<u8> {
        self.standalone(|writer| writer.ty(ty))
    }

    fn standalone(&self, write: impl Fn(&mut Writer<'_>)) -> Vec<u8> {
        let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
        let aliases = Aliases::assign(self, Mentions::default().collect(self, &options, &write), &options);
        let mut writer = Writer::new(self, &options, &aliases);
        write(&mut writer);
        writer.out
    }
}
