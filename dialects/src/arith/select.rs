//! `arith.select`.

use isopass_ir::def::{OpDef, TypeConstraint, Verdict};
use isopass_ir::num::{Float, Int};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    Attr, Body, Context, Fold, MatchResult, Op, OpSpec, Pattern, Rewriter, Type, Value, ensure,
};

use super::elements::{Element, Elements, all_are, tabulate};
use super::families::{BOOL_LIKE, elementwise};
use super::matching::{complement, feeder, fuse_locations, pair, replace, result_type};
use super::{CMPI, EXTUI, IntPredicate, SELECT, cast, constant_bool, constant_int, not, select};
use crate::ub::is_poison;

const IF_TRUE: usize = 1;
const IF_FALSE: usize = 2;

pub(super) fn op() -> OpDef {
    elementwise(SELECT, "One of two values, as a condition says")
        .pure()
        .operand("condition", BOOL_LIKE)
        .operand("true_value", TypeConstraint::ANY)
        .operand("false_value", TypeConstraint::ANY)
        .result("result", TypeConstraint::ANY)
        .same_types(["true_value", "false_value", "result"])
        .syntax(parse, print)
        .verify(verify)
        .fold(fold)
        .pattern(
            Pattern::new("RedundantSelectFalse", |rewriter, op| skip_inner(rewriter, op, IF_FALSE))
                .fed_by(IF_FALSE, SELECT),
        )
        .pattern(
            Pattern::new("RedundantSelectTrue", |rewriter, op| skip_inner(rewriter, op, IF_TRUE))
                .fed_by(IF_TRUE, SELECT),
        )
        .pattern(Pattern::new("SelectNotCond", exchange_arms).fed_by(0, super::XORI))
        .pattern(Pattern::new("SelectI1ToNot", negate_condition))
        .pattern(Pattern::new("SelectToExtUI", extend_condition))
}

#[inline(always)]
fn parts(body: &Body, op: Op) -> [Value; 3] {
    [body.operand(op, 0), body.operand(op, IF_TRUE), body.operand(op, IF_FALSE)]
}

/// `%condition, %a, %b : type`, with the condition's type in front of the other if it is shaped.
fn parse(parser: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let condition = parser.operand()?;
    parser.expect(b',')?;
    let if_true = parser.operand()?;
    parser.expect(b',')?;
    let if_false = parser.operand()?;
    parser.attr_dict(spec)?;
    parser.expect(b':')?;
    let first = parser.ty()?;
    let (condition_type, ty) = if parser.eat(b',') { (first, parser.ty()?) } else { (Type::I1, first) };
    spec.results.push(ty);
    parser.resolve_as(&[condition], condition_type, spec)?;
    parser.resolve_as(&[if_true, if_false], ty, spec)
}

fn print(printer: &mut OpPrinter<'_>, body: &Body, op: Op) {
    printer.text(" ");
    printer.values(body.operands(op));
    printer.attr_dict(op, &[]);
    printer.text(" : ");
    let condition_type = body.ty(body.operand(op, 0));
    if condition_type != Type::I1 {
        printer.ty(condition_type);
        printer.text(", ");
    }
    printer.ty(result_type(body, op));
}

fn verify(body: &Body, op: Op) -> Verdict {
    let (ctx, condition, ty) = (body.ctx(), body.ty(body.operand(op, 0)), result_type(body, op));
    if condition == Type::I1 || condition == ctx.with_element_type(ty, Type::I1) {
        return Ok(());
    }
    let (condition, ty) = (ctx.type_to_string(condition), ctx.type_to_string(ty));
    Err(body.op_error(
        op,
        format_args!("needs a condition that is i1 or has the shape of '{ty}', not '{condition}'"),
    ))
}

fn fold(body: &Body, op: Op, constants: &[Option<Attr>]) -> Fold {
    let (ctx, [condition, if_true, if_false]) = (body.ctx(), parts(body, op));
    let poisoned = |arm: usize| constants[arm].is_some_and(|attr| is_poison(ctx, attr));
    if if_true == if_false || all_are(body, constants[0], Int::is_one) {
        return if_true.into();
    } else if all_are(body, constants[0], Int::is_zero) || poisoned(IF_TRUE) {
        return if_false.into();
    } else if poisoned(IF_FALSE) {
        return if_true.into();
    }
    // A choice between two values by their equality only matters when they differ.
    if let Some(comparison) = body.defined_by(condition, CMPI)
        && [[if_true, if_false], [if_false, if_true]].contains(&pair(body, comparison))
    {
        match IntPredicate::of(body, comparison) {
            Some(IntPredicate::Eq) => return if_false.into(),
            Some(IntPredicate::Ne) => return if_true.into(),
            _ => {}
        }
    }
    match *constants {
        [_, Some(Attr::TRUE), Some(Attr::FALSE)] => condition.into(),
        [Some(mask), Some(a), Some(b)] => {
            let ty = result_type(body, op);
            blend::<Int>(ctx, ty, mask, [a, b]).or_else(|| blend::<Float>(ctx, ty, mask, [a, b])).into()
        }
        _ => Fold::Unchanged,
    }
}

#[cold]
fn blend<A: Element>(ctx: &Context, ty: Type, mask: Attr, [if_true, if_false]: [Attr; 2]) -> Option<Attr> {
    let mask = Elements::<Int>::of(ctx, mask)?;
    let arms = [Elements::<A>::of(ctx, if_false)?, Elements::of(ctx, if_true)?];
    let count = usize::try_from(ctx.element_count(ty)?).ok()?;
    tabulate(ctx, ty, count, |at| Some(arms[usize::from(mask.get(at).is_one())].get(at).clone()))
}

/// A select in one arm of another with the same condition always takes that arm too.
#[inline]
fn skip_inner(rewriter: &mut Rewriter<'_>, op: Op, arm: usize) -> MatchResult {
    let inner = feeder(rewriter, op, arm, SELECT).ok_or("the arm is not a select")?;
    let mut operands = parts(rewriter, op);
    ensure(rewriter.operand(inner, 0) == operands[0], "the conditions differ")?;
    fuse_locations(rewriter, op, &[operands[arm]]);
    operands[arm] = rewriter.operand(inner, arm);
    replace(rewriter, op, |rewriter| select(rewriter, operands[0], operands[IF_TRUE], operands[IF_FALSE]))
}

fn exchange_arms(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let [negated, mask] =
        complement(rewriter, rewriter.operand(op, 0)).ok_or("the condition is not negated")?;
    ensure(rewriter.ty(mask) == Type::I1, "the condition is not a scalar")?;
    let [_, if_true, if_false] = parts(rewriter, op);
    fuse_locations(rewriter, op, &[mask]);
    replace(rewriter, op, |rewriter| select(rewriter, negated, if_false, if_true))
}

fn negate_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let is = |arm, value| constant_bool(rewriter, rewriter.operand(op, arm)) == Some(value);
    ensure(is(IF_TRUE, false) && is(IF_FALSE, true), "the arms are not false and true")?;
    let condition = rewriter.operand(op, 0);
    replace(rewriter, op, |rewriter| not(rewriter, condition))
}

/// A choice between 1 and 0 is the condition, or its negation, extended.
fn extend_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let arm = |arm| constant_int(rewriter, rewriter.operand(op, arm))?.to_u64();
    let negated = match arm(IF_TRUE).and_then(|if_true| Some((if_true, arm(IF_FALSE)?))) {
        Some((1, 0)) => false,
        Some((0, 1)) => true,
        _ => return Err("the arms are not 1 and 0".into()),
    };
    let (condition, ty) = (rewriter.operand(op, 0), result_type(rewriter, op));
    ensure(ty != Type::I1 && ty != Type::INDEX, "a bit cannot be extended to this type")?;
    let bit = if negated { not(rewriter, condition) } else { condition };
    replace(rewriter, op, |rewriter| cast(rewriter, EXTUI, bit, ty))
}
