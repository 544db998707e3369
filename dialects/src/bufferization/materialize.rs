//! `materialize_in_destination`.

use isopass_ir::def::{Effect, Effects, TypeConstraint, Verdict};
use isopass_ir::{Body, Pattern, Value, ops};

use super::is_memref;
use crate::tensor::{DestinationStyle, TENSOR, absorb_casts_if, have_compatible_shapes, is_tensor};

const DESTINATION: TypeConstraint =
    TypeConstraint::new("a tensor or a memref", |ctx, ty| is_tensor(ctx, ty) || is_memref(ctx, ty));

ops! {
    /// Has a tensor's elements end up in a given memref, or in the buffer of a given tensor.
    pub op MaterializeInDestination = "bufferization.materialize_in_destination" {
        operand source: TENSOR;
        operand dest: DESTINATION;
        flag restrict;
        flag writable;
        optional_result result: TENSOR;
        .effects_by(|materialize, report| {
            if materialize.result().is_none() {
                report(Effect::on(materialize.dest(), Effects::WRITE));
            }
        })
        .extension(DestinationStyle(|_, _| Self::DEST..Self::DEST + 1))
        .format(
            "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest \
             attr-dict `:` functional-type(operands, results)",
        )
        .verify(verify)
        .pattern(Pattern::new("FoldTensorCastProducerOp", |rewriter, op| absorb_casts_if(rewriter, op, shapes_agree)))
    }
}

fn shapes_agree(body: &Body, operands: &[Value]) -> bool {
    let [source, dest] = [MaterializeInDestination::SOURCE, MaterializeInDestination::DEST]
        .map(|number| body.ty(operands[number]));
    let is_ranked = |ty| body.ctx().shape(ty).is_some();
    is_ranked(source) == is_ranked(dest) && have_compatible_shapes(body.ctx(), source, dest)
}

fn verify(op: MaterializeInDestination<'_>) -> Verdict {
    let (ctx, source, dest) = (op.ctx(), op.type_of(op.source()), op.type_of(op.dest()));
    op.require(ctx.element_type(source) == ctx.element_type(dest), "cannot change the element type")?;
    let result = op.result().map(|result| op.type_of(result));
    if is_tensor(ctx, dest) {
        op.require(result == Some(dest), "needs a result of the type of its destination")?;
        op.require(!op.restrict() && !op.writable(), "takes 'restrict' and 'writable' only for a memref")?;
    } else {
        op.require(result.is_none(), "has no result if its destination is a memref")?;
        op.require(op.writable(), "must say that a memref is 'writable'")?;
    }
    op.require(
        shapes_agree(op.body, &[op.source(), op.dest()]),
        "has a source and a destination of different shapes",
    )
}
