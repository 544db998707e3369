//! Float arithmetic. A result for which the format has no value, not even a NaN, is not folded.

use isopass_ir::def::{OpDef, OpKey, Traits};
use isopass_ir::num::Float;
use isopass_ir::{Attr, Body, Fold, Op, Pattern};

use super::elements::{all_are, fold_binary, fold_unary};
use super::families::{float_binary, float_unary};
use super::flags::{self, NO_NANS, NO_SIGNED_ZEROS};
use super::matching::{both_sources, fuse_locations, pair, result_type, source};
use super::{ADDF, DIVF, MAXIMUMF, MAXNUMF, MINIMUMF, MINNUMF, MULF, NEGF, REMF, SUBF};

pub(super) fn ops() -> [OpDef; 10] {
    let commutative = |key, summary| float_binary(key, summary).traits(Traits::COMMUTATIVE);
    let extreme = |key, summary, is_neutral: fn(Float) -> bool, pick: fn(Float, Float) -> Float| {
        commutative(key, summary).fold(move |body, op, constants| match pair(body, op) {
            [lhs, rhs] if lhs == rhs => lhs.into(),
            _ => fold(body, op, constants, is_neutral, |a, b| Some(pick(a, b))),
        })
    };
    [
        float_unary(NEGF, "Negates a float").fold(fold_negation),
        commutative(ADDF, "Adds floats").fold(|body, op, constants| {
            fold(body, op, constants, Float::is_negative_zero, |a, b| Some(a.add(b)))
        }),
        float_binary(SUBF, "Subtracts floats").fold(|body, op, constants| {
            fold(body, op, constants, Float::is_positive_zero, |a, b| a.format().has_sign().then(|| a.sub(b)))
        }),
        commutative(MULF, "Multiplies floats").fold(fold_product).pattern(cancel_signs("MulFOfNegF", MULF)),
        float_binary(DIVF, "Divides floats")
            .fold(|body, op, constants| {
                fold(body, op, constants, Float::is_one, |a, b| Some(a.div(divisor(b)?)))
            })
            .pattern(cancel_signs("DivFOfNegF", DIVF)),
        float_binary(REMF, "The remainder of a float division, with the sign of the dividend").fold(
            |body, op, constants| fold(body, op, constants, |_| false, |a, b| Some(a.rem(divisor(b)?))),
        ),
        extreme(
            MAXIMUMF,
            "The greater float, or NaN",
            |b| b.is_infinite() && b.is_negative(),
            Float::maximum,
        ),
        extreme(
            MINIMUMF,
            "The lesser float, or NaN",
            |b| b.is_infinite() && !b.is_negative(),
            Float::minimum,
        ),
        extreme(MAXNUMF, "The greater float, passing over a NaN", Float::is_nan, Float::maxnum),
        extreme(MINNUMF, "The lesser float, passing over a NaN", Float::is_nan, Float::minnum),
    ]
}

#[inline]
fn fold(
    body: &Body,
    op: Op,
    constants: &[Option<Attr>],
    is_neutral: impl FnOnce(Float) -> bool,
    compute: impl Fn(Float, Float) -> Option<Float>,
) -> Fold {
    if all_are(body, constants[1], |&rhs| is_neutral(rhs)) {
        return body.operand(op, 0).into();
    }
    fold_binary(body, op, constants, |&a, &b| compute(a, b)).into()
}

fn divisor(value: Float) -> Option<Float> {
    (!value.is_zero() || value.format().has_nan()).then_some(value)
}

fn fold_negation(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let negate = |value: &Float| value.format().has_sign().then(|| value.neg());
    Fold::from(source(body, op, 0, NEGF)).or_else(|| fold_unary(body, op, constants, negate).into())
}

fn fold_product(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    const ZERO_ABSORBS: u64 = NO_NANS | NO_SIGNED_ZEROS;
    if all_are(body, constants[1], |rhs: &Float| rhs.is_zero()) && !flags::of(body, op, 0) & ZERO_ABSORBS == 0
    {
        return body.operand(op, 1).into();
    }
    fold(body, op, constants, Float::is_one, |a, b| Some(a.mul(b)))
}

/// `-a * -b` is `a * b`, and likewise for a quotient.
fn cancel_signs(name: &'static str, key: OpKey) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let operands = both_sources(rewriter, op, NEGF).ok_or("the operands are not both negated")?;
        let (fastmath, ty) = (rewriter.prop(op, 0), result_type(rewriter, op));
        fuse_locations(rewriter, op, &pair(rewriter, op));
        rewriter.build(key).operands(operands).prop(0, fastmath).result(ty).replace(op);
        Ok(())
    })
}
