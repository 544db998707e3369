//! The patterns of `scf.while`.

use hashbrown::HashMap;
use isopass_ir::{
    Block, Body, InsertPoint, MatchResult, Op, Pattern, Rewriter, Value, ValueDef, WalkOrder, ensure,
};
use smallvec::{SmallVec, smallvec};

use super::{Values, is_idle, rebuild, replace_kept};
use crate::arith::{self, IntPredicate};
use crate::scf::{Condition, If, While};

pub(in crate::scf) fn all() -> [Pattern; 4] {
    [
        Pattern::new("WhileConditionTruth", forwarded_condition),
        Pattern::new("WhileCmpCond", repeated_comparison),
        Pattern::new("WhileOpAlignBeforeArgs", align_arguments),
        Pattern::new("WhileMoveIfDown", move_if_down),
    ]
}

#[derive(Clone, Copy)]
struct Parts {
    before: Block,
    after: Block,
    /// The `scf.condition`.
    test: Op,
    condition: Value,
}

impl Parts {
    #[inline]
    fn of(body: &Body, op: Op) -> Self {
        let this = While::new(body, op);
        let test = this.test();
        Self {
            before: this.before_block(),
            after: this.after_block(),
            test: test.op,
            condition: test.condition(),
        }
    }

    /// Each value that the test forwards, with the argument of `after` that gets it.
    #[inline]
    fn forwarded(self, body: &Body) -> impl Iterator<Item = (Value, Value)> {
        Condition::new(body, self.test).args().zip(body.args(self.after).iter().copied())
    }
}

/// Builds a loop with the blocks of `op`, whose results are what its test now forwards.
fn with_new_results(rewriter: &mut Rewriter<'_>, op: Op, test: Op) -> Op {
    let mut spec = rewriter.spec_of(op);
    spec.attrs.clear();
    spec.results = Condition::new(rewriter, test).args().map(|sent| rewriter.ty(sent)).collect();
    rebuild(rewriter, op, spec)
}

/// In `after`, a forwarded condition is true.
fn forwarded_condition(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let parts = Parts::of(rewriter, op);
    let known =
        parts.forwarded(rewriter).filter(|&(sent, got)| sent == parts.condition && rewriter.is_used(got));
    let known: Values = known.map(|(_, argument)| argument).collect();
    ensure(!known.is_empty(), "the condition is not forwarded to a use")?;
    let truth = arith::bool_constant(rewriter, true);
    known.into_iter().for_each(|argument| rewriter.replace_uses(argument, truth));
    Ok(())
}

/// In `after`, the comparison that is the condition holds, and its inverse does not.
fn repeated_comparison(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (body, parts) = (&**rewriter, Parts::of(rewriter, op));
    let comparison = body.defining_op(parts.condition).and_then(|op| Some((op, IntPredicate::of(body, op)?)));
    let (comparison, predicate) = comparison.ok_or("the condition is not a comparison")?;
    let mut settled = SmallVec::<[(Op, bool); 4]>::new();
    for (sent, argument) in parts.forwarded(body) {
        for used in body.uses(argument).filter(|_| body.operands(comparison).any(|operand| operand == sent)) {
            if let Some(again) = IntPredicate::of(body, used.op)
                && (again == predicate || again == predicate.inverse())
                && body.operand(comparison, used.index) == sent
                && body.operand(comparison, 1 - used.index) == body.operand(used.op, 1 - used.index)
            {
                settled.push((used.op, again == predicate));
            }
        }
    }
    ensure(!settled.is_empty(), "the comparison is not repeated")?;
    for (again, holds) in settled {
        rewriter.set_default_loc(rewriter.loc(again));
        let constant = arith::bool_constant(rewriter, holds);
        rewriter.replace_op(again, &[constant]);
    }
    Ok(())
}

/// A test that forwards just the arguments of `before` does so in their order.
///
/// For `before(%a, %b)` with `condition(%c) %b, %a`, the places are `[1, 0]`. The test then forwards `%a, %b`, and
/// the users of `after`'s arguments and of the results go to the one at their place.
fn align_arguments(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let Parts { before, after, test, condition } = Parts::of(rewriter, op);
    let (arguments, sent) = (rewriter.args(before), Condition::new(rewriter, test).args());
    let is_reordered = sent.len() == arguments.len() && !sent.clone().eq(arguments.iter().copied());
    ensure(is_reordered, "the test does not reorder the arguments")?;
    let mut places = SmallVec::<[usize; 4]>::new();
    let mut seen: SmallVec<[bool; 16]> = smallvec![false; sent.len()];
    for value in sent {
        match rewriter.value_def(value) {
            ValueDef::Argument(block, place)
                if block == before && !std::mem::replace(&mut seen[place], true) =>
            {
                places.push(place);
            }
            _ => return Err("the test does not forward each argument once".into()),
        }
    }
    let aligned: Values = [condition].into_iter().chain(arguments.iter().copied()).collect();
    rewriter.set_operands(test, &aligned);
    let (count, loc) = (places.len(), rewriter.loc(op));
    for &value in &aligned[Condition::ARGS..] {
        let ty = rewriter.ty(value);
        rewriter.add_arg(after, ty, loc);
    }
    for (number, &place) in places.iter().enumerate() {
        let (old, new) = (rewriter.args(after)[number], rewriter.args(after)[count + place]);
        rewriter.replace_uses(old, new);
    }
    rewriter.drop_args(after, |number| number < count);
    let new = with_new_results(rewriter, op, test);
    let results: Values = places.iter().map(|&place| rewriter.result(new, place)).collect();
    rewriter.replace_op(op, &results);
    Ok(())
}

/// What an `scf.if` just before the test does under the loop's condition, `after` can do first.
fn move_if_down(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let parts @ Parts { before, after, test, condition } = Parts::of(rewriter, op);
    let guard = rewriter.prev_op(test).and_then(|op| If::of(rewriter, op));
    let guard =
        guard.filter(|guard| guard.condition() == condition).ok_or("no scf.if on the condition ends it")?;
    ensure(guard.else_block().is_none_or(|block| is_idle(rewriter, block)), "the else block does something")?;

    let (block, then_yield) = (guard.then_block(), guard.then_yield());
    let (else_yield, guard) = (guard.else_yield(), guard.op);
    let mut sent = rewriter.operands(test).to_vec();
    let taken: SmallVec<[_; 4]> = (parts.forwarded(rewriter).enumerate())
        .filter_map(|(lane, (value, argument))| match rewriter.value_def(value) {
            ValueDef::Result(owner, number) if owner == guard => Some((lane, number, argument)),
            _ => None,
        })
        .collect();
    forward_captures(rewriter, block, before, after, &mut sent);
    for (lane, number, argument) in taken {
        let else_yield = else_yield.expect("an scf.if with results has an else block");
        sent[Condition::ARGS + lane] = rewriter.operand(else_yield, number);
        let computed = rewriter.operand(then_yield, number);
        rewriter.replace_uses(argument, computed);
    }
    rewriter.set_operands(test, &sent);
    rewriter.erase_op(then_yield);
    rewriter.splice_block(block, InsertPoint::Start(after), &[]);
    rewriter.erase_op(guard);
    let new = with_new_results(rewriter, op, test);
    replace_kept(rewriter, op, new, |_| true);
    Ok(())
}

/// Has `block` use new arguments of `after` in place of the values of `before`, which are appended to `sent`.
fn forward_captures(body: &mut Body, block: Block, before: Block, after: Block, sent: &mut Values) {
    let mut arguments = HashMap::new();
    for user in body.walk_block(block, WalkOrder::Post).collect::<Vec<_>>() {
        for (index, value) in body.operands(user).to_vec().into_iter().enumerate() {
            if body.value_block(value) == Some(before) {
                let argument = *arguments.entry(value).or_insert_with(|| {
                    sent.push(value);
                    body.add_arg(after, body.ty(value), body.value_loc(value))
                });
                body.set_operand(user, index, argument);
            }
        }
    }
}
