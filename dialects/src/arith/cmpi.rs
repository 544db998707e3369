//! `arith.cmpi`.

use isopass_ir::def::{AttrConstraint, OpDef, OpKey};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Fold, Op, Pattern, Type, Value};

use super::elements::{all_are, combine, splat_int};
use super::families::{INT_LIKE, comparison};
use super::matching::{both_sources, fuse_locations, pair, replace, result_type, source};
use super::{CMPI, EXTSI, EXTUI, IntPredicate, cmpi};

pub(super) fn op() -> OpDef {
    comparison(CMPI, "Compares integers", INT_LIKE, AttrConstraint::keyword(IntPredicate::cases(), Type::I64))
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .fold(fold)
        .pattern(before_extension("CmpIExtSI", EXTSI))
        .pattern(before_extension("CmpIExtUI", EXTUI))
}

fn fold(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = pair(body, op);
    if lhs != rhs && constants == [None, None] {
        return Fold::Unchanged;
    }
    let (ctx, ty) = (body.ctx(), result_type(body, op));
    let Some(predicate) = IntPredicate::of(body, op) else { return Fold::Unchanged };
    if lhs == rhs {
        return splat_int(ctx, ty, predicate.holds(&Int::zero(1), &Int::zero(1)).into()).into();
    }
    if let Some(bit) = tested_bit(body, op, predicate, constants[1]) {
        return bit.into();
    }
    match *constants {
        [Some(a), Some(b)] => {
            combine(ctx, ty, [a, b], |a, b| Some(Int::from_bool(predicate.holds(a, b)))).into()
        }
        [Some(_), None] => Fold::update(move |body, op| {
            body.set_prop(op, 0, Some(predicate.swapped().attr(body.ctx())));
            body.set_operands(op, &[rhs, lhs]);
        }),
        _ => Fold::Unchanged,
    }
}

/// The `i1` that the op merely tests for being set.
fn tested_bit(body: &Body, op: Op, predicate: IntPredicate, against: Option<Attr>) -> Option<Value> {
    let lhs = body.operand(op, 0);
    let tested = match predicate {
        IntPredicate::Ne if all_are(body, against, Int::is_zero) => {
            source(body, op, 0, EXTSI).or_else(|| source(body, op, 0, EXTUI)).unwrap_or(lhs)
        }
        IntPredicate::Eq if all_are(body, against, Int::is_one) => lhs,
        _ => return None,
    };
    (body.ty(tested) == result_type(body, op)).then_some(tested)
}

/// Two values that are extended alike are equal if they were before.
fn before_extension(name: &'static str, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let [lhs, rhs] = both_sources(rewriter, op, extend).ok_or("the operands are not extended alike")?;
        let Some(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) = IntPredicate::of(rewriter, op) else {
            return Err("the comparison is not for equality".into());
        };
        fuse_locations(rewriter, op, &pair(rewriter, op));
        replace(rewriter, op, |rewriter| cmpi(rewriter, predicate, lhs, rhs))
    })
    .fed_by(0, extend)
}
