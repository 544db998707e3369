//! Attributes.

use std::borrow::Cow;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::definitions::Value;
use super::lexer::{WORD, WORD_START, is};
use super::numbers::Form;
use super::{ParseResult, Parser};
use crate::builtin::Scalar;
use crate::definition::EnumDef;
use crate::{Attr, AttrKind, DYNAMIC, Ident, NamedAttr, Shape, Type};

/// Up to this many entries, a repeated name is found by comparing with each.
const LONGEST_SCANNED_DICTIONARY: usize = 32;

impl<'s> Parser<'s> {
    /// Parses an attribute.
    #[inline]
    pub fn attr(&mut self) -> ParseResult<Attr> {
        self.any_attr(None)
    }

    /// Parses an attribute whose type is known, and so is not written.
    #[inline]
    pub fn attr_of_type(&mut self, ty: Type) -> ParseResult<Attr> {
        self.any_attr(Some(ty))
    }

    /// Whether the next token can start an attribute.
    pub fn at_attr(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'0'..=b'9' | b'"' | b'#' | b'@' | b'[' | b'{')
            || (self.peek() == b'-' && self.byte_at(self.cursor.offset + 1) != b'>')
            || matches!(word, b"true" | b"false" | b"unit")
            || Self::keyword_parser(word).is_some()
            || self.at_type()
    }

    /// Parses `{name = value, ...}` and appends the entries as written. A name may occur only once in it.
    pub fn dict_entries(&mut self, into: &mut SmallVec<[NamedAttr; 4]>) -> ParseResult<()> {
        let first = into.len();
        let mut later_names = None::<HashSet<Ident>>;
        self.delimited(b'{', b'}', |p| {
            let start = p.pos();
            let text = p.word_or_string()?;
            if text.is_empty() {
                return Err(p.error_at(start, "an attribute's name cannot be empty"));
            }
            let (name, earlier) = (p.ctx.ident(&text), &into[first..]);
            if earlier.iter().take(LONGEST_SCANNED_DICTIONARY).any(|entry| entry.0 == name)
                || (earlier.len() >= LONGEST_SCANNED_DICTIONARY
                    && !later_names.get_or_insert_default().insert(name))
            {
                return Err(p.error_at(start, format_args!("the name '{}' is given twice", p.ctx.text(name))));
            }
            into.push((name, if p.eat(b'=') { p.attr()? } else { Attr::UNIT }));
            Ok(())
        })
    }

    /// Parses `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> ParseResult<Ident> {
        if self.peek() != b'@' {
            return Err(self.error("expected a symbol's name, such as '@name'"));
        }
        let start = self.cursor.offset + 1;
        let (name, end) = match self.byte_at(start) {
            b'"' => self.string_at(start)?,
            first if is(WORD_START, first) => {
                let end = self.end_of(WORD, start);
                (Cow::Borrowed(&self.text[start..end]), end)
            }
            _ => {
                return Err(
                    self.error("'@' needs a string, or a name that starts with an ASCII letter or '_'")
                );
            }
        };
        self.advance_to(end);
        Ok(self.ctx.ident(name))
    }

    #[inline]
    pub(super) fn word_or_string(&mut self) -> ParseResult<Cow<'s, [u8]>> {
        match self.eat_word() {
            Some(word) => Ok(Cow::Borrowed(word)),
            None if self.peek() == b'"' => self.string(),
            None => Err(self.expected("a name")),
        }
    }

    fn any_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        match self.peek() {
            b'0'..=b'9' | b'-' => match known.is_none().then(|| self.common_integer()).flatten() {
                Some(attr) => Ok(attr),
                None => self.number_attr(known),
            },
            b'"' => {
                let value = self.ctx.ident(self.string()?);
                let ty = self.trailing_type(known)?.filter(|&ty| ty != Type::NONE);
                Ok(self.ctx.intern_attr(AttrKind::String { value, ty }))
            }
            b'#' => self.alias_or_dialect_attr(known),
            b'@' => self.symbol_ref(),
            b'[' => self.nested_value(|p| {
                let mut elements = SmallVec::new();
                p.delimited(b'[', b']', |p| p.attr().map(|element| elements.push(element)))?;
                Ok(p.ctx.intern_attr(AttrKind::Array(elements)))
            }),
            b'{' => self.nested_value(|p| {
                let mut entries = SmallVec::new();
                p.dict_entries(&mut entries)?;
                Ok(p.ctx.dict_attr(&entries))
            }),
            _ => self.keyword_attr(known),
        }
    }

    fn keyword_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let word = self.peek_word();
        let end = self.cursor.offset + word.len();
        let attr = match word {
            b"true" => Attr::TRUE,
            b"false" => Attr::FALSE,
            b"unit" => Attr::UNIT,
            _ => {
                return match Self::keyword_parser(word) {
                    Some(parse) => self.nested_value(|p| {
                        p.advance_to(end);
                        parse(p, known)
                    }),
                    None if self.at_type() => self.ty().map(|ty| self.ctx.type_attr(ty)),
                    None => Err(self.expected("an attribute")),
                };
            }
        };
        self.advance_to(end);
        Ok(attr)
    }

    /// What parses the rest of an attribute that starts with this word.
    #[inline]
    fn keyword_parser(word: &[u8]) -> Option<KeywordParser<'s>> {
        Some(match word {
            b"array" => |p, _| p.dense_array(),
            b"dense" => Self::dense_attr,
            b"sparse" => Self::sparse_attr,
            b"dense_resource" => Self::dense_resource_attr,
            b"affine_map" => |p, _| p.affine_map_attr(),
            b"affine_set" => |p, _| p.integer_set_attr(),
            b"strided" => |p, _| p.strided_attr(),
            b"distinct" => Self::distinct_attr,
            b"loc" => |p, _| p.parenthesized_loc().map(|loc| p.ctx.loc_attr(loc)),
            _ => return None,
        })
    }

    /// The known type, or else the one behind a colon.
    #[inline]
    fn trailing_type(&mut self, known: Option<Type>) -> ParseResult<Option<Type>> {
        if known.is_none() && self.eat(b':') { self.ty().map(Some) } else { Ok(known) }
    }

    fn number_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let number = self.number("a number")?;
        let is_float = number.form == Form::Float;
        let ty = self.trailing_type(known)?.unwrap_or(if is_float { Type::F64 } else { Type::I64 });
        match Scalar::of(self.ctx, ty) {
            Some(Scalar::Float(format)) => {
                Ok(self.ctx.intern_attr(AttrKind::Float { ty, value: self.float_value(number, format)? }))
            }
            Some(Scalar::Int { width, signedness }) if !is_float => {
                let kind = AttrKind::Int { ty, value: self.int_value(number, width, signedness)? };
                self.intern_numbers(kind, 1, width.div_ceil(8) as usize, number.pos)
            }
            _ => {
                let (ty, what) =
                    (self.ctx.type_to_string(ty), if is_float { "a float" } else { "an integer" });
                let message = format!("{what} literal cannot have the type '{ty}'");
                Err(if is_float { self.error(message) } else { self.error_at(number.pos, message) })
            }
        }
    }

    fn alias_or_dialect_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let before = self.cursor;
        let mut attr = match self.alias_or_dialect_value(known)? {
            Value::Attr(attr) => attr,
            Value::Loc(loc) => self.ctx.loc_attr(loc),
            Value::Type(_) => unreachable!("no type starts with '#'"),
        };
        let written = &self.text[before.offset..self.cursor.previous_end];
        let has_type = self.ctx.as_structured_attr(attr).is_some_and(|value| value.own_type.is_some());
        if (self.peek() == b':' || known.is_some())
            && !has_type
            && written.iter().any(|byte| matches!(byte, b'.' | b'<'))
        {
            let ty = if self.eat(b':') { Some(self.ty()?) } else { known };
            // The attributes of fully defined dialects have no type.
            if let AttrKind::Opaque { opaque, .. } = self.ctx.attr_kind(attr)
                && self.ctx.dialect(self.ctx.bytes(opaque.dialect())).is_none_or(|dialect| dialect.partial)
            {
                let ty = ty.filter(|&ty| ty != Type::NONE);
                attr = self.ctx.intern_attr(AttrKind::Opaque { opaque: opaque.clone(), ty });
            }
        }
        match (known, self.ctx.attr_type(attr)) {
            (Some(wanted), Some(own)) if wanted != own && own != Type::NONE => {
                let [wanted, own] = [wanted, own].map(|ty| self.ctx.type_to_string(ty));
                Err(self
                    .error(format_args!("expected an attribute of type '{wanted}', but it has type '{own}'")))
            }
            _ => Ok(attr),
        }
    }

    fn symbol_ref(&mut self) -> ParseResult<Attr> {
        let (root, mut nested) = (self.symbol_name()?, SmallVec::new());
        while self.peek() == b':' {
            let before = self.cursor;
            if !(self.eat(b':') && self.eat(b':')) {
                self.cursor = before;
                break;
            }
            nested.push(self.symbol_name()?);
        }
        Ok(self.ctx.intern_attr(AttrKind::SymbolRef { root, nested }))
    }

    /// Parses the keyword of a case, or a string that holds cases.
    pub(crate) fn keyword_value(&mut self, cases: &EnumDef) -> ParseResult<u64> {
        let pos = self.pos();
        let value = match self.eat_word() {
            Some(word) => cases.value_of(word),
            None if self.peek() == b'"' => {
                let text = self.string()?;
                let mut words = text.split(|byte| cases.separator.is_some() && b"|,".contains(byte));
                words.try_fold(0, |value, word| Some(value | cases.value_of(word.trim_ascii())?))
            }
            None => None,
        };
        value.ok_or_else(|| self.error_at(pos, format_args!("expected one of {}", cases.describe())))
    }

    pub(crate) fn bare_array(&mut self, element: Type) -> ParseResult<Attr> {
        let (pos, mut values) = (self.pos(), Vec::new());
        self.delimited(b'[', b']', |p| p.integer().map(|value| values.push(value)))?;
        if element == Type::I64 {
            return Ok(self.ctx.i64_array_attr(&values));
        }
        let narrow: Result<Vec<i32>, _> = values.into_iter().map(i32::try_from).collect();
        Ok(self
            .ctx
            .i32_array_attr(&narrow.map_err(|_| self.error_at(pos, "an element does not fit 32 bits"))?))
    }

    fn strided_attr(&mut self) -> ParseResult<Attr> {
        let (mut strides, mut offset) = (Shape::new(), 0);
        self.expect(b'<')?;
        self.delimited(b'[', b']', |p| p.stride().map(|stride| strides.push(stride)))?;
        if self.eat(b',') {
            self.expect_keyword("offset")?;
            self.expect(b':')?;
            offset = self.stride()?;
        }
        self.expect(b'>')?;
        Ok(self.ctx.intern_attr(AttrKind::Strided { strides, offset }))
    }

    fn stride(&mut self) -> ParseResult<i64> {
        if self.eat(b'?') {
            return Ok(DYNAMIC);
        }
        let sign = if self.eat(b'-') { -1 } else { 1 };
        Ok(sign * self.natural::<i64>("a 64-bit integer or '?'")?)
    }

    fn distinct_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.pos();
        self.expect(b'[')?;
        let number = self.natural("a distinct id")?;
        self.expect(b']')?;
        self.expect(b'<')?;
        let wanted = if self.peek() == b'>' { Attr::UNIT } else { self.any_attr(known)? };
        self.expect(b'>')?;
        let attr = self.definitions.distinct(self.ctx, number, wanted);
        match *self.ctx.attr_kind(attr) {
            AttrKind::Distinct { referenced, .. } if referenced != wanted => {
                let earlier = self.ctx.attr_to_string(referenced);
                Err(self.error_at(start, format_args!("distinct[{number}] already refers to {earlier}")))
            }
            _ => Ok(attr),
        }
    }
}

type KeywordParser<'s> = fn(&mut Parser<'s>, Option<Type>) -> ParseResult<Attr>;
