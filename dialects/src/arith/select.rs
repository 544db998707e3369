//! `arith.select`.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::num::{Float, Int};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Context, Fold, MatchResult, Op, OpSpec, Pattern, Rewriter, Type, Value, ensure, ops};

use super::elements::{Element, Elements, all_are, tabulate};
use super::families::{BOOL_LIKE, elementwise};
use super::matching::{complement, feeder, fuse_locations, replace};
use super::{CmpI, EXTUI, IntPredicate, SELECT, XORI, cast, constant_bool, constant_int, not, select};
use crate::ub::is_poison;

ops! {
    /// One of two values, as a condition says.
    pub op Select = "arith.select" {
        operand condition: BOOL_LIKE;
        operand true_value: TypeConstraint::ANY;
        operand false_value: TypeConstraint::ANY;
        result result: TypeConstraint::ANY;
        .with(elementwise)
        .same_types(["true_value", "false_value", "result"])
        .syntax(parse, print)
        .verify(verify)
        .fold(fold)
        .pattern(skip_inner("RedundantSelectFalse", Select::FALSE_VALUE))
        .pattern(skip_inner("RedundantSelectTrue", Select::TRUE_VALUE))
        .pattern(Pattern::new("SelectNotCond", exchange_arms).fed_by(Select::CONDITION, XORI))
        .pattern(Pattern::new("SelectI1ToNot", negate_condition))
        .pattern(Pattern::new("SelectToExtUI", extend_condition))
    }
}

impl Select<'_> {
    #[inline(always)]
    fn operands(self) -> [Value; 3] {
        [self.condition(), self.true_value(), self.false_value()]
    }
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

fn print(printer: &mut OpPrinter<'_>, this: Select<'_>) {
    printer.text(" ");
    printer.values(this.operands());
    printer.attr_dict(this.op, &[]);
    printer.text(" : ");
    let condition_type = this.type_of(this.condition());
    if condition_type != Type::I1 {
        printer.ty(condition_type);
        printer.text(", ");
    }
    printer.ty(this.type_of(this.result()));
}

fn verify(this: Select<'_>) -> Verdict {
    let (ctx, condition, ty) = (this.ctx(), this.type_of(this.condition()), this.type_of(this.result()));
    if condition == Type::I1 || condition == ctx.with_element_type(ty, Type::I1) {
        return Ok(());
    }
    let (condition, ty) = (ctx.type_to_string(condition), ctx.type_to_string(ty));
    Err(this
        .error(format_args!("needs a condition that is i1 or has the shape of '{ty}', not '{condition}'")))
}

fn fold(this: Select<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, ctx) = (this.body, this.ctx());
    let [condition, if_true, if_false] = this.operands();
    let poisoned = |arm: usize| constants[arm].is_some_and(|attr| is_poison(ctx, attr));
    if if_true == if_false || all_are(body, constants[Select::CONDITION], Int::is_one) {
        return if_true.into();
    } else if all_are(body, constants[Select::CONDITION], Int::is_zero) || poisoned(Select::TRUE_VALUE) {
        return if_false.into();
    } else if poisoned(Select::FALSE_VALUE) {
        return if_true.into();
    }
    // A choice between two values by their equality only matters when they differ.
    if let Some(comparison) = CmpI::defining(body, condition)
        && [[if_true, if_false], [if_false, if_true]].contains(&comparison.pair())
    {
        match comparison.predicate() {
            IntPredicate::Eq => return if_false.into(),
            IntPredicate::Ne => return if_true.into(),
            _ => {}
        }
    }
    match *constants {
        [_, Some(Attr::TRUE), Some(Attr::FALSE)] => condition.into(),
        [Some(mask), Some(a), Some(b)] => {
            let ty = this.type_of(this.result());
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
fn skip_inner(name: &'static str, arm: usize) -> Pattern {
    Pattern::new(name, move |rewriter, op| {
        let outer = Select::new(rewriter, op);
        let mut operands = outer.operands();
        let inner =
            Select::new(rewriter, feeder(&outer, operands[arm], SELECT).ok_or("the arm is not a select")?);
        ensure(inner.condition() == outer.condition(), "the conditions differ")?;
        let skipped = std::mem::replace(&mut operands[arm], inner.operands()[arm]);
        fuse_locations(rewriter, op, &[skipped]);
        let [condition, if_true, if_false] = operands;
        replace(rewriter, op, |rewriter| select(rewriter, condition, if_true, if_false))
    })
    .fed_by(arm, SELECT)
}

fn exchange_arms(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let [condition, if_true, if_false] = Select::new(rewriter, op).operands();
    let [negated, mask] = complement(rewriter, condition).ok_or("the condition is not negated")?;
    ensure(rewriter.ty(mask) == Type::I1, "the condition is not a scalar")?;
    fuse_locations(rewriter, op, &[mask]);
    replace(rewriter, op, |rewriter| select(rewriter, negated, if_false, if_true))
}

fn negate_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Select::new(rewriter, op);
    let is = |arm, value| constant_bool(rewriter, arm) == Some(value);
    ensure(is(this.true_value(), false) && is(this.false_value(), true), "the arms are not false and true")?;
    let condition = this.condition();
    replace(rewriter, op, |rewriter| not(rewriter, condition))
}

/// A choice between 1 and 0 is the condition, or its negation, extended.
fn extend_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Select::new(rewriter, op);
    let number = |arm| constant_int(rewriter, arm)?.to_u64();
    let negated =
        match number(this.true_value()).and_then(|if_true| Some((if_true, number(this.false_value())?))) {
            Some((1, 0)) => false,
            Some((0, 1)) => true,
            _ => return Err("the arms are not 1 and 0".into()),
        };
    let (condition, ty) = (this.condition(), this.type_of(this.result()));
    ensure(ty != Type::I1 && ty != Type::INDEX, "a bit cannot be extended to this type")?;
    let bit = if negated { not(rewriter, condition) } else { condition };
    replace(rewriter, op, |rewriter| cast(rewriter, EXTUI, bit, ty))
}
