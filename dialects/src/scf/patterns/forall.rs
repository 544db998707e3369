//! The patterns of `scf.forall`.

use isopass_ir::{
    Body, InsertPoint, MatchResult, Mixed, MixedList, Op, OpSpec, Pattern, Rewriter, Value, ValueDef, ensure,
};
use smallvec::{SmallVec, smallvec};

use super::{Values, rebuild, replace_by_values, replace_kept};
use crate::scf::{Forall, LoopRange, LoopRanges, block_end};
use crate::shaped::{LEAST_STATIC, index_value};
use crate::tensor::{InsertSlice, ParallelInsertSlice, SliceInsertion};

pub(in crate::scf) fn all() -> [Pattern; 4] {
    [
        Pattern::new("ForallOpControlOperandsFolder", make_bounds_static),
        Pattern::new("ForallOpIterArgsFolder", drop_idle_outputs),
        Pattern::new("ForallOpSingleOrZeroIterationDimsFolder", drop_trivial_dimensions),
        Pattern::new("ForallOpReplaceConstantInductionVar", replace_constant_counters),
    ]
}

/// An op like this one, with other ranges and outputs.
fn respecified(body: &Body, op: Op, ranges: &[LoopRange], outputs: &[Value]) -> OpSpec {
    let lower: MixedList = ranges.iter().map(|range| range.lower).collect();
    let upper: MixedList = ranges.iter().map(|range| range.upper).collect();
    let step: MixedList = ranges.iter().map(|range| range.step).collect();
    let (ctx, mut spec) = (body.ctx(), body.spec_of(op));
    spec.set(ctx, Forall::STATIC_LOWER_BOUND, lower.numbers());
    spec.set(ctx, Forall::STATIC_UPPER_BOUND, upper.numbers());
    spec.set(ctx, Forall::STATIC_STEP, step.numbers());
    let groups: [Values; 4] =
        [lower.values().collect(), upper.values().collect(), step.values().collect(), outputs.into()];
    spec.operands = groups.iter().flatten().copied().collect();
    spec.set_operand_groups(ctx, groups.iter().map(Values::len));
    spec.results = outputs.iter().map(|&output| body.ty(output)).collect();
    spec
}

fn make_bounds_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let forall = Forall::new(rewriter, op);
    let folded = |bound: Mixed| bound.folded(rewriter, LEAST_STATIC);
    let old = forall.ranges();
    let new: LoopRanges = old
        .iter()
        .map(|range| LoopRange {
            lower: folded(range.lower),
            upper: folded(range.upper),
            step: folded(range.step),
        })
        .collect();
    ensure(new != old, "no bound or step is a constant op")?;
    let spec = respecified(rewriter, op, &new, &forall.outputs().to_vec());
    let new = rebuild(rewriter, op, spec);
    rewriter.replace_with(op, new);
    Ok(())
}

/// The ops in the loop's `scf.forall.in_parallel`, if they are all known to insert a slice.
fn updates(body: &Body, op: Op) -> Result<SmallVec<[Op; 4]>, &'static str> {
    let block = Forall::new(body, op).terminator().block();
    let known = body.ops(block).all(|update| body.is(update, ParallelInsertSlice::KEY));
    known.then(|| body.ops(block).collect()).ok_or("it has an unknown kind of update")
}

/// An output that nothing updates, or whose result is unused, need not be shared.
fn drop_idle_outputs(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(!rewriter.results(op).is_empty(), "it has no outputs")?;
    let forall = Forall::new(rewriter, op);
    let (block, rank) = (forall.block(), forall.rank());
    let updates = updates(rewriter, op)?;
    let shared = Values::from_slice(forall.shared_outputs());
    let outputs = forall.outputs().to_vec();
    let mut kept: SmallVec<[bool; 16]> = smallvec![false; shared.len()];
    let lanes: SmallVec<[usize; 4]> =
        updates.iter().map(|&update| updated_output(rewriter, update, rank)).collect();
    lanes.iter().for_each(|&lane| kept[lane] = rewriter.is_used(rewriter.result(op, lane)));
    ensure(kept.contains(&false), "each output is updated and used")?;

    for (update, _) in updates.into_iter().zip(lanes).filter(|&(_, lane)| !kept[lane]) {
        rewriter.erase_op(update);
    }
    for (lane, result) in rewriter.results(op).enumerate().filter(|&(lane, _)| !kept[lane]) {
        rewriter.replace_uses(shared[lane], outputs[lane]);
        rewriter.replace_uses(result, outputs[lane]);
    }
    rewriter.drop_args(block, |number| number >= rank && !kept[number - rank]);
    let outputs: Values =
        outputs.into_iter().zip(&kept).filter(|(_, kept)| **kept).map(|(output, _)| output).collect();
    let mut spec = respecified(rewriter, op, &Forall::new(rewriter, op).ranges(), &outputs);
    spec.attrs.clear();
    let new = rebuild(rewriter, op, spec);
    replace_kept(rewriter, op, new, |lane| kept[lane]);
    Ok(())
}

/// The number of the output that an update inserts into.
fn updated_output(body: &Body, update: Op, rank: usize) -> usize {
    match body.value_def(body.operand(update, SliceInsertion::DEST)) {
        ValueDef::Argument(_, number) => number - rank,
        _ => unreachable!("a verified update inserts into a shared output"),
    }
}

fn drop_trivial_dimensions(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let forall = Forall::new(rewriter, op);
    ensure(forall.mapping().is_none_or(<[_]>::is_empty), "its dimensions are mapped to a device")?;
    let (ranges, outputs) = (forall.ranges(), forall.outputs().to_vec());
    let block = forall.block();
    let counts: SmallVec<[_; 4]> = ranges.iter().map(|&range| range.trip_count(rewriter)).collect();
    if counts.contains(&Some(0)) {
        replace_by_values(rewriter, op, outputs);
        return Ok(());
    }
    let kept: LoopRanges =
        ranges.iter().zip(&counts).filter(|(_, count)| **count != Some(1)).map(|(range, _)| *range).collect();
    let updates = if kept.is_empty() { Some(updates(rewriter, op)?) } else { None };
    ensure(kept.is_empty() || kept.len() < ranges.len(), "each dimension may have several iterations")?;
    _ = replace_constant_counters(rewriter, op);
    rewriter.drop_args(block, |number| counts.get(number) == Some(&Some(1)));
    if let Some(updates) = updates {
        run_once(rewriter, op, &updates, outputs);
    } else {
        let new = rebuild(rewriter, op, respecified(rewriter, op, &kept, &outputs));
        rewriter.replace_with(op, new);
    }
    Ok(())
}

/// Replaces a loop with no dimension left by its block. Each update becomes a `tensor.insert_slice`.
fn run_once(rewriter: &mut Rewriter<'_>, op: Op, updates: &[Op], mut outputs: Values) {
    let block = Forall::new(rewriter, op).block();
    let lanes: SmallVec<[usize; 4]> =
        updates.iter().map(|&update| updated_output(rewriter, update, 0)).collect();
    let last = block_end(rewriter, block);
    rewriter.splice_block(block, InsertPoint::Before(op), &outputs);
    for (&update, lane) in updates.iter().zip(lanes) {
        let mut spec = rewriter.spec_of(update);
        spec.name = rewriter.ctx().op_of(InsertSlice::KEY);
        spec.operands[SliceInsertion::DEST] = outputs[lane];
        spec.results.push(rewriter.ty(outputs[lane]));
        let insert = rewriter.add(&spec);
        outputs[lane] = InsertSlice::new(rewriter, insert).result();
    }
    rewriter.erase_op(last);
    replace_by_values(rewriter, op, outputs);
}

/// The counter of a dimension with one iteration is its lower bound.
fn replace_constant_counters(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (block, mut changed) = (Forall::new(rewriter, op).block(), false);
    for (dimension, range) in Forall::new(rewriter, op).ranges().into_iter().enumerate() {
        let counter = rewriter.args(block)[dimension];
        if rewriter.is_used(counter) && range.trip_count(rewriter) == Some(1) {
            let lower = index_value(rewriter, range.lower);
            rewriter.replace_uses(counter, lower);
            changed = true;
        }
    }
    ensure(changed, "no used counter has just one value")
}
