//! Number literals. Their type follows them, so they are scanned first and given a value later.

use super::lexer::{DIGIT, is};
use super::{ParseResult, Parser, Pos};
use crate::num::{Float, FloatFormat, Int};
use crate::{Attr, Signedness};

/// A literal as it is written.
#[derive(Clone, Copy)]
pub(super) struct Number<'s> {
    /// Where it starts, behind any minus.
    pub(super) pos: Pos,
    pub(super) negative: bool,
    pub(super) form: Form,
    /// Without the minus and the `0x`.
    digits: &'s [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Decimal,
    Hex,
    Float,
}

impl Number<'_> {
    #[inline]
    fn magnitude(&self) -> Option<Int> {
        Int::parse_magnitude(self.digits, if self.form == Form::Hex { 16 } else { 10 })
    }
}

impl<'s> Parser<'s> {
    /// Parses an integer with an optional minus, in decimal or hex, that fits 64 bits.
    pub fn integer(&mut self) -> ParseResult<i64> {
        let number = self.integer_literal("an integer")?;
        let value = number.magnitude().and_then(|magnitude| magnitude.to_u64()).and_then(|magnitude| {
            if number.negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
        });
        value.ok_or_else(|| self.error_at(number.pos, "the integer does not fit 64 bits"))
    }

    /// Parses an integer without a minus.
    pub(super) fn natural<T: TryFrom<u64>>(&mut self, what: &str) -> ParseResult<T> {
        if self.peek() == b'-' {
            return Err(self.expected(what));
        }
        let number = self.integer_literal(what)?;
        let value = number.magnitude().and_then(|magnitude| magnitude.to_u64()?.try_into().ok());
        value.ok_or_else(|| self.error_at(number.pos, format_args!("this is too large for {what}")))
    }

    /// Takes the likes of `-12 : i32`, the commonest attribute by far, or else nothing.
    #[inline(always)]
    pub(super) fn common_integer(&mut self) -> Option<Attr> {
        let before = self.cursor;
        let start = before.offset + usize::from(self.peek() == b'-');
        let end = self.end_of(DIGIT, start);
        if !(1..=18).contains(&(end - start)) || !self.text[end..].starts_with(b" : i") {
            return None;
        }
        let magnitude =
            self.text[start..end].iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        self.advance_to(end + 2);
        let attr = self.ty().ok().filter(|ty| ty.is_constant()).and_then(|ty| {
            let width = self.ctx.storage_width(ty)?;
            let (value, range) = if start == before.offset {
                (magnitude, 0..1 << width)
            } else {
                (-magnitude, -1 << (width - 1)..0)
            };
            Some(self.ctx.int_attr(ty, Int::from_i64(width, value)))
                .filter(|_| range.contains(&i128::from(value)))
        });
        if attr.is_none() {
            self.cursor = before;
        }
        attr
    }

    fn integer_literal(&mut self, what: &str) -> ParseResult<Number<'s>> {
        let number = self.number(what)?;
        if number.form == Form::Float {
            return Err(self.error_at(number.pos, format_args!("expected {what}, but found a float")));
        }
        Ok(number)
    }

    #[inline]
    pub(super) fn number(&mut self, what: &str) -> ParseResult<Number<'s>> {
        let negative = self.eat(b'-');
        let pos = self.pos();
        let (mut start, mut end, mut form) = (pos.0, self.end_of(DIGIT, pos.0), Form::Decimal);
        if end == start {
            return Err(self.expected(what));
        }
        match self.byte_at(end) {
            b'x' if self.text[start..end] == *b"0" && self.byte_at(end + 1).is_ascii_hexdigit() => {
                (start, form) = (end + 1, Form::Hex);
                end = start + self.text[start..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            }
            b'.' => {
                (end, form) = (self.end_of(DIGIT, end + 1), Form::Float);
                let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
                if matches!(self.byte_at(end), b'e' | b'E') && is(DIGIT, self.byte_at(exponent)) {
                    end = self.end_of(DIGIT, exponent);
                }
            }
            _ => {}
        }
        self.advance_to(end);
        Ok(Number { pos, negative, form, digits: &self.text[start..end] })
    }

    /// A literal's value in an integer type. A signless type takes the signed and the unsigned range.
    #[inline]
    pub(super) fn int_value(
        &self,
        number: Number<'_>,
        width: u32,
        signedness: Signedness,
    ) -> ParseResult<Int> {
        if number.form == Form::Float {
            return Err(self.error_at(number.pos, "a float literal cannot have an integer type"));
        }
        if number.negative && signedness == Signedness::Unsigned {
            return Err(self.error_at(number.pos, "an unsigned integer cannot be negative"));
        }
        let value = number.magnitude().filter(|magnitude| magnitude.width() <= width).and_then(|magnitude| {
            let value = magnitude.zext_or_trunc(width);
            if number.negative {
                Some(value.neg()).filter(Int::is_negative)
            } else {
                (signedness != Signedness::Signed || !value.is_negative()).then_some(value)
            }
        });
        value.ok_or_else(|| self.error_at(number.pos, "the integer is out of the range of its type"))
    }

    /// A literal's value in a float type. Hex digits give the bit pattern.
    #[inline]
    pub(super) fn float_value(&self, number: Number<'_>, format: FloatFormat) -> ParseResult<Float> {
        let value = match number.form {
            Form::Float => Float::parse_decimal(format, number.digits, number.negative)
                .ok_or("the float's type has no negative values"),
            Form::Decimal => Err("a float literal needs a decimal point, as in '1.0'"),
            Form::Hex if number.negative => Err("a float in hex is a bit pattern, and cannot have a minus"),
            Form::Hex => number
                .magnitude()
                .filter(|bits| bits.width() <= format.width())
                .and_then(|bits| Some(Float::from_bits(format, bits.to_u128()?)))
                .ok_or("the bit pattern is wider than its float type"),
        };
        value.map_err(|message| self.error_at(number.pos, message))
    }
}
