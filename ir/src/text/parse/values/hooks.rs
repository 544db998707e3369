//! The parser, as the hooks of types and attributes see it.

use super::{ParseResult, Parser, Pos};
use crate::definition::{EnumDef, ParamParser};
use crate::{Attr, Context, Diagnostic, Ident, Shape, Type};

/// Implements methods of the trait by the parser's own of the same names.
macro_rules! forward {
    ($(fn $name:ident(&self $(, $argument:ident: $ty:ty)*) -> $result:ty;)*) => {
        $(fn $name(&self $(, $argument: $ty)*) -> $result {
            Parser::$name(self $(, $argument)*)
        })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $ty:ty)*) -> $result:ty;)*) => {
        $(fn $name(&mut self $(, $argument: $ty)*) -> $result {
            Parser::$name(self $(, $argument)*)
        })*
    };
}

impl<'s> ParamParser<'s> for Parser<'s> {
    forward! {
        fn ctx(&self) -> &'s Context;
        fn pos(&self) -> Pos;
        fn error_at(&self, pos: Pos, message: &str) -> Diagnostic;
        fn expected(&self, what: &str) -> Diagnostic;
        fn peek(&self) -> u8;
        fn peek_word(&self) -> &'s [u8];
        fn at_type(&self) -> bool;
        fn at_attr(&self) -> bool;
    }

    forward! {
        fn eat(&mut self, punctuation: u8) -> bool;
        fn expect(&mut self, punctuation: u8) -> ParseResult<()>;
        fn eat_punctuation(&mut self, token: &str) -> bool;
        fn eat_word(&mut self) -> Option<&'s [u8]>;
        fn eat_keyword(&mut self, keyword: &str) -> bool;
        fn expect_keyword(&mut self, keyword: &str) -> ParseResult<()>;
        fn integer(&mut self) -> ParseResult<i64>;
        fn symbol_name(&mut self) -> ParseResult<Ident>;
        fn enum_value(&mut self, cases: &EnumDef) -> ParseResult<u64>;
        fn dimensions(&mut self) -> ParseResult<Shape>;
        fn ty(&mut self) -> ParseResult<Type>;
        fn unprefixed_type(&mut self, dialect: &str) -> ParseResult<Type>;
        fn stripped_type(&mut self, name: &str) -> ParseResult<Type>;
        fn attr(&mut self) -> ParseResult<Attr>;
        fn attr_of_type(&mut self, ty: Type) -> ParseResult<Attr>;
        fn stripped_attr(&mut self, name: &str) -> ParseResult<Attr>;
        fn enter_named_type(&mut self, name: Ident) -> bool;
    }

    fn unsigned(&mut self) -> ParseResult<u64> {
        self.natural("an integer that is not negative")
    }

    fn string(&mut self) -> ParseResult<Ident> {
        Parser::string(self).map(|contents| self.ctx.ident(contents))
    }
}
