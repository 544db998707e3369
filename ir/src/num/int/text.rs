//! Integers to and from digits.

use num_bigint::BigUint;

use super::{Int, Repr, sign_extend};

/// Longer digit strings are parsed in halves, because the direct method is quadratic.
const DIRECT_PARSE_DIGITS: usize = 4096;

impl Int {
    /// Reads bare digits (no sign, prefix or separator) at the smallest unsigned width that holds
    /// them, which for zero is 0.
    ///
    /// `None` if there is no digit, a byte is not a digit of `radix`, or the value needs more than
    /// [`Int::MAX_WIDTH`] bits. Panics unless `radix` is from 2 to 36.
    #[inline]
    pub(crate) fn parse_magnitude(digits: &[u8], radix: u32) -> Option<Int> {
        let mut value = 0u64;
        for &byte in digits {
            let digit = char::from(byte).to_digit(radix)?;
            match value.checked_mul(radix.into()).and_then(|scaled| scaled.checked_add(digit.into())) {
                Some(next) => value = next,
                None => return parse_wide(digits, radix),
            }
        }
        (!digits.is_empty()).then(|| Int::word(64 - value.leading_zeros(), value))
    }

    /// Appends the signed or the unsigned reading in decimal.
    #[inline]
    pub fn write_decimal(&self, signed: bool, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        match &self.0 {
            Repr::Word { width, bits } if signed => {
                out.extend_from_slice(buffer.format(sign_extend(*width, *bits)).as_bytes());
            }
            Repr::Word { bits, .. } => out.extend_from_slice(buffer.format(*bits).as_bytes()),
            Repr::Wide { .. } if signed => out.extend_from_slice(self.signed().to_string().as_bytes()),
            Repr::Wide { bits, .. } => out.extend_from_slice(bits.to_string().as_bytes()),
        }
    }
}

#[cold]
fn parse_wide(digits: &[u8], radix: u32) -> Option<Int> {
    let significant = digits.iter().skip_while(|&&byte| byte == b'0');
    let values: Vec<u8> =
        significant.map(|&byte| Some(char::from(byte).to_digit(radix)? as u8)).collect::<Option<_>>()?;
    let fewest_bits = (values.len() - 1) as f64 * f64::from(radix).log2();
    if fewest_bits > f64::from(Int::MAX_WIDTH) {
        return None;
    }
    let magnitude = join_digits(&values, radix)?;
    let width = magnitude.bits() as u32;
    (width <= Int::MAX_WIDTH).then(|| Int::wrap_unsigned(width, magnitude))
}

fn join_digits(values: &[u8], radix: u32) -> Option<BigUint> {
    if values.len() <= DIRECT_PARSE_DIGITS || radix.is_power_of_two() {
        return BigUint::from_radix_be(values, radix);
    }
    let (high, low) = values.split_at(values.len() / 2);
    Some(join_digits(high, radix)? * BigUint::from(radix).pow(low.len() as u32) + join_digits(low, radix)?)
}
