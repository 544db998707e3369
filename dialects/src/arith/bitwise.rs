//! Bitwise logic, shifts, and the integer minimum and maximum.

use isopass_ir::def::{OpDef, OpKey};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Fold, MatchResult, Op, Pattern, Rewriter, Value, ensure, ops};

use super::elements::{all_are, combine, fold_binary, splat_int};
use super::families::commutative;
use super::matching::{before_casts, complement, fuse_locations, other_operand, replace};
use super::{
    ANDI, Binary, CMPI, CmpI, EXTSI, EXTUI, Exact, IntBinary, IntPredicate, ORI, Overflowing, XORI, binary,
    cast, cmpi, constant_bool,
};

ops! {
    /// Bitwise and.
    pub op AndI = "arith.andi": IntBinary {
        .with(commutative)
        .fold(fold_and)
        .pattern(before_extension("AndOfExtUI", ANDI, EXTUI))
        .pattern(before_extension("AndOfExtSI", ANDI, EXTSI))
    }

    /// Bitwise or.
    pub op OrI = "arith.ori": IntBinary {
        .with(commutative)
        .fold(fold_or)
        .pattern(before_extension("OrOfExtUI", ORI, EXTUI))
        .pattern(before_extension("OrOfExtSI", ORI, EXTSI))
    }

    /// Bitwise exclusive or.
    pub op XOrI = "arith.xori": IntBinary {
        .with(commutative)
        .fold(fold_xor)
        .pattern(before_extension("XOrIOfExtUI", XORI, EXTUI))
        .pattern(before_extension("XOrIOfExtSI", XORI, EXTSI))
        .pattern(Pattern::new("XOrINotCmpI", invert_comparison).fed_by(Binary::LHS, CMPI))
    }

    /// Shifts left.
    pub op ShLI = "arith.shli": Overflowing {
        .fold(|shift, constants| fold_shift(&shift, constants, Int::shl))
    }

    /// Shifts right, filling with zeros.
    pub op ShRUI = "arith.shrui": Exact {
        .pure()
        .fold(|shift, constants| fold_shift(&shift, constants, Int::lshr))
    }

    /// Shifts right, filling with the sign.
    pub op ShRSI = "arith.shrsi": Exact {
        .pure()
        .fold(|shift, constants| fold_shift(&shift, constants, Int::ashr))
    }

    /// The greater signed integer.
    pub op MaxSI = "arith.maxsi": IntBinary {
        .with(extreme(IntPredicate::Sgt, Int::is_signed_max, Int::is_signed_min))
    }

    /// The lesser signed integer.
    pub op MinSI = "arith.minsi": IntBinary {
        .with(extreme(IntPredicate::Slt, Int::is_signed_min, Int::is_signed_max))
    }

    /// The greater unsigned integer.
    pub op MaxUI = "arith.maxui": IntBinary {
        .with(extreme(IntPredicate::Ugt, Int::is_all_ones, Int::is_zero))
    }

    /// The lesser unsigned integer.
    pub op MinUI = "arith.minui": IntBinary {
        .with(extreme(IntPredicate::Ult, Int::is_zero, Int::is_all_ones))
    }
}

pub(super) fn ops() -> [OpDef; 10] {
    [
        AndI::definition(),
        OrI::definition(),
        XOrI::definition(),
        ShLI::definition(),
        ShRUI::definition(),
        ShRSI::definition(),
        MaxSI::definition(),
        MinSI::definition(),
        MaxUI::definition(),
        MinUI::definition(),
    ]
}

/// The operand that is the result of an idempotent op, if the right one is absorbing or neutral, or both are one.
#[inline]
fn deciding_operand(
    body: &Body,
    [lhs, rhs]: [Value; 2],
    constant: Option<Attr>,
    absorbs: impl FnOnce(&Int) -> bool,
    is_neutral: impl FnOnce(&Int) -> bool,
) -> Option<Value> {
    if lhs == rhs || all_are(body, constant, absorbs) {
        Some(rhs)
    } else {
        all_are(body, constant, is_neutral).then_some(lhs)
    }
}

/// The constant -1, if one operand is the complement of the other.
#[inline]
fn opposed(body: &Body, [lhs, rhs]: [Value; 2]) -> Option<Value> {
    let mask = |value, of| complement(body, value).filter(|&[source, _]| source == of).map(|[_, mask]| mask);
    mask(rhs, lhs).or_else(|| mask(lhs, rhs))
}

fn fold_and(this: AndI<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, operands @ [lhs, rhs]) = (this.body, this.pair());
    if let Some(operand) =
        deciding_operand(body, operands, constants[Binary::RHS], Int::is_zero, Int::is_all_ones)
    {
        operand.into()
    } else if opposed(body, operands).is_some() {
        splat_int(body.ctx(), body.ty(lhs), 0).into()
    } else if other_operand(body, lhs, ANDI, rhs).is_some() {
        lhs.into()
    } else if other_operand(body, rhs, ANDI, lhs).is_some() {
        rhs.into()
    } else {
        fold_binary(&this, constants, |a: &Int, b| Some(a.and(b))).into()
    }
}

fn fold_or(this: OrI<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, operands) = (this.body, this.pair());
    let known = deciding_operand(body, operands, constants[Binary::RHS], Int::is_all_ones, Int::is_zero);
    Fold::from(known.or_else(|| opposed(body, operands)))
        .or_else(|| fold_binary(&this, constants, |a: &Int, b| Some(a.or(b))).into())
}

fn fold_xor(this: XOrI<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, [lhs, rhs]) = (this.body, this.pair());
    if all_are(body, constants[Binary::RHS], Int::is_zero) {
        lhs.into()
    } else if lhs == rhs {
        splat_int(body.ctx(), body.ty(lhs), 0).into()
    } else if let Some(rest) =
        other_operand(body, lhs, XORI, rhs).or_else(|| other_operand(body, rhs, XORI, lhs))
    {
        rest.into()
    } else {
        fold_binary(&this, constants, |a: &Int, b| Some(a.xor(b))).into()
    }
}

/// As in mlir-opt, a shift that gives poison, such as one by the width or more, is not folded.
fn fold_shift(shift: &Binary<'_>, constants: &[Option<Attr>], apply: fn(&Int, u32) -> Int) -> Fold {
    if all_are(shift.body, constants[Binary::RHS], Int::is_zero) {
        return shift.lhs().into();
    }
    let in_range = |amount: &Int| amount.to_u64().filter(|&bits| bits < amount.width().into());
    let [Some(value), Some(amount)] = *constants else { return Fold::Unchanged };
    let shifted = |value: &Int, amount: &Int| Some(apply(value, in_range(amount)? as u32));
    combine(shift.ctx(), shift.result_type(), [value, amount], shifted).into()
}

/// Makes an op a minimum or a maximum.
fn extreme(
    wins: IntPredicate,
    always_wins: impl Fn(&Int) -> bool + Send + Sync + 'static,
    never_wins: impl Fn(&Int) -> bool + Send + Sync + 'static,
) -> impl FnOnce(OpDef) -> OpDef {
    move |def| {
        commutative(def).fold(move |body, op, constants| {
            let this = Binary::new(body, op);
            let winner = |a: &Int, b: &Int| Some(if wins.holds(a, b) { a } else { b }.clone());
            let known =
                deciding_operand(body, this.pair(), constants[Binary::RHS], &always_wins, &never_wins);
            Fold::from(known).or_else(|| fold_binary(&this, constants, winner).into())
        })
    }
}

/// `logic(extend(a), extend(b))` is `extend(logic(a, b))`.
fn before_extension(name: &'static str, logic: OpKey, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let this = Binary::new(rewriter, op);
        let [lhs, rhs] = before_casts(&this, extend).ok_or("the operands are not extended alike")?;
        let (extended, ty) = (this.pair(), this.result_type());
        fuse_locations(rewriter, op, &extended);
        let narrow = binary(rewriter, logic, lhs, rhs);
        replace(rewriter, op, |rewriter| cast(rewriter, extend, narrow, ty))
    })
    .fed_by(Binary::LHS, extend)
}

fn invert_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let [outcome, mask] = XOrI::new(rewriter, op).pair();
    let comparison = CmpI::defining(rewriter, outcome).ok_or("the left operand is not a comparison")?;
    ensure(constant_bool(rewriter, mask) == Some(true), "the right operand is not true")?;
    let (inverse, [lhs, rhs]) = (comparison.predicate().inverse(), comparison.pair());
    fuse_locations(rewriter, op, &[outcome]);
    replace(rewriter, op, |rewriter| cmpi(rewriter, inverse, lhs, rhs))
}
