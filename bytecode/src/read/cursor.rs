//! Bytes, numbers and sections.

use std::fmt::Display;

use crate::format::{PADDING, section};

pub(super) type Outcome<T> = Result<T, Fault>;

/// What is wrong with a file, and where. It is one word, so that results stay in registers.
pub(super) struct Fault(Box<(usize, String)>);

impl Fault {
    pub(super) fn offset(&self) -> usize {
        self.0.0
    }

    pub(super) fn message(&self) -> &str {
        &self.0.1
    }
}

/// A stretch of the file that is read from the front.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the file at which the stretch ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a [u8]) -> Self {
        Self { rest: file, end: file.len() }
    }

    pub(super) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// A part of what is left, by offsets from here.
    #[inline]
    pub(super) fn part(&self, start: usize, end: usize) -> Self {
        Self { rest: &self.rest[start..end], end: self.offset() + end }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fault(&self, message: impl Display) -> Fault {
        Fault(Box::new((self.offset(), message.to_string())))
    }

    /// Fails unless all of `what` has been read.
    #[inline]
    pub(super) fn finish(&self, what: &str) -> Outcome<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.left_over(what)) }
    }

    #[cold]
    fn left_over(&self, what: &str) -> Fault {
        self.fault(format_args!("{} bytes are left over behind {what}", self.rest.len()))
    }

    #[inline(always)]
    pub(super) fn byte(&mut self) -> Outcome<u8> {
        self.rest.split_off_first().copied().ok_or_else(|| self.too_short(1))
    }

    #[inline]
    pub(super) fn bytes(&mut self, count: u64) -> Outcome<&'a [u8]> {
        let taken = usize::try_from(count).ok().and_then(|count| self.rest.split_off(..count));
        taken.ok_or_else(|| self.too_short(count))
    }

    #[cold]
    fn too_short(&self, count: u64) -> Fault {
        let left = self.rest.len();
        self.fault(format_args!(
            "{count} bytes are needed and {left} are left; the file is cut short or corrupt"
        ))
    }

    /// The next `count` bytes, to be read by themselves.
    pub(super) fn take(&mut self, count: u64) -> Outcome<Self> {
        Ok(Self { rest: self.bytes(count)?, end: self.offset() })
    }

    /// Bytes behind their count.
    pub(super) fn blob(&mut self) -> Outcome<&'a [u8]> {
        let count = self.number()?;
        self.bytes(count)
    }

    /// Bytes up to a zero, which is taken too.
    pub(super) fn terminated(&mut self) -> Outcome<&'a [u8]> {
        let length = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.rest.len());
        Ok(&self.bytes(length as u64 + 1)?[..length])
    }

    pub(super) fn boolean(&mut self) -> Outcome<bool> {
        match self.byte()? {
            byte @ (0 | 1) => Ok(byte == 1),
            byte => Err(self.fault(format_args!("{byte} is not a boolean"))),
        }
    }

    /// A number of one to nine bytes. The low zeros of the first count those that follow.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Outcome<u64> {
        let (value, rest) = match *self.rest {
            [a, ref rest @ ..] if a & 1 != 0 => (u32::from(a >> 1), rest),
            [a, b, ref rest @ ..] if a & 3 == 2 => (u32::from_le_bytes([a, b, 0, 0]) >> 2, rest),
            [a, b, c, ref rest @ ..] if a & 7 == 4 => (u32::from_le_bytes([a, b, c, 0]) >> 3, rest),
            _ => return self.long_number(),
        };
        self.rest = rest;
        Ok(value.into())
    }

    #[inline(never)]
    fn long_number(&mut self) -> Outcome<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros() as usize;
        let mut word = [0; 8];
        word[..more].copy_from_slice(self.bytes(more as u64)?);
        let high = u64::from_le_bytes(word);
        Ok(if more == 8 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    /// A number with its sign in the lowest bit.
    pub(super) fn signed(&mut self) -> Outcome<i64> {
        self.number().map(|bits| (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed())
    }

    /// A number with a flag in the lowest bit.
    #[inline(always)]
    pub(super) fn flagged(&mut self) -> Outcome<(u64, bool)> {
        self.number().map(|bits| (bits >> 1, bits & 1 != 0))
    }

    /// The number of things that follow.
    #[inline(always)]
    pub(super) fn count(&mut self) -> Outcome<usize> {
        let count = self.number()?;
        self.fit(count)
    }

    /// Checks that this many things, each of at least a byte, can follow.
    #[inline(always)]
    pub(super) fn fit(&self, count: u64) -> Outcome<usize> {
        if count <= self.rest.len() as u64 { Ok(count as usize) } else { Err(self.too_short(count)) }
    }

    /// Checks an index into a table of `what`s.
    #[inline(always)]
    pub(super) fn check_index(&self, index: u64, length: usize, what: &str) -> Outcome<usize> {
        if index < length as u64 { Ok(index as usize) } else { Err(self.no_such(index, length, what)) }
    }

    #[cold]
    fn no_such(&self, index: u64, length: usize, what: &str) -> Fault {
        self.fault(format_args!("there is no {what} {index}, as there are {length}"))
    }

    /// The entry of a table that the next number names.
    #[inline(always)]
    pub(super) fn entry<'t, T>(&mut self, table: &'t [T], what: &str) -> Outcome<&'t T> {
        let index = self.number()?;
        Ok(&table[self.check_index(index, table.len(), what)?])
    }

    /// Reads an alignment.
    pub(super) fn alignment(&mut self) -> Outcome<u32> {
        let alignment = self.number()?;
        let valid = u32::try_from(alignment).ok().filter(|alignment| alignment.is_power_of_two());
        valid.ok_or_else(|| self.fault(format_args!("{alignment} is not an alignment")))
    }

    pub(super) fn skip_padding(&mut self, alignment: u32) -> Outcome<()> {
        let gap = self.offset().wrapping_neg() % alignment as usize;
        let is_padding = self.bytes(gap as u64)?.iter().all(|&byte| byte == PADDING);
        if is_padding { Ok(()) } else { Err(self.fault("padding is missing before aligned data")) }
    }

    /// The id and the data of a section.
    pub(super) fn section(&mut self) -> Outcome<(u8, Self)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & section::IS_ALIGNED != 0 {
            let alignment = self.alignment()?;
            self.skip_padding(alignment)?;
        }
        Ok((id & !section::IS_ALIGNED, self.take(length)?))
    }

    /// The data of a section that must have this id.
    pub(super) fn section_with(&mut self, wanted: u8) -> Outcome<Self> {
        let start = *self;
        match self.section()? {
            (id, data) if id == wanted => Ok(data),
            (id, _) => Err(start.fault(format_args!("expected section {wanted}, but this is {id}"))),
        }
    }
}
