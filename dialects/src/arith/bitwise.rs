//! Bitwise logic, shifts, and the integer minimum and maximum.

use isopass_ir::def::{OpDef, OpKey};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Fold, MatchResult, Op, Pattern, Rewriter, Value, ensure};

use super::elements::{all_are, combine, fold_binary, splat_int};
use super::families::{commutative_int_binary, int_binary, with_exact_flag, with_overflow_flags};
use super::matching::{
    both_sources, complement, feeder, fuse_locations, other_operand, pair, replace, result_type,
};
use super::{ANDI, CMPI, EXTSI, EXTUI, MAXSI, MAXUI, MINSI, MINUI, ORI, SHLI, SHRSI, SHRUI, XORI};
use super::{IntPredicate, binary, cast, cmpi, constant_bool};

pub(super) fn ops() -> [OpDef; 10] {
    [
        commutative_int_binary(ANDI, "Bitwise and")
            .fold(fold_and)
            .pattern(before_extension("AndOfExtUI", ANDI, EXTUI))
            .pattern(before_extension("AndOfExtSI", ANDI, EXTSI)),
        commutative_int_binary(ORI, "Bitwise or")
            .fold(fold_or)
            .pattern(before_extension("OrOfExtUI", ORI, EXTUI))
            .pattern(before_extension("OrOfExtSI", ORI, EXTSI)),
        commutative_int_binary(XORI, "Bitwise exclusive or")
            .fold(fold_xor)
            .pattern(before_extension("XOrIOfExtUI", XORI, EXTUI))
            .pattern(before_extension("XOrIOfExtSI", XORI, EXTSI))
            .pattern(Pattern::new("XOrINotCmpI", invert_comparison).fed_by(0, CMPI)),
        with_overflow_flags(shift(SHLI, "Shifts left", Int::shl)),
        with_exact_flag(shift(SHRUI, "Shifts right, filling with zeros", Int::lshr)),
        with_exact_flag(shift(SHRSI, "Shifts right, filling with the sign", Int::ashr)),
        extreme(
            MAXSI,
            "The greater signed integer",
            IntPredicate::Sgt,
            Int::is_signed_max,
            Int::is_signed_min,
        ),
        extreme(
            MINSI,
            "The lesser signed integer",
            IntPredicate::Slt,
            Int::is_signed_min,
            Int::is_signed_max,
        ),
        extreme(MAXUI, "The greater unsigned integer", IntPredicate::Ugt, Int::is_all_ones, Int::is_zero),
        extreme(MINUI, "The lesser unsigned integer", IntPredicate::Ult, Int::is_zero, Int::is_all_ones),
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

fn fold_and(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let operands @ [lhs, rhs] = pair(body, op);
    if let Some(operand) = deciding_operand(body, operands, constants[1], Int::is_zero, Int::is_all_ones) {
        operand.into()
    } else if opposed(body, operands).is_some() {
        splat_int(body.ctx(), body.ty(lhs), 0).into()
    } else if other_operand(body, lhs, ANDI, rhs).is_some() {
        lhs.into()
    } else if other_operand(body, rhs, ANDI, lhs).is_some() {
        rhs.into()
    } else {
        fold_binary(body, op, constants, |a: &Int, b| Some(a.and(b))).into()
    }
}

fn fold_or(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let operands = pair(body, op);
    let known = deciding_operand(body, operands, constants[1], Int::is_all_ones, Int::is_zero);
    Fold::from(known.or_else(|| opposed(body, operands)))
        .or_else(|| fold_binary(body, op, constants, |a: &Int, b| Some(a.or(b))).into())
}

fn fold_xor(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let [lhs, rhs] = pair(body, op);
    if all_are(body, constants[1], Int::is_zero) {
        lhs.into()
    } else if lhs == rhs {
        splat_int(body.ctx(), body.ty(lhs), 0).into()
    } else if let Some(rest) =
        other_operand(body, lhs, XORI, rhs).or_else(|| other_operand(body, rhs, XORI, lhs))
    {
        rest.into()
    } else {
        fold_binary(body, op, constants, |a: &Int, b| Some(a.xor(b))).into()
    }
}

/// As in mlir-opt, a shift that gives poison, such as one by the width or more, is not folded.
fn shift(key: OpKey, summary: &'static str, apply: fn(&Int, u32) -> Int) -> OpDef {
    int_binary(key, summary).pure().fold(move |body, op, constants| {
        if all_are(body, constants[1], Int::is_zero) {
            return body.operand(op, 0).into();
        }
        let in_range = |amount: &Int| amount.to_u64().filter(|&bits| bits < amount.width().into());
        let [Some(value), Some(amount)] = *constants else { return Fold::Unchanged };
        let shifted = |value: &Int, amount: &Int| Some(apply(value, in_range(amount)? as u32));
        combine(body.ctx(), result_type(body, op), [value, amount], shifted).into()
    })
}

fn extreme(
    key: OpKey,
    summary: &'static str,
    wins: IntPredicate,
    always_wins: impl Fn(&Int) -> bool + Send + Sync + 'static,
    never_wins: impl Fn(&Int) -> bool + Send + Sync + 'static,
) -> OpDef {
    commutative_int_binary(key, summary).fold(move |body, op, constants| {
        let winner = |a: &Int, b: &Int| Some(if wins.holds(a, b) { a } else { b }.clone());
        Fold::from(deciding_operand(body, pair(body, op), constants[1], &always_wins, &never_wins))
            .or_else(|| fold_binary(body, op, constants, winner).into())
    })
}

/// `logic(extend(a), extend(b))` is `extend(logic(a, b))`.
fn before_extension(name: &'static str, logic: OpKey, extend: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let [lhs, rhs] = both_sources(rewriter, op, extend).ok_or("the operands are not extended alike")?;
        let ty = result_type(rewriter, op);
        fuse_locations(rewriter, op, &pair(rewriter, op));
        let narrow = binary(rewriter, logic, lhs, rhs);
        replace(rewriter, op, |rewriter| cast(rewriter, extend, narrow, ty))
    })
    .fed_by(0, extend)
}

fn invert_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let comparison = feeder(rewriter, op, 0, CMPI).ok_or("the left operand is not a comparison")?;
    ensure(constant_bool(rewriter, rewriter.operand(op, 1)) == Some(true), "the right operand is not true")?;
    let predicate = IntPredicate::of(rewriter, comparison).ok_or("the predicate is unknown")?;
    let [lhs, rhs] = pair(rewriter, comparison);
    fuse_locations(rewriter, op, &[rewriter.operand(op, 0)]);
    replace(rewriter, op, |rewriter| cmpi(rewriter, predicate.inverse(), lhs, rhs))
}
