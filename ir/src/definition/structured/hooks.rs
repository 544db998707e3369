//! What the hand-written syntax of a type or an attribute can do. The `text` module implements it.

use crate::definition::EnumDef;
use crate::{Attr, Context, Diagnostic, Ident, Shape, Type};

/// A place in the text being parsed, for errors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct Pos(pub(crate) usize);

type Parsed<T> = Result<T, Diagnostic>;

/// Reads what follows the name of a type or an attribute. An `eat` method takes a token if it is there; the
/// others fail if it is not.
///
/// A hook may be run on any thread, and only once for a text that a file repeats.
pub trait ParamParser<'s> {
    /// The context that parsed types and attributes belong to.
    fn ctx(&self) -> &'s Context;
    /// The start of the next token.
    fn pos(&self) -> Pos;
    /// An error at a position.
    fn error_at(&self, pos: Pos, message: &str) -> Diagnostic;
    /// The error "expected WHAT".
    fn expected(&self, what: &str) -> Diagnostic;

    /// The first byte of the next token, or zero at the end.
    fn peek(&self) -> u8;
    /// Takes a one-byte token such as `,`.
    fn eat(&mut self, punctuation: u8) -> bool;
    /// Requires a one-byte token.
    fn expect(&mut self, punctuation: u8) -> Parsed<()>;
    /// Takes a token of several punctuation bytes, such as `->` or `...`.
    fn eat_punctuation(&mut self, token: &str) -> bool;
    /// The next token if it is a bare word, else nothing.
    fn peek_word(&self) -> &'s [u8];
    /// Takes any bare word.
    fn eat_word(&mut self) -> Option<&'s [u8]>;
    /// Takes this bare word.
    fn eat_keyword(&mut self, keyword: &str) -> bool;
    /// Requires this bare word.
    fn expect_keyword(&mut self, keyword: &str) -> Parsed<()>;

    /// Parses an integer that fits `i64`.
    fn integer(&mut self) -> Parsed<i64>;
    /// Parses an integer that fits `u64`.
    fn unsigned(&mut self) -> Parsed<u64>;
    /// Parses a string literal.
    fn string(&mut self) -> Parsed<Ident>;
    /// Parses `@name`.
    fn symbol_name(&mut self) -> Parsed<Ident>;
    /// Parses a case, or some flags.
    fn enum_value(&mut self, cases: &EnumDef) -> Parsed<u64>;
    /// Parses sizes that each end in `x`, such as `2x?x`. There may be none.
    fn dimensions(&mut self) -> Parsed<Shape>;

    /// Whether the next token can start a type.
    fn at_type(&self) -> bool;
    /// Parses a type.
    fn ty(&mut self) -> Parsed<Type>;
    /// Parses a type, which may lack its `!dialect.` if it is of this dialect.
    fn unprefixed_type(&mut self, dialect: &str) -> Parsed<Type>;
    /// Parses what follows `!name`, such as `!llvm.ptr`, or a whole type.
    fn stripped_type(&mut self, name: &str) -> Parsed<Type>;
    /// Whether the next token can start an attribute.
    fn at_attr(&self) -> bool;
    /// Parses an attribute.
    fn attr(&mut self) -> Parsed<Attr>;
    /// Parses an attribute whose type is known, and so is not written.
    fn attr_of_type(&mut self, ty: Type) -> Parsed<Attr>;
    /// Parses what follows `#name`, or a whole attribute.
    fn stripped_attr(&mut self, name: &str) -> Parsed<Attr>;

    /// Says that the type being parsed has this name, and must come before its body. Tells whether this lies
    /// inside the body of the same type, which is the only place where the text may leave the body out.
    fn enter_named_type(&mut self, name: Ident) -> bool;
}

impl dyn ParamParser<'_> + '_ {
    /// Parses `item`s between commas: at least one.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses `open`, any number of `item`s between commas, and `close`.
    pub fn delimited<T>(
        &mut self,
        open: u8,
        close: u8,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.peek() == close { Vec::new() } else { self.list(item)? };
        self.expect(close).map(|()| items)
    }
}

/// Writes what follows the name of a type or an attribute.
///
/// A hook may be run on any thread and any number of times, and must write the same each time.
pub trait ParamPrinter<'a> {
    /// The context of what is being printed.
    fn ctx(&self) -> &'a Context;
    /// Writes text as it is.
    fn text(&mut self, text: &str);
    /// Writes a decimal integer.
    fn integer(&mut self, value: i64);
    /// Writes a decimal integer that has no sign.
    fn unsigned(&mut self, value: u64);
    /// Writes a string literal.
    fn string(&mut self, contents: Ident);
    /// Writes `@name`.
    fn symbol_name(&mut self, name: Ident);
    /// Writes a case, or some flags.
    fn enum_value(&mut self, cases: &EnumDef, value: u64);
    /// Writes sizes that each end in `x`, such as `2x?x`.
    fn dimensions(&mut self, shape: &[i64]);
    /// Writes a type.
    fn ty(&mut self, ty: Type);
    /// Writes a type, without `!dialect.` if it is of this dialect.
    fn unprefixed_type(&mut self, ty: Type, dialect: &str);
    /// Writes a type, without `!name` if it has this name and more text follows.
    fn stripped_type(&mut self, ty: Type, name: &str);
    /// Writes an attribute.
    fn attr(&mut self, attr: Attr);
    /// Writes an attribute without its trailing `: type`.
    fn attr_without_type(&mut self, attr: Attr);
    /// Writes an attribute, without `#name` if it has this name and more text follows.
    fn stripped_attr(&mut self, attr: Attr, name: &str);
}

impl dyn ParamPrinter<'_> + '_ {
    /// Writes items between commas.
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
    }
}
