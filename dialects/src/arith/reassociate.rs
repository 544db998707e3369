//! Merging the constants of two chained ops, as in `(x + 1) + 2` to `x + 3`.
//!
//! The new op keeps an overflow flag that both ops have if the merged constant is exact, for then it computes
//! the same mathematical value as the chain. In an `i8`, `(x +nsw 100) +nsw 20` becomes `x +nsw 120`. With 100 in
//! place of 20 the constant wraps to -56, and `x = -100`, which was fine, would now overflow: `nsw` goes.

use isopass_ir::def::OpKey;
use isopass_ir::num::Int;
use isopass_ir::{MatchResult, Op, Pattern, Rewriter};

use super::flags::{NSW, NUW};
use super::matching::{feeder, fuse_locations};
use super::{ADDI, Binary, MULI, Overflowing, SUBI, constant, constant_int};

/// An op with one constant operand.
#[derive(Clone, Copy)]
struct Step {
    key: OpKey,
    /// The number of the constant operand.
    constant: usize,
    /// The number of the other one.
    variable: usize,
}

const X_PLUS_C: Step = Step { key: ADDI, variable: Binary::LHS, constant: Binary::RHS };
const X_MINUS_C: Step = Step { key: SUBI, variable: Binary::LHS, constant: Binary::RHS };
const C_MINUS_X: Step = Step { key: SUBI, constant: Binary::LHS, variable: Binary::RHS };
const X_TIMES_C: Step = Step { key: MULI, variable: Binary::LHS, constant: Binary::RHS };

/// How the new constant comes from the inner op's and the outer op's.
#[derive(Clone, Copy)]
enum Merge {
    Sum,
    InnerMinusOuter,
    OuterMinusInner,
    Product,
}

struct Chain {
    name: &'static str,
    inner: Step,
    outer: Step,
    new: Step,
    merge: Merge,
    /// Flags that hold even if the merged constant wraps, because the chain then wraps too (or `x` is zero).
    robust: u64,
}

const fn chain(name: &'static str, [inner, outer, new]: [Step; 3], merge: Merge, robust: u64) -> Chain {
    Chain { name, inner, outer, new, merge, robust }
}

static CHAINS: [Chain; 10] = [
    chain("AddIAddConstant", [X_PLUS_C, X_PLUS_C, X_PLUS_C], Merge::Sum, NUW),
    chain("AddISubConstantRHS", [X_MINUS_C, X_PLUS_C, X_PLUS_C], Merge::OuterMinusInner, 0),
    chain("AddISubConstantLHS", [C_MINUS_X, X_PLUS_C, C_MINUS_X], Merge::Sum, 0),
    chain("SubIRHSAddConstant", [X_PLUS_C, X_MINUS_C, X_PLUS_C], Merge::InnerMinusOuter, 0),
    chain("SubILHSAddConstant", [X_PLUS_C, C_MINUS_X, C_MINUS_X], Merge::OuterMinusInner, NUW),
    chain("SubIRHSSubConstantRHS", [X_MINUS_C, X_MINUS_C, X_MINUS_C], Merge::Sum, NUW),
    chain("SubIRHSSubConstantLHS", [C_MINUS_X, X_MINUS_C, C_MINUS_X], Merge::InnerMinusOuter, NUW),
    chain("SubILHSSubConstantRHS", [X_MINUS_C, C_MINUS_X, C_MINUS_X], Merge::Sum, 0),
    chain("SubILHSSubConstantLHS", [C_MINUS_X, C_MINUS_X, X_PLUS_C], Merge::OuterMinusInner, 0),
    chain("MulIMulIConstant", [X_TIMES_C, X_TIMES_C, X_TIMES_C], Merge::Product, NUW),
];

/// The patterns whose outer op is `root`.
pub(super) fn patterns(root: OpKey) -> impl Iterator<Item = Pattern> {
    let rooted = CHAINS.iter().filter(move |chain| chain.outer.key == root);
    rooted.map(|chain| {
        let pattern = Pattern::new(chain.name, move |rewriter, op| chain.merge_into(rewriter, op));
        pattern.fed_by(chain.outer.variable, chain.inner.key)
    })
}

impl Chain {
    fn merge_into(&self, rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
        let outer = Overflowing::new(rewriter, op);
        let inner = feeder(&outer, outer.pair()[self.outer.variable], self.inner.key)
            .ok_or("the ops do not chain")?;
        let inner = Overflowing::new(rewriter, inner);
        let (inner_operand, outer_operand) =
            (inner.pair()[self.inner.constant], outer.pair()[self.outer.constant]);
        let second = constant_int(rewriter, outer_operand).ok_or("the outer op has no scalar constant")?;
        let first = constant_int(rewriter, inner_operand).ok_or("the inner op has no scalar constant")?;
        let (merged, exact) = self.merge.apply(first, second);
        let kept = outer.overflow_flags() & inner.overflow_flags() & (exact | self.robust);
        let (variable, ty) = (inner.pair()[self.inner.variable], outer.result_type());

        // Of the chain, mlir-opt keeps the place of the leftmost constant.
        let leftmost = if self.outer.constant == Binary::LHS { outer_operand } else { inner_operand };
        fuse_locations(rewriter, op, &[leftmost]);
        let merged = rewriter.ctx().int_attr(ty, merged);
        let merged = constant(rewriter, merged);
        let [lhs, rhs] =
            if self.new.constant == Binary::LHS { [merged, variable] } else { [variable, merged] };
        Binary::build(rewriter, self.new.key, lhs, rhs)
            .set(Overflowing::OVERFLOW_FLAGS, kept)
            .result(ty)
            .replace(op);
        Ok(())
    }
}

impl Merge {
    /// The wrapped value, and the overflow flags that hold for its computation.
    fn apply(self, inner: &Int, outer: &Int) -> (Int, u64) {
        let ((value, signed_wraps), (_, unsigned_wraps)) = match self {
            Self::Sum => (inner.sadd_overflow(outer), inner.uadd_overflow(outer)),
            Self::InnerMinusOuter => (inner.ssub_overflow(outer), inner.usub_overflow(outer)),
            Self::OuterMinusInner => (outer.ssub_overflow(inner), outer.usub_overflow(inner)),
            Self::Product => (inner.smul_overflow(outer), inner.umul_overflow(outer)),
        };
        (value, if signed_wraps { 0 } else { NSW } | if unsigned_wraps { 0 } else { NUW })
    }
}
