//! A pass with an option and a statistic.

use isopass::prelude::*;

const OP: PassOption<String> = PassOption::new("op", "func.call", "The name of the ops to mark");
const MARKED: Statistic = Statistic::new("num-marked", "Ops that were marked");

pub(crate) fn mark() -> PassDef {
    let pass = PassDef::new("mark", "Marks ops as hot", |setup| {
        let name = setup.get(&OP)?;
        Ok(move |cx: &mut PassCx<'_>| {
            let ops = cx.body().walk(cx.anchor(), WalkOrder::Pre);
            for op in ops.filter(|&op| cx.body().op_name(op) == name).collect::<Vec<_>>() {
                cx.body_mut().set_attr(op, "hot", Some(Attr::UNIT));
                cx.count(MARKED, 1);
            }
            Ok(())
        })
    });
    pass.anchored_on("func.func").with_option(&OP).with_statistic(MARKED)
}

pub(crate) fn show() -> crate::Shown {
    let pipeline = "builtin.module(func.func(mark{op=arith.addi}))";
    Ok(Compiler::new().with_pass(mark()).compile(crate::SAMPLE, pipeline)?.ir)
}
