//! An analysis: passes share it until one of them changes the IR.

use isopass::dialects::arith;
use isopass::prelude::*;

struct Multiplications(usize);

impl Analysis for Multiplications {
    const NAME: &str = "multiplications";

    fn compute(body: &Body, anchor: Op) -> Self {
        Self(body.walk(anchor, WalkOrder::Pre).filter(|&op| body.is(op, arith::MULI)).count())
    }
}

pub(crate) fn show() -> crate::Shown {
    let cost = PassDef::from_fn("cost", "Says how many multiplications there are", |cx| {
        let message = format!("{} multiplications", cx.analysis::<Multiplications>().0);
        cx.emit(Diagnostic::new(Severity::Remark, cx.body().loc(cx.anchor()), message));
        Ok(())
    });
    let input = Input::new("scale.mlir", crate::SAMPLE);
    Ok(Compiler::new().with_pass(cost).compile(input, "builtin.module(func.func(cost,cse,cost))")?.log)
}
