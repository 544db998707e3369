//! The patterns of `scf.for` and `scf.parallel`.

use isopass_ir::{InsertPoint, MatchResult, Op, Pattern, Rewriter, Type, TypeList, Value, ensure};
use smallvec::SmallVec;

use super::{Values, is_idle, is_local, replace_by_block, replace_by_values, unwrap_block};
use crate::scf::{For, Parallel, Reduce, region_block};

pub(in crate::scf) fn of_for() -> [Pattern; 1] {
    [Pattern::new("SimplifyTrivialLoops", trivial_for)]
}

pub(in crate::scf) fn of_parallel() -> [Pattern; 2] {
    [
        Pattern::new("ParallelOpSingleOrZeroIterationDimsFolder", drop_trivial_dimensions),
        Pattern::new("MergeNestedParallelLoops", merge_nest),
    ]
}

/// A loop that never runs, runs once, or only yields outer values.
fn trivial_for(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = For::new(rewriter, op);
    let block = this.block();
    match this.trip_count().ok_or("the number of iterations is not known")? {
        0 => {
            let inits = this.init_args().to_vec();
            replace_by_values(rewriter, op, inits);
        }
        1 => {
            let arguments: Values = [this.lower_bound()].into_iter().chain(this.init_args()).collect();
            replace_by_block(rewriter, op, block, &arguments);
        }
        _ => {
            ensure(is_idle(rewriter, block), "it does something several times")?;
            let yielded = rewriter.operands(this.terminator()).to_vec();
            ensure(!yielded.iter().any(|&value| is_local(rewriter, value, op)), "it yields an argument")?;
            replace_by_values(rewriter, op, yielded);
        }
    }
    Ok(())
}

fn drop_trivial_dimensions(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Parallel::new(rewriter, op);
    let ranges = this.ranges().ok_or("its bounds do not go with its steps")?;
    let counts: SmallVec<[_; 4]> = ranges.iter().map(|range| range.trip_count(rewriter)).collect();
    let (region, block, inits) = (this.region(), this.block(), this.init_vals().to_vec());
    if counts.contains(&Some(0)) {
        replace_by_values(rewriter, op, inits);
        return Ok(());
    }
    ensure(counts.contains(&Some(1)), "each dimension may have several iterations")?;
    let goes = |dimension: usize| counts[dimension] == Some(1);
    let [lower, upper, step] = this.controls().map(|values| {
        values
            .enumerate()
            .filter(|&(dimension, _)| !goes(dimension))
            .map(|(_, value)| value)
            .collect::<Values>()
    });
    for (dimension, first) in this.lower_bound().to_vec().into_iter().enumerate() {
        if goes(dimension) {
            let counter = rewriter.args(block)[dimension];
            rewriter.replace_uses(counter, first);
        }
    }
    rewriter.drop_args(block, goes);
    if step.is_empty() {
        run_once(rewriter, op, &inits);
        return Ok(());
    }
    let types: TypeList = rewriter.result_types(op).collect();
    let new = Parallel::build(rewriter, &lower, &upper, &step, &inits).results(types).finish();
    rewriter.take_blocks(region, Parallel::new(rewriter, new).region());
    rewriter.replace_with(op, new);
    Ok(())
}

/// Replaces a parallel loop with no dimension left by its block, and then each of its reductions.
fn run_once(rewriter: &mut Rewriter<'_>, op: Op, inits: &[Value]) {
    let this = Parallel::new(rewriter, op);
    let (block, reduce) = (this.block(), this.terminator().op);
    rewriter.splice_block(block, InsertPoint::Before(op), &[]);
    let mut results = Values::new();
    for (number, &init) in inits.iter().enumerate() {
        let arguments = [init, rewriter.operand(reduce, number)];
        let reduction = region_block(rewriter, Reduce::new(rewriter, reduce).reductions()[number]);
        results.extend(unwrap_block(rewriter, reduction, op, &arguments));
    }
    rewriter.erase_op(reduce);
    replace_by_values(rewriter, op, results);
}

/// A loop that holds nothing but another becomes one with the dimensions of both.
fn merge_nest(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Parallel::new(rewriter, op);
    let only = rewriter.first_op(outer.block()).filter(|_| rewriter.block_len(outer.block()) == 2);
    let inner =
        only.and_then(|only| Parallel::of(rewriter, only)).ok_or("it holds more than an scf.parallel")?;
    ensure(
        !rewriter.operands(inner.op).any(|value| is_local(rewriter, value, op)),
        "the inner range varies",
    )?;
    ensure(outer.results().is_empty() && inner.results().is_empty(), "a loop has reductions")?;
    ensure(outer.ranges().is_some() && inner.ranges().is_some(), "bounds do not go with steps")?;

    let lower: Values = outer.lower_bound().chain(inner.lower_bound()).collect();
    let upper: Values = outer.upper_bound().chain(inner.upper_bound()).collect();
    let step: Values = outer.step().chain(inner.step()).collect();
    let (old_counters, inner_block) = (Values::from_slice(outer.induction_variables()), inner.block());
    let new = Parallel::build(rewriter, &lower, &upper, &step, &[]).finish();
    let types = TypeList::from_elem(Type::INDEX, step.len());
    let merged = rewriter.add_block_with(Parallel::new(rewriter, new).region(), &types);
    let counters = Values::from_slice(rewriter.args(merged));
    let (outer_counters, inner_counters) = counters.split_at(old_counters.len());
    rewriter.splice_block(inner_block, InsertPoint::End(merged), inner_counters);
    for (old, &counter) in old_counters.into_iter().zip(outer_counters) {
        rewriter.replace_uses(old, counter);
    }
    rewriter.erase_op(op);
    Ok(())
}
