//! Parsing tokens, types, attributes and locations.

mod affine;
mod attrs;
pub(crate) mod bulk;
mod definitions;
mod elements;
mod generic;
mod hooks;
pub(crate) mod lexer;
mod locations;
mod numbers;
mod opaque;
mod references;
mod resources;
mod structured;
mod types;

pub use crate::definition::structured::Pos;
pub use affine::AffineValues;
pub use bulk::Progress;
pub(crate) use definitions::Definitions;
pub(crate) use lexer::Cursor;

use crate::limits::{MAX_NESTING, with_stack};
use crate::{Attr, AttrKind, Context, Diagnostic, Ident, Type};
use definitions::Extent;

/// What parsing gives.
pub type ParseResult<T> = Result<T, Diagnostic>;

/// Reads tokens, types, attributes and locations.
pub struct Parser<'s> {
    pub(crate) ctx: &'s Context,
    pub(crate) text: &'s [u8],
    pub(crate) file: Ident,
    pub(crate) cursor: Cursor,
    /// How many regions are open.
    pub(crate) depth: usize,
    pub(crate) allow_unregistered: bool,
    pub(crate) definitions: &'s Definitions,
    /// How many types, attributes and locations are open.
    open_values: usize,
    /// The outermost of those, so far.
    extent: Extent,
    open_definitions: Vec<structured::OpenDefinition<'s>>,
    /// Whether it has read text that may mean something else at another place.
    pub(crate) met_placed_text: bool,
}

impl<'s> Parser<'s> {
    /// A parser at the first token of `text`, whose first line has the number `line`.
    pub(crate) fn new(
        ctx: &'s Context,
        text: &'s [u8],
        (file, line): (Ident, u32),
        allow_unregistered: bool,
        definitions: &'s Definitions,
    ) -> Self {
        let cursor = Cursor { offset: 0, line, line_start: 0, previous_end: 0 };
        let (open_values, extent) = (0, Extent::default());
        let mut parser = Self {
            ctx,
            text,
            file,
            cursor,
            depth: 0,
            allow_unregistered,
            definitions,
            open_values,
            extent,
            open_definitions: Vec::new(),
            met_placed_text: false,
        };
        parser.skip_trivia();
        parser
    }

    /// The context that parsed types and attributes belong to.
    #[inline]
    pub fn ctx(&self) -> &'s Context {
        self.ctx
    }

    /// Opens a region. The caller recurses through [`with_stack`], and then calls [`Self::leave`].
    #[inline]
    pub(crate) fn enter(&mut self) -> ParseResult<()> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.pos()));
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Parses a type, attribute or location that may hold others.
    #[inline]
    fn nested_value<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        match self.open_values {
            0 => self.extent = Extent::default(),
            MAX_NESTING.. => return Err(self.too_deep(self.pos())),
            _ => {}
        }
        self.open_values += 1;
        self.extent.depth = self.extent.depth.max(self.open_values);
        let value = with_stack(|| parse(self));
        self.open_values -= 1;
        value
    }

    #[cold]
    fn too_deep(&self, pos: Pos) -> Diagnostic {
        self.error_at(pos, format_args!("this nests deeper than the limit of {MAX_NESTING} levels"))
    }
}

impl Context {
    /// Parses a whole text as one type. Unknown dialects are allowed.
    pub fn parse_type(&self, text: &str) -> ParseResult<Type> {
        self.parse_whole(text, true, |parser| parser.ty())
    }

    /// Parses a whole text as one attribute. Unknown dialects are allowed.
    pub fn parse_attr(&self, text: &str) -> ParseResult<Attr> {
        self.parse_whole(text, true, |parser| parser.attr())
    }

    /// Like [`Self::parse_attr`], which also reads a type, but refuses unknown dialects.
    pub fn parse_registered_attr(&self, text: &str) -> ParseResult<Attr> {
        self.parse_whole(text, false, |parser| parser.attr())
    }

    /// The longest symbol reference that a text starts with, if it starts with one.
    pub(crate) fn parse_leading_symbol(&self, text: &[u8]) -> Option<Attr> {
        let definitions = Definitions::default();
        let mut parser = Parser::new(self, text, (Ident::EMPTY, 1), true, &definitions);
        let root = parser.symbol_name().ok()?;
        let nested =
            std::iter::from_fn(|| parser.eat_punctuation("::").then(|| parser.symbol_name().ok())?);
        Some(self.intern_attr(AttrKind::SymbolRef { root, nested: nested.collect() }))
    }

    fn parse_whole<T>(
        &self,
        text: &str,
        allow_unregistered: bool,
        parse: fn(&mut Parser<'_>) -> ParseResult<T>,
    ) -> ParseResult<T> {
        let definitions = Definitions::default();
        let mut parser =
            Parser::new(self, text.as_bytes(), (self.ident("-"), 1), allow_unregistered, &definitions);
        let value = parse(&mut parser)?;
        if parser.at_end() { Ok(value) } else { Err(parser.error("expected the end of the text")) }
    }
}
