//! Fixed-width integers: storage, constructors, queries and changes of width.

mod arith;
#[cfg(test)]
mod tests;
mod text;

use num_bigint::{BigInt, BigUint, Sign};

/// A two's-complement integer of a fixed width, from 0 to [`Int::MAX_WIDTH`] bits.
///
/// The value has no signedness: each operation says how it reads the bits. Up to 64 bits, nothing
/// allocates. Both operands of a binary operation must have the same width, or it panics.
///
/// ```
/// use isopass_ir::num::Int;
///
/// let sum = Int::from_u64(8, 100).add(&Int::from_u64(8, 100));
/// assert_eq!((sum.to_u64(), sum.to_i64()), (Some(200), Some(-56)));
/// ```
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Int(Repr);

/// The width alone picks the variant and bits above it are clear, so derived equality is exact.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Repr {
    Word { width: u32, bits: u64 },
    Wide { width: u32, bits: Box<BigUint> },
}

#[inline]
fn word_mask(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - width)
}

#[inline]
fn sign_extend(width: u32, bits: u64) -> i64 {
    let unused = 64 - width;
    (bits.wrapping_shl(unused) as i64).wrapping_shr(unused)
}

fn power_of_two(exponent: u32) -> BigUint {
    BigUint::from(1u8) << exponent
}

impl Int {
    /// The widest integer type of MLIR. Asking for a wider value panics.
    pub const MAX_WIDTH: u32 = (1 << 24) - 1;

    /// The low `width` bits of the zero-extended `value`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Int {
        if width <= 64 { Int::word(width, value) } else { Int::wrap_unsigned(width, value.into()) }
    }

    /// The low `width` bits of the sign-extended `value`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Int {
        if width <= 64 { Int::word(width, value as u64) } else { Int::wrap_signed(width, value.into()) }
    }

    /// The low `width` bits of the zero-extended `value`.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Int {
        if width <= 64 { Int::word(width, value as u64) } else { Int::wrap_unsigned(width, value.into()) }
    }

    /// A one-bit integer.
    #[inline]
    pub fn from_bool(value: bool) -> Int {
        Int::word(1, value.into())
    }

    /// The low `width` bits of a little-endian number. Missing bytes count as zero.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        let bytes = &bytes[..bytes.len().min(width.div_ceil(8) as usize)];
        if width <= 64 {
            Int::word(width, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        } else {
            Int::wrap_unsigned(width, BigUint::from_bytes_le(bytes))
        }
    }

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::from_u64(width, 0)
    }

    /// One, which wraps to zero at width 0.
    #[inline]
    pub fn one(width: u32) -> Int {
        Int::from_u64(width, 1)
    }

    /// Every bit set: -1, or the largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Int {
        Int::from_i64(width, -1)
    }

    /// The smallest signed value.
    #[inline]
    pub fn signed_min(width: u32) -> Int {
        Int::one(width).shl(width.saturating_sub(1))
    }

    /// The largest signed value.
    #[inline]
    pub fn signed_max(width: u32) -> Int {
        Int::all_ones(width).lshr(1)
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Word { width, .. } | Repr::Wide { width, .. }) = self.0;
        width
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Word { bits, .. } => Some(*bits),
            Repr::Wide { bits, .. } => u64::try_from(&**bits).ok(),
        }
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match &self.0 {
            Repr::Word { bits, .. } => Some((*bits).into()),
            Repr::Wide { bits, .. } => u128::try_from(&**bits).ok(),
        }
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Word { width, bits } => Some(sign_extend(width, bits)),
            Repr::Wide { .. } => i64::try_from(self.signed()).ok(),
        }
    }

    /// Appends the value as `ceil(width / 8)` little-endian bytes. Padding bits are zero.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width().div_ceil(8) as usize;
        match &self.0 {
            Repr::Word { bits, .. } => out.extend_from_slice(&bits.to_le_bytes()),
            Repr::Wide { bits, .. } => out.extend_from_slice(&bits.to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether the unsigned reading is 1.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether no bit is clear.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        match self.0 {
            Repr::Word { width, bits } => bits == word_mask(width),
            Repr::Wide { width, .. } => self.count_ones() == width,
        }
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Word { width, bits } => sign_extend(*width, *bits) < 0,
            Repr::Wide { width, bits } => bits.bits() == u64::from(*width),
        }
    }

    /// Whether this is the smallest signed value.
    #[inline]
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width().saturating_sub(1)
    }

    /// Whether this is the largest signed value.
    #[inline]
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() == self.width().saturating_sub(1)
    }

    /// The number of clear bits above the highest set bit; the width, for zero.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    /// The number of clear bits below the lowest set bit; the width, for zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Word { width, bits } => bits.trailing_zeros().min(*width),
            Repr::Wide { width, bits } => bits.trailing_zeros().map_or(*width, |count| count as u32),
        }
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Word { bits, .. } => bits.count_ones(),
            Repr::Wide { bits, .. } => bits.count_ones() as u32,
        }
    }

    /// The smallest width that holds the unsigned reading.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Repr::Word { bits, .. } => 64 - bits.leading_zeros(),
            Repr::Wide { bits, .. } => bits.bits() as u32,
        }
    }

    /// Widens with zeros. Panics if `width` is narrower.
    #[inline]
    pub fn zext(&self, width: u32) -> Int {
        assert!(width >= self.width(), "an extension cannot narrow");
        self.zext_or_trunc(width)
    }

    /// Widens with copies of the sign bit. Panics if `width` is narrower.
    #[inline]
    pub fn sext(&self, width: u32) -> Int {
        assert!(width >= self.width(), "an extension cannot narrow");
        self.sext_or_trunc(width)
    }

    /// Keeps the low `width` bits. Panics if `width` is wider.
    #[inline]
    pub fn trunc(&self, width: u32) -> Int {
        assert!(width <= self.width(), "a truncation cannot widen");
        self.zext_or_trunc(width)
    }

    /// The unsigned reading, wrapped to any `width`.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Int {
        match self.0 {
            Repr::Word { bits, .. } => Int::from_u64(width, bits),
            Repr::Wide { .. } => Int::wrap_unsigned(width, self.unsigned()),
        }
    }

    /// The signed reading, wrapped to any `width`.
    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Int {
        match self.0 {
            Repr::Word { width: from, bits } => Int::from_i64(width, sign_extend(from, bits)),
            Repr::Wide { .. } => Int::wrap_signed(width, self.signed()),
        }
    }

    #[inline]
    fn word(width: u32, bits: u64) -> Int {
        Int(Repr::Word { width, bits: bits & word_mask(width) })
    }

    #[cold]
    pub(super) fn wrap_unsigned(width: u32, mut bits: BigUint) -> Int {
        assert!(width <= Int::MAX_WIDTH, "an integer cannot have {width} bits");
        if width <= 64 {
            return Int::word(width, bits.iter_u64_digits().next().unwrap_or(0));
        }
        if bits.bits() > u64::from(width) {
            bits &= power_of_two(width) - 1u8;
        }
        Int(Repr::Wide { width, bits: Box::new(bits) })
    }

    #[cold]
    fn wrap_signed(width: u32, value: BigInt) -> Int {
        let (sign, magnitude) = value.into_parts();
        let wrapped = Int::wrap_unsigned(width, magnitude);
        if sign == Sign::Minus {
            Int::wrap_unsigned(width, power_of_two(width) - wrapped.unsigned())
        } else {
            wrapped
        }
    }

    #[cold]
    pub(super) fn unsigned(&self) -> BigUint {
        match &self.0 {
            Repr::Word { bits, .. } => (*bits).into(),
            Repr::Wide { bits, .. } => (**bits).clone(),
        }
    }

    #[cold]
    fn signed(&self) -> BigInt {
        if self.is_negative() {
            BigInt::from_biguint(Sign::Minus, power_of_two(self.width()) - self.unsigned())
        } else {
            self.unsigned().into()
        }
    }
}
