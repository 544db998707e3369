//! The `{-# ... #-}` section.

use super::{ParseResult, Parser};
use crate::builtin::is_upstream_dialect;
use crate::text::{Resource, ResourceSection};

impl Parser<'_> {
    /// Parses what follows `{-#`.
    pub(super) fn resource_sections(&mut self) -> ParseResult<()> {
        if self.eat_punctuation("#-}") {
            return Ok(());
        }
        self.list(|p| {
            let section = ResourceSection::ALL.into_iter().find(|section| p.eat_keyword(section.keyword()));
            let section =
                section.ok_or_else(|| p.error("expected 'dialect_resources' or 'external_resources'"))?;
            p.expect(b':')?;
            p.delimited(b'{', b'}', |p| p.resource_group(section))
        })?;
        if self.eat_punctuation("#-}") { Ok(()) } else { Err(self.expected("',' or '#-}'")) }
    }

    fn resource_group(&mut self, section: ResourceSection) -> ParseResult<()> {
        let start = self.pos();
        let name = self.eat_word().ok_or_else(|| self.error("expected the name of a group of resources"))?;
        let group = String::from_utf8_lossy(name);
        let of_dialect = section == ResourceSection::Dialect;
        if of_dialect && !is_upstream_dialect(name) && self.ctx.dialect(name).is_none() {
            return Err(
                self.error_at(start, format_args!("the dialect '{group}' of these resources is unknown"))
            );
        }
        self.expect(b':')?;
        self.delimited(b'{', b'}', |p| {
            let key = p.word_or_string()?;
            p.expect(b':')?;
            let value = p.resource(of_dialect && group == "builtin")?;
            p.definitions.resources.lock().insert(section, &group, key, value);
            Ok(())
        })
    }

    fn resource(&mut self, must_be_blob: bool) -> ParseResult<Resource> {
        let start = self.pos();
        if !must_be_blob && let word @ (b"true" | b"false") = self.peek_word() {
            self.eat_word();
            return Ok(Resource::Bool(word == b"true"));
        }
        let text = self.string()?;
        if !must_be_blob && !text.starts_with(b"0x") {
            return Ok(Resource::String(text.into_owned()));
        }
        let not_hex = || self.error_at(start, "a blob is written as '0x' and pairs of hex digits");
        let digits = text.strip_prefix(b"0x").ok_or_else(not_hex)?;
        let (alignment, data) = digits.split_at(digits.len().min(2 * size_of::<u32>()));
        let (alignment, data) = self.decode_hex(alignment).zip(self.hex_blob(data)).ok_or_else(not_hex)?;
        match alignment.first_chunk().map(|bytes| u32::from_le_bytes(*bytes)) {
            Some(alignment) if alignment.is_power_of_two() => Ok(Resource::Blob { alignment, data }),
            _ => Err(self.error_at(start, "a blob starts with its alignment: a power of two, in four bytes")),
        }
    }
}
