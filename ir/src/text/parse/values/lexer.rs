//! Tokens. There is no token stream: the parser asks for what it expects, straight from the bytes.
//!
//! Between calls the position is always at the start of a token, past white space and comments.

use std::borrow::Cow;
use std::fmt::Display;

use super::{ParseResult, Parser, Pos};
use crate::{Diagnostic, Loc};

/// All that the lexer knows; restoring it rewinds the parser.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub(crate) offset: usize,
    pub(crate) line: u32,
    pub(crate) line_start: usize,
    /// Where the token before `offset` ends.
    pub(crate) previous_end: usize,
}

pub(crate) const WORD_START: u8 = 1;
/// Continues a keyword, an op name or a symbol.
pub(crate) const WORD: u8 = 2;
/// Continues the name after `%`, `^`, `#` or `!`.
pub(crate) const SUFFIX: u8 = 4;
pub(crate) const DIGIT: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX,
            b'0'..=b'9' => WORD | SUFFIX | DIGIT,
            b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
pub(crate) fn is(class: u8, byte: u8) -> bool {
    CLASSES[byte as usize] & class != 0
}

/// Position and errors.
impl<'s> Parser<'s> {
    /// The start of the next token.
    #[inline]
    pub fn pos(&self) -> Pos {
        Pos(self.cursor.offset)
    }

    /// The location of the next token.
    #[inline]
    pub fn here(&self) -> Loc {
        let column = self.cursor.offset - self.cursor.line_start + 1;
        self.ctx.file_loc(self.file, self.cursor.line, column as u32)
    }

    /// The location of any position. It counts lines, so it is for errors.
    #[cold]
    pub(crate) fn loc_at(&self, Pos(offset): Pos) -> Loc {
        let newlines =
            |range: std::ops::Range<usize>| memchr::memchr_iter(b'\n', &self.text[range]).count() as u32;
        let (offset, known) = (offset.min(self.text.len()), self.cursor.line_start);
        let line = if offset < known {
            self.cursor.line - newlines(offset..known)
        } else {
            self.cursor.line + newlines(known..offset)
        };
        let line_start = memchr::memrchr(b'\n', &self.text[..offset]).map_or(0, |newline| newline + 1);
        self.ctx.file_loc(self.file, line, (offset - line_start + 1) as u32)
    }

    /// An error at a position.
    #[cold]
    pub fn error_at(&self, pos: Pos, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.loc_at(pos), message)
    }

    /// An error at the next token, or at the last byte if the text has ended.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(Pos(self.cursor.offset.min(self.text.len().saturating_sub(1))), message)
    }

    /// The error "expected WHAT". It points just behind the previous token, where the missing one belongs.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let rest = &self.text[self.cursor.offset..];
        let Some(next) = String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next() else {
            return self
                .error_at(Pos(self.cursor.previous_end), format!("expected {what}, but the input ends"));
        };
        if !next.is_ascii_graphic() || "&'/;\\`~".contains(next) {
            return self
                .error(format!("expected {what}, but found the character {next:?} (U+{:04X})", next as u32));
        }
        let pos = if self.cursor.previous_end == 0 { self.pos() } else { Pos(self.cursor.previous_end) };
        self.error_at(pos, format!("expected {what}"))
    }
}

/// Moving through the bytes.
impl<'s> Parser<'s> {
    /// The byte at an offset, or zero past the end.
    #[inline(always)]
    pub(crate) fn byte_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or zero at the end. It is zero at `{-#` too, which only starts a file's
    /// resources and must not be taken for the dictionary or the region of the op before it.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        let offset = self.cursor.offset;
        match self.byte_at(offset) {
            b'{' if self.byte_at(offset + 1) == b'-' && self.byte_at(offset + 2) == b'#' => 0,
            byte => byte,
        }
    }

    pub(crate) fn at_end(&self) -> bool {
        self.cursor.offset >= self.text.len()
    }

    /// The end of the run of `class` bytes that starts at `offset`.
    #[inline(always)]
    pub(crate) fn end_of(&self, class: u8, mut offset: usize) -> usize {
        while is(class, self.byte_at(offset)) {
            offset += 1;
        }
        offset
    }

    /// Ends a token at `end` and moves to the next. The token holds no line break.
    #[inline(always)]
    pub(crate) fn advance_to(&mut self, end: usize) {
        self.cursor.previous_end = end;
        let offset = end + usize::from(self.byte_at(end) == b' ');
        self.cursor.offset = offset;
        let next = self.byte_at(offset);
        if next <= b' ' || next == b'/' {
            self.skip_trivia();
        }
    }

    /// Like [`Self::advance_to`], for a stretch of text that may hold line breaks.
    pub(crate) fn advance_over_lines_to(&mut self, end: usize) {
        let start = self.cursor.offset;
        for newline in memchr::memchr_iter(b'\n', &self.text[start..end]) {
            self.cursor.line += 1;
            self.cursor.line_start = start + newline + 1;
        }
        self.advance_to(end);
    }

    pub(crate) fn skip_trivia(&mut self) {
        let mut offset = self.cursor.offset;
        while let Some(&byte) = self.text.get(offset) {
            match byte {
                b' ' | b'\t' | b'\r' | 0 => offset += 1,
                b'\n' => {
                    offset += 1;
                    self.cursor.line += 1;
                    self.cursor.line_start = offset;
                    if let Some(word) = self.text[offset..].first_chunk::<8>() {
                        offset +=
                            (u64::from_le_bytes(*word) ^ 0x2020_2020_2020_2020).trailing_zeros() as usize / 8;
                    }
                }
                b'/' if self.byte_at(offset + 1) == b'/' => {
                    let rest = &self.text[offset..];
                    offset += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                _ => break,
            }
        }
        self.cursor.offset = offset;
    }
}

/// Tokens. An `eat_` method takes a token if it is there; the others fail if it is not.
impl<'s> Parser<'s> {
    /// Takes a one-byte token such as `,`.
    #[inline(always)]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let next = if punctuation == b'{' { self.peek() } else { self.byte_at(self.cursor.offset) };
        let found = next == punctuation;
        if found {
            self.advance_to(self.cursor.offset + 1);
        }
        found
    }

    /// Requires a one-byte token.
    #[inline(always)]
    pub fn expect(&mut self, punctuation: u8) -> ParseResult<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_punctuation(punctuation)) }
    }

    #[cold]
    fn expected_punctuation(&self, punctuation: u8) -> Diagnostic {
        self.expected(format_args!("'{}'", punctuation as char))
    }

    /// Takes a token of several punctuation bytes, such as `->` or `...`.
    #[inline]
    pub fn eat_punctuation(&mut self, token: &str) -> bool {
        let found = self.text[self.cursor.offset..].starts_with(token.as_bytes());
        if found {
            self.advance_to(self.cursor.offset + token.len());
        }
        found
    }

    /// Requires `->`.
    #[inline]
    pub fn expect_arrow(&mut self) -> ParseResult<()> {
        if self.eat_punctuation("->") { Ok(()) } else { Err(self.expected("'->'")) }
    }

    /// The next token if it is a bare word, else nothing.
    #[inline]
    pub fn peek_word(&self) -> &'s [u8] {
        let start = self.cursor.offset;
        if is(WORD_START, self.peek()) { &self.text[start..self.end_of(WORD, start + 1)] } else { &[] }
    }

    /// Takes any bare word.
    #[inline]
    pub fn eat_word(&mut self) -> Option<&'s [u8]> {
        let word = self.peek_word();
        if word.is_empty() {
            return None;
        }
        self.advance_to(self.cursor.offset + word.len());
        Some(word)
    }

    /// Whether the next token is this bare word.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        let (start, keyword) = (self.cursor.offset, keyword.as_bytes());
        keyword.first() == Some(&self.peek())
            && self.text[start..].starts_with(keyword)
            && !is(WORD, self.byte_at(start + keyword.len()))
    }

    /// Takes this bare word.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.advance_to(self.cursor.offset + keyword.len());
        }
        found
    }

    /// Requires this bare word.
    #[inline]
    pub fn expect_keyword(&mut self, keyword: &str) -> ParseResult<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.error(format_args!("expected '{keyword}'"))) }
    }

    /// Where the name ends that follows the `%`, `^`, `#` or `!` at the cursor.
    #[inline(always)]
    pub(crate) fn suffix_end(&self) -> ParseResult<usize> {
        let start = self.cursor.offset + 1;
        let end = self.end_of(if is(DIGIT, self.byte_at(start)) { DIGIT } else { SUFFIX }, start);
        if end == start { Err(self.missing_suffix()) } else { Ok(end) }
    }

    #[cold]
    fn missing_suffix(&self) -> Diagnostic {
        self.error(format_args!("'{}' needs a name of ASCII letters, digits and $._-", self.peek() as char))
    }

    /// Requires a string literal, and resolves its escapes.
    pub fn string(&mut self) -> ParseResult<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (contents, end) = self.string_at(self.cursor.offset)?;
        self.advance_to(end);
        Ok(contents)
    }

    /// The contents and the end of the literal whose quote is at `quote`.
    pub(crate) fn string_at(&self, quote: usize) -> ParseResult<(Cow<'s, [u8]>, usize)> {
        let mut unescaped = Vec::new();
        let mut start = quote + 1;
        let find_stop = |text: &[u8]| memchr::memchr3(b'"', b'\\', b'\n', text);
        loop {
            let rest = &self.text[start..];
            let stop = start
                + super::bulk::find_in_windows(rest, self.definitions.progress(), find_stop)
                    .unwrap_or(rest.len());
            let plain = &self.text[start..stop];
            match self.byte_at(stop) {
                b'"' if start == quote + 1 => return Ok((Cow::Borrowed(plain), stop + 1)),
                b'"' => {
                    unescaped.extend_from_slice(plain);
                    return Ok((Cow::Owned(unescaped), stop + 1));
                }
                b'\\' => {
                    let (byte, length) = self.escape_at(stop)?;
                    unescaped.extend_from_slice(plain);
                    unescaped.push(byte);
                    start = stop + length;
                }
                _ => return Err(self.error_at(Pos(stop), "the string has no closing quote on this line")),
            }
        }
    }

    fn escape_at(&self, backslash: usize) -> ParseResult<(u8, usize)> {
        let hex = |offset| (self.byte_at(offset) as char).to_digit(16);
        match (self.byte_at(backslash + 1), hex(backslash + 1), hex(backslash + 2)) {
            (byte @ (b'"' | b'\\'), ..) => Ok((byte, 2)),
            (b'n', ..) => Ok((b'\n', 2)),
            (b't', ..) => Ok((b'\t', 2)),
            (_, Some(high), Some(low)) => Ok(((high * 16 + low) as u8, 3)),
            _ => Err(self
                .error_at(Pos(backslash), r#"a string knows the escapes \", \\, \n, \t and two hex digits"#)),
        }
    }

    /// Parses `item`s between commas: at least one.
    #[inline]
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> ParseResult<()>) -> ParseResult<()> {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// Parses `open`, any number of `item`s between commas, and `close`.
    #[inline]
    pub fn delimited(
        &mut self,
        open: u8,
        close: u8,
        item: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        self.list(item)?;
        self.expect(close)
    }
}
