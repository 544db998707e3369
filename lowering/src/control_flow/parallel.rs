//! `scf.parallel` and `scf.forall`, which first become nests of `scf.for`.

use isopass_dialects::scf::{self, LoopRange};
use isopass_dialects::shaped::index_value;
use isopass_ir::{Block, InsertPoint, NoMatch, Op, Rewriter, Value, ensure};
use smallvec::SmallVec;

use super::{NewLoops, loop_hints};

type Values = SmallVec<[Value; 4]>;

pub(super) fn lower_parallel(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::Parallel::new(rewriter, op);
    let ranges = this.ranges().ok_or("it has not as many bounds as steps")?;
    ensure(!ranges.is_empty(), "it has no dimension")?;
    let (block, inits, reduce) = (this.block(), this.init_vals().to_vec(), this.terminator());
    let (reduce, reductions) = (reduce.op, reduce.reductions().to_vec());

    let nest = build_nest(rewriter, op, &ranges, &inits, block);
    let innermost = scf::For::new(rewriter, nest[nest.len() - 1]);
    let (last, mut carried) = (innermost.terminator(), Values::from_slice(innermost.iter_args()));
    let contributions = scf::Reduce::new(rewriter, reduce).values().to_vec();
    for ((total, contribution), region) in carried.iter_mut().zip(contributions).zip(reductions) {
        let combiner = rewriter.entry_block(region).expect("a reduction has a block");
        let end = rewriter.last_op(combiner).expect("the block has a terminator");
        rewriter.splice_block(combiner, InsertPoint::Before(last), &[*total, contribution]);
        *total = scf::ReduceReturn::new(rewriter, end).result();
        rewriter.erase_op(end);
    }
    rewriter.erase_op(reduce);
    rewriter.set_operands(last, &carried);
    rewriter.replace_with(op, nest[0]);
    Ok(nest)
}

pub(super) fn lower_forall(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::Forall::new(rewriter, op);
    ensure(this.outputs().is_empty(), "it has shared outputs, so it must be bufferized first")?;
    let (ranges, block, updates) = (this.ranges(), this.block(), this.terminator().op);
    rewriter.erase_op(updates);
    let nest = build_nest(rewriter, op, &ranges, &[], block);
    rewriter.erase_op(op);
    Ok(nest)
}

/// Builds loops before `op` that carry `inits`, and moves the ops of `block` into the innermost.
fn build_nest(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    ranges: &[LoopRange],
    inits: &[Value],
    block: Block,
) -> NewLoops {
    let mut as_values =
        |range: &LoopRange| [range.lower, range.upper, range.step].map(|it| index_value(rewriter, it));
    let ranges: Vec<[Value; 3]> = ranges.iter().map(&mut as_values).collect();
    let (mut nest, mut counters, mut carried) = (NewLoops::new(), Values::new(), Values::from_slice(inits));
    let mut next = op;
    for range in ranges {
        let inner = scf::For::build_with_block(&mut rewriter.at(InsertPoint::Before(next)), range, &carried);
        if next != op {
            let results = rewriter.results(inner).to_vec();
            rewriter.set_operands(next, &results);
        }
        let view = scf::For::new(rewriter, inner);
        (next, carried) = (view.terminator(), Values::from_slice(view.iter_args()));
        counters.push(view.induction_variable());
        nest.push(inner);
    }
    rewriter.splice_block(block, InsertPoint::Before(next), &counters);
    if let Some(&innermost) = nest.last() {
        let hints = loop_hints(rewriter, op);
        rewriter.set_discardable_attrs(innermost, &hints);
    }
    nest
}
