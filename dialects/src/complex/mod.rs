//! The `complex` dialect: complex numbers and their arithmetic.

mod arithmetic;
mod bitcast;
mod number;
mod parts;

use isopass_ir::def::{Dialect, TypeConstraint};
use isopass_ir::{Context, Type, TypeKind};

pub use arithmetic::{
    ADD, ATAN2, Binary, CONJ, COS, Comparison, DIV, EQ, EXP, EXPM1, LOG, LOG1P, MUL, NEG, NEQ, POW, Powi,
    RSQRT, SIGN, SIN, SQRT, SUB, TAN, TANH, Unary,
};
pub use bitcast::Bitcast;
pub(crate) use bitcast::arith_bitcast_pattern;
pub use number::{Constant, NumberAttr, materialize};
pub use parts::{Abs, Angle, Create, Im, OfComplex, Re};

const FLOAT: TypeConstraint = TypeConstraint::new("a float", |ctx, ty| ctx.float_format(ty).is_some());
const COMPLEX: TypeConstraint = TypeConstraint::new("a complex number of floats", |ctx, ty| {
    part_type(ctx, ty).is_some_and(|part| ctx.float_format(part).is_some())
});

/// The dialect's definition. Its ops have the flags of [`crate::arith`], so register that too.
pub fn dialect() -> Dialect {
    Dialect::new("complex")
        .attr_def(NumberAttr::definition())
        .ops([Constant::definition(), Create::definition(), Bitcast::definition()])
        .ops([Re::definition(), Im::definition(), Abs::definition(), Angle::definition()])
        .ops(arithmetic::ops())
        .constants(materialize)
        .inlinable()
}

/// The type of the real and the imaginary part of a complex type.
pub fn part_type(ctx: &Context, ty: Type) -> Option<Type> {
    match *ctx.type_kind(ty) {
        TypeKind::Complex(part) => Some(part),
        _ => None,
    }
}
