//! Freeing a `generic` of operands that it does not need, which leaves their producers with fewer uses.

use isopass_dialects::linalg::{Generic, Structured};
use isopass_dialects::tensor::{self, Ranked};
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Value, ensure};
use smallvec::SmallVec;

use super::MOST_OPERANDS;
use crate::linalg::slots::{Signature, Slot};

pub(super) fn patterns() -> [Pattern; 3] {
    [
        Pattern::new("RemoveOutsDependency", write_into_empty),
        Pattern::new("DeduplicateAndRemoveDeadOperandsAndResults", |rewriter, op| {
            ensure(rewriter.operands(op).len() <= MOST_OPERANDS, "the op has too many operands")?;
            drop_inputs(rewriter, op).or_else(|_| drop_result(rewriter, op))
        }),
        Pattern::new("RemoveUnusedCycleInGenericOp", stop_accumulating),
    ]
}

/// Replaces each init that is wholly overwritten with a `tensor.empty`.
fn write_into_empty(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let is_replaced = |&number: &usize| {
        let init = rewriter.operand(op, number);
        Ranked::new(rewriter.ctx(), rewriter.ty(init)).is_some_and(|ty| ty.encoding.is_none())
            && rewriter.defined_by(init, tensor::Empty::KEY).is_none()
            && !this.uses_element(number)
            && this.writes_all_of(number)
    };
    let replaced: SmallVec<[usize; 2]> = this.init_numbers().filter(is_replaced).collect();
    ensure(!replaced.is_empty(), "each init is empty already, or matters")?;
    for number in replaced {
        let init = rewriter.operand(op, number);
        let (sizes, element) = (tensor::sizes(rewriter, init), Ranked::of(rewriter, init).element);
        let empty = tensor::empty(rewriter, &sizes, element);
        rewriter.set_operand(op, number, empty);
    }
    Ok(())
}

/// Drops the inputs that are unused, or are read as an earlier one is.
fn drop_inputs(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut signature = Signature::of(rewriter, op);
    let (count, mut number) = (signature.inputs.len(), 0);
    while let Some(&slot) = signature.inputs.get(number) {
        let twin = signature.inputs[..number].iter().find(|other| are_alike(**other, slot)).copied();
        if twin.is_none() && rewriter.is_used(slot.element) {
            number += 1;
            continue;
        }
        signature.inputs.remove(number);
        if let Some(twin) = twin {
            rewriter.replace_uses(slot.element, twin.element);
        } else if !signature.is_valid(rewriter) {
            signature.inputs.insert(number, slot);
            number += 1;
        }
    }
    ensure(signature.inputs.len() < count, "each input is needed")?;
    signature.install(rewriter, op);
    Ok(())
}

fn are_alike(a: Slot, b: Slot) -> bool {
    (a.operand, a.map) == (b.operand, b.map)
}

/// Drops one result that is unused, or equals an earlier one.
fn drop_result(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(rewriter.results(op).len() > 1, "each operand is needed")?;
    let (old, end) = (Signature::of(rewriter, op), Structured::new(rewriter, op).terminator());
    let without = |number: usize| {
        let (init, yielded) = (old.inits[number], rewriter.operand(end, number));
        let is_twin = |&other: &usize| {
            are_alike(old.inits[other], init)
                && rewriter.operand(end, other) == yielded
                && !rewriter.is_used(init.element)
        };
        let twin = (0..number).find(is_twin);
        let only_passes_on =
            !rewriter.is_used(init.element) || is_only_yielded(rewriter, init.element, end, number);
        let mut signature = old.clone();
        signature.inits.remove(number);
        let is_dead = || !rewriter.is_used(rewriter.result(op, number)) && only_passes_on;
        (twin.is_some() || (is_dead() && signature.is_valid(rewriter))).then_some((number, twin, signature))
    };
    let (number, twin, signature) = (0..old.inits.len()).find_map(without).ok_or("each operand is needed")?;

    let mut yielded = rewriter.operands(end).to_vec();
    yielded.remove(number);
    rewriter.set_operands(end, &yielded);
    signature.install(rewriter, op);
    let (mut spec, region) = (rewriter.spec_of(op), rewriter.new_region());
    spec.results.remove(number);
    spec.regions = [region].into_iter().collect();
    let narrower = rewriter.add(&spec);
    let payload = Generic::new(rewriter, op).region();
    rewriter.take_blocks(payload, region);
    let mut results = rewriter.results(narrower).to_vec();
    results.insert(number, twin.map_or(old.inits[number].operand, |twin| results[twin]));
    rewriter.replace_op(op, &results);
    Ok(())
}

/// Whether a value's one use is as the operand with this number of the terminator.
fn is_only_yielded(body: &Body, value: Value, end: Op, number: usize) -> bool {
    body.has_one_use(value) && body.operand(end, number) == value
}

/// Erases the op that updates the element of an unused result, so that the result can go.
fn stop_accumulating(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(rewriter.results(op).len() > 1, "the op has no second result")?;
    let this = Structured::new(rewriter, op);
    let (elements, end) = (&rewriter.args(this.payload())[this.init_numbers()], this.terminator());
    let idle_update = |(number, &element): (usize, &Value)| {
        let update = rewriter.users(element).next().filter(|_| rewriter.has_one_use(element))?;
        let is_idle = !rewriter.is_used(rewriter.result(op, number))
            && rewriter.results(update).len() == 1
            && is_only_yielded(rewriter, rewriter.result(update, 0), end, number)
            && rewriter.is_removable(update);
        is_idle.then_some((update, element))
    };
    let (update, element) =
        elements.iter().enumerate().find_map(idle_update).ok_or("each update is needed")?;
    rewriter.replace_op(update, &[element]);
    Ok(())
}
