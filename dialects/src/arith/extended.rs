//! Addition and multiplication with a second result for what does not fit in the first.

use isopass_ir::def::{OpDef, OpKey, Traits};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, Folded, MatchResult, Op, Pattern, Rewriter, Type, Value, ensure, ops};

use super::elements::{all_are, combine, fold_binary, splat_int};
use super::families::{BOOL_LIKE, INT_LIKE, element_width, elementwise};
use super::matching::is_int;
use super::{ADDI, EXTSI, IntPredicate, MULI, binary, cast, cmpi, int_constant};
use crate::ub::is_poison;

ops! {
    /// An op on two integers with a second result for what does not fit in the first.
    pub family Extended {
        operand lhs: INT_LIKE;
        operand rhs: INT_LIKE;
        .with(elementwise)
        .traits(Traits::COMMUTATIVE)
    }

    /// A multiplication that gives both halves of the product.
    pub family ExtendedProduct: Extended {
        result low: INT_LIKE;
        result high: INT_LIKE;
        .same_types(["lhs", "rhs", "low", "high"])
        .named_results(&["low", "high"])
        .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
    }

    /// Adds unsigned integers and gives the carry.
    pub op AddUIExtended = "arith.addui_extended": Extended {
        result sum: INT_LIKE;
        result overflow: BOOL_LIKE;
        .same_types(["lhs", "rhs", "sum"])
        .named_results(&["sum", "overflow"])
        .format("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
        .fold(|add, constants| both(fold_sum(&add, constants)))
        .pattern(drop_second_result("AddUIExtendedToAddI", ADDI))
    }

    /// Multiplies signed integers and gives both halves.
    pub op MulSIExtended = "arith.mulsi_extended": ExtendedProduct {
        .fold(|mul, constants| both(fold_product(&mul, constants, Int::smul_high)))
        .pattern(drop_second_result("MulSIExtendedToMulI", MULI))
        .pattern(Pattern::new("MulSIExtendedRHSOne", signed_times_one))
    }

    /// Multiplies unsigned integers and gives both halves.
    pub op MulUIExtended = "arith.mului_extended": ExtendedProduct {
        .fold(|mul, constants| {
            let is_by_one = all_are(mul.body, constants[Extended::RHS], Int::is_one);
            both(if is_by_one { unchanged_with_zero(&mul) } else { fold_product(&mul, constants, Int::umul_high) })
        })
        .pattern(drop_second_result("MulUIExtendedToMulI", MULI))
    }
}

pub(super) fn ops() -> [OpDef; 3] {
    [AddUIExtended::definition(), MulSIExtended::definition(), MulUIExtended::definition()]
}

impl Extended<'_> {
    /// The result that the plain op would give, and the one for the excess.
    fn results(self) -> (Value, Value) {
        let mut results = self.body.results(self.op);
        results.next().zip(results.next()).expect("each op of the family has two results")
    }

    fn excess_type(self) -> Type {
        let (_, excess) = self.results();
        self.type_of(excess)
    }
}

fn both(results: Option<[Folded; 2]>) -> Fold {
    results.map_or(Fold::Unchanged, |results| Fold::Replace(results.into()))
}

fn unchanged_with_zero(this: &Extended<'_>) -> Option<[Folded; 2]> {
    let zero = splat_int(this.ctx(), this.excess_type(), 0)?;
    Some([Folded::Value(this.lhs()), Folded::Constant(zero)])
}

fn fold_sum(this: &Extended<'_>, constants: &[Option<Attr>]) -> Option<[Folded; 2]> {
    if all_are(this.body, constants[Extended::RHS], Int::is_zero) {
        return unchanged_with_zero(this);
    }
    fold_halves(this, constants, Int::add, |a, b| Int::from_bool(a.uadd_overflow(b).1))
}

type Operation = fn(&Int, &Int) -> Int;

fn fold_product(this: &Extended<'_>, constants: &[Option<Attr>], high: Operation) -> Option<[Folded; 2]> {
    if all_are(this.body, constants[Extended::RHS], Int::is_zero) {
        return Some([Folded::Constant(constants[Extended::RHS]?); 2]);
    }
    fold_halves(this, constants, Int::mul, high)
}

fn fold_halves(
    this: &Extended<'_>,
    constants: &[Option<Attr>],
    low: Operation,
    high: Operation,
) -> Option<[Folded; 2]> {
    let (ctx, ty) = (this.ctx(), this.excess_type());
    let low = fold_binary(this, constants, |a, b| Some(low(a, b)))?;
    let high = match is_poison(ctx, low) {
        true => low,
        false => {
            combine(ctx, ty, [constants[Extended::LHS]?, constants[Extended::RHS]?], |a, b| Some(high(a, b)))?
        }
    };
    Some([low, high].map(Folded::Constant))
}

fn drop_second_result(name: &'static str, plain: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = Extended::new(rewriter, op);
        let ((old, excess), lhs, rhs) = (this.results(), this.lhs(), this.rhs());
        ensure(!rewriter.is_used(excess), "the second result is used")?;
        let new = binary(rewriter, plain, lhs, rhs);
        rewriter.replace_uses(old, new);
        rewriter.erase_op(op);
        Ok(())
    })
}

/// The high half of `x * 1` is the sign of `x`.
fn signed_times_one(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mul = MulSIExtended::new(rewriter, op);
    let (value, factor) = (mul.lhs(), mul.rhs());
    ensure(is_int(rewriter, factor, Int::is_one), "the factor is not 1")?;
    let (ctx, ty) = (rewriter.ctx(), rewriter.ty(value));
    let extends = ctx.is_signless_int(ctx.scalar_type(ty)) && element_width(ctx, ty) > 1;
    ensure(extends, "a bit cannot be extended to this type")?;
    let zero = int_constant(rewriter, ty, 0);
    let is_negative = cmpi(rewriter, IntPredicate::Slt, value, zero);
    let high = cast(rewriter, EXTSI, is_negative, ty);
    rewriter.replace_op(op, &[value, high]);
    Ok(())
}
