//! Finite values as `significand * 2^exponent`, and the one place where they are rounded to a format.

use num_bigint::BigUint;

use super::{Float, FloatFormat};

/// Which neighbour stands in for a value that cannot be represented.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub enum Rounding {
    /// The nearer one; on a tie, the even one.
    #[default]
    NearestEven,
    /// The nearer one; on a tie, the one farther from zero.
    NearestAway,
    /// The one closer to zero.
    TowardZero,
    /// The greater one.
    TowardPositive,
    /// The lesser one.
    TowardNegative,
}

/// How faithful a conversion was.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Status {
    /// The result is the same value.
    Exact,
    /// The value was rounded or out of range, or a NaN lost some of its payload.
    Inexact,
    /// The value was a signaling NaN, and the result is a quiet one.
    Invalid,
}

impl Status {
    /// Whether converting the result back might not give the original bits.
    #[inline]
    pub fn loses_info(self) -> bool {
        self != Status::Exact
    }
}

/// The number `significand * 2^exponent`, with a sign.
#[derive(Clone, Copy)]
pub(super) struct Scaled {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

/// How many bits of a long significand are kept: enough to round to any format, and one to spare.
const KEPT_BITS: u64 = 126;

#[inline]
pub(super) fn bit_length(value: u128) -> u32 {
    128 - value.leading_zeros()
}

impl Float {
    /// The exact value of a finite float.
    #[inline]
    pub(super) fn scaled(self) -> Scaled {
        let format = self.format;
        let biased = (self.magnitude() >> format.significand_field_width()) as i32;
        let fraction = self.bits & (format.leading_bit() - 1);
        let normal = biased != 0 || !format.has_zero();
        Scaled {
            negative: self.is_negative(),
            significand: if normal { fraction | format.leading_bit() } else { fraction },
            exponent: biased + i32::from(!normal) - format.bias() - (format.precision() as i32 - 1),
        }
    }
}

impl Scaled {
    /// Shortens a significand of any length. Dropped bits survive as a set lowest bit, so the result
    /// rounds as the exact value does.
    pub(super) fn from_long(negative: bool, significand: &BigUint, exponent: i32) -> Scaled {
        let excess = significand.bits().saturating_sub(KEPT_BITS);
        let dropped_any = significand.trailing_zeros().is_some_and(|zeros| zeros < excess);
        let kept =
            (significand >> excess).iter_u64_digits().rev().fold(0, |high, low| high << 64 | u128::from(low));
        Scaled { negative, significand: kept | u128::from(dropped_any), exponent: exponent + excess as i32 }
    }

    /// A value that rounds as `numerator / denominator * 2^exponent` does.
    pub(super) fn from_ratio(
        negative: bool,
        numerator: BigUint,
        denominator: &BigUint,
        exponent: i32,
    ) -> Scaled {
        let shift = KEPT_BITS + denominator.bits();
        let numerator = numerator << shift;
        let mut quotient = &numerator / denominator;
        if &quotient * denominator != numerator {
            quotient.set_bit(0, true);
        }
        Scaled::from_long(negative, &quotient, exponent - shift as i32)
    }

    /// The nearest value of `format`, ties to even.
    #[inline]
    pub(super) fn nearest(self, format: FloatFormat) -> Float {
        self.round(format, Rounding::NearestEven).0
    }

    pub(super) fn round(self, format: FloatFormat, rounding: Rounding) -> (Float, Status) {
        let precision = format.precision() as i32;
        let leading = self.exponent + bit_length(self.significand) as i32 - 1;
        let mut leading = leading.max(format.min_exponent());
        let (mut significand, inexact) = self.in_units_of(leading - (precision - 1), rounding);
        if significand >> precision != 0 {
            significand >>= 1;
            leading += 1;
        }
        let biased = if significand < format.leading_bit() { 0 } else { leading + format.bias() };
        let magnitude = format.encode(biased as u128, significand);
        if biased - format.bias() > format.max_exponent() || magnitude > format.largest_bits() {
            return (self.overflow(format, rounding), Status::Inexact);
        }
        let result = Float::with_sign(format, self.negative, magnitude);
        let exact =
            !inexact && result.is_negative() == self.negative && (significand != 0 || format.has_zero());
        (result, if exact { Status::Exact } else { Status::Inexact })
    }

    /// The magnitude as a count of `2^unit`, which must fit in 128 bits, and whether it was rounded.
    #[inline]
    pub(super) fn in_units_of(self, unit: i32, rounding: Rounding) -> (u128, bool) {
        let shift = unit.abs_diff(self.exponent);
        if unit <= self.exponent {
            return (self.significand.unbounded_shl(shift), false);
        }
        let kept = self.significand.unbounded_shr(shift);
        let half = self.significand.unbounded_shr(shift - 1) & 1 != 0;
        let below_half = self.significand != 0 && self.significand.trailing_zeros() < shift - 1;
        let inexact = half || below_half;
        let up = match rounding {
            Rounding::NearestEven => half && (below_half || kept & 1 != 0),
            Rounding::NearestAway => half,
            _ => inexact && self.may_grow(rounding),
        };
        (kept + u128::from(up), inexact)
    }

    fn overflow(self, format: FloatFormat, rounding: Rounding) -> Float {
        if self.may_grow(rounding) {
            Float::inf(format, self.negative)
        } else {
            Float::largest(format, self.negative)
        }
    }

    /// Whether `rounding` can move this value away from zero.
    fn may_grow(self, rounding: Rounding) -> bool {
        match rounding {
            Rounding::NearestEven | Rounding::NearestAway => true,
            Rounding::TowardZero => false,
            Rounding::TowardPositive => !self.negative,
            Rounding::TowardNegative => self.negative,
        }
    }
}
