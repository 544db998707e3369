//! An action with a tag of its own. Whatever watches or steers the built-in actions can do so with this one.

use std::sync::Arc;

use isopass::prelude::*;
use isopass::runtime::{Frame, Gate};

const AUDIT: Tag = Tag::new("audit");

fn audit(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    let ops: Vec<Op> = cx.body().children(cx.anchor()).collect();
    let (task, body) = cx.split();
    for op in ops {
        let action = Action::new(AUDIT, "stamp").on(op);
        task.execute(action, body, |_, body| body.set_attr(op, "audited", Some(Attr::UNIT)));
    }
    Ok(())
}

struct SkipLine(u32);

impl Gate for SkipLine {
    fn interest(&self) -> Interest {
        Interest::none().with_tag(AUDIT)
    }

    fn allows(&self, frame: &Frame<'_>) -> bool {
        frame.positions().all(|(_, line, _)| line != self.0)
    }
}

pub(crate) fn show() -> crate::Shown {
    let compiler = Compiler::new().with_pass(PassDef::from_fn("audit", "Stamps each op", audit));
    compiler.runtime().add_gate(Arc::new(SkipLine(3)));
    Ok(compiler.compile(crate::SAMPLE, "builtin.module(func.func(audit))")?.ir)
}
