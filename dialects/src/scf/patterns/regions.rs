//! The patterns that put a region in its op's place: those of `scf.execute_region` and `scf.index_switch`.

use isopass_ir::def::Traits;
use isopass_ir::{InsertPoint, MatchResult, Op, Pattern, Rewriter, TypeList, ensure};
use smallvec::SmallVec;

use super::replace_by_block;
use crate::cf;
use crate::scf::{EXECUTE_REGION, ExecuteRegion, IndexSwitch, YIELD, block_end};

pub(in crate::scf) fn of_execute_region() -> [Pattern; 2] {
    [
        Pattern::new("SingleBlockExecuteInliner", inline_block),
        Pattern::new("MultiBlockExecuteInliner", inline_blocks),
    ]
}

pub(in crate::scf) fn of_index_switch() -> [Pattern; 1] {
    [Pattern::new("FoldConstantCase", |rewriter, op| {
        let switch = IndexSwitch::new(rewriter, op);
        let region = switch.region_for(rewriter.constant(switch.arg()));
        let block =
            region.and_then(|region| rewriter.entry_block(region)).ok_or("the index is not constant")?;
        replace_by_block(rewriter, op, block, &[]);
        Ok(())
    })]
}

fn inline_block(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = ExecuteRegion::new(rewriter, op);
    ensure(!this.no_inline(), "it is marked no_inline")?;
    let block = rewriter.only_block(this.region()).ok_or("it has several blocks")?;
    ensure(rewriter.is(block_end(rewriter, block), YIELD), "its block does not yield")?;
    replace_by_block(rewriter, op, block, &[]);
    Ok(())
}

/// The op's block is split, and the region's blocks go between the halves.
fn inline_blocks(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = ExecuteRegion::new(rewriter, op);
    ensure(!this.no_inline(), "it is marked no_inline")?;
    let takes_blocks =
        |parent| rewriter.has_traits(parent, Traits::FUNCTION) || rewriter.is(parent, EXECUTE_REGION);
    ensure(rewriter.parent_op(op).is_some_and(takes_blocks), "its parent may not have several blocks")?;
    ensure(rewriter.ctx().find_op(cf::BR.name()).is_some(), "the dialect 'cf' is not registered")?;
    let (block, outer) = rewriter.block_of(op).zip(rewriter.region_of(op)).ok_or("it is detached")?;

    let (region, entry) = (this.region(), this.entry_block());
    let (head, tail) = cf::blocks::split(rewriter, block, op);
    let (types, loc) = (rewriter.result_types(op).collect::<TypeList>(), rewriter.loc(op));
    let results = rewriter.add_args(tail, &types, loc).to_vec();
    let ends = rewriter.blocks(region).map(|block| block_end(rewriter, block));
    let yields: SmallVec<[Op; 4]> = ends.filter(|&last| rewriter.is(last, YIELD)).collect();
    rewriter.move_blocks(region, outer, Some(tail)).expect("the region around an op is not inside it");
    cf::Br::build(&mut rewriter.at(InsertPoint::End(head)), &[], entry).finish();
    for last in yields {
        let yielded = rewriter.operands(last).to_vec();
        cf::Br::build(&mut Rewriter::before(rewriter, last), &yielded, tail).replace(last);
    }
    rewriter.replace_op(op, &results);
    Ok(())
}
