//! Arithmetic on integers and floats.

use isopass_ir::def::{AttrConstraint, Effects, Native, OpDef, Traits};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, Type, ops};

use super::{NO_FASTMATH, fastmath_flags, integer_of};
use crate::llvm::constraints::{FLOATS, INTEGERS};
use crate::llvm::overflow;

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Add::definition(),
        Sub::definition(),
        Mul::definition(),
        Shl::definition(),
        UDiv::definition(),
        SDiv::definition(),
        LShr::definition(),
        AShr::definition(),
        URem::definition(),
        SRem::definition(),
        And::definition(),
        Or::definition(),
        Xor::definition(),
        FAdd::definition(),
        FSub::definition(),
        FMul::definition(),
        FDiv::definition(),
        FRem::definition(),
        FNeg::definition(),
    ]
}

pub(super) fn overflow_flags() -> AttrConstraint {
    AttrConstraint::keyword(overflow::cases().bare(), Type::I32)
}

ops! {
    /// An op on two integers. `IntBinary::build(rewriter, Add::KEY, lhs, rhs)` builds one.
    pub family IntBinary {
        operand lhs: INTEGERS;
        operand rhs: INTEGERS;
        result res: INTEGERS;
        .same_types(["lhs", "rhs", "res"])
        .effects(Effects::empty())
        .format("$lhs `,` $rhs attr-dict `:` type($res)")
    }

    /// One that can promise not to wrap around.
    pub family WrappingBinary: IntBinary {
        prop overflowFlags as u64: overflow_flags() = "0 : i32";
        .native("overflowFlags", Native::Enum(Type::I32))
        .pure()
        .format("$lhs `,` $rhs (`overflow` `<` $overflowFlags^ `>`)? attr-dict `:` type($res)")
    }

    /// One that can promise to leave no remainder.
    pub family ExactBinary: IntBinary {
        flag isExact;
        .format("(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)")
    }

    /// Adds integers.
    pub op Add = "llvm.add": WrappingBinary { .traits(Traits::COMMUTATIVE) }

    /// Subtracts integers.
    pub op Sub = "llvm.sub": WrappingBinary {}

    /// Multiplies integers.
    pub op Mul = "llvm.mul": WrappingBinary { .traits(Traits::COMMUTATIVE) }

    /// Shifts left.
    pub op Shl = "llvm.shl": WrappingBinary {
        .fold(|shl, constants| fold_constants(**shl, constants, |value, amount| {
            let amount = amount.to_u64().filter(|&amount| amount < value.width().into())?;
            Some(value.shl(amount as u32))
        }))
    }

    /// Divides unsigned integers.
    pub op UDiv = "llvm.udiv": ExactBinary { .speculatable_if(|div| has_safe_unsigned_divisor(**div)) }

    /// Divides signed integers, rounding toward zero.
    pub op SDiv = "llvm.sdiv": ExactBinary { .speculatable_if(|div| has_safe_signed_divisor(**div)) }

    /// Shifts right, filling with zeros.
    pub op LShr = "llvm.lshr": ExactBinary { .pure() }

    /// Shifts right, filling with the sign.
    pub op AShr = "llvm.ashr": ExactBinary { .pure() }

    /// The remainder of an unsigned division.
    pub op URem = "llvm.urem": IntBinary { .speculatable_if(|rem| has_safe_unsigned_divisor(*rem)) }

    /// The remainder of a signed division.
    pub op SRem = "llvm.srem": IntBinary { .speculatable_if(|rem| has_safe_signed_divisor(*rem)) }

    /// The bits that both have.
    pub op And = "llvm.and": IntBinary { .pure() }

    /// The bits that either has.
    pub op Or = "llvm.or": IntBinary {
        flag isDisjoint;
        .pure()
        .format("(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($res)")
        .fold(|or, constants| fold_constants(*or, constants, |lhs, rhs| Some(lhs.or(rhs))))
    }

    /// The bits that just one has.
    pub op Xor = "llvm.xor": IntBinary { .pure() }

    /// An op on two floats. `FloatBinary::build(rewriter, FAdd::KEY, lhs, rhs)` builds one.
    pub family FloatBinary {
        operand lhs: FLOATS;
        operand rhs: FLOATS;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        result res: FLOATS;
        .same_types(["lhs", "rhs", "res"])
        .pure()
        .format("$lhs `,` $rhs attr-dict `:` type($res)")
    }

    /// Adds floats.
    pub op FAdd = "llvm.fadd": FloatBinary {}

    /// Subtracts floats.
    pub op FSub = "llvm.fsub": FloatBinary {}

    /// Multiplies floats.
    pub op FMul = "llvm.fmul": FloatBinary {}

    /// Divides floats.
    pub op FDiv = "llvm.fdiv": FloatBinary {}

    /// The remainder of a division of floats.
    pub op FRem = "llvm.frem": FloatBinary {}

    /// Flips the sign of a float.
    pub op FNeg = "llvm.fneg" {
        operand operand: FLOATS;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        result res: FLOATS;
        .same_types(["operand", "res"])
        .pure()
        .format("$operand attr-dict `:` type($res)")
    }
}

fn fold_constants(
    binary: IntBinary<'_>,
    constants: &[Option<Attr>],
    compute: impl FnOnce(&Int, &Int) -> Option<Int>,
) -> Fold {
    let &[Some(lhs), Some(rhs)] = constants else { return Fold::Unchanged };
    let (ctx, ty) = (binary.ctx(), binary.type_of(binary.res()));
    let operands = integer_of(ctx, lhs, ty).zip(integer_of(ctx, rhs, ty));
    operands.and_then(|(lhs, rhs)| compute(&lhs, &rhs)).map(|result| ctx.int_attr(ty, result)).into()
}

fn has_safe_unsigned_divisor(division: IntBinary<'_>) -> bool {
    every_divisor(division, |divisor| !divisor.is_zero())
}

/// The least integer divided by -1 overflows, which is as undefined as a division by zero.
fn has_safe_signed_divisor(division: IntBinary<'_>) -> bool {
    every_divisor(division, |divisor| !divisor.is_zero() && !divisor.is_all_ones())
}

fn every_divisor(division: IntBinary<'_>, is_safe: fn(&Int) -> bool) -> bool {
    let (ctx, ty) = (division.ctx(), division.type_of(division.rhs()));
    division.body.constant(division.rhs()).is_some_and(|divisor| match ctx.as_dense(divisor) {
        Some(dense) => dense.ty() == ty && dense.ints(ctx).is_some_and(|all| all.iter().all(is_safe)),
        None => integer_of(ctx, divisor, ty).is_some_and(|divisor| is_safe(&divisor)),
    })
}
