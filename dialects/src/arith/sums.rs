//! Wrapping addition, subtraction and multiplication.

use isopass_ir::def::OpDef;
use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Fold, MatchResult, Op, Pattern, Rewriter, ensure};

use super::elements::{all_are, fold_binary, splat_int};
use super::families::{commutative_int_binary, int_binary, with_overflow_flags};
use super::matching::{feeder, fuse_locations, is_int, other_operand, pair, replace, result_type};
use super::{ADDI, MULI, SUBI, binary, constant, flags, reassociate};

pub(super) fn ops() -> [OpDef; 3] {
    let [add, subtract, multiply] = [
        commutative_int_binary(ADDI, "Adds integers").fold(fold_add),
        int_binary(SUBI, "Subtracts integers").pure().fold(fold_subtract),
        commutative_int_binary(MULI, "Multiplies integers").fold(fold_multiply),
    ]
    .map(with_overflow_flags);
    [
        reassociate::patterns(ADDI)
            .fold(add, OpDef::pattern)
            .pattern(
                Pattern::new("AddIMulNegativeOneRhs", |rewriter, op| add_negated(rewriter, op, 1))
                    .fed_by(1, MULI),
            )
            .pattern(
                Pattern::new("AddIMulNegativeOneLhs", |rewriter, op| add_negated(rewriter, op, 0))
                    .fed_by(0, MULI),
            ),
        reassociate::patterns(SUBI)
            .fold(subtract, OpDef::pattern)
            .pattern(Pattern::new("SubISubILHSRHSLHS", subtract_minuend).fed_by(0, SUBI)),
        reassociate::patterns(MULI).fold(multiply, OpDef::pattern),
    ]
}

fn fold_add(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = pair(body, op);
    if all_are(body, constants[1], Int::is_zero) {
        return lhs.into();
    }
    // (a - b) + b
    for (difference, term) in [(lhs, rhs), (rhs, lhs)] {
        if let Some([minuend, subtrahend]) = body.defined_by(difference, SUBI).map(|inner| pair(body, inner))
            && subtrahend == term
        {
            return minuend.into();
        }
    }
    fold_binary(body, op, constants, |a: &Int, b| Some(a.add(b))).into()
}

fn fold_subtract(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = pair(body, op);
    if lhs == rhs
        && let Some(zero) = splat_int(body.ctx(), body.ty(lhs), 0)
    {
        zero.into()
    } else if all_are(body, constants[1], Int::is_zero) {
        lhs.into()
    } else if let Some(other_term) = other_operand(body, lhs, ADDI, rhs) {
        other_term.into()
    } else {
        fold_binary(body, op, constants, |a: &Int, b| Some(a.sub(b))).into()
    }
}

fn fold_multiply(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    if all_are(body, constants[1], |factor: &Int| factor.to_u64().is_some_and(|factor| factor < 2)) {
        return body.operand(op, all_are(body, constants[1], Int::is_zero).into()).into();
    }
    fold_binary(body, op, constants, |a: &Int, b| Some(a.mul(b))).into()
}

/// `x + y * -1` is `x - y`.
#[inline]
fn add_negated(rewriter: &mut Rewriter<'_>, op: Op, side: usize) -> MatchResult {
    let product = feeder(rewriter, op, side, MULI).ok_or("the operand is not a product")?;
    let [negated, factor] = pair(rewriter, product);
    ensure(is_int(rewriter, factor, Int::is_all_ones), "the factor is not -1")?;
    let other = rewriter.operand(op, 1 - side);
    ensure(rewriter.ty(other) == result_type(rewriter, op), "the other term has another shape")?;
    fuse_locations(rewriter, op, &[factor]);
    replace(rewriter, op, |rewriter| binary(rewriter, SUBI, other, negated))
}

/// `(a - b) - a` is `0 - b`.
fn subtract_minuend(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let inner = feeder(rewriter, op, 0, SUBI).ok_or("the left operand is not a difference")?;
    let [minuend, subtrahend] = pair(rewriter, inner);
    ensure(minuend == rewriter.operand(op, 1), "something else than the minuend is subtracted")?;
    let ty = result_type(rewriter, op);
    let zero = splat_int(rewriter.ctx(), ty, 0).ok_or("the shape is dynamic")?;
    let kept = flags::restricted(rewriter, op, flags::of(rewriter, inner, 0));
    fuse_locations(rewriter, op, &[rewriter.operand(op, 0)]);
    let zero = constant(rewriter, zero);
    rewriter.build(SUBI).operands([zero, subtrahend]).prop(0, kept).result(ty).replace(op);
    Ok(())
}
