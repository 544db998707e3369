//! Divisions that round up or down, for `arith` and `index`. None overflows where the true quotient fits.

use isopass_dialects::llvm::{Add, And, ICmpPredicate, Mul, SDiv, Sub, UDiv};
use isopass_ir::def::OpKey;
use isopass_ir::{Rewriter, Value};
use isopass_passes::conversion::ConversionPattern;

use super::emit::{binary, compare, integer, select};
use super::{LlvmTypes, elementwise};

type Divide = fn(&mut Rewriter<'_>, Value, Value) -> Value;

pub(super) fn pattern(types: &LlvmTypes, root: OpKey, divide: Divide) -> ConversionPattern {
    types.pattern(root, move |cx, _, op| {
        elementwise(cx, op, |rewriter, operands, _| [divide(rewriter, operands[0], operands[1])])
    })
}

/// `dividend == 0 ? 0 : (dividend - 1) / divisor + 1`
pub(super) fn unsigned_ceiling(rewriter: &mut Rewriter<'_>, dividend: Value, divisor: Value) -> Value {
    let ty = rewriter.ty(dividend);
    let (zero, one) = (integer(rewriter, ty, 0), integer(rewriter, ty, 1));
    let lowered = binary(rewriter, Sub::KEY, dividend, one);
    let quotient = binary(rewriter, UDiv::KEY, lowered, divisor);
    let raised = binary(rewriter, Add::KEY, quotient, one);
    let is_zero = compare(rewriter, ICmpPredicate::Eq, dividend, zero);
    select(rewriter, is_zero, zero, raised)
}

/// Rounding towards zero falls one short if the signs are equal.
pub(super) fn signed_ceiling(rewriter: &mut Rewriter<'_>, dividend: Value, divisor: Value) -> Value {
    corrected_quotient(rewriter, dividend, divisor, ICmpPredicate::Eq, 1)
}

/// Rounding towards zero gives one too many if the signs differ.
pub(super) fn signed_floor(rewriter: &mut Rewriter<'_>, dividend: Value, divisor: Value) -> Value {
    corrected_quotient(rewriter, dividend, divisor, ICmpPredicate::Ne, -1)
}

/// Adds `correction` to the quotient if it is inexact and the signs of the operands compare as `signs` says.
fn corrected_quotient(
    rewriter: &mut Rewriter<'_>,
    dividend: Value,
    divisor: Value,
    signs: ICmpPredicate,
    correction: i64,
) -> Value {
    let ty = rewriter.ty(dividend);
    let (zero, correction) = (integer(rewriter, ty, 0), integer(rewriter, ty, correction));
    let quotient = binary(rewriter, SDiv::KEY, dividend, divisor);
    let product = binary(rewriter, Mul::KEY, quotient, divisor);
    let is_inexact = compare(rewriter, ICmpPredicate::Ne, dividend, product);
    let dividend_is_negative = compare(rewriter, ICmpPredicate::Slt, dividend, zero);
    let divisor_is_negative = compare(rewriter, ICmpPredicate::Slt, divisor, zero);
    let signs_call_for_it = compare(rewriter, signs, dividend_is_negative, divisor_is_negative);
    let is_off = binary(rewriter, And::KEY, is_inexact, signs_call_for_it);
    let corrected = binary(rewriter, Add::KEY, quotient, correction);
    select(rewriter, is_off, corrected, quotient)
}
