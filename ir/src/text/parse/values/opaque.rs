//! What starts with `!` or `#`: an alias, or a type or attribute of a dialect.

use smallvec::SmallVec;

use super::definitions::Value;
use super::lexer::{WORD, WORD_START, is};
use super::{ParseResult, Parser, Pos};
use crate::definition::{Dialect, EnumDef, EnumId, StructuredInfo};
use crate::{Attr, AttrKind, Diagnostic, Opaque, Param, Type, TypeKind};

/// `!dialect.data` or `!dialect<data>`, or the same with `#`.
#[derive(Clone, Copy)]
struct Symbol<'s> {
    is_type: bool,
    dialect: &'s [u8],
    data: &'s [u8],
    data_start: usize,
    end: usize,
}

impl<'s> Symbol<'s> {
    fn mnemonic(&self) -> &'s [u8] {
        let data = self.data.trim_ascii_start();
        &data[..data.iter().take_while(|&&byte| is(WORD, byte)).count()]
    }
}

impl<'s> Parser<'s> {
    /// Parses an alias or a dialect's type or attribute. It takes a `: type` behind it only if the attribute's
    /// definition has a parameter for that, which is otherwise the `known` type.
    #[inline]
    pub(super) fn alias_or_dialect_value(&mut self, known: Option<Type>) -> ParseResult<Value> {
        let name_end = self.suffix_end()?;
        let end = if self.byte_at(name_end) == b'<' { self.body_end(name_end)? } else { name_end };
        match self.eat_known(end)? {
            Some(value) => Ok(value),
            None => self.new_dialect_value(name_end, end, known),
        }
    }

    /// Whether the next token is the name of an alias, which ends at `name_end`.
    pub(super) fn at_alias(&self, name_end: usize) -> bool {
        self.byte_at(name_end) != b'<' && !self.text[self.cursor.offset..name_end].contains(&b'.')
    }

    /// Parses `<case>` or `<flag, flag>` of a dialect's enumeration, or the whole attribute.
    pub fn enum_attr(&mut self, id: EnumId) -> ParseResult<Attr> {
        let (def, start) = (self.ctx.enum_def(id), self.pos());
        if self.peek() == b'#' {
            let attr = self.attr()?;
            return match self.ctx.attr_kind(attr) {
                AttrKind::Enum { id: own, .. } if *own == id => Ok(attr),
                _ => Err(self.error_at(start, format_args!("expected a #{} attribute", def.name))),
            };
        }
        if !def.bare {
            self.expect(b'<')?;
        }
        let value = self.enum_cases(def)?;
        if !def.bare {
            self.expect(b'>')?;
        }
        Ok(self.ctx.intern_attr(AttrKind::Enum { id, value }))
    }

    /// Parses a case, or flags between separators.
    pub(crate) fn enum_cases(&mut self, def: &EnumDef) -> ParseResult<u64> {
        let mut value = 0;
        loop {
            let pos = self.pos();
            let case = self.word_or_string().ok().and_then(|case| def.value_of(&case));
            value |=
                case.ok_or_else(|| self.error_at(pos, format_args!("expected one of {}", def.describe())))?;
            if !def.separator.is_some_and(|separator| self.eat_punctuation(separator.trim())) {
                return Ok(value);
            }
        }
    }

    /// Parses what follows `!name`, such as `!llvm.ptr`, or a whole type.
    pub fn stripped_type(&mut self, name: &str) -> ParseResult<Type> {
        if let Some(def) = self.ctx.find_type_def(name) {
            let is_whole = self.peek() == b'!' || (!self.at_stripped(Some(def)) && self.at_type());
            return if is_whole { self.ty() } else { self.structured_type(def, self.pos()) };
        }
        match self.stripped(name)? {
            Some(opaque) => Ok(self.ctx.intern_type(TypeKind::Opaque(opaque))),
            None => self.ty(),
        }
    }

    /// Like [`Self::stripped_type`], for an attribute.
    pub fn stripped_attr(&mut self, name: &str) -> ParseResult<Attr> {
        if let Some(def) = self.ctx.find_attr_def(name).filter(|_| self.peek() != b'#') {
            return self.structured_attr(def, self.pos());
        }
        match self.stripped(name)? {
            Some(opaque) => Ok(self.ctx.intern_attr(AttrKind::Opaque { opaque, ty: None })),
            None => self.attr(),
        }
    }

    fn stripped(&mut self, name: &str) -> ParseResult<Option<Box<Opaque>>> {
        if self.peek() != b'<' {
            return Ok(None);
        }
        let (dialect, mnemonic) = name.split_once('.').unwrap_or_default();
        let (start, end) = (self.cursor.offset, self.body_end(self.cursor.offset)?);
        let opaque = self.opaque_with_references(dialect.as_bytes(), mnemonic.as_bytes(), start..end)?;
        self.leave_text_at(end).map(|()| Some(Box::new(opaque)))
    }

    /// The end of the balanced text whose `<` is at `open`. Only strings and `->` hide a bracket.
    fn body_end(&self, open: usize) -> ParseResult<usize> {
        static IS_STRUCTURE: [bool; 256] = {
            let (mut table, mut bytes) = ([false; 256], b"<[{(>]})-\"".as_slice());
            while let [byte, rest @ ..] = bytes {
                (table[*byte as usize], bytes) = (true, rest);
            }
            table
        };
        let mut closers = SmallVec::<[u8; 32]>::new();
        let mut offset = open;
        while let Some(plain) = self.text[offset..].iter().position(|&byte| IS_STRUCTURE[usize::from(byte)]) {
            offset += plain;
            let byte = self.text[offset];
            match byte {
                b'<' | b'[' | b'{' => closers.push(byte + 2),
                b'(' => closers.push(b')'),
                b'>' | b']' | b'}' | b')' if closers.last() != Some(&byte) => break,
                b'>' if closers.len() == 1 => return Ok(offset + 1),
                b'>' | b']' | b'}' | b')' => closers.truncate(closers.len() - 1),
                b'-' if self.byte_at(offset + 1) == b'>' => offset += 1,
                b'"' => offset = self.string_at(offset)?.1 - 1,
                _ => {}
            }
            offset += 1;
        }
        let missing = closers.last().map_or('>', |&closer| closer as char);
        Err(self.error_at(Pos(open), format_args!("the brackets that start here lack a '{missing}'")))
    }

    #[inline(never)]
    fn new_dialect_value(&mut self, name_end: usize, end: usize, known: Option<Type>) -> ParseResult<Value> {
        let (text, start) = (self.text, self.cursor.offset);
        let (dialect_end, data_end) = match memchr::memchr(b'.', &text[start..name_end]) {
            Some(dot) => (start + dot, end),
            None if end > name_end => (name_end, end - 1),
            None => return Err(self.undefined_alias(start, end)),
        };
        let (dialect, data_start) = (&text[start + 1..dialect_end], dialect_end + 1);
        let symbol = Symbol {
            is_type: text[start] == b'!',
            dialect,
            data: &text[data_start..data_end],
            data_start,
            end,
        };
        if let Some(def) = self.find_definition(dialect, symbol.mnemonic(), symbol.is_type) {
            return self.defined_value(def, symbol, known);
        }
        self.remembering(end, |p| match p.ctx.dialect(dialect) {
            Some(registered) => p.registered_value(registered, symbol),
            None => p.unregistered_value(symbol),
        })
    }

    fn defined_value(
        &mut self,
        def: &'s StructuredInfo,
        symbol: Symbol<'s>,
        known: Option<Type>,
    ) -> ParseResult<Value> {
        let start = self.pos();
        if def.own_type_param.is_some() {
            return self.nested_value(|p| {
                let params = p.symbol_params(def, symbol)?;
                let ty = if p.eat(b':') { Some(p.ty()?) } else { known };
                p.make_attr(def, params, ty, start).map(Value::Attr)
            });
        }
        let parse = |p: &mut Self| {
            let params = p.symbol_params(def, symbol)?;
            p.make_value(def, params, start)
        };
        // What is printed through an alias is mostly written out once, in the definition of that.
        if def.record.alias.is_some() {
            self.nested_value(parse)
        } else {
            self.remembering(symbol.end, parse)
        }
    }

    /// Parses the whole text of a symbol, and gives its parameters.
    fn symbol_params(&mut self, def: &'s StructuredInfo, symbol: Symbol<'s>) -> ParseResult<Vec<Param>> {
        let (start, whole_text) = (self.pos(), self.text);
        let is_bracketed = symbol.data_start + symbol.data.len() < symbol.end;
        // An optional group at the end of the format must not take what follows the symbol.
        self.text = &whole_text[..symbol.end];
        self.advance_to(symbol.data_start);
        self.eat_word();
        let lacks_params = self.at_end();
        let params = self.params(def);
        let is_closed = params.is_ok() && (!is_bracketed || self.eat(b'>')) && self.at_end();
        self.text = whole_text;
        match params {
            Ok(params) if is_closed => {
                self.advance_to(symbol.end);
                Ok(params)
            }
            Ok(_) => Err(self.error(format_args!("expected the end of {}{}", def.sigil(), def.name()))),
            Err(_) if lacks_params && def.format_problem().is_none() => {
                Err(self.error_at(start, format_args!("{}{} lacks its parameters", def.sigil(), def.name())))
            }
            Err(error) => Err(error),
        }
    }

    #[cold]
    pub(super) fn undefined_alias(&self, start: usize, end: usize) -> Diagnostic {
        let name = self.text[start..end].escape_ascii();
        self.error_at(Pos(start), format_args!("the alias '{name}' is not defined before this use"))
    }

    fn registered_value(&mut self, dialect: &Dialect, symbol: Symbol<'s>) -> ParseResult<Value> {
        let (data, mnemonic) = (symbol.data.trim_ascii(), symbol.mnemonic());
        if !symbol.is_type
            && let Some(id) = self.ctx.enum_id([symbol.dialect, b".", mnemonic].concat())
        {
            self.advance_to(symbol.data_start);
            self.eat_word();
            let attr = self.enum_attr(id)?;
            if self.cursor.previous_end < symbol.end {
                self.expect(b'>')?;
            }
            return Ok(Value::Attr(attr));
        }
        if dialect.partial {
            return self.kept_value(symbol);
        }
        let (spelling, what) = if symbol.is_type {
            (&dialect.type_spelling, "type")
        } else {
            (&dialect.attr_spelling, "attribute")
        };
        let Some(spelling) = spelling else {
            let (dialect, mnemonic) = (&dialect.name, mnemonic.escape_ascii());
            return Err(self.error(format_args!("the dialect '{dialect}' has no {what} '{mnemonic}'")));
        };
        let canonical =
            spelling(self.ctx, &String::from_utf8_lossy(data)).map_err(|message| self.error(message))?;
        self.advance_over_lines_to(symbol.end);
        Ok(self.opaque_value(symbol, Opaque::new(self.ctx.ident(symbol.dialect), canonical.as_bytes())))
    }

    fn unregistered_value(&mut self, symbol: Symbol<'s>) -> ParseResult<Value> {
        let name = symbol.dialect.escape_ascii();
        if !symbol.dialect.first().is_some_and(|&first| is(WORD_START, first))
            || symbol.dialect.contains(&b'-')
        {
            return Err(self.error(format_args!("'{name}' cannot be the name of a dialect")));
        }
        if symbol.dialect == b"builtin" {
            return Err(self.error("builtin types and attributes are written without a dialect's name"));
        }
        if !self.allow_unregistered {
            return Err(self.error(format_args!(
                "the dialect '{name}' is not registered; --allow-unregistered-dialect keeps its types and \
                 attributes as text"
            )));
        }
        self.kept_value(symbol)
    }

    fn kept_value(&mut self, symbol: Symbol<'s>) -> ParseResult<Value> {
        let data = symbol.data_start..symbol.data_start + symbol.data.len();
        let opaque = self.opaque_with_references(symbol.dialect, b"", data)?;
        self.leave_text_at(symbol.end).map(|()| self.opaque_value(symbol, opaque))
    }

    fn leave_text_at(&mut self, end: usize) -> ParseResult<()> {
        if self.cursor.previous_end < end {
            // Looking for references may have skipped what seemed to be a comment.
            if self.cursor.offset > end {
                return Err(self.expected("'>'"));
            }
            self.advance_over_lines_to(end);
        }
        Ok(())
    }

    fn opaque_value(&self, symbol: Symbol<'s>, opaque: Opaque) -> Value {
        if symbol.is_type {
            Value::Type(self.ctx.intern_type(TypeKind::Opaque(Box::new(opaque))))
        } else {
            Value::Attr(self.ctx.intern_attr(AttrKind::Opaque { opaque: Box::new(opaque), ty: None }))
        }
    }
}
