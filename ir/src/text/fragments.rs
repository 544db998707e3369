//! Types and attributes as texts that stand alone, which is how bytecode holds those that have no encoding.

use std::sync::atomic::Ordering;

use super::parse::values::Definitions;
use super::print::values::{Aliases, Mentions};
use super::{ParseResult, Parser, PrintOptions, Writer};
use crate::{Attr, Context, Ident, Type, TypeOrAttr};

/// Reads the fragments of one file, on any thread.
pub struct Fragments<'a> {
    ctx: &'a Context,
    allow_unregistered: bool,
    shares_distinct_ids: bool,
    definitions: &'a Definitions,
}

impl Fragments<'_> {
    /// Lends `read` a reader. It runs again if the file's named types clash with those of an earlier file.
    ///
    /// With `shares_distinct_ids`, `distinct[7]` is one attribute in the whole file, and otherwise one in each fragment.
    ///
    /// # Errors
    /// That of `read`.
    pub fn with<T>(
        ctx: &Context,
        allow_unregistered: bool,
        shares_distinct_ids: bool,
        mut read: impl FnMut(&Fragments<'_>) -> ParseResult<T>,
    ) -> ParseResult<T> {
        Definitions::with(ctx, |definitions| {
            read(&Fragments { ctx, allow_unregistered, shares_distinct_ids, definitions })
        })
    }

    /// Parses a whole text as one type.
    ///
    /// # Errors
    /// If it is none.
    pub fn ty(&self, text: &[u8]) -> ParseResult<Type> {
        self.parse(text, |parser| parser.ty())
    }

    /// Parses a whole text as one attribute.
    ///
    /// # Errors
    /// If it is none.
    pub fn attr(&self, text: &[u8]) -> ParseResult<Attr> {
        self.parse(text, |parser| parser.attr())
    }

    /// The attribute that the file calls `distinct[id]`. The first call decides what it refers to.
    pub fn distinct(&self, id: u64, referenced: Attr) -> Attr {
        self.definitions.distinct(self.ctx, id, referenced)
    }

    fn parse<T>(&self, text: &[u8], parse: fn(&mut Parser<'_>) -> ParseResult<T>) -> ParseResult<T> {
        let parse_with = |definitions: &Definitions| {
            let mut parser =
                Parser::new(self.ctx, text, (Ident::EMPTY, 1), self.allow_unregistered, definitions);
            let value = parse(&mut parser)?;
            if parser.at_end() { Ok(value) } else { Err(parser.error("expected the end of the text")) }
        };
        if self.shares_distinct_ids || memchr::memmem::find(text, b"distinct").is_none() {
            return parse_with(self.definitions);
        }
        let own = Definitions::in_scope(self.definitions.name_scope);
        parse_with(&own).inspect_err(|_| {
            let is_refused = own.refused_named_type.load(Ordering::Relaxed);
            self.definitions.refused_named_type.fetch_or(is_refused, Ordering::Relaxed);
        })
    }
}

/// A type or an attribute as a text with no aliases.
#[non_exhaustive]
pub struct Fragment {
    /// The text.
    pub text: Vec<u8>,
    /// The keys of the builtin resources that it names.
    pub resources: Vec<Ident>,
}

impl Fragment {
    /// Prints a value, with the number that `id_of` gives each `distinct` attribute in it. There is none if the value
    /// shares its parts so often that it cannot be written out.
    pub fn of(ctx: &Context, value: TypeOrAttr, id_of: impl FnMut(Attr) -> usize) -> Option<Self> {
        let write = |writer: &mut Writer<'_>| match value {
            TypeOrAttr::Type(ty) => writer.ty(ty),
            TypeOrAttr::Attr(attr) => writer.attr(attr),
        };
        let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
        let mut aliases = Aliases::assign(ctx, Mentions::default().collect(ctx, &options, write), &options);
        if aliases.defines_any() {
            return None;
        }
        aliases.renumber(id_of);
        let mut writer = Writer::new(ctx, &options, &aliases);
        write(&mut writer);
        Some(Self { text: writer.out, resources: aliases.resources().to_vec() })
    }
}
