//! Merging the constants of two chained ops, as in `(x + 1) + 2` to `x + 3`.
//!
//! The new op keeps an overflow flag that both ops have if the merged constant is exact, for then it computes
//! the same mathematical value as the chain.

use isopass_ir::def::OpKey;
use isopass_ir::num::Int;
use isopass_ir::{MatchResult, Op, Pattern, Rewriter};

use super::flags::{self, NSW, NUW};
use super::matching::{constant_int, feeder, fuse_locations, result_type};
use super::{ADDI, MULI, SUBI, constant};

/// An op with one constant operand, and that operand's number.
type Step = (OpKey, usize);

const X_PLUS_C: Step = (ADDI, 1);
const X_MINUS_C: Step = (SUBI, 1);
const C_MINUS_X: Step = (SUBI, 0);
const X_TIMES_C: Step = (MULI, 1);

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
    let rooted = CHAINS.iter().filter(move |chain| chain.outer.0 == root);
    rooted.map(|chain| {
        Pattern::new(chain.name, move |rewriter, op| {
            let inner =
                feeder(rewriter, op, 1 - chain.outer.1, chain.inner.0).ok_or("the ops do not chain")?;
            chain.merge_into(rewriter, op, inner)
        })
        .fed_by(1 - chain.outer.1, chain.inner.0)
    })
}

impl Chain {
    #[inline(never)]
    fn merge_into(&self, rewriter: &mut Rewriter<'_>, op: Op, inner: Op) -> MatchResult {
        let constant_of = |op, (_, side): Step| constant_int(rewriter, rewriter.operand(op, side));
        let second = constant_of(op, self.outer).ok_or("the outer op has no scalar constant")?;
        let first = constant_of(inner, self.inner).ok_or("the inner op has no scalar constant")?;
        let (merged, exact) = self.merge.apply(first, second);
        let kept = flags::restricted(rewriter, op, flags::of(rewriter, inner, 0) & (exact | self.robust));

        // Of the chain, mlir-opt keeps the place of the leftmost constant.
        let leftmost =
            if self.outer.1 == 0 { rewriter.operand(op, 0) } else { rewriter.operand(inner, self.inner.1) };
        fuse_locations(rewriter, op, &[leftmost]);
        let ty = result_type(rewriter, op);
        let merged = rewriter.ctx().int_attr(ty, merged);
        let mut operands = [rewriter.operand(inner, 1 - self.inner.1); 2];
        operands[self.new.1] = constant(rewriter, merged);
        rewriter.build(self.new.0).operands(operands).prop(0, kept).result(ty).replace(op);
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
