//! The divisions that round up or down. No step of them overflows.

use isopass_dialects::arith::{self, Binary, IntPredicate};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter};

use super::check_has_constants;

pub(super) fn patterns() -> [Pattern; 3] {
    [
        Pattern::new("CeilDivSIOpConverter", |rewriter, op| expand_signed(rewriter, op, true))
            .root(arith::CEILDIVSI),
        Pattern::new("FloorDivSIOpConverter", |rewriter, op| expand_signed(rewriter, op, false))
            .root(arith::FLOORDIVSI),
        Pattern::new("CeilDivUIOpConverter", expand_unsigned).root(arith::CEILDIVUI),
    ]
}

/// `divsi` rounds toward zero. If it is inexact, that is down for operands of one sign, and up otherwise.
fn expand_signed(rewriter: &mut Rewriter<'_>, op: Op, rounds_up: bool) -> MatchResult {
    let this = Binary::new(rewriter, op);
    let (dividend, divisor, ty) = (this.lhs(), this.rhs(), this.type_of(this.result()));
    check_has_constants(rewriter, ty)?;
    let truncated = arith::binary(rewriter, arith::DIVSI, dividend, divisor);
    let product = arith::binary(rewriter, arith::MULI, truncated, divisor);
    let is_inexact = arith::cmpi(rewriter, IntPredicate::Ne, dividend, product);
    let signs = arith::binary(rewriter, arith::XORI, dividend, divisor);
    let (wrong_way, correction) = if rounds_up { (IntPredicate::Sge, 1) } else { (IntPredicate::Slt, -1) };
    let zero = arith::int_constant(rewriter, ty, 0);
    let went_wrong_way = arith::cmpi(rewriter, wrong_way, signs, zero);
    let needs_correction = arith::binary(rewriter, arith::ANDI, is_inexact, went_wrong_way);
    let correction = arith::int_constant(rewriter, ty, correction);
    let corrected = arith::binary(rewriter, arith::ADDI, truncated, correction);
    let quotient = arith::select(rewriter, needs_correction, corrected, truncated);
    rewriter.replace_op(op, &[quotient]);
    Ok(())
}

/// `a == 0 ? 0 : (a - 1) / b + 1`
fn expand_unsigned(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Binary::new(rewriter, op);
    let (dividend, divisor, ty) = (this.lhs(), this.rhs(), this.type_of(this.result()));
    check_has_constants(rewriter, ty)?;
    let [zero, one] = [0, 1].map(|number| arith::int_constant(rewriter, ty, number));
    let is_zero = arith::cmpi(rewriter, IntPredicate::Eq, dividend, zero);
    let lowered = arith::binary(rewriter, arith::SUBI, dividend, one);
    let whole = arith::binary(rewriter, arith::DIVUI, lowered, divisor);
    let raised = arith::binary(rewriter, arith::ADDI, whole, one);
    let quotient = arith::select(rewriter, is_zero, zero, raised);
    rewriter.replace_op(op, &[quotient]);
    Ok(())
}
