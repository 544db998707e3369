//! Appends pieces of JSON to bytes. A trace can have millions of events, so none is built as a value first.

use crate::{Position, Value};

pub(crate) trait Json {
    fn raw(&mut self, text: impl AsRef<[u8]>) -> &mut Self;

    fn unsigned(&mut self, value: u64) -> &mut Self;

    /// A number and one byte after it, which is quicker than the two apart.
    fn unsigned_then(&mut self, value: u64, separator: u8) -> &mut Self;

    /// The inside of a string.
    #[inline]
    fn escaped(&mut self, text: &[u8]) -> &mut Self {
        if is_plain(text) {
            return self.raw(text);
        }
        for byte in String::from_utf8_lossy(text).bytes() {
            match byte {
                b'"' | b'\\' => self.raw([b'\\', byte]),
                ..b' ' => self.raw(format!("\\u{byte:04x}")),
                _ => self.raw([byte]),
            };
        }
        self
    }

    #[inline]
    fn string(&mut self, text: &[u8]) -> &mut Self {
        self.raw("\"").escaped(text).raw("\"")
    }

    fn signed(&mut self, value: i64) -> &mut Self {
        self.raw(if value < 0 { "-" } else { "" }).unsigned(value.unsigned_abs())
    }

    /// A number with three decimals.
    #[inline(always)]
    fn thousandths(&mut self, value: u64) -> &mut Self {
        self.unsigned(value / 1000).raw((three_digits(value % 1000) << 8 | u32::from(b'.')).to_le_bytes())
    }

    #[inline]
    fn position(&mut self, at: Position<'_>) -> &mut Self {
        self.raw("\"").escaped(at.file).raw(":");
        self.unsigned_then(at.line.into(), b':').unsigned_then(at.column.into(), b'"')
    }

    fn value(&mut self, value: Value<'_>) -> &mut Self {
        match value {
            Value::Text(text) => self.string(text),
            Value::Integer(number) => self.signed(number),
            Value::Unsigned(number) => self.unsigned(number),
            Value::Float(number) if number.is_finite() => self.raw(format!("{number:?}")),
            Value::Float(_) => self.raw("null"),
            Value::Bool(is_true) => self.raw(if is_true { "true" } else { "false" }),
            Value::Position(at) => self.position(at),
        }
    }
}

impl Json for Vec<u8> {
    #[inline(always)]
    fn raw(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.extend_from_slice(text.as_ref());
        self
    }

    #[inline(always)]
    fn unsigned(&mut self, value: u64) -> &mut Self {
        self.unsigned_then(value, 0).pop();
        self
    }

    #[inline(always)]
    fn unsigned_then(&mut self, value: u64, separator: u8) -> &mut Self {
        let (thousands, rest) = (value / 1000, value % 1000);
        if thousands == 0 {
            return push_small_number(self, rest, separator);
        }
        if thousands < 1000 {
            push_small_number(self, thousands, 0);
        } else {
            push_large_number(self, thousands);
        }
        self.pop();
        self.raw((three_digits(rest) | u32::from(separator) << 24).to_le_bytes())
    }
}

/// For a number under 1,000. It stores a whole word and cuts off what is too much, since a copy of a fixed size is one
/// instruction.
#[inline(always)]
fn push_small_number(text: &mut Vec<u8>, value: u64, separator: u8) -> &mut Vec<u8> {
    let zeros = usize::from(value < 100) + usize::from(value < 10);
    let (word, end) = (three_digits(value) | u32::from(separator) << 24, text.len() + 4 - zeros);
    text.raw((word >> (8 * zeros)).to_le_bytes()).truncate(end);
    text
}

/// The number and a zero byte.
#[inline(never)]
fn push_large_number(text: &mut Vec<u8>, value: u64) {
    text.unsigned_then(value, 0);
}

/// The text of a number under 1,000 with its leading zeros, the first in the lowest byte.
#[inline(always)]
fn three_digits(value: u64) -> u32 {
    static TEXTS: [u32; 1000] = {
        let (mut texts, mut number) = ([0; 1000], 0);
        while number < 1000 {
            texts[number as usize] =
                0x30_3030 | (number / 100) | (number / 10 % 10) << 8 | (number % 10) << 16;
            number += 1;
        }
        texts
    };
    TEXTS[value as usize]
}

const ONES: u64 = u64::MAX / 255;

/// Whether the text is printable ASCII without quotes and backslashes. It looks at eight bytes at a time.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    let below = |word: u64, byte: u64| word.wrapping_sub(ONES * byte) & !word;
    let special = |bytes: &[u8; 8]| {
        let word = u64::from_le_bytes(*bytes);
        word | below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1)
    };
    match text.last_chunk() {
        Some(last) => {
            text.as_chunks().0.iter().fold(special(last), |any, word| any | special(word)) & (ONES * 0x80)
                == 0
        }
        None => text.iter().all(|byte| matches!(byte, b' '..0x80) && !b"\"\\".contains(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_does() {
        for value in (0..20_000).chain(
            (0..40).flat_map(|power| [3u64.pow(power), 10u64.pow(power / 2) - 1, 10u64.pow(power / 2)]),
        ) {
            let mut text = Vec::new();
            text.unsigned(value).raw(" ").thousandths(value);
            assert_eq!(text, format!("{value} {}.{:03}", value / 1000, value % 1000).as_bytes());
        }
    }

    #[test]
    fn any_byte_at_any_place_stays_text() {
        for (byte, length, place) in
            (0..=255).flat_map(|byte| [(byte, 3, 1), (byte, 19, 0), (byte, 19, 9), (byte, 19, 18)])
        {
            let (mut name, mut text) = (vec![b'a'; length], Vec::new());
            name[place] = byte;
            text.string(&name);
            assert_eq!(serde_json::from_slice::<String>(&text).unwrap(), String::from_utf8_lossy(&name));
        }
    }
}
