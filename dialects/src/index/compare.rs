//! `index.cmp`.

use std::cmp::Ordering;

use isopass_ir::def::{AttrConstraint, TypeConstraint};
use isopass_ir::num::Int;
use isopass_ir::{Attr, MatchResult, Op, Pattern, Rewriter, ensure, keywords, ops};

use super::{Binary, MaxS, MaxU, MinS, MinU, NARROW, Sub, bits_of};

keywords! {
    /// What `index.cmp` asks.
    pub enum Predicate {
        Eq = 0 => "eq",
        Ne = 1 => "ne",
        Slt = 2 => "slt",
        Sle = 3 => "sle",
        Sgt = 4 => "sgt",
        Sge = 5 => "sge",
        Ult = 6 => "ult",
        Ule = 7 => "ule",
        Ugt = 8 => "ugt",
        Uge = 9 => "uge",
    }
}

ops! {
    /// Compares indices.
    pub op Cmp = "index.cmp" {
        prop pred as Predicate: AttrConstraint::dialect_enum("index.cmp_predicate");
        operand lhs: TypeConstraint::INDEX;
        operand rhs: TypeConstraint::INDEX;
        result result: TypeConstraint::I1;
        .pure()
        .format("`` $pred `(` $lhs `,` $rhs `)` attr-dict")
        .fold(|compare, constants| outcome(compare, constants).map(Attr::from_bool).into())
        .pattern(Pattern::new("CompareDifferenceWithZero", compare_terms))
    }
}

impl Predicate {
    fn is_unsigned(self) -> bool {
        matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge)
    }

    fn holds_for(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

fn outcome(compare: Cmp<'_>, constants: &[Option<Attr>]) -> Option<bool> {
    if compare.lhs() == compare.rhs() {
        return Some(compare.pred().holds_for(Ordering::Equal));
    }
    let rhs = bits_of(compare.ctx(), constants[Cmp::RHS])?;
    let at = |width| {
        let range = range_of_lhs(compare, constants[Cmp::LHS], width)?;
        range.outcome(compare.pred(), &rhs.zext_or_trunc(width))
    };
    at(64).filter(|&wide| at(NARROW) == Some(wide))
}

/// The numbers from `least` to `greatest`, in signed or in unsigned order.
struct Range {
    least: Int,
    greatest: Int,
    is_unsigned: bool,
}

/// What a constant, or a minimum or maximum with one, can be on a target of this width.
fn range_of_lhs(compare: Cmp<'_>, constant: Option<Attr>, width: u32) -> Option<Range> {
    let (ctx, body) = (compare.ctx(), compare.body);
    if let Some(exact) = bits_of(ctx, constant).map(|value| value.zext_or_trunc(width)) {
        return Some(Range { least: exact.clone(), greatest: exact, is_unsigned: false });
    }
    let clamp = Binary::defining(body, compare.lhs())?;
    let bound = bits_of(ctx, body.constant(clamp.rhs()))?.zext_or_trunc(width);
    let (least, greatest, is_unsigned) = match body.info(clamp.op) {
        kind if kind.is(MinS::KEY) => (Int::signed_min(width), bound, false),
        kind if kind.is(MaxS::KEY) => (bound, Int::signed_max(width), false),
        kind if kind.is(MinU::KEY) => (Int::zero(width), bound, true),
        kind if kind.is(MaxU::KEY) => (bound, Int::all_ones(width), true),
        _ => return None,
    };
    Some(Range { least, greatest, is_unsigned })
}

impl Range {
    /// How each of its numbers compares with `other`, if all do alike.
    fn outcome(&self, predicate: Predicate, other: &Int) -> Option<bool> {
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let is_unsigned = if is_equality { self.is_unsigned } else { predicate.is_unsigned() };
        // In the other order the range is in one piece only if its ends have one sign.
        if is_unsigned != self.is_unsigned && self.least.is_negative() != self.greatest.is_negative() {
            return None;
        }
        let order = |end: &Int| if is_unsigned { end.ucmp(other) } else { end.scmp(other) };
        let possible = order(&self.least)..=order(&self.greatest);
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut outcomes = orders.filter(|it| possible.contains(it)).map(|it| predicate.holds_for(it));
        outcomes.next().filter(|&first| outcomes.all(|other| other == first))
    }
}

/// `x - y == 0` is `x == y`. The same does not hold for `<`, as the difference may wrap around.
fn compare_terms(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let compare = Cmp::new(rewriter, op);
    let (predicate, lhs, rhs) = (compare.pred(), compare.lhs(), compare.rhs());
    ensure(matches!(predicate, Predicate::Eq | Predicate::Ne), "it does not ask for equality")?;
    let is_zero = |value| bits_of(rewriter.ctx(), rewriter.constant(value)).is_some_and(Int::is_zero);
    let terms = match (Sub::defining(rewriter, lhs), Sub::defining(rewriter, rhs)) {
        (Some(difference), _) if is_zero(rhs) => [difference.lhs(), difference.rhs()],
        (_, Some(difference)) if is_zero(lhs) => [difference.rhs(), difference.lhs()],
        _ => return Err("it does not compare a difference with zero".into()),
    };
    Cmp::build(rewriter, predicate, terms[0], terms[1]).replace(op);
    Ok(())
}
