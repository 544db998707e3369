//! The patterns that make one `scf.if` of two.

use isopass_ir::{Block, Body, InsertPoint, MatchResult, Op, Rewriter, TypeList, Value, ValueDef, ensure};
use smallvec::SmallVec;

use super::conditionals::negated;
use super::{Values, is_idle, is_local, unwrap_block};
use crate::scf::{If, YIELD, Yield, block_end};
use crate::{arith, poison};

/// A run of up to this many ops is joined a pair at a time, as in mlir-opt.
const SHORT_RUN: usize = 8;
/// An op with more results than this is *wide*.
const MANY_RESULTS: usize = 64;

/// An op of a run, and its blocks for when the run's condition holds and for when it does not.
type Member = (Op, [Option<Block>; 2]);

/// An op and the one before it test the same condition, or opposite ones.
///
/// Each join makes all results anew, so adding one op at a time would take quadratic time. A long run is joined at
/// once instead. And a wide op waits until its neighbour is half as wide, for when the ops between them go one by one.
pub(super) fn adjacent(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let first =
        rewriter.prev_op(op).and_then(|op| If::of(rewriter, op)).ok_or("no scf.if comes before it")?;
    let (condition, first) = (first.condition(), first.op);
    let member = |op| member_of_run(rewriter, op, condition);
    let pair: SmallVec<[Member; 2]> = [first, op].into_iter().filter_map(member).collect();
    ensure(pair.len() == 2, "the scf.if before it tests something else")?;

    let width = |op| rewriter.results(op).len();
    let (narrower, wider) = (width(first).min(width(op)), width(first).max(width(op)));
    let mut run = pair.clone();
    if wider > MANY_RESULTS {
        ensure(2 * narrower >= wider, "one of the two has far more results")?;
    } else {
        let narrow_member = |op| member(op).filter(|_| width(op) <= MANY_RESULTS);
        let beside = |from, step: fn(&Body, Op) -> Option<Op>| {
            let body: &Body = rewriter;
            std::iter::successors(step(body, from), move |&op| step(body, op)).map_while(narrow_member)
        };
        run = beside(first, Body::prev_op).collect();
        run.reverse();
        run.extend(pair.iter().copied().chain(beside(op, Body::next_op)));
    }
    join(rewriter, condition, if run.len() > SHORT_RUN { &run } else { &pair });
    Ok(())
}

fn member_of_run(body: &Body, op: Op, condition: Value) -> Option<Member> {
    let this = If::of(body, op)?;
    let (tested, mut blocks) = (this.condition(), this.blocks());
    if tested != condition {
        let is_opposite =
            negated(body, tested) == Some(condition) || negated(body, condition) == Some(tested);
        is_opposite.then(|| blocks.reverse())?;
    }
    Some((op, blocks))
}

/// Replaces the run with one op. Inside it, what an earlier member yields stands for that member's results.
fn join(rewriter: &mut Rewriter<'_>, condition: Value, run: &[Member]) {
    let old: Values = run.iter().flat_map(|&(op, _)| rewriter.results(op)).collect();
    let types: TypeList = old.iter().map(|&result| rewriter.ty(result)).collect();
    let combined = If::build(rewriter, condition).results(types).finish();
    for side in 0..2 {
        let blocks: SmallVec<[Block; 2]> = run.iter().filter_map(|(_, blocks)| blocks[side]).collect();
        let Some((block, last)) = concatenate(rewriter, &blocks) else { continue };
        let region = rewriter.region(combined, side);
        rewriter.move_block(block, region, None).expect("the new op is outside the block");
        for (number, &result) in old.iter().enumerate() {
            let yielded = rewriter.operand(last, Yield::RESULTS + number);
            rewriter.replace_uses_if(result, yielded, |body, used| {
                body.ancestors(used.op).any(|around| body.block_of(around) == Some(block))
            });
        }
    }
    let new = rewriter.results(combined).to_vec();
    let mut end = new.len();
    for &(op, _) in run.iter().rev() {
        let start = end - rewriter.results(op).len();
        rewriter.replace_op(op, &new[start..end]);
        end = start;
    }
}

/// Moves the ops of all blocks into the longest, with one terminator that yields all that theirs did.
fn concatenate(rewriter: &mut Rewriter<'_>, blocks: &[Block]) -> Option<(Block, Op)> {
    let longest = (0..blocks.len()).rev().max_by_key(|&place| rewriter.block_len(blocks[place]))?;
    let host = blocks[longest];
    let ends: SmallVec<[Op; 2]> = blocks.iter().map(|&block| block_end(rewriter, block)).collect();
    if let [only] = ends[..] {
        return Some((host, only));
    }
    let yielded: Values = ends.iter().flat_map(|&last| rewriter.operands(last)).collect();
    ends.into_iter().for_each(|last| rewriter.erase_op(last));
    let front = rewriter.first_op(host).map_or(InsertPoint::End(host), InsertPoint::Before);
    blocks[..longest].iter().for_each(|&block| rewriter.splice_block(block, front, &[]));
    blocks[longest + 1..].iter().for_each(|&block| rewriter.splice_block(block, InsertPoint::End(host), &[]));
    Some((host, rewriter.at(InsertPoint::End(host)).build(YIELD).operands(yielded).finish()))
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
