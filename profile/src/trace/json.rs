//! A cursor over JSON that may end anywhere.
//!
//! Events are flat and most of their bytes are never looked at, so the cursor only finds where each value
//! ends. Escapes and nested values are rare, and go to `serde_json`.

use std::borrow::Cow;

use wide::u8x16;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

/// Why the cursor cannot go on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stop {
    /// The bytes end in the middle of a value.
    NeedMore,
    /// The bytes at the cursor are not this.
    Expected(&'static str),
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Cursor { bytes, at: 0 }
    }

    /// Skips white space and returns the next byte.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match self.bytes.get(self.at) {
                Some(&byte) if byte > b' ' => return Ok(byte),
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => return Err(Stop::NeedMore),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> Result<bool, Stop> {
        let found = self.bytes.get(self.at) == Some(&byte) || self.peek()? == byte;
        self.at += usize::from(found);
        Ok(found)
    }

    #[inline(always)]
    pub(crate) fn expect(&mut self, byte: u8, what: &'static str) -> Result<(), Stop> {
        if self.eat(byte)? { Ok(()) } else { Err(Stop::Expected(what)) }
    }

    /// Reads an object. `member` gets each key and must read its value.
    #[inline(always)]
    pub(crate) fn object(
        &mut self,
        mut member: impl FnMut(&'a [u8], &mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.expect(b'{', "an event, which is a JSON object")?;
        if self.eat(b'}')? {
            return Ok(());
        }
        loop {
            member(self.key()?, self)?;
            if !self.eat(b',')? {
                return self.expect(b'}', "`,` or `}`");
            }
        }
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub(crate) fn key(&mut self) -> Result<&'a [u8], Stop> {
        self.expect(b'"', "a key in double quotes")?;
        let key = self.rest_of_string()?;
        self.expect(b':', "`:`")?;
        Ok(key)
    }

    /// Reads any value and returns its text, without the quotes if it is a string.
    #[inline(always)]
    pub(crate) fn value(&mut self) -> Result<&'a [u8], Stop> {
        if self.eat(b'"')? {
            return self.rest_of_string();
        }
        let start = self.at;
        self.at = match self.peek()? {
            b'{' | b'[' => self.end_of_nested_value()?,
            b'0'..=b'9' | b'-' | b't' | b'f' | b'n' => self.find(start, *b",}]\"")?,
            _ => return Err(Stop::Expected("a JSON value")),
        };
        Ok(self.since(start).trim_ascii_end())
    }

    /// The text from `start` up to the cursor.
    pub(crate) fn since(&self, start: usize) -> &'a [u8] {
        &self.bytes[start..self.at]
    }

    #[inline(always)]
    fn rest_of_string(&mut self) -> Result<&'a [u8], Stop> {
        let mut end = self.find(self.at, *b"\"\\")?;
        while self.bytes[end] == b'\\' {
            end = self.find(end + 2, *b"\"\\")?;
        }
        let text = &self.bytes[self.at..end];
        self.at = end + 1;
        Ok(text)
    }

    /// The place of the next of `needles`. Most are within 16 bytes, where a call to `memchr` would not pay.
    #[inline(always)]
    fn find<const N: usize>(&self, mut from: usize, needles: [u8; N]) -> Result<usize, Stop> {
        while let Some(block) = self.bytes.get(from..).and_then(<[u8]>::first_chunk) {
            let block = u8x16::new(*block);
            let hits =
                needles.iter().fold(u8x16::splat(0), |hits, &it| hits | block.cmp_eq(u8x16::splat(it)));
            match hits.move_mask() {
                0 => from += 16,
                mask => return Ok(from + mask.trailing_zeros() as usize),
            }
        }
        (from..self.bytes.len()).find(|&at| needles.contains(&self.bytes[at])).ok_or(Stop::NeedMore)
    }

    /// Takes a copy of the cursor, so that the caller's can stay in registers.
    #[cold]
    fn end_of_nested_value(self) -> Result<usize, Stop> {
        let mut values = serde_json::Deserializer::from_slice(&self.bytes[self.at..]).into_iter();
        match values.next() {
            Some(Ok(serde::de::IgnoredAny)) => Ok(self.at + values.byte_offset()),
            // A number that is cut after its sign, point or `e` is reported as bad syntax.
            Some(Err(error)) if !error.is_eof() && !self.ends_in_number() => {
                Err(Stop::Expected("a well-formed JSON array or object"))
            }
            _ => Err(Stop::NeedMore),
        }
    }

    fn ends_in_number(&self) -> bool {
        matches!(self.bytes.last(), Some(b'-' | b'+' | b'.' | b'e' | b'E'))
    }
}

/// The text that the inside of a JSON string stands for. A bad escape is left as it is.
pub(crate) fn unescape(raw: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(raw);
    if !text.contains('\\') {
        return text;
    }
    serde_json::from_str(&format!("\"{text}\"")).map_or(text, Cow::Owned)
}

#[inline(always)]
pub(crate) fn integer(text: &[u8]) -> Option<u64> {
    let append = |value: u64, byte: &u8| byte.is_ascii_digit().then(|| 10 * value + u64::from(byte - b'0'));
    let digits = if (1..=19).contains(&text.len()) { text.iter().try_fold(0, append) } else { None };
    digits.or_else(|| unusual_integer(text))
}

/// A very large one, or one like `3.0`, as a script writes it that has rewritten the trace.
#[cold]
fn unusual_integer(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
}

pub(crate) fn float(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A number among an event's arguments, which some tools write as a string.
pub(crate) fn number(value: &serde_json::Value) -> Option<f64> {
    value.as_f64().or_else(|| float(value.as_str()?.trim().as_bytes()))
}

/// Likewise a whole number, which may be written `2.0`.
pub(crate) fn whole_number(value: &serde_json::Value) -> Option<u64> {
    value.as_u64().or_else(|| number(value).filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| it as u64))
}

/// A `pid`, `tid` or `id` in one spelling, so that `1.0` is `1`.
pub(crate) fn identifier(text: &[u8]) -> Cow<'_, [u8]> {
    let is_spelled_as_float = text.iter().any(|byte| b".eE".contains(byte));
    match is_spelled_as_float.then(|| float(text)).flatten() {
        Some(number) => {
            integer(text).map_or(number.to_string(), |exact| exact.to_string()).into_bytes().into()
        }
        None => text.into(),
    }
}

/// Microseconds to nanoseconds: exact for up to three decimals, which a float is not for Unix times.
/// The range leaves room to add or subtract any two results.
#[inline]
pub(crate) fn nanoseconds(text: &[u8]) -> Option<i64> {
    const LIMIT: u64 = 1 << 61;
    let exact = match text {
        [whole @ .., b'.', _, _, _] => integer(whole).zip(integer(&text[whole.len() + 1..])),
        _ => integer(text).zip(Some(0)),
    };
    let time = match exact {
        Some((whole, part)) if whole < LIMIT / 1000 => (whole * 1000 + part) as i64,
        _ => (float(text)? * 1000.0).round() as i64,
    };
    (time.unsigned_abs() < LIMIT).then_some(time)
}
