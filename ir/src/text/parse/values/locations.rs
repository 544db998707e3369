//! Locations.

use smallvec::SmallVec;

use super::definitions::Value;
use super::{ParseResult, Parser, Pos};
use crate::{Attr, FilePosition, Ident, Loc, LocKind};

/// A location that waits for one inside it.
enum Open {
    Name(Ident),
    Callee,
    Caller { callee: Loc },
    Fused { metadata: Option<Attr>, parts: SmallVec<[Loc; 2]> },
}

enum State {
    Open(Open),
    Complete(Loc),
}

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

    /// Inlining makes chains of any length, so this does not recurse.
    fn loc(&mut self) -> ParseResult<Loc> {
        let mut open = SmallVec::<[Open; 4]>::new();
        loop {
            let mut state = self.start_of_loc()?;
            while let State::Complete(loc) = state {
                let Some(outer) = open.pop() else { return Ok(loc) };
                state = self.continue_loc(outer, loc)?;
            }
            if let State::Open(outer) = state {
                open.push(outer);
            }
        }
    }

    /// Parses a location up to the first one inside it.
    fn start_of_loc(&mut self) -> ParseResult<State> {
        Ok(match self.peek() {
            b'#' => {
                let (start, value) = (self.pos(), self.alias_or_dialect_value(None)?);
                State::Complete(self.value_as_loc(value, start)?)
            }
            b'"' => {
                let name = self.ctx.ident(self.string()?);
                if self.eat(b':') {
                    State::Complete(self.file_loc(name)?)
                } else if self.eat(b'(') {
                    State::Open(Open::Name(name))
                } else {
                    State::Complete(self.ctx.intern_loc(LocKind::Name { name, child: Loc::UNKNOWN }))
                }
            }
            _ if self.eat_keyword("unknown") => State::Complete(Loc::UNKNOWN),
            _ if self.eat_keyword("callsite") => self.expect(b'(').map(|()| State::Open(Open::Callee))?,
            _ if self.eat_keyword("fused") => self.start_of_fused()?,
            _ => return Err(self.expected("a location")),
        })
    }

    fn start_of_fused(&mut self) -> ParseResult<State> {
        let mut metadata = None;
        if self.eat(b'<') {
            metadata = Some(self.attr()?);
            self.expect(b'>')?;
        }
        self.expect(b'[')?;
        Ok(match self.eat(b']') {
            true => State::Complete(self.ctx.fused_loc(&[], metadata)),
            false => State::Open(Open::Fused { metadata, parts: SmallVec::new() }),
        })
    }

    /// Parses what follows `inner` in a location, up to the next one inside it.
    fn continue_loc(&mut self, outer: Open, inner: Loc) -> ParseResult<State> {
        let kind = match outer {
            Open::Name(name) => LocKind::Name { name, child: inner },
            Open::Callee if self.eat_keyword("at") => return Ok(State::Open(Open::Caller { callee: inner })),
            Open::Callee => return Err(self.expected("'at'")),
            Open::Caller { callee } => LocKind::CallSite { callee, caller: inner },
            Open::Fused { metadata, mut parts } => {
                parts.push(inner);
                if self.eat(b',') {
                    return Ok(State::Open(Open::Fused { metadata, parts }));
                }
                return self.expect(b']').map(|()| State::Complete(self.ctx.fused_loc(&parts, metadata)));
            }
        };
        self.expect(b')').map(|()| State::Complete(self.ctx.intern_loc(kind)))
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
}
