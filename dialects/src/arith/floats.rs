//! Float arithmetic. A result for which the format has no value, not even a NaN, is not folded.

use isopass_ir::def::{OpDef, OpKey, Traits};
use isopass_ir::num::Float;
use isopass_ir::{Attr, Fold, OpRef, Pattern, Value, ensure, ops};

use super::elements::{all_are, fold_binary, fold_unary};
use super::families::commutative;
use super::flags::{NO_NANS, NO_SIGNED_ZEROS};
use super::matching::{feeder, fuse_locations};
use super::{Binary, DIVF, FloatBinary, FloatUnary, MULF, NEGF};

ops! {
    /// Negates a float.
    pub op NegF = "arith.negf": FloatUnary {
        .fold(|neg, constants| {
            let negate = |value: &Float| value.format().has_sign().then(|| value.neg());
            Fold::from(before_negation(&neg, neg.operand())).or_else(|| fold_unary(&neg, constants, negate).into())
        })
    }

    /// Adds floats.
    pub op AddF = "arith.addf": FloatBinary {
        .traits(Traits::COMMUTATIVE)
        .fold(|add, constants| fold(&add, constants, Float::is_negative_zero, |a, b| Some(a.add(b))))
    }

    /// Subtracts floats.
    pub op SubF = "arith.subf": FloatBinary {
        .fold(|sub, constants| {
            fold(&sub, constants, Float::is_positive_zero, |a, b| a.format().has_sign().then(|| a.sub(b)))
        })
    }

    /// Multiplies floats.
    pub op MulF = "arith.mulf": FloatBinary {
        .traits(Traits::COMMUTATIVE)
        .fold(fold_product)
        .pattern(cancel_signs("MulFOfNegF", MULF))
    }

    /// Divides floats.
    pub op DivF = "arith.divf": FloatBinary {
        .fold(|div, constants| fold(&div, constants, Float::is_one, |a, b| Some(a.div(divisor(b)?))))
        .pattern(cancel_signs("DivFOfNegF", DIVF))
    }

    /// The remainder of a float division, with the sign of the dividend.
    pub op RemF = "arith.remf": FloatBinary {
        .fold(|rem, constants| fold(&rem, constants, |_| false, |a, b| Some(a.rem(divisor(b)?))))
    }

    /// The greater float, or NaN.
    pub op MaximumF = "arith.maximumf": FloatBinary {
        .with(extreme(|rhs| rhs.is_infinite() && rhs.is_negative(), Float::maximum))
    }

    /// The lesser float, or NaN.
    pub op MinimumF = "arith.minimumf": FloatBinary {
        .with(extreme(|rhs| rhs.is_infinite() && !rhs.is_negative(), Float::minimum))
    }

    /// The greater float, passing over a NaN.
    pub op MaxNumF = "arith.maxnumf": FloatBinary {
        .with(extreme(Float::is_nan, Float::maxnum))
    }

    /// The lesser float, passing over a NaN.
    pub op MinNumF = "arith.minnumf": FloatBinary {
        .with(extreme(Float::is_nan, Float::minnum))
    }
}

pub(super) fn ops() -> [OpDef; 10] {
    [
        NegF::definition(),
        AddF::definition(),
        SubF::definition(),
        MulF::definition(),
        DivF::definition(),
        RemF::definition(),
        MaximumF::definition(),
        MinimumF::definition(),
        MaxNumF::definition(),
        MinNumF::definition(),
    ]
}

/// Makes an op a minimum or a maximum.
fn extreme(is_neutral: fn(Float) -> bool, pick: fn(Float, Float) -> Float) -> impl FnOnce(OpDef) -> OpDef {
    move |def| {
        commutative(def).fold(move |body, op, constants| match Binary::new(body, op) {
            this if this.lhs() == this.rhs() => this.lhs().into(),
            this => fold(&this, constants, is_neutral, |a, b| Some(pick(a, b))),
        })
    }
}

#[inline]
fn fold(
    this: &Binary<'_>,
    constants: &[Option<Attr>],
    is_neutral: impl FnOnce(Float) -> bool,
    compute: impl Fn(Float, Float) -> Option<Float>,
) -> Fold {
    if all_are(this.body, constants[Binary::RHS], |&rhs| is_neutral(rhs)) {
        return this.lhs().into();
    }
    fold_binary(this, constants, |&a, &b| compute(a, b)).into()
}

fn fold_product(mul: MulF<'_>, constants: &[Option<Attr>]) -> Fold {
    const ZERO_ABSORBS: u64 = NO_NANS | NO_SIGNED_ZEROS;
    let is_by_zero = all_are(mul.body, constants[Binary::RHS], |rhs: &Float| rhs.is_zero());
    if is_by_zero && mul.fastmath() & ZERO_ABSORBS == ZERO_ABSORBS {
        return mul.rhs().into();
    }
    fold(&mul, constants, Float::is_one, |a, b| Some(a.mul(b)))
}

/// What an operand of `user` is the negation of.
#[inline]
fn before_negation(user: &OpRef<'_>, operand: Value) -> Option<Value> {
    Some(NegF::new(user.body, feeder(user, operand, NEGF)?).operand())
}

/// `-a * -b` is `a * b`, and likewise for a quotient.
fn cancel_signs(name: &'static str, key: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        const NOT_NEGATED: &str = "the operands are not both negated";
        let this = FloatBinary::new(rewriter, op);
        let lhs = before_negation(&this, this.lhs()).ok_or(NOT_NEGATED)?;
        let rhs = before_negation(&this, this.rhs()).ok_or(NOT_NEGATED)?;
        ensure(this.type_of(lhs) == this.type_of(rhs), "the operands have different shapes")?;
        let (negated, fastmath, ty) = (this.pair(), this.fastmath(), this.result_type());
        fuse_locations(rewriter, op, &negated);
        Binary::build(rewriter, key, lhs, rhs).set(FloatBinary::FASTMATH, fastmath).result(ty).replace(op);
        Ok(())
    })
}

fn divisor(value: Float) -> Option<Float> {
    (!value.is_zero() || value.format().has_nan()).then_some(value)
}
