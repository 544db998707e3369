//! The ops on integers.

use isopass_ir::def::OpDef;
use isopass_ir::num::Int;
use isopass_ir::{Body, NeedsGuard, Op, OpRef, ops};

use crate::arith::elements::{fold_binary, fold_unary};
use crate::arith::families::INT_LIKE;
use crate::arith::matching::is_int;
use crate::arith::{IntBinary, Unary};

/// A power is folded only if its width times the bits of its exponent stays below this, which bounds the time.
const MAX_POWER_WORK: u64 = 1 << 22;

ops! {
    /// An op that maps each integer to one of the same type.
    pub family IntUnary: Unary {
        .constrain(&["operand", "result"], INT_LIKE)
        .format("$operand attr-dict `:` type($result)")
    }

    /// A signed integer to the power of another.
    pub op IPowI = "math.ipowi": IntBinary {
        .pure()
        .extension(NeedsGuard(may_divide_by_zero))
        .fold(|this, constants| fold_binary(&this, constants, power).into())
    }
}

pub(super) fn ops() -> [OpDef; 5] {
    [
        unary("math.absi", "The magnitude of a signed integer", Int::abs),
        unary("math.ctlz", "Counts the leading zero bits", |x| count(x, x.leading_zeros())),
        unary("math.cttz", "Counts the trailing zero bits", |x| count(x, x.trailing_zeros())),
        unary("math.ctpop", "Counts the set bits", |x| count(x, x.count_ones())),
        IPowI::definition(),
    ]
}

fn unary(name: &'static str, summary: &'static str, compute: fn(&Int) -> Int) -> OpDef {
    IntUnary::define(name, summary).fold(move |body, op, constants| {
        fold_unary(&OpRef::new(body, op), constants, |x| Some(compute(x))).into()
    })
}

/// Zero to a negative power is a division by zero.
fn may_divide_by_zero(body: &Body, op: Op) -> bool {
    let [base, exponent] = IPowI::new(body, op).pair();
    !is_int(body, base, |base| !base.is_zero()) && !is_int(body, exponent, |exponent| !exponent.is_negative())
}

fn count(within: &Int, bits: u32) -> Int {
    Int::from_u64(within.width(), bits.into())
}

fn power(base: &Int, exponent: &Int) -> Option<Int> {
    let width = base.width();
    let one = Int::one(width);
    if exponent.is_negative() {
        // 1 / base^n is a whole number only for a base of 1 or -1, and else rounds to zero.
        return match base.to_i64() {
            Some(0) => None,
            Some(1 | -1) => Some(if exponent.trailing_zeros() == 0 { base.clone() } else { one }),
            _ => Some(Int::zero(width)),
        };
    }
    let bits = exponent.active_bits();
    (u64::from(bits) * u64::from(width) <= MAX_POWER_WORK).then(|| {
        (0..bits).rev().fold(one, |power, bit| {
            let square = power.mul(&power);
            if exponent.lshr(bit).trailing_zeros() == 0 { square.mul(base) } else { square }
        })
    })
}
