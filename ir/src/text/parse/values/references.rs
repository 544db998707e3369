//! What the text of a type or an attribute with no definition refers to.
//!
//! Aliases are renamed and `distinct` ids renumbered when a module is printed, and unused resources are dropped.
//! So each is cut out of the text and kept as the value that it means.

use std::ops::Range;

use super::definitions::{Extent, Meaning, Value};
use super::lexer::{DIGIT, SUFFIX, WORD, is};
use super::{ParseResult, Parser, Pos};
use crate::Opaque;
use crate::builtin::{Reference, is_upstream_dialect};

/// An alias of a type with a text up to this long is replaced by that text, so that both spell one type.
const LONGEST_INLINED_TYPE: usize = 1024;

#[derive(Default)]
struct Pieces {
    data: Vec<u8>,
    references: Vec<(usize, Reference)>,
}

impl Pieces {
    fn refer(&mut self, reference: Reference) {
        self.references.push((self.data.len(), reference));
    }

    /// A file with CRLF line ends gives the same text as one without.
    fn copy(&mut self, text: &[u8]) {
        self.data.extend(text.iter().filter(|&&byte| byte != b'\r'));
    }
}

impl Parser<'_> {
    /// Copies a symbol's data behind `prefix`, and notes the aliases, `distinct` attributes and resources in it.
    pub(super) fn opaque_with_references(
        &mut self,
        dialect: &[u8],
        prefix: &[u8],
        text: Range<usize>,
    ) -> ParseResult<Opaque> {
        let mut pieces = Pieces::default();
        pieces.copy(prefix);
        let mut start = text.start;
        while start < text.end {
            let end = match self.text[start] {
                b'"' => self.string_at(start)?.1,
                b'#' | b'!' => self.end_of(SUFFIX, start + 1),
                // A shape such as `4x` may run into what follows it.
                byte if is(DIGIT, byte) => start + 1,
                _ => self.end_of(WORD, start).max(start + 1),
            };
            let before = self.cursor;
            start = match self.piece(start..end, &mut pieces) {
                Ok(end) => end,
                Err(error) if is_upstream_dialect(dialect) || self.known(start, end).is_some() => {
                    return Err(error);
                }
                // In a syntax that nobody here knows, what looks like a reference may be none.
                Err(_) => {
                    self.cursor = before;
                    self.never_remember();
                    pieces.copy(&self.text[start..end]);
                    end
                }
            };
        }
        let mut opaque = Opaque::new(self.ctx.ident(dialect), &pieces.data);
        opaque.references = pieces.references.into();
        Ok(opaque)
    }

    /// Takes in a token, or the reference that starts with it. Gives the end of what it took.
    fn piece(&mut self, Range { start, end }: Range<usize>, pieces: &mut Pieces) -> ParseResult<usize> {
        let is_ahead = start >= self.cursor.offset;
        let token = &self.text[start..end];
        match (token, self.byte_at(end)) {
            ([b'#' | b'!', _, ..], next) if next != b'<' && !token.contains(&b'.') => {
                let known = self.known(start, end).ok_or_else(|| self.undefined_alias(start, end))?;
                self.embedded_alias(known, Pos(start), pieces)?;
            }
            (b"distinct", b'[') if is_ahead => {
                self.advance_over_lines_to(start);
                pieces.refer(Reference::Attr(self.attr()?));
                return Ok(self.cursor.previous_end);
            }
            (b"dense_resource", b'<') if is_ahead => {
                self.advance_over_lines_to(end + 1);
                pieces.refer(Reference::Resource(self.ctx.ident(self.word_or_string()?)));
                pieces.copy(token);
            }
            _ => pieces.copy(token),
        }
        Ok(end)
    }

    fn embedded_alias(&mut self, known: &Meaning, pos: Pos, pieces: &mut Pieces) -> ParseResult<()> {
        match known.value {
            Value::Type(ty) if !ty.0.is_contextual() && known.extent.expansion <= LONGEST_INLINED_TYPE => {
                pieces.copy(&self.ctx.type_to_bytes(ty));
                return self.include(known.extent, pos);
            }
            Value::Type(ty) => pieces.refer(Reference::Type(ty)),
            Value::Attr(attr) => pieces.refer(Reference::Attr(attr)),
            Value::Loc(loc) => pieces.refer(Reference::Attr(self.ctx.loc_attr(loc))),
        }
        // It will be printed as an alias again.
        self.include(Extent { expansion: 0, ..known.extent }, pos)
    }
}
