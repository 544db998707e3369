//! The ops that run one of their regions once. Each region's yields branch to the block that follows the op.

use isopass_dialects::{arith, cf, scf};
use isopass_ir::num::Int;
use isopass_ir::{Block, InsertPoint, NoMatch, Op, Rewriter, Type, TypeKind};

use super::{Gap, NewLoops};

pub(super) fn lower_if(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::If::new(rewriter, op);
    let (condition, regions) = (this.condition(), [this.then_region(), this.else_region()]);
    let gap = Gap::open(rewriter, op);
    let [then, otherwise] = regions.map(|region| gap.fill_with_arm(rewriter, region).unwrap_or(gap.tail));
    cf::CondBr::build(&mut rewriter.at(InsertPoint::End(gap.head)), condition, &[], &[], then, otherwise)
        .finish();
    gap.close_with_arguments(rewriter, op);
    Ok(NewLoops::new())
}

pub(super) fn lower_execute_region(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let region = scf::ExecuteRegion::new(rewriter, op).region();
    let gap = Gap::open(rewriter, op);
    let entry = gap.fill_with_arm(rewriter, region).unwrap_or(gap.tail);
    cf::Br::build(&mut rewriter.at(InsertPoint::End(gap.head)), &[], entry).finish();
    gap.close_with_arguments(rewriter, op);
    Ok(NewLoops::new())
}

/// The index is compared in 64 bits. In fewer, a large index could match a small case.
pub(super) fn lower_index_switch(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::IndexSwitch::new(rewriter, op);
    let (index, cases, default_region) = (this.arg(), this.cases(), this.default_region());
    let case_regions = this.case_regions().to_vec();
    let gap = Gap::open(rewriter, op);
    let mut arm = |region| gap.fill_with_arm(rewriter, region).unwrap_or(gap.tail);
    let targets: Vec<Block> = case_regions.into_iter().map(&mut arm).collect();
    let default = arm(default_region);

    let at_head = &mut rewriter.at(InsertPoint::End(gap.head));
    if cases.is_empty() {
        cf::Br::build(at_head, &[], default).finish();
    } else {
        let flag = arith::cast(at_head, arith::INDEX_CAST, index, Type::I64);
        let (ctx, shape) = (at_head.ctx(), [cases.len() as i64].into_iter().collect());
        let scalable = [false].into_iter().collect();
        let list = ctx.intern_type(TypeKind::Vector { shape, scalable, element: Type::I64 });
        let numbers: Vec<Int> = cases.iter().map(|&case| Int::from_i64(64, case)).collect();
        let (values, segments) =
            (ctx.dense_ints_attr(list, &numbers), ctx.i32_array_attr(&vec![0; cases.len()]));
        let switch = cf::Switch::build(at_head, flag, &[], &[], segments, default, &targets);
        switch.prop(cf::Switch::CASE_VALUES, values).finish();
    }
    gap.close_with_arguments(rewriter, op);
    Ok(NewLoops::new())
}
