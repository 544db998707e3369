//! Floats to and from the text of MLIR's literals.

use num_bigint::BigUint;

use super::decimal::Decimal;
use super::exact::Scaled;
use super::{Float, FloatFormat};

/// The significant digits of the short form. It is padded with a zero to six decimal places.
const SHORT_DIGITS: u32 = 6;
/// The most zeros that the long form adds to avoid an exponent.
const MAX_PADDING: i32 = 3;
/// Every finite value of every format but zero lies between ten to the power of minus and of plus this.
const FARTHEST_MAGNITUDE: i64 = 5000;
/// No midpoint between two `f128` values has this many significant digits, so later ones can only break a tie.
const DECIDING_DIGITS: usize = 11_600;

impl Float {
    /// Reads an unsigned decimal literal such as `2.`, `0.5` or `1.0e-3`, and gives it a sign.
    ///
    /// As in `mlir-opt`, the text is rounded to `f64` first and then to a narrower `format`. To a wider one it is
    /// rounded directly.
    /// `None` if the text is no such literal, or if it is below zero and `format` has no sign.
    #[inline]
    pub(crate) fn parse_decimal(format: FloatFormat, text: &[u8], negative: bool) -> Option<Float> {
        if !text.first()?.is_ascii_digit() {
            return None;
        }
        let magnitude: f64 = str::from_utf8(text).ok()?.parse().ok()?;
        if format.width() > 64 {
            return Some(nearest_to_literal(format, text, negative));
        }
        let value = if negative { -magnitude } else { magnitude };
        (format.has_sign() || value >= 0.0).then(|| Float::from_f64(format, value))
    }

    /// Appends the value as `mlir-opt` prints it, and returns whether that is hexadecimal.
    ///
    /// The first form that keeps the value wins: `1.500000e+00`; all the digits that the format needs,
    /// if they include a decimal point; the bit pattern.
    pub fn write(&self, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        if self.is_finite() && self.write_decimal(out) {
            return false;
        }
        out.truncate(start);
        out.extend_from_slice(b"0x");
        let nibbles = (self.bits | 1).ilog2() / 4 + 1;
        out.extend((0..nibbles).rev().map(|at| b"0123456789ABCDEF"[(self.bits >> (4 * at)) as usize & 15]));
        true
    }

    /// Returns false, with unfinished output, if the value has no decimal form.
    fn write_decimal(self, out: &mut Vec<u8>) -> bool {
        let value = self.scaled();
        if value.negative {
            out.push(b'-');
        }
        if value.significand == 0 {
            out.extend_from_slice(b"0.000000e+00");
            return true;
        }
        let start = out.len();
        let short = Decimal::of(value, SHORT_DIGITS);
        write_short(short, out);
        if read_back(self.format, short, &out[start..]) == Some(self.magnitude()) {
            return true;
        }
        out.truncate(start);
        let digit_limit = 2 + self.format.precision() * 59 / 196;
        write_long(Decimal::of(value, digit_limit), digit_limit, out)
    }
}

/// The value nearest to a well-formed literal.
fn nearest_to_literal(format: FloatFormat, text: &[u8], negative: bool) -> Float {
    let (mantissa, exponent) = split_at_first(text, |byte| matches!(byte, b'e' | b'E'));
    let (whole, fraction) = split_at_first(mantissa, |byte| byte == b'.');
    let mut digits: Vec<u8> =
        whole.iter().chain(fraction).map(|digit| digit - b'0').skip_while(|&digit| digit == 0).collect();
    // The value is below `10^magnitude`, and at least a tenth of that.
    let magnitude = saturated_exponent(exponent).saturating_add(digits.len() as i64 - fraction.len() as i64);
    if digits.is_empty() || magnitude < -FARTHEST_MAGNITUDE {
        return Float::with_sign(format, negative, 0);
    }
    if magnitude > FARTHEST_MAGNITUDE {
        return Float::inf(format, negative);
    }
    if digits.len() > DECIDING_DIGITS {
        let is_above = digits.drain(DECIDING_DIGITS..).any(|digit| digit != 0);
        digits.push(is_above.into());
    }
    let number = BigUint::from_radix_be(&digits, 10).expect("the digits are decimal");
    times_power_of_ten(negative, number, magnitude as i32 - digits.len() as i32).nearest(format)
}

/// What comes before and behind the first separator.
fn split_at_first(text: &[u8], is_separator: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.iter().position(|&byte| is_separator(byte)).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

fn saturated_exponent(text: &[u8]) -> i64 {
    let digits = text.iter().filter(|byte| byte.is_ascii_digit());
    let size = digits.fold(0i64, |size, digit| size.saturating_mul(10).saturating_add((digit - b'0').into()));
    if text.starts_with(b"-") { -size } else { size }
}

fn times_power_of_ten(negative: bool, number: BigUint, exponent: i32) -> Scaled {
    let fives = |count: i32| BigUint::from(5u8).pow(count.max(0) as u32);
    Scaled::from_ratio(negative, fives(exponent) * number, &fives(-exponent), exponent)
}

/// The encoding nearest to `decimal`, which `text` spells.
fn read_back(format: FloatFormat, decimal: Decimal, text: &[u8]) -> Option<u128> {
    if format.width() > 64 {
        return Some(times_power_of_ten(false, decimal.digits.into(), decimal.exponent).nearest(format).bits);
    }
    let text = str::from_utf8(text).ok()?;
    Some(match format {
        FloatFormat::F32 => text.parse::<f32>().ok()?.to_bits().into(),
        _ => Float::from_f64(format, text.parse().ok()?).bits,
    })
}

fn write_short(decimal: Decimal, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(decimal.digits as u32).as_bytes();
    let mut mantissa = *b"0.000000";
    mantissa[0] = digits[0];
    mantissa[2..=digits.len()].copy_from_slice(&digits[1..]);
    out.extend_from_slice(&mantissa);
    write_exponent(b'e', decimal.exponent + digits.len() as i32 - 1, true, out);
}

/// Returns false if the form is a plain integer, which would not be read as a float.
fn write_long(decimal: Decimal, digit_limit: u32, out: &mut Vec<u8>) -> bool {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(decimal.digits).as_bytes();
    let whole_digits = decimal.exponent + digits.len() as i32;
    let leading = whole_digits - 1;
    if decimal.exponent > MAX_PADDING || whole_digits > digit_limit as i32 || -leading > MAX_PADDING {
        out.extend_from_slice(&[digits[0], b'.']);
        out.extend_from_slice(if digits.len() == 1 { b"0" } else { &digits[1..] });
        write_exponent(b'E', leading, false, out);
    } else if decimal.exponent >= 0 {
        return false;
    } else if whole_digits > 0 {
        let (whole, fraction) = digits.split_at(whole_digits as usize);
        out.extend_from_slice(whole);
        out.push(b'.');
        out.extend_from_slice(fraction);
    } else {
        out.extend_from_slice(b"0.");
        out.resize(out.len() + whole_digits.unsigned_abs() as usize, b'0');
        out.extend_from_slice(digits);
    }
    true
}

fn write_exponent(letter: u8, exponent: i32, pad_to_two_digits: bool, out: &mut Vec<u8>) {
    out.extend_from_slice(&[letter, if exponent < 0 { b'-' } else { b'+' }]);
    if pad_to_two_digits && exponent.abs() < 10 {
        out.push(b'0');
    }
    out.extend_from_slice(itoa::Buffer::new().format(exponent.unsigned_abs()).as_bytes());
}
