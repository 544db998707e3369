//! Building common ops.

use isopass_ir::def::OpKey;
use isopass_ir::{Attr, Rewriter, Type, Value};

use super::elements::splat_int;
use super::{Binary, CMPF, CMPI, Cast, CmpF, CmpI, Constant, FloatPredicate, IntPredicate, Select, XORI};

/// Builds an `arith.constant`.
///
/// # Panics
/// If the attribute has no type.
#[track_caller]
pub fn constant(rewriter: &mut Rewriter<'_>, value: Attr) -> Value {
    let ty = rewriter.ctx().attr_type(value).expect("a constant has a type");
    Constant::build(rewriter, value).result(ty).value()
}

/// Builds an integer or `index` constant, wrapped to the type's width, or a splat of one.
///
/// # Panics
/// If the type is none of those, or has a dynamic shape.
#[track_caller]
pub fn int_constant(rewriter: &mut Rewriter<'_>, ty: Type, value: i64) -> Value {
    let value = splat_int(rewriter.ctx(), ty, value).expect("the type has no integer constants");
    constant(rewriter, value)
}

/// Builds an `index` constant.
pub fn index_constant(rewriter: &mut Rewriter<'_>, value: i64) -> Value {
    int_constant(rewriter, Type::INDEX, value)
}

/// Builds `true` or `false`.
pub fn bool_constant(rewriter: &mut Rewriter<'_>, value: bool) -> Value {
    constant(rewriter, Attr::from_bool(value))
}

/// Builds an op such as [`ADDI`](super::ADDI), whose result has the type of its two operands, with no flags.
pub fn binary(rewriter: &mut Rewriter<'_>, op: OpKey, lhs: Value, rhs: Value) -> Value {
    let ty = rewriter.ty(lhs);
    Binary::build(rewriter, op, lhs, rhs).result(ty).value()
}

/// Builds the negation of an `i1`, as an `arith.xori` with `true`.
pub fn not(rewriter: &mut Rewriter<'_>, condition: Value) -> Value {
    let truth = bool_constant(rewriter, true);
    binary(rewriter, XORI, condition, truth)
}

/// Builds a cast such as [`EXTUI`](super::EXTUI) or [`INDEX_CAST`](super::INDEX_CAST).
pub fn cast(rewriter: &mut Rewriter<'_>, op: OpKey, value: Value, to: Type) -> Value {
    Cast::build(rewriter, op, value).result(to).value()
}

/// Builds an `arith.cmpi`.
pub fn cmpi(rewriter: &mut Rewriter<'_>, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
    let ty = rewriter.ctx().with_element_type(rewriter.ty(lhs), Type::I1);
    Binary::build(rewriter, CMPI, lhs, rhs).set(CmpI::PREDICATE, predicate).result(ty).value()
}

/// Builds an `arith.cmpf` with no flags.
pub fn cmpf(rewriter: &mut Rewriter<'_>, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
    Binary::build(rewriter, CMPF, lhs, rhs).set(CmpF::PREDICATE, predicate).value()
}

/// Builds an `arith.select`.
pub fn select(rewriter: &mut Rewriter<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    let ty = rewriter.ty(if_true);
    Select::build(rewriter, condition, if_true, if_false).result(ty).value()
}
