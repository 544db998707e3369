//! The ops from complex numbers to complex numbers, and comparisons.
//!
//! The parts are floats, so an identity that rounding, infinities or the sign of zero can break needs a fast-math flag.

use isopass_ir::def::{OpDef, OpKey, Traits, TypeConstraint};
use isopass_ir::num::Float;
use isopass_ir::{Attr, Body, Fold, Op, Value, ops};

use super::{COMPLEX, OfComplex};
use crate::arith::flags::{self, APPROXIMATE, NO_NANS, NO_SIGNED_ZEROS, REASSOCIATE};

const INTEGER: TypeConstraint = TypeConstraint::new("a signless integer", |ctx, ty| ctx.is_signless_int(ty));

ops! {
    /// A function of one complex number.
    pub family Unary: OfComplex {
        result result: COMPLEX;
        .same_types(["complex", "result"])
    }

    /// A function of two complex numbers.
    pub family Binary {
        operand lhs: COMPLEX;
        operand rhs: COMPLEX;
        prop fastmath as u64: flags::fastmath_attr() = flags::NO_FASTMATH;
        result result: COMPLEX;
        .same_types(["lhs", "rhs", "result"])
        .pure()
        .traits(Traits::ELEMENTWISE)
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// A comparison of two complex numbers.
    pub family Comparison {
        operand lhs: COMPLEX;
        operand rhs: COMPLEX;
        result result: TypeConstraint::I1;
        .same_types(["lhs", "rhs"])
        .pure()
        .traits(Traits::ELEMENTWISE)
        .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
    }

    /// Raises to an integer power.
    pub op Powi = "complex.powi" {
        operand lhs: COMPLEX;
        operand rhs: INTEGER;
        optional_prop fastmath as u64: flags::fastmath_attr();
        result result: COMPLEX;
        .same_types(["lhs", "result"])
        .pure()
        .traits(Traits::ELEMENTWISE)
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)")
    }
}

macro_rules! table {
    ($($key:ident = $name:literal, $family:ident, $summary:literal $(, $method:ident($argument:expr))?;)*) => {
        $(#[doc = concat!("`", $name, "`, a [`", stringify!($family), "`].")] pub const $key: OpKey = OpKey::new($name);)*

        pub(super) fn ops() -> Vec<OpDef> {
            vec![$($family::define($key, $summary)$(.$method($argument))?,)* Powi::definition()]
        }
    };
}

table! {
    ADD = "complex.add", Binary, "Adds", fold(fold_add);
    SUB = "complex.sub", Binary, "Subtracts", fold(fold_sub);
    MUL = "complex.mul", Binary, "Multiplies", fold(fold_by_one);
    DIV = "complex.div", Binary, "Divides", fold(fold_by_one);
    POW = "complex.pow", Binary, "Raises to a complex power";
    ATAN2 = "complex.atan2", Binary, "The arctangent of a quotient";
    EQ = "complex.eq", Comparison, "Whether both parts are equal";
    NEQ = "complex.neq", Comparison, "Whether a part differs";
    NEG = "complex.neg", Unary, "Negates both parts", traits(Traits::INVOLUTION);
    CONJ = "complex.conj", Unary, "Negates the imaginary part", traits(Traits::INVOLUTION);
    SIGN = "complex.sign", Unary, "The number divided by its absolute value, or zero";
    EXP = "complex.exp", Unary, "The exponential", fold(fold_exp);
    EXPM1 = "complex.expm1", Unary, "The exponential, minus one";
    LOG = "complex.log", Unary, "The natural logarithm";
    LOG1P = "complex.log1p", Unary, "The natural logarithm of one more than the number";
    SQRT = "complex.sqrt", Unary, "The square root";
    RSQRT = "complex.rsqrt", Unary, "One over the square root";
    SIN = "complex.sin", Unary, "The sine";
    COS = "complex.cos", Unary, "The cosine";
    TAN = "complex.tan", Unary, "The tangent";
    TANH = "complex.tanh", Unary, "The hyperbolic tangent";
}

impl<'b> Binary<'b> {
    fn allows(self, flags: u64) -> bool {
        self.fastmath() & flags == flags
    }

    fn constant_rhs(self, known: &[Option<Attr>]) -> Option<[Float; 2]> {
        let &[real, imaginary] = self.ctx().as_array(known[Self::RHS]?)? else { return None };
        Some([self.ctx().as_float(real)?, self.ctx().as_float(imaginary)?])
    }

    /// The `a` of an operand `a inverse b`, if this op may undo that with its `b`.
    fn undone(self, operand: Value, inverse: OpKey, b: Value) -> Option<Value> {
        let inner = Self::new(self.body, self.body.defined_by(operand, inverse)?);
        (inner.rhs() == b && self.allows(REASSOCIATE) && inner.allows(REASSOCIATE)).then(|| inner.lhs())
    }

    /// The left operand, if the right is zero. A zero that is not `neutral` can change the sign of another.
    fn unless_nonzero(self, known: &[Option<Attr>], neutral: fn(Float) -> bool) -> Option<Value> {
        let changes_nothing = |part: Float| neutral(part) || (part.is_zero() && self.allows(NO_SIGNED_ZEROS));
        self.constant_rhs(known)?.into_iter().all(changes_nothing).then(|| self.lhs())
    }
}

fn fold_add(body: &Body, op: Op, known: &[Option<Attr>]) -> Fold {
    let add = Binary::new(body, op);
    let undone = add.undone(add.lhs(), SUB, add.rhs()).or_else(|| add.undone(add.rhs(), SUB, add.lhs()));
    undone.or_else(|| add.unless_nonzero(known, Float::is_negative_zero)).into()
}

fn fold_sub(body: &Body, op: Op, known: &[Option<Attr>]) -> Fold {
    let sub = Binary::new(body, op);
    sub.undone(sub.lhs(), ADD, sub.rhs())
        .or_else(|| sub.unless_nonzero(known, Float::is_positive_zero))
        .into()
}

/// Each part gains the other times zero, which is NaN for an infinity and may change the sign of a zero.
fn fold_by_one(body: &Body, op: Op, known: &[Option<Attr>]) -> Fold {
    let scaling = Binary::new(body, op);
    let is_one =
        scaling.constant_rhs(known).is_some_and(|[real, imaginary]| real.is_one() && imaginary.is_zero());
    (is_one && scaling.allows(NO_NANS | NO_SIGNED_ZEROS)).then(|| scaling.lhs()).into()
}

/// `log(exp(x))` has no such fold, since it moves the imaginary part into (-π, π].
fn fold_exp(body: &Body, op: Op, _: &[Option<Attr>]) -> Fold {
    let exp = Unary::new(body, op);
    let log = body.defined_by(exp.complex(), LOG).map(|log| Unary::new(body, log));
    let are_approximate = |log: &Unary<'_>| exp.fastmath() & log.fastmath() & APPROXIMATE != 0;
    log.filter(are_approximate).map(|log| log.complex()).into()
}
