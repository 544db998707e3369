//! The properties and the signature of an op in generic form. A file repeats a few of each very often, so their
//! texts are looked up before they are parsed.

use super::definitions::Value;
use super::{ParseResult, Parser};
use crate::{Attr, TypeList};

/// A longer text is rarely met again.
const LONGEST_REMEMBERED: usize = 320;

impl<'s> Parser<'s> {
    /// Parses the attribute between `<` and `>`.
    pub(crate) fn properties(&mut self) -> ParseResult<Attr> {
        let (start, window) = (self.cursor.offset, self.window());
        let close = memchr::memchr_iter(b'}', window).find(|&brace| window.get(brace + 1) == Some(&b'>'));
        let Some(end) = close.filter(|_| self.peek() == b'{').map(|brace| start + brace + 1) else {
            return self.attr();
        };
        match self.recall(end, |p| p.attr().map(Value::Attr))? {
            Value::Attr(attr) => Ok(attr),
            _ => Err(self.error("expected an attribute")),
        }
    }

    /// Parses the `(inputs) -> results` that ends an op, and most often its line.
    pub(crate) fn final_signature(
        &mut self,
        inputs: &mut TypeList,
        results: &mut TypeList,
    ) -> ParseResult<()> {
        let window = self.window();
        let mut line = memchr::memchr(b'\n', window).map_or(&[][..], |end| window[..end].trim_ascii_end());
        if line.ends_with(b")") && !line.ends_with(b"()") {
            line = &line[..memchr::memmem::find(line, b" loc(").unwrap_or(line.len())];
        }
        if !line.starts_with(b"(") {
            return self.signature(inputs, results);
        }
        let value = self.recall(self.cursor.offset + line.len(), |p| p.ty().map(Value::Type))?;
        let parts = if let Value::Type(ty) = value { self.ctx.signature(ty) } else { None };
        let parts = parts.ok_or_else(|| self.error("expected a function type"))?;
        parts.0.iter().for_each(|&ty| inputs.push(ty));
        parts.1.iter().for_each(|&ty| results.push(ty));
        Ok(())
    }

    #[inline]
    fn recall(&mut self, end: usize, parse: fn(&mut Self) -> ParseResult<Value>) -> ParseResult<Value> {
        self.eat_known(end)?.map_or_else(|| self.remembering(end, parse), Ok)
    }

    fn window(&self) -> &'s [u8] {
        let rest = &self.text[self.cursor.offset..];
        &rest[..rest.len().min(LONGEST_REMEMBERED)]
    }
}
