//! The decimal digits that `mlir-opt` shows for a binary value.
//!
//! They are not always the correctly rounded ones. The exact expansion is first cut, without rounding,
//! to a length estimated from its size in bits; only a digit that is still left over rounds the rest,
//! half up. So the `f64` nearest to 0.7 has the six digits 699999, and prints in its long form.

use num_bigint::BigUint;

use super::exact::{Scaled, bit_length};

/// The positive number `digits * 10^exponent`, where `digits` does not end in zero.
#[derive(Clone, Copy)]
pub(super) struct Decimal {
    pub digits: u128,
    pub exponent: i32,
}

/// Every power of five that fits in 128 bits.
static POWERS_OF_FIVE: [u128; 56] = {
    let mut powers = [1; 56];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

impl Decimal {
    /// At most `limit` (up to 36) significant digits of a nonzero value's magnitude.
    pub(super) fn of(value: Scaled, limit: u32) -> Decimal {
        let zeros = value.significand.trailing_zeros();
        let (odd, twos) = (value.significand >> zeros, value.exponent + zeros as i32);
        // 196/59 is a little over log2(10).
        let spare_bits = expansion_bits(odd, twos).saturating_sub((limit * 196).div_ceil(59));
        let mut exponent = twos.min(0) + (spare_bits * 59 / 196) as i32;
        let mut digits = scale(odd, twos - exponent, -exponent);

        let too_long = POWERS_OF_FIVE[limit as usize] << limit;
        let mut dropped = 0;
        while digits >= too_long {
            (digits, dropped) = split_last_digit(digits);
            exponent += 1;
        }
        digits += u128::from(dropped >= 5);
        while let (rest, 0) = split_last_digit(digits) {
            digits = rest;
            exponent += 1;
        }
        Decimal { digits, exponent }
    }
}

#[inline]
fn split_last_digit(digits: u128) -> (u128, u8) {
    match u64::try_from(digits) {
        Ok(word) => ((word / 10).into(), (word % 10) as u8),
        Err(_) => (digits / 10, (digits % 10) as u8),
    }
}

/// The size in bits of the integer made of all the decimal digits of `odd * 2^twos`.
fn expansion_bits(odd: u128, twos: i32) -> u32 {
    if twos >= 0 {
        return bit_length(odd) + twos as u32;
    }
    let fives = twos.unsigned_abs();
    if let Some(expansion) = times_power_of_five(odd, fives) {
        return bit_length(expansion);
    }
    // The estimate is off by under 1e-10, so it settles every case that is not close to a power of two.
    let log = (odd as f64).log2() + f64::from(fives) * (std::f64::consts::LOG2_10 - 1.0);
    let (low, high) = ((log - 1e-6) as u32, (log + 1e-6) as u32);
    if low == high { low + 1 } else { (BigUint::from(5u8).pow(fives) * odd).bits() as u32 }
}

#[inline]
fn times_power_of_five(value: u128, fives: u32) -> Option<u128> {
    value.checked_mul(*POWERS_OF_FIVE.get(fives as usize)?)
}

/// `value * 2^twos * 5^fives`, rounded down. The result must fit in 128 bits.
fn scale(value: u128, twos: i32, fives: i32) -> u128 {
    scale_in_registers(value, twos, fives).unwrap_or_else(|| {
        let power = |count: i32| BigUint::from(5u8).pow(count.max(0) as u32);
        let scaled = (((power(fives) * value) << twos.max(0)) >> (-twos).max(0)) / power(-fives);
        u128::try_from(scaled).expect("the cut leaves under 128 bits")
    })
}

#[inline]
fn scale_in_registers(value: u128, twos: i32, fives: i32) -> Option<u128> {
    let value = if fives > 0 { times_power_of_five(value, fives as u32)? } else { value };
    if twos > value.leading_zeros() as i32 {
        return None;
    }
    let value = if twos >= 0 { value << twos } else { value.unbounded_shr(twos.unsigned_abs()) };
    Some(if fives < 0 { value / POWERS_OF_FIVE.get(fives.unsigned_abs() as usize)? } else { value })
}
