//! The `cf` dialect.

use isopass_dialects::cf;
use isopass_dialects::llvm;
use isopass_ir::def::OpKey;
use isopass_ir::{Block, InsertPoint, MatchResult, Op, ensure};
use isopass_passes::conversion::{ConversionPattern, Converter};
use smallvec::SmallVec;

use super::{Counterpart, LlvmTypes, emit, library};

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        branch(types, cf::BR, llvm::Br::KEY),
        branch(types, cf::COND_BR, llvm::CondBr::KEY),
        branch(types, cf::SWITCH, llvm::Switch::KEY),
        types.pattern(cf::ASSERT, |cx, _, op| convert_assert(cx, op)).splitting_blocks(),
    ]
}

/// A branch converts the arguments of the blocks that it goes to.
fn branch(types: &LlvmTypes, source: OpKey, target: OpKey) -> ConversionPattern {
    let counterpart = Counterpart::new(target);
    types.pattern(source, move |cx, _, op| {
        if let Some(switch) = cf::Switch::of(cx, op) {
            ensure(cx.ctx().is_signless_int(cx.ty(switch.flag())), "its flag is signed or unsigned")?;
        }
        counterpart.redefine(cx, op)?;
        let successors: SmallVec<[Block; 4]> = cx.successors(op).collect();
        successors.into_iter().try_for_each(|block| cx.convert_block(block))
    })
}

/// Branches to a block that prints the message and aborts.
fn convert_assert(cx: &mut Converter<'_>, op: Op) -> MatchResult {
    emit::ensure_splittable(cx, op)?;
    let assert = cf::Assert::new(cx, op);
    let (condition, message) = (assert.arg(), cx.ctx().as_string(assert.msg()).ok_or("it has no message")?);
    let region = cx.region_of(op).ok_or("it is detached")?;

    let rest = emit::split_before(cx, op);
    let failure = cx.add_block(region);
    emit::branch_if(cx, condition, [(rest, &[]), (failure, &[])]);

    cx.set_point(InsertPoint::End(failure));
    let text = library::c_string(cx, op, "assert_msg", message);
    library::call(cx, op, "puts", &[text]);
    library::call(cx, op, "abort", &[]);
    llvm::Unreachable::build(cx).finish();
    cx.erase_op(op);
    Ok(())
}
