//! Integer arithmetic. Each operation has an inline form for one word and an exact form for wider values.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::{Int, Repr, sign_extend};

impl Int {
    /// The wrapped sum.
    #[inline]
    pub fn add(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, u64::wrapping_add, |a, b| a + b)
    }

    /// The wrapped difference.
    #[inline]
    pub fn sub(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, u64::wrapping_sub, |a, b| a - b)
    }

    /// The wrapped product.
    #[inline]
    pub fn mul(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, u64::wrapping_mul, |a, b| a * b)
    }

    /// Bitwise and.
    #[inline]
    pub fn and(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, |a, b| a & b, |a, b| a & b)
    }

    /// Bitwise or.
    #[inline]
    pub fn or(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, |a, b| a | b, |a, b| a | b)
    }

    /// Bitwise exclusive or.
    #[inline]
    pub fn xor(&self, rhs: &Int) -> Int {
        self.wrapping(rhs, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit flipped.
    #[inline]
    pub fn not(&self) -> Int {
        self.xor(&Int::all_ones(self.width()))
    }

    /// The wrapped negation.
    #[inline]
    pub fn neg(&self) -> Int {
        Int::zero(self.width()).sub(self)
    }

    /// The magnitude of the signed reading. The smallest signed value stays as it is.
    #[inline]
    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// Orders the unsigned readings.
    #[inline]
    pub fn ucmp(&self, rhs: &Int) -> Ordering {
        match self.words(rhs) {
            Some((_, a, b)) => a.cmp(&b),
            None => self.unsigned().cmp(&rhs.unsigned()),
        }
    }

    /// Orders the signed readings.
    #[inline]
    pub fn scmp(&self, rhs: &Int) -> Ordering {
        match self.words(rhs) {
            Some((width, a, b)) => sign_extend(width, a).cmp(&sign_extend(width, b)),
            None => self.signed().cmp(&rhs.signed()),
        }
    }

    /// Shifts left. An amount of the width or more gives zero.
    #[inline]
    pub fn shl(&self, amount: u32) -> Int {
        match &self.0 {
            Repr::Word { width, bits } => Int::word(*width, bits.unbounded_shl(amount)),
            Repr::Wide { width, bits } => Int::wrap_unsigned(*width, &**bits << amount.min(*width)),
        }
    }

    /// Shifts right, filling with zeros. An amount of the width or more gives zero.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Int {
        match &self.0 {
            Repr::Word { width, bits } => Int::word(*width, bits.unbounded_shr(amount)),
            Repr::Wide { width, bits } => Int::wrap_unsigned(*width, &**bits >> amount),
        }
    }

    /// Shifts right, filling with the sign bit. An amount of the width or more gives 0 or -1.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Word { width, bits } => {
                Int::word(width, (sign_extend(width, bits) >> amount.min(63)) as u64)
            }
            Repr::Wide { width, .. } => Int::wrap_signed(width, self.signed() >> amount),
        }
    }

    /// The wrapped sum, and whether the unsigned sum did not fit.
    #[inline]
    pub fn uadd_overflow(&self, rhs: &Int) -> (Int, bool) {
        let sum = self.add(rhs);
        let carry = sum.ucmp(rhs).is_lt();
        (sum, carry)
    }

    /// The wrapped sum, and whether the signed sum did not fit.
    #[inline]
    pub fn sadd_overflow(&self, rhs: &Int) -> (Int, bool) {
        let sum = self.add(rhs);
        let overflow = self.is_negative() == rhs.is_negative() && sum.is_negative() != self.is_negative();
        (sum, overflow)
    }

    /// The wrapped difference, and whether the unsigned difference did not fit.
    #[inline]
    pub fn usub_overflow(&self, rhs: &Int) -> (Int, bool) {
        (self.sub(rhs), self.ucmp(rhs).is_lt())
    }

    /// The wrapped difference, and whether the signed difference did not fit.
    #[inline]
    pub fn ssub_overflow(&self, rhs: &Int) -> (Int, bool) {
        let difference = self.sub(rhs);
        let overflow =
            self.is_negative() != rhs.is_negative() && difference.is_negative() != self.is_negative();
        (difference, overflow)
    }

    /// The wrapped product, and whether the unsigned product did not fit.
    #[inline]
    pub fn umul_overflow(&self, rhs: &Int) -> (Int, bool) {
        (self.mul(rhs), !self.umul_high(rhs).is_zero())
    }

    /// The wrapped product, and whether the signed product did not fit.
    #[inline]
    pub fn smul_overflow(&self, rhs: &Int) -> (Int, bool) {
        let low = self.mul(rhs);
        let overflow = self.smul_high(rhs) != low.ashr(self.width());
        (low, overflow)
    }

    /// The high half of the double-width unsigned product.
    #[inline]
    pub fn umul_high(&self, rhs: &Int) -> Int {
        match self.words(rhs) {
            Some((width, a, b)) => Int::word(width, ((u128::from(a) * u128::from(b)) >> width) as u64),
            None => Int::wrap_unsigned(self.width(), (self.unsigned() * rhs.unsigned()) >> self.width()),
        }
    }

    /// The high half of the double-width signed product.
    #[inline]
    pub fn smul_high(&self, rhs: &Int) -> Int {
        match self.words(rhs) {
            Some((width, a, b)) => {
                let product = i128::from(sign_extend(width, a)) * i128::from(sign_extend(width, b));
                Int::word(width, (product >> width) as u64)
            }
            None => Int::wrap_signed(self.width(), (self.signed() * rhs.signed()) >> self.width()),
        }
    }

    /// The unsigned quotient, rounded down. `None` for a zero divisor.
    #[inline]
    pub fn udiv(&self, rhs: &Int) -> Option<Int> {
        match self.words(rhs) {
            Some((width, a, b)) => Some(Int::word(width, a.checked_div(b)?)),
            None => {
                (!rhs.is_zero()).then(|| Int::wrap_unsigned(self.width(), self.unsigned() / rhs.unsigned()))
            }
        }
    }

    /// The unsigned remainder. `None` for a zero divisor.
    #[inline]
    pub fn urem(&self, rhs: &Int) -> Option<Int> {
        Some(self.sub(&self.udiv(rhs)?.mul(rhs)))
    }

    /// The signed quotient, rounded toward zero. `None` for a zero divisor, or if it does not fit.
    #[inline]
    pub fn sdiv(&self, rhs: &Int) -> Option<Int> {
        let magnitude = self.abs().udiv(&rhs.abs())?;
        if self.is_negative() == rhs.is_negative() {
            (!magnitude.is_negative()).then_some(magnitude)
        } else {
            Some(magnitude.neg())
        }
    }

    /// The signed remainder, with the sign of `self`. `None` for a zero divisor.
    ///
    /// A remainder always fits: that of the smallest value by -1 is zero.
    #[inline]
    pub fn srem(&self, rhs: &Int) -> Option<Int> {
        let magnitude = self.abs().urem(&rhs.abs())?;
        Some(if self.is_negative() { magnitude.neg() } else { magnitude })
    }

    /// The unsigned quotient, rounded up. `None` for a zero divisor.
    pub fn udiv_ceil(&self, rhs: &Int) -> Option<Int> {
        Some(self.step_if_inexact(rhs, self.udiv(rhs)?, 1))
    }

    /// The signed quotient, rounded up. `None` for a zero divisor, or if it does not fit.
    pub fn sdiv_ceil(&self, rhs: &Int) -> Option<Int> {
        let step = i64::from(self.is_negative() == rhs.is_negative());
        Some(self.step_if_inexact(rhs, self.sdiv(rhs)?, step))
    }

    /// The signed quotient, rounded down. `None` for a zero divisor, or if it does not fit.
    pub fn sdiv_floor(&self, rhs: &Int) -> Option<Int> {
        let step = -i64::from(self.is_negative() != rhs.is_negative());
        Some(self.step_if_inexact(rhs, self.sdiv(rhs)?, step))
    }

    fn step_if_inexact(&self, divisor: &Int, quotient: Int, step: i64) -> Int {
        if quotient.mul(divisor) == *self {
            quotient
        } else {
            quotient.add(&Int::from_i64(self.width(), step))
        }
    }

    /// The common width and both values, if they fit in a word.
    #[inline]
    fn words(&self, rhs: &Int) -> Option<(u32, u64, u64)> {
        assert!(self.width() == rhs.width(), "the operands differ in width");
        match (&self.0, &rhs.0) {
            (Repr::Word { width, bits: a }, Repr::Word { bits: b, .. }) => Some((*width, *a, *b)),
            _ => None,
        }
    }

    #[inline]
    fn wrapping(&self, rhs: &Int, word: impl Fn(u64, u64) -> u64, wide: fn(BigInt, BigInt) -> BigInt) -> Int {
        match self.words(rhs) {
            Some((width, a, b)) => Int::word(width, word(a, b)),
            None => self.wrapping_wide(rhs, wide),
        }
    }

    /// Uses the signed readings, which keep small negative values short.
    #[cold]
    fn wrapping_wide(&self, rhs: &Int, operation: fn(BigInt, BigInt) -> BigInt) -> Int {
        Int::wrap_signed(self.width(), operation(self.signed(), rhs.signed()))
    }
}
