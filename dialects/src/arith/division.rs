//! Quotients and remainders. What is undefined (a zero divisor, a quotient that does not fit) is not folded.

use isopass_ir::def::OpDef;
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, ops};

use super::elements::{all_are, fold_binary, splat_int};
use super::flags::{NSW, NUW};
use super::matching::{is_int, other_operand};
use super::{Binary, Exact, IntBinary, MULI, MulI};

ops! {
    /// Divides unsigned integers, rounding down.
    pub op DivUI = "arith.divui": Exact {
        .speculatable_if(|div| is_safe_unsigned(&div))
        .fold(|div, constants| quotient(&div, constants, Some(NUW), Int::udiv))
    }

    /// Divides signed integers, rounding toward zero.
    pub op DivSI = "arith.divsi": Exact {
        .speculatable_if(|div| is_safe_signed(&div))
        .fold(|div, constants| quotient(&div, constants, Some(NSW), Int::sdiv))
    }

    /// Divides unsigned integers, rounding up.
    pub op CeilDivUI = "arith.ceildivui": IntBinary {
        .speculatable_if(|div| is_safe_unsigned(&div))
        .fold(|div, constants| quotient(&div, constants, None, Int::udiv_ceil))
    }

    /// Divides signed integers, rounding up.
    pub op CeilDivSI = "arith.ceildivsi": IntBinary {
        .speculatable_if(|div| is_safe_signed(&div))
        .fold(|div, constants| quotient(&div, constants, None, signed_ceiling))
    }

    /// Divides signed integers, rounding down.
    pub op FloorDivSI = "arith.floordivsi": IntBinary {
        .speculatable_if(|div| is_safe_signed(&div))
        .fold(|div, constants| quotient(&div, constants, None, Int::sdiv_floor))
    }

    /// The remainder of an unsigned division.
    pub op RemUI = "arith.remui": IntBinary {
        .speculatable_if(|rem| is_safe_unsigned(&rem))
        .fold(|rem, constants| remainder(&rem, constants, Int::urem))
    }

    /// The remainder of a signed division, with the sign of the dividend.
    pub op RemSI = "arith.remsi": IntBinary {
        .speculatable_if(|rem| is_safe_signed(&rem))
        .fold(|rem, constants| remainder(&rem, constants, Int::srem))
    }
}

pub(super) fn ops() -> [OpDef; 7] {
    [
        DivUI::definition(),
        DivSI::definition(),
        CeilDivUI::definition(),
        CeilDivSI::definition(),
        FloorDivSI::definition(),
        RemUI::definition(),
        RemSI::definition(),
    ]
}

fn is_safe_unsigned(division: &Binary<'_>) -> bool {
    is_int(division.body, division.rhs(), |divisor| !divisor.is_zero())
}

/// The smallest value divided by -1 does not fit.
fn is_safe_signed(division: &Binary<'_>) -> bool {
    is_int(division.body, division.rhs(), |divisor| !divisor.is_zero() && !divisor.is_all_ones())
}

/// `undoes` is the flag of a multiplication that makes `(a * b) / b` equal to `a`.
#[inline]
fn quotient(
    division: &Binary<'_>,
    constants: &[Option<Attr>],
    undoes: Option<u64>,
    divide: impl Fn(&Int, &Int) -> Option<Int>,
) -> Fold {
    let [dividend, divisor] = division.pair();
    if all_are(division.body, constants[Binary::RHS], Int::is_one) {
        return dividend.into();
    }
    if let Some(flag) = undoes
        && let Some(factor) = other_operand(division.body, dividend, MULI, divisor)
        && MulI::defining(division.body, dividend).is_some_and(|product| product.overflow_flags() & flag != 0)
    {
        return factor.into();
    }
    fold_binary(division, constants, divide).into()
}

/// Like mlir-opt, leaves a division alone if it involves the smallest value, which has no positive counterpart.
fn signed_ceiling(dividend: &Int, divisor: &Int) -> Option<Int> {
    let negatable = !dividend.is_signed_min() && !divisor.is_signed_min();
    dividend.sdiv_ceil(divisor).filter(|_| negatable || dividend.is_zero())
}

#[inline]
fn remainder(
    division: &Binary<'_>,
    constants: &[Option<Attr>],
    rest: impl Fn(&Int, &Int) -> Option<Int>,
) -> Fold {
    if all_are(division.body, constants[Binary::RHS], Int::is_one) {
        return splat_int(division.ctx(), division.result_type(), 0).into();
    }
    fold_binary(division, constants, rest).into()
}
