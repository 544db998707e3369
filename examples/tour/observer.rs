//! An observer. What it emits comes out in the same order at any thread count.

use std::sync::Arc;

use isopass::prelude::*;

struct ChangeLog;

impl Observer for ChangeLog {
    fn interest(&self) -> Interest {
        Interest::none().with_tag(Tag::PASS)
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let (pass, Some(symbol)) = (event.frame().action().name(), event.frame().symbol()) else { return };
        event.emit(Message::Stderr(match outcome.changed() {
            true => format!("{pass} changed @{symbol}\n"),
            false => format!("{pass} left @{symbol} alone\n"),
        }));
    }
}

pub(crate) fn show() -> crate::Shown {
    let compiler = Compiler::new();
    compiler.runtime().add_observer(Arc::new(ChangeLog));
    Ok(compiler.compile(crate::SAMPLE, "builtin.module(func.func(cse,cse))")?.log)
}
