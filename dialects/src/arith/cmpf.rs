//! `arith.cmpf`.

use std::cmp::Ordering;

use isopass_ir::def::AttrConstraint;
use isopass_ir::num::{Float, Int};
use isopass_ir::{Attr, MatchResult, Op, Pattern, Rewriter, Type, ensure, ops};

use super::families::{FLOAT_LIKE, comparing, element_width};
use super::flags::{NO_FASTMATH, fastmath_attr};
use super::matching::{before_cast, replace};
use super::{Binary, FloatPredicate, IntPredicate, SITOFP, UITOFP, bool_constant, cmpi, constant};

/// The outcomes of a comparison. A predicate is the set of those for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

ops! {
    /// Compares floats.
    pub op CmpF = "arith.cmpf": Binary {
        prop predicate as FloatPredicate: AttrConstraint::keyword(FloatPredicate::cases("float predicate"), Type::I64);
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        .with(comparing(FLOAT_LIKE))
        .format("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        .fold(|cmp, constants| fold(cmp, constants).into())
        .pattern(Pattern::new("CmpFIntToFPConst", compare_as_integer))
    }
}

fn accepted_outcomes(predicate: FloatPredicate) -> u8 {
    match predicate {
        FloatPredicate::False => 0,
        FloatPredicate::Oeq => EQUAL,
        FloatPredicate::Ogt => GREATER,
        FloatPredicate::Oge => GREATER | EQUAL,
        FloatPredicate::Olt => LESS,
        FloatPredicate::Ole => LESS | EQUAL,
        FloatPredicate::One => LESS | GREATER,
        FloatPredicate::Ord => LESS | EQUAL | GREATER,
        FloatPredicate::Ueq => UNORDERED | EQUAL,
        FloatPredicate::Ugt => UNORDERED | GREATER,
        FloatPredicate::Uge => UNORDERED | GREATER | EQUAL,
        FloatPredicate::Ult => UNORDERED | LESS,
        FloatPredicate::Ule => UNORDERED | LESS | EQUAL,
        FloatPredicate::Une => UNORDERED | LESS | GREATER,
        FloatPredicate::Uno => UNORDERED,
        FloatPredicate::True => UNORDERED | LESS | EQUAL | GREATER,
    }
}

fn fold(cmp: CmpF<'_>, constants: &[Option<Attr>]) -> Option<Attr> {
    let [lhs, rhs] = [Binary::LHS, Binary::RHS].map(|side| cmp.ctx().as_float(constants[side]?));
    let has_nan = lhs.is_some_and(Float::is_nan) || rhs.is_some_and(Float::is_nan);
    let order = if has_nan { None } else { lhs?.compare(rhs?) };
    let outcome = match order {
        None => UNORDERED,
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
    };
    Some(Attr::from_bool(accepted_outcomes(cmp.predicate()) & outcome != 0))
}

/// Compares an integer that was converted to a float, and a constant, as integers.
///
/// `sitofp(x) >= 2.5` accepts "greater" and "equal". The whole part is 2, which is less than 2.5, so `x == 2` is not
/// accepted and the result is `x > 2`. For an `i8`, `sitofp(x) < 300.0` is simply true.
fn compare_as_integer(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cmp = CmpF::new(rewriter, op);
    let signed_source = before_cast(&cmp, cmp.lhs(), SITOFP);
    let integer =
        signed_source.or_else(|| before_cast(&cmp, cmp.lhs(), UITOFP)).ok_or("no integer is converted")?;
    let bound = rewriter.constant(cmp.rhs()).and_then(|attr| rewriter.ctx().as_float(attr));
    let bound = bound.filter(|bound| !bound.is_nan()).ok_or("the right operand is not a known number")?;
    let (ty, signed) = (rewriter.ty(integer), signed_source.is_some());
    let width = element_width(rewriter.ctx(), ty);
    ensure(conversion_keeps_order(width, signed, bound), "the conversion may round across the constant")?;
    let accepted = accepted_outcomes(cmp.predicate()) & !UNORDERED;

    let (least, greatest) = match signed {
        true => (Int::signed_min(width), Int::signed_max(width)),
        false => (Int::zero(width), Int::all_ones(width)),
    };
    let order = |extreme| Float::from_int(bound.format(), extreme, signed).compare(bound);
    let always = |rewriter: &mut Rewriter<'_>, outcomes: u8| {
        replace(rewriter, op, |rewriter| bool_constant(rewriter, outcomes != 0))
    };
    if order(&greatest) == Some(Ordering::Less) {
        return always(rewriter, accepted & LESS);
    } else if order(&least) == Some(Ordering::Greater) {
        return always(rewriter, accepted & GREATER);
    }

    // An integer that equals the constant's whole part compares with the constant as that part does.
    let whole = bound.to_int(width, signed).ok_or("the constant is out of range")?;
    let at_whole = match order(&whole) {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Greater) => GREATER,
        _ => EQUAL,
    };
    let accepted = accepted & !EQUAL | if accepted & at_whole == 0 { 0 } else { EQUAL };
    let Some(predicate) = int_predicate(accepted, signed) else { return always(rewriter, accepted) };
    let whole = rewriter.ctx().int_attr(ty, whole);
    let whole = constant(rewriter, whole);
    replace(rewriter, op, |rewriter| cmpi(rewriter, predicate, integer, whole))
}

/// Whether every integer of this width compares with `bound` as its conversion to a float does.
fn conversion_keeps_order(width: u32, signed: bool, bound: Float) -> bool {
    let format = bound.format();
    let Some(magnitude_bits) = width.checked_sub(signed.into()) else { return false };
    let may_overflow = format.max_exponent() < magnitude_bits as i32;
    if !format.has_zero() || (may_overflow && (bound.is_infinite() || !format.has_infinity())) {
        return false;
    }
    let within_reach = bound.abs().to_int((magnitude_bits + 1).min(Int::MAX_WIDTH), false);
    width <= format.precision() || within_reach.is_none_or(|whole| whole.active_bits() <= format.precision())
}

/// `None` if the comparison always holds, or never.
fn int_predicate(accepted: u8, signed: bool) -> Option<IntPredicate> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let (if_signed, if_unsigned) = match [LESS, EQUAL, GREATER].map(|outcome| accepted & outcome != 0) {
        [false, true, false] => (Eq, Eq),
        [true, false, true] => (Ne, Ne),
        [true, false, false] => (Slt, Ult),
        [true, true, false] => (Sle, Ule),
        [false, false, true] => (Sgt, Ugt),
        [false, true, true] => (Sge, Uge),
        _ => return None,
    };
    Some(if signed { if_signed } else { if_unsigned })
}
