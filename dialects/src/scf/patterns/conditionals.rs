//! The fold and the patterns of one `scf.if`.

use isopass_ir::{Attr, Body, Fold, MatchResult, Op, OpSpec, Pattern, Rewriter, Value, WalkOrder, ensure};
use smallvec::SmallVec;

use super::{Values, combine_ifs, is_idle, is_local, rebuild, replace_by_block, replace_by_values};
use crate::scf::If;
use crate::{arith, condition};

/// Searching a block of up to this many ops again and again costs little.
const LONG_BLOCK: usize = 64;

pub(in crate::scf) fn all() -> [Pattern; 7] {
    [
        Pattern::new("CombineIfs", combine_ifs::adjacent),
        Pattern::new("CombineNestedIfs", combine_ifs::nested),
        Pattern::new("ConditionPropagation", propagate_condition),
        Pattern::new("ConvertTrivialIfToSelect", select_outer_values),
        Pattern::new("RemoveEmptyElseBranch", remove_empty_else),
        Pattern::new("RemoveStaticCondition", constant_condition),
        Pattern::new("ReplaceIfYieldWithConditionOrValue", forward_known_results),
    ]
}

/// `if (not c) A else B` is `if (c) B else A`.
pub(in crate::scf) fn fold(this: If<'_>) -> Fold {
    let (Some(second), Some(condition)) = (this.else_block(), negated(this.body, this.condition())) else {
        return Fold::Unchanged;
    };
    let moves = [(this.then_block(), this.else_region()), (second, this.then_region())];
    Fold::update(move |body, op| {
        body.set_operand(op, If::CONDITION, condition);
        for (block, region) in moves {
            body.move_block(block, region, None).expect("the block stays in its op");
        }
    })
}

/// What the condition is the negation of.
#[inline]
pub(super) fn negated(body: &Body, condition: Value) -> Option<Value> {
    let [inner, mask] = arith::XOrI::defining(body, condition)?.pair();
    (body.constant(mask) == Some(Attr::TRUE) && inner != condition).then_some(inner)
}

/// Inside each region the condition is known.
fn propagate_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let condition = this.condition();
    ensure(!rewriter.has_one_use(condition), "nothing else uses the condition")?;
    ensure(rewriter.constant(condition).is_none(), "the condition is constant")?;
    // A long run of ops on one condition is combined first, and then searched once.
    let is_long = rewriter.block_len(this.then_block()) > LONG_BLOCK;
    let next = rewriter.next_op(op).filter(|_| is_long).and_then(|next| If::of(rewriter, next));
    ensure(next.is_none_or(|next| next.condition() != condition), "it is about to be combined")?;
    let (body, home) = (&**rewriter, rewriter.block_of(op));
    let uses = this.blocks().map(|block| {
        let Some(block) = block else { return SmallVec::new() };
        let is_inside = |user| {
            let around = body.ancestors(user).map(|ancestor| body.block_of(ancestor));
            around.take_while(|&around| around != home).any(|around| around == Some(block))
        };
        condition::known_uses(body, condition, body.walk_block(block, WalkOrder::Pre), is_inside)
    });
    ensure(condition::settle(rewriter, uses), "its regions do not use the condition")
}

/// The `scf.yield`s of an op that has results.
#[inline]
fn yields(this: If<'_>) -> Result<[Op; 2], &'static str> {
    let second = this.else_yield().filter(|_| !this.results().is_empty()).ok_or("it has no results")?;
    Ok([this.then_yield(), second])
}

/// A result for which both regions yield outer values is a select.
fn select_outer_values(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let (condition, [then_yield, else_yield]) = (this.condition(), yields(this)?);
    let pairs = || rewriter.operands(then_yield).zip(rewriter.operands(else_yield));
    let stays = |(first, second)| is_local(rewriter, first, op) || is_local(rewriter, second, op);
    ensure(!pairs().all(stays), "each result is computed inside")?;
    let lanes: SmallVec<[_; 4]> = pairs().map(|pair| (pair, stays(pair))).collect();

    let (mut firsts, mut seconds) = (Values::new(), Values::new());
    let mut selected = SmallVec::<[Option<Value>; 4]>::new();
    for ((first, second), stays) in lanes {
        if stays {
            firsts.push(first);
            seconds.push(second);
            selected.push(None);
        } else if first == second {
            selected.push(Some(first));
        } else {
            selected.push(Some(arith::select(rewriter, condition, first, second)));
        }
    }
    let mut spec = OpSpec::new(rewriter.info(op).id(), rewriter.loc(op));
    spec.operands.push(condition);
    spec.results.extend(firsts.iter().map(|&value| rewriter.ty(value)));
    let new = rebuild(rewriter, op, spec);
    rewriter.set_operands(then_yield, &firsts);
    rewriter.set_operands(else_yield, &seconds);
    let mut remaining = rewriter.results(new);
    let results: Values =
        selected.into_iter().filter_map(|value| value.or_else(|| remaining.next())).collect();
    replace_by_values(rewriter, op, results);
    Ok(())
}

fn remove_empty_else(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(rewriter.results(op).is_empty(), "it has results")?;
    let block = If::new(rewriter, op).else_block().filter(|&block| is_idle(rewriter, block));
    rewriter.drop_block(block.ok_or("it has no empty else block")?);
    // A new op has the driver look at it again.
    rebuild(rewriter, op, rewriter.spec_of(op));
    rewriter.erase_op(op);
    Ok(())
}

fn constant_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let holds = arith::constant_bool(rewriter, this.condition()).ok_or("the condition is not constant")?;
    match if holds { Some(this.then_block()) } else { this.else_block() } {
        Some(block) => replace_by_block(rewriter, op, block, &[]),
        None => rewriter.erase_op(op),
    }
    Ok(())
}

/// A result may be one value either way, the condition, or its negation.
fn forward_known_results(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let (yields, condition) = (yields(this)?, this.condition());
    let mut changed = false;
    for (number, result) in rewriter.results(op).enumerate() {
        let [first, second] = yields.map(|last| rewriter.operand(last, number));
        let known = match [first, second].map(|value| arith::constant_bool(rewriter, value)) {
            _ if !rewriter.is_used(result) => continue,
            _ if first == second => first,
            [Some(true), Some(false)] => condition,
            [Some(false), Some(true)] => arith::not(rewriter, condition),
            _ => continue,
        };
        rewriter.replace_uses(result, known);
        changed |= known != result;
    }
    ensure(changed, "no used result is known")
}
