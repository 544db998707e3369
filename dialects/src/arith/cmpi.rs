//! `arith.cmpi`.

use isopass_ir::def::{AttrConstraint, OpKey};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, Pattern, Type, Value, ensure, ops};

use super::elements::{all_are, combine, splat_int};
use super::families::{INT_LIKE, comparing};
use super::matching::{before_cast, before_casts, fuse_locations, replace};
use super::{Binary, EXTSI, EXTUI, IntPredicate, cmpi};

ops! {
    /// Compares integers.
    pub op CmpI = "arith.cmpi": Binary {
        prop predicate as IntPredicate: AttrConstraint::keyword(IntPredicate::cases("integer predicate"), Type::I64);
        .with(comparing(INT_LIKE))
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .fold(fold)
        .pattern(before_extension("CmpIExtSI", EXTSI))
        .pattern(before_extension("CmpIExtUI", EXTUI))
    }
}

fn fold(cmp: CmpI<'_>, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = cmp.pair();
    if lhs != rhs && constants == [None, None] {
        return Fold::Unchanged;
    }
    let (ctx, ty, predicate) = (cmp.ctx(), cmp.result_type(), cmp.predicate());
    if lhs == rhs {
        let holds_for_equals = predicate.holds(&Int::zero(1), &Int::zero(1));
        return splat_int(ctx, ty, holds_for_equals.into()).into();
    }
    if let Some(bit) = tested_bit(cmp, predicate, constants[Binary::RHS]) {
        return bit.into();
    }
    match *constants {
        [Some(a), Some(b)] => {
            combine(ctx, ty, [a, b], |a, b| Some(Int::from_bool(predicate.holds(a, b)))).into()
        }
        [Some(_), None] => Fold::update(move |body, op| {
            body.set(op, CmpI::PREDICATE, predicate.swapped());
            body.set_operands(op, &[rhs, lhs]);
        }),
        _ => Fold::Unchanged,
    }
}

/// The `i1` that the op merely tests for being set.
fn tested_bit(cmp: CmpI<'_>, predicate: IntPredicate, against: Option<Attr>) -> Option<Value> {
    let (body, lhs) = (cmp.body, cmp.lhs());
    let tested = match predicate {
        IntPredicate::Ne if all_are(body, against, Int::is_zero) => {
            before_cast(&cmp, lhs, EXTSI).or_else(|| before_cast(&cmp, lhs, EXTUI)).unwrap_or(lhs)
        }
        IntPredicate::Eq if all_are(body, against, Int::is_one) => lhs,
        _ => return None,
    };
    (body.ty(tested) == cmp.result_type()).then_some(tested)
}

/// Two values that are extended alike are equal if they were before.
fn before_extension(name: &'static str, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let cmp = CmpI::new(rewriter, op);
        let [lhs, rhs] = before_casts(&cmp, extend).ok_or("the operands are not extended alike")?;
        let (predicate, extended) = (cmp.predicate(), cmp.pair());
        ensure(
            matches!(predicate, IntPredicate::Eq | IntPredicate::Ne),
            "the comparison is not for equality",
        )?;
        fuse_locations(rewriter, op, &extended);
        replace(rewriter, op, |rewriter| cmpi(rewriter, predicate, lhs, rhs))
    })
    .fed_by(Binary::LHS, extend)
}
