//! The canonicalization patterns. Those that are rooted at a `tensor` op are listed in that op's definition.

pub(crate) mod fill;
pub(super) mod pack;
pub(super) mod rearrange;
pub(crate) mod structured;

use isopass_ir::{InsertPoint, MatchResult, Op, Rewriter, Value, ensure};

use crate::tensor::{Cast, DestinationStyle};

/// Gives an op in destination style other operands. A result whose init changes its type is cast back for its users.
fn set_operands_and_cast_back(rewriter: &mut Rewriter<'_>, op: Op, operands: &[Value]) {
    rewriter.set_operands(op, operands);
    for result in rewriter.results(op) {
        let Some(init) = DestinationStyle::tied_init(rewriter, result) else { continue };
        let (old_type, new_type) = (rewriter.ty(result), rewriter.ty(init));
        if old_type != new_type {
            let back =
                Cast::build(&mut rewriter.at(InsertPoint::After(op)), result).result(old_type).finish();
            let as_before = Cast::new(rewriter, back).dest();
            rewriter.replace_uses_if(result, as_before, |_, used| used.op != back);
            rewriter.set_type(result, new_type);
        }
    }
}

/// Ends a pattern by replacing an op's results with values that exist.
fn replace_by(rewriter: &mut Rewriter<'_>, op: Op, values: &[Value]) -> MatchResult {
    ensure(values.iter().all(|&value| rewriter.defining_op(value) != Some(op)), "the ops form a cycle")?;
    rewriter.replace_op(op, values);
    Ok(())
}
