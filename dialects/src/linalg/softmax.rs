//! `softmax`.

use isopass_ir::def::{AttrConstraint, Effect, Effects, Verdict};
use isopass_ir::{Body, Pattern, Value, ops};

use super::generic::SHAPED;
use super::structured::{is_memref, last_operand};
use super::{patterns, verify};
use crate::tensor::{self, DestinationStyle, RANKED};

ops! {
    /// Turns the elements along one dimension into weights that sum to 1, in proportion to their exponentials.
    pub op Softmax = "linalg.softmax" {
        operand input: SHAPED;
        operand output: SHAPED;
        prop dimension as i64: AttrConstraint::I64;
        variadic_result result: RANKED;
        .extension(DestinationStyle(last_operand))
        .effects_by(report_effects)
        .format(
            "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
             `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?"
        )
        .verify(verify_softmax)
        .fold(|this, _| patterns::structured::bypass_memref_casts_if(&this, |operands| shapes_fit(this.body, operands)))
        .pattern(Pattern::new("FoldTensorCastProducerOp", |rewriter, op| tensor::absorb_casts_if(rewriter, op, shapes_fit)))
    }
}

fn report_effects(this: Softmax<'_>, report: &mut dyn FnMut(Effect)) {
    let accesses =
        [(this.input(), Effects::READ), (this.output(), Effects::READ), (this.output(), Effects::WRITE)];
    for (operand, kind) in accesses {
        if is_memref(this.ctx(), this.type_of(operand)) {
            report(Effect::on(operand, kind));
        }
    }
}

fn shapes_fit(body: &Body, operands: &[Value]) -> bool {
    tensor::have_compatible_shapes(
        body.ctx(),
        body.ty(operands[Softmax::INPUT]),
        body.ty(operands[Softmax::OUTPUT]),
    )
}

fn verify_softmax(this: Softmax<'_>) -> Verdict {
    verify::destinations(&this, last_operand(this.body, this.op))?;
    let (ctx, input, output) = (this.ctx(), this.type_of(this.input()), this.type_of(this.output()));
    this.require(ctx.element_type(input) == ctx.element_type(output), "cannot change the element type")?;
    this.require(tensor::have_compatible_shapes(ctx, input, output), "cannot change the shape")?;
    let rank = ctx.shape(input).map_or(0, <[i64]>::len);
    this.require((0..rank as i64).contains(&this.dimension()), "needs a dimension that its input has")
}
