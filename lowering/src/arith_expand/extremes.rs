//! Minima and maxima, as comparisons and selects.

use isopass_dialects::arith::{self, Binary, FloatBinary, FloatPredicate, IntPredicate, flags};
use isopass_ir::def::OpKey;
use isopass_ir::{Body, Pattern, Rewriter, Value};

pub(super) fn patterns() -> [Pattern; 8] {
    [
        of_integers(arith::MAXSI, IntPredicate::Sgt),
        of_integers(arith::MAXUI, IntPredicate::Ugt),
        of_integers(arith::MINSI, IntPredicate::Slt),
        of_integers(arith::MINUI, IntPredicate::Ult),
        keeping_nan(arith::MAXIMUMF, FloatPredicate::Ugt, IntPredicate::Sgt),
        keeping_nan(arith::MINIMUMF, FloatPredicate::Ult, IntPredicate::Slt),
        dropping_nan(arith::MAXNUMF, FloatPredicate::Ugt),
        dropping_nan(arith::MINNUMF, FloatPredicate::Ult),
    ]
}

fn operands(this: Binary<'_>) -> (Value, Value) {
    (this.lhs(), this.rhs())
}

fn of_integers(root: OpKey, beats: IntPredicate) -> Pattern {
    let pattern = Pattern::new("MaxMinIOpConverter", move |rewriter, op| {
        let (lhs, rhs) = operands(Binary::new(rewriter, op));
        let left_wins = arith::cmpi(rewriter, beats, lhs, rhs);
        let winner = arith::select(rewriter, left_wins, lhs, rhs);
        rewriter.replace_op(op, &[winner]);
        Ok(())
    });
    pattern.root(root)
}

/// NaN wins, and -0 is less than +0. `beats` holds if either side is NaN.
fn keeping_nan(root: OpKey, beats: FloatPredicate, beats_in_bits: IntPredicate) -> Pattern {
    let pattern = Pattern::new("MaximumMinimumFOpConverter", move |rewriter, op| {
        let (mut lhs, mut rhs) = operands(Binary::new(rewriter, op));
        // In a tie the right one is taken. That is right for the zero that wins all ties.
        let wins_ties = |value| constant_sign(rewriter, value) == Some((true, beats == FloatPredicate::Ult));
        let is_no_zero = |value| constant_sign(rewriter, value).is_some_and(|(is_zero, _)| !is_zero);
        if wins_ties(lhs) {
            (lhs, rhs) = (rhs, lhs);
        }
        let ignores_sign = FloatBinary::new(rewriter, op).fastmath() & flags::NO_SIGNED_ZEROS != 0;
        let any_tie_is_right = ignores_sign || wins_ties(rhs) || is_no_zero(lhs) || is_no_zero(rhs);

        let mut left_wins = arith::cmpf(rewriter, beats, lhs, rhs);
        if !any_tie_is_right {
            let is_tie = arith::cmpf(rewriter, FloatPredicate::Oeq, lhs, rhs);
            let [left_bits, right_bits] = [lhs, rhs].map(|value| bits_of(rewriter, value));
            let wins_by_sign = arith::cmpi(rewriter, beats_in_bits, left_bits, right_bits);
            left_wins = arith::select(rewriter, is_tie, wins_by_sign, left_wins);
        }
        let winner = arith::select(rewriter, left_wins, lhs, rhs);
        let right_is_nan = arith::cmpf(rewriter, FloatPredicate::Uno, rhs, rhs);
        let result = arith::select(rewriter, right_is_nan, rhs, winner);
        rewriter.replace_op(op, &[result]);
        Ok(())
    });
    pattern.root(root)
}

/// NaN loses, and either zero may win. `beats` holds if either side is NaN.
fn dropping_nan(root: OpKey, beats: FloatPredicate) -> Pattern {
    let pattern = Pattern::new("MaxNumMinNumFOpConverter", move |rewriter, op| {
        let (lhs, rhs) = operands(Binary::new(rewriter, op));
        let left_wins = arith::cmpf(rewriter, beats, lhs, rhs);
        let winner = arith::select(rewriter, left_wins, lhs, rhs);
        let left_is_nan = arith::cmpf(rewriter, FloatPredicate::Uno, lhs, lhs);
        let result = arith::select(rewriter, left_is_nan, rhs, winner);
        rewriter.replace_op(op, &[result]);
        Ok(())
    });
    pattern.root(root)
}

/// Whether a constant float, or a splat of one, is zero, and whether it is negative.
fn constant_sign(body: &Body, value: Value) -> Option<(bool, bool)> {
    let (ctx, constant) = (body.ctx(), body.constant(value)?);
    let splat = || ctx.as_dense(constant).filter(|dense| dense.is_splat())?.floats(ctx)?.pop();
    ctx.as_float(constant).or_else(splat).map(|number| (number.is_zero(), number.is_negative()))
}

/// Builds the bits of floats as integers.
pub(super) fn bits_of(rewriter: &mut Rewriter<'_>, value: Value) -> Value {
    let (ctx, ty) = (rewriter.ctx(), rewriter.ty(value));
    let width = ctx.float_format(ctx.scalar_type(ty)).expect("the value holds floats").width();
    let ints = ctx.with_element_type(ty, ctx.int_type(width));
    arith::cast(rewriter, arith::BITCAST, value, ints)
}
