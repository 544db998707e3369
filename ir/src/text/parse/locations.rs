//! Locations.

use smallvec::SmallVec;

use super::definitions::Value;
use super::{ParseResult, Parser, Pos};
use crate::{FilePosition, Ident, Loc, LocKind};

impl Parser<'_> {
    /// Parses the `loc(...)` behind an op or an argument, if there is one.
    #[inline]
    pub(crate) fn trailing_loc(&mut self) -> ParseResult<Option<Loc>> {
        if self.eat_keyword("loc") { self.trailing_loc_body().map(Some) } else { Ok(None) }
    }

    fn trailing_loc_body(&mut self) -> ParseResult<Loc> {
        self.expect(b'(')?;
        let is_alias = self.peek() == b'#' && self.at_alias(self.suffix_end()?);
        let loc = if is_alias { self.possibly_later_alias()? } else { self.loc()? };
        self.expect(b')')?;
        Ok(loc)
    }

    fn possibly_later_alias(&mut self) -> ParseResult<Loc> {
        let (start, end) = (self.pos(), self.suffix_end()?);
        let name = &self.text[start.0..end];
        self.advance_to(end);
        match self.definitions.meaning(name) {
            Some(known) => self.value_as_loc(known.value, start),
            None if self.definitions.await_location() => Ok(Loc::UNKNOWN),
            None => {
                Err(self
                    .error_at(start, format_args!("the alias '{}' is never defined", name.escape_ascii())))
            }
        }
    }

    /// Parses what follows the keyword `loc`.
    pub(super) fn parenthesized_loc(&mut self) -> ParseResult<Loc> {
        self.expect(b'(')?;
        let loc = self.loc()?;
        self.expect(b')')?;
        Ok(loc)
    }

    fn loc(&mut self) -> ParseResult<Loc> {
        match self.peek() {
            b'#' => {
                let (start, value) = (self.pos(), self.alias_or_dialect_value(None)?);
                self.value_as_loc(value, start)
            }
            b'"' => {
                let name = self.ctx.ident(self.string()?);
                if self.eat(b':') {
                    return self.file_loc(name);
                }
                let child = if self.peek() == b'(' {
                    self.nested_value(Self::parenthesized_loc)?
                } else {
                    Loc::UNKNOWN
                };
                Ok(self.ctx.intern_loc(LocKind::Name { name, child }))
            }
            _ if self.eat_keyword("unknown") => Ok(Loc::UNKNOWN),
            _ if self.eat_keyword("callsite") => self.nested_value(Self::call_site),
            _ if self.eat_keyword("fused") => self.nested_value(Self::fused_loc),
            _ => Err(self.expected("a location")),
        }
    }

    fn value_as_loc(&self, value: Value, start: Pos) -> ParseResult<Loc> {
        let loc = match value {
            Value::Loc(loc) => Some(loc),
            Value::Attr(attr) => self.ctx.as_loc(attr),
            Value::Type(_) => None,
        };
        loc.ok_or_else(|| self.error_at(start, "expected a location, but this is another kind of attribute"))
    }

    fn file_loc(&mut self, file: Ident) -> ParseResult<Loc> {
        let line = self.natural("a line number")?;
        if !self.eat(b':') {
            return Ok(self.ctx.file_loc(file, line, 0));
        }
        let column = self.natural("a column number")?;
        if self.eat_keyword("to") {
            let end_line = if self.peek() == b':' { line } else { self.natural("a line number or ':'")? };
            self.expect(b':')?;
            let end_column = self.natural("a column number")?;
            if (end_line, end_column) != (line, column) {
                let start = FilePosition { file, line, column };
                return Ok(self.ctx.intern_loc(LocKind::Range { start, end_line, end_column }));
            }
        }
        Ok(self.ctx.file_loc(file, line, column))
    }

    fn call_site(&mut self) -> ParseResult<Loc> {
        self.expect(b'(')?;
        let callee = self.loc()?;
        if !self.eat_keyword("at") {
            return Err(self.expected("'at'"));
        }
        let caller = self.loc()?;
        self.expect(b')')?;
        Ok(self.ctx.intern_loc(LocKind::CallSite { callee, caller }))
    }

    fn fused_loc(&mut self) -> ParseResult<Loc> {
        let (mut parts, mut metadata) = (SmallVec::<[Loc; 4]>::new(), None);
        if self.eat(b'<') {
            metadata = Some(self.attr()?);
            self.expect(b'>')?;
        }
        self.delimited(b'[', b']', |p| p.loc().map(|part| parts.push(part)))?;
        Ok(self.ctx.fused_loc(&parts, metadata))
    }
}
