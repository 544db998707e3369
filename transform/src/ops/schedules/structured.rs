//! `generalize` and `interchange`.

use isopass_dialects::linalg::{Generic, Structured};
use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::{Rewriter, Shape, ops};
use isopass_lowering::linalg::{generalize, interchange};

use super::{name, refusal, set_ops};
use crate::{OP_HANDLE, Outcome, Semantics, TransformCx};

ops! {
    /// Turns each structured op into a `linalg.generic`; it consumes the handle.
    pub op Generalize = "transform.structured.generalize" {
        operand target: OP_HANDLE;
        result transformed: OP_HANDLE;
        .format(r#"$target attr-dict `:` custom<SemiFunctionType>(type($target), type($transformed), "false")"#)
        .extension(Semantics::consuming(run_generalize))
    }

    /// Reorders the loops of each `linalg.generic`; it consumes the handle.
    pub op Interchange = "transform.structured.interchange" {
        operand target: OP_HANDLE;
        optional_prop iterator_interchange as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        result transformed: OP_HANDLE;
        .format(
            "$target (`iterator_interchange` `=` $iterator_interchange^)? attr-dict `:` \
             custom<SemiFunctionType>(type($target), type($transformed), \"false\")",
        )
        .verify(verify_interchange)
        .extension(Semantics::consuming(run_interchange))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Generalize::definition(), Interchange::definition()]
}

fn run_generalize(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(Generalize::new), cx.ops(Generalize::TARGET));
    let generics = cx.map_targets(&targets, |_, body, number| {
        let op = targets[number].op;
        if Structured::of(body, op).is_none() {
            return Err(refusal(&this, "generalize", body.loc(op), "it is no structured op"));
        }
        let generic =
            if body.is(op, Generic::KEY) { op } else { generalize(&mut Rewriter::before(body, op), op) };
        Ok(name(body, generic))
    })?;
    set_ops(cx, Generalize::TRANSFORMED, generics);
    Ok(())
}

fn verify_interchange(this: Interchange<'_>) -> Verdict {
    let mut order = this.iterator_interchange();
    order.sort_unstable();
    this.require(order.iter().copied().eq(0..order.len() as i64), "needs a permutation of 0, 1 and so on")
}

fn run_interchange(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(Interchange::new), cx.ops(Interchange::TARGET));
    let order = this.iterator_interchange();
    cx.for_each_target(&targets, |_, body, op| {
        if order.is_empty() && body.is(op, Generic::KEY) {
            return Ok(());
        }
        interchange(body, op, &order)
            .map_err(|refused| refusal(&this, "reorder", body.loc(op), refused.reason()))
    })?;
    set_ops(cx, Interchange::TRANSFORMED, targets);
    Ok(())
}
