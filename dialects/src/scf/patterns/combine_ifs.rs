//! The patterns that make one `scf.if` of two.

use isopass_ir::{Block, Body, InsertPoint, MatchResult, Op, Rewriter, TypeList, Value, ValueDef, ensure};
use smallvec::SmallVec;

use super::conditionals::negated;
use super::{Values, is_idle, is_local, unwrap_block};
use crate::scf::{If, YIELD, block_end};
use crate::{arith, poison};

/// An op and the one before it test the same condition, or opposite ones.
pub(super) fn adjacent(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let first =
        rewriter.prev_op(op).and_then(|op| If::of(rewriter, op)).ok_or("no scf.if comes before it")?;
    let second = If::new(rewriter, op);
    let (condition, later) = (first.condition(), second.condition());
    let (starts, mut continuations) = (first.blocks(), second.blocks());
    if later != condition {
        let opposite =
            negated(rewriter, later) == Some(condition) || negated(rewriter, condition) == Some(later);
        ensure(opposite, "the scf.if before it tests something else")?;
        continuations.reverse();
    }
    let first = first.op;
    let types: TypeList = rewriter.result_types(first).chain(rewriter.result_types(op)).collect();
    let combined = If::build(rewriter, condition).results(types).finish();
    for (side, (start, continuation)) in starts.into_iter().zip(continuations).enumerate() {
        if let (Some(start), Some(continuation)) = (start, continuation) {
            continue_with(rewriter, first, start, continuation);
        }
        if let Some(block) = start.or(continuation) {
            let region = rewriter.region(combined, side);
            rewriter.move_block(block, region, None).expect("the new op is outside the block");
        }
    }
    let results = rewriter.results(combined).to_vec();
    let (of_first, of_second) = results.split_at(rewriter.results(first).len());
    rewriter.replace_op(op, of_second);
    rewriter.replace_op(first, of_first);
    Ok(())
}

/// Appends `continuation` to `start`, a block of `first`. It then uses what `start` yields in place of the results.
fn continue_with(rewriter: &mut Rewriter<'_>, first: Op, start: Block, continuation: Block) {
    let ends = [start, continuation].map(|block| block_end(rewriter, block));
    for (result, yielded) in rewriter.results(first).zip(rewriter.operands(ends[0]).to_vec()) {
        rewriter.replace_uses_if(result, yielded, |body, used| {
            body.ancestors(used.op).any(|around| body.block_of(around) == Some(continuation))
        });
    }
    let yielded: Values = ends.iter().flat_map(|&last| rewriter.operands(last)).collect();
    ends.into_iter().for_each(|last| rewriter.erase_op(last));
    rewriter.splice_block(continuation, InsertPoint::End(start), &[]);
    rewriter.at(InsertPoint::End(start)).build(YIELD).operands(yielded).finish();
}

/// An op holds nothing but another, and neither does anything in its else block: both conditions must hold.
pub(super) fn nested(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = If::new(rewriter, op);
    let block = outer.then_block();
    let only = rewriter.first_op(block).filter(|_| rewriter.block_len(block) == 2);
    let inner = only.and_then(|op| If::of(rewriter, op)).ok_or("it holds more than an scf.if")?;
    let idles = |op: If<'_>| op.else_block().is_none_or(|block| is_idle(rewriter, block));
    ensure(idles(outer) && idles(inner), "an else block does something")?;

    let operands_of =
        |last: Option<Op>| last.map_or_else(Values::new, |last| rewriter.operands(last).to_vec());
    let mut firsts = operands_of(Some(outer.then_yield()));
    let seconds = operands_of(outer.else_yield());
    // A result that the outer op yields from outside depends on the outer condition alone, so it becomes a select.
    let mut selected = SmallVec::<[usize; 4]>::new();
    for (number, value) in firsts.iter_mut().enumerate() {
        match inner_pair(rewriter, inner, *value) {
            Some((first, second)) if second == seconds[number] => *value = first,
            None if !is_local(rewriter, *value, op) => selected.push(number),
            _ => return Err("the two else blocks yield different values".into()),
        }
    }

    let (condition, inner_condition) = (outer.condition(), inner.condition());
    let inner_block = inner.then_block();
    let both = both_hold(rewriter, condition, inner_condition);
    let selects: Values =
        selected.iter().map(|&at| arith::select(rewriter, condition, firsts[at], seconds[at])).collect();
    let types: TypeList = rewriter.result_types(op).collect();
    let combined = If::build_with_blocks(rewriter, both, &types, !seconds.is_empty());
    let ends = If::new(rewriter, combined);
    let (last, else_yield) = (ends.then_yield(), ends.else_yield());
    unwrap_block(rewriter, inner_block, last, &[]);
    rewriter.set_operands(last, &firsts);
    if let Some(last) = else_yield {
        rewriter.set_operands(last, &seconds);
    }
    let mut results = rewriter.results(combined).to_vec();
    selected.into_iter().zip(selects).for_each(|(at, select)| results[at] = select);
    rewriter.replace_op(op, &results);
    Ok(())
}

/// The inner condition may be poison where the outer one is false. `andi` would pass that on, and `select` does not.
fn both_hold(rewriter: &mut Rewriter<'_>, outer: Value, inner: Value) -> Value {
    if poison::is_sound_given(rewriter, inner, &[outer]) {
        return arith::binary(rewriter, arith::ANDI, outer, inner);
    }
    let never = arith::bool_constant(rewriter, false);
    arith::select(rewriter, outer, inner, never)
}

/// What the two blocks of `inner` yield for the value, if it is one of its results.
fn inner_pair(body: &Body, inner: If<'_>, value: Value) -> Option<(Value, Value)> {
    match body.value_def(value) {
        ValueDef::Result(op, number) if op == inner.op => {
            Some((body.operand(inner.then_yield(), number), body.operand(inner.else_yield()?, number)))
        }
        _ => None,
    }
}
