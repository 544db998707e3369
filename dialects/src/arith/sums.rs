//! Wrapping addition, subtraction and multiplication.

use isopass_ir::def::{OpDef, Traits};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, MatchResult, Op, Pattern, Rewriter, ensure, ops};

use super::elements::{all_are, fold_binary, splat_int};
use super::matching::{feeder, fuse_locations, is_int, other_operand, replace};
use super::{ADDI, Binary, MULI, Overflowing, SUBI, binary, constant, reassociate};

ops! {
    /// Adds integers.
    pub op AddI = "arith.addi": Overflowing {
        .traits(Traits::COMMUTATIVE)
        .fold(fold_add)
        .patterns(reassociate::patterns(ADDI))
        .pattern(add_negated("AddIMulNegativeOneRhs", Binary::RHS))
        .pattern(add_negated("AddIMulNegativeOneLhs", Binary::LHS))
    }

    /// Subtracts integers.
    pub op SubI = "arith.subi": Overflowing {
        .fold(fold_subtract)
        .patterns(reassociate::patterns(SUBI))
        .pattern(Pattern::new("SubISubILHSRHSLHS", subtract_minuend).fed_by(Binary::LHS, SUBI))
    }

    /// Multiplies integers.
    pub op MulI = "arith.muli": Overflowing {
        .traits(Traits::COMMUTATIVE)
        .fold(fold_multiply)
        .patterns(reassociate::patterns(MULI))
        .result_names(crate::vector::name_vscale_multiple)
    }
}

pub(super) fn ops() -> [OpDef; 3] {
    [AddI::definition(), SubI::definition(), MulI::definition()]
}

fn fold_add(add: AddI<'_>, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = add.pair();
    if all_are(add.body, constants[Binary::RHS], Int::is_zero) {
        return lhs.into();
    }
    // (a - b) + b
    for (difference, term) in [(lhs, rhs), (rhs, lhs)] {
        if let Some(difference) = SubI::defining(add.body, difference)
            && difference.rhs() == term
        {
            return difference.lhs().into();
        }
    }
    fold_binary(&add, constants, |a: &Int, b| Some(a.add(b))).into()
}

fn fold_subtract(sub: SubI<'_>, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = sub.pair();
    if lhs == rhs
        && let Some(zero) = splat_int(sub.ctx(), sub.type_of(lhs), 0)
    {
        zero.into()
    } else if all_are(sub.body, constants[Binary::RHS], Int::is_zero) {
        lhs.into()
    } else if let Some(other_term) = other_operand(sub.body, lhs, ADDI, rhs) {
        other_term.into()
    } else {
        fold_binary(&sub, constants, |a: &Int, b| Some(a.sub(b))).into()
    }
}

fn fold_multiply(mul: MulI<'_>, constants: &[Option<Attr>]) -> Fold {
    let factor = constants[Binary::RHS];
    if all_are(mul.body, factor, Int::is_zero) {
        mul.rhs().into()
    } else if all_are(mul.body, factor, Int::is_one) {
        mul.lhs().into()
    } else {
        fold_binary(&mul, constants, |a: &Int, b| Some(a.mul(b))).into()
    }
}

/// `x + y * -1` is `x - y`. The product is the operand on this side.
fn add_negated(name: &'static str, side: usize) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let add = AddI::new(rewriter, op);
        let [term, other] = if side == Binary::LHS { add.pair() } else { [add.rhs(), add.lhs()] };
        let [negated, factor] = MulI::defining(rewriter, term).ok_or("the operand is not a product")?.pair();
        ensure(is_int(rewriter, factor, Int::is_all_ones), "the factor is not -1")?;
        ensure(rewriter.ty(other) == add.result_type(), "the other term has another shape")?;
        fuse_locations(rewriter, op, &[factor]);
        replace(rewriter, op, |rewriter| binary(rewriter, SUBI, other, negated))
    })
    .fed_by(side, MULI)
}

/// `(a - b) - a` is `0 - b`.
fn subtract_minuend(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = SubI::new(rewriter, op);
    let inner = feeder(&outer, outer.lhs(), SUBI).ok_or("the left operand is not a difference")?;
    let inner = SubI::new(rewriter, inner);
    ensure(inner.lhs() == outer.rhs(), "something else than the minuend is subtracted")?;
    let (difference, subtrahend, ty) = (outer.lhs(), inner.rhs(), outer.result_type());
    let zero = splat_int(rewriter.ctx(), ty, 0).ok_or("the shape is dynamic")?;
    let kept = outer.overflow_flags() & inner.overflow_flags();
    fuse_locations(rewriter, op, &[difference]);
    let zero = constant(rewriter, zero);
    Binary::build(rewriter, SUBI, zero, subtrahend)
        .set(Overflowing::OVERFLOW_FLAGS, kept)
        .result(ty)
        .replace(op);
    Ok(())
}
