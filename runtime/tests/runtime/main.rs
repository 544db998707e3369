//! The runtime, through its public API.

mod control;
mod fan_out;
mod hooks;
mod model_check;
mod passes;
mod pipeline_text;

use std::num::NonZeroUsize;
use std::sync::Arc;

use isopass_ir::def::{Dialect, OpDef, RegionShape, Traits, TypeConstraint};
use isopass_ir::text::{self, PrintOptions, ReadOptions};
use isopass_ir::{Body, Context, InOrder, WalkOrder};
use isopass_runtime::*;
use parking_lot::Mutex;

static ERASE: Rewrite = Rewrite::new(Tag::new("erase-dead"), "erase");
/// Enough for any fan-out to use threads.
const HEAVY: usize = 10_000;

fn runtime(threads: usize) -> Runtime {
    Runtime::with_threads(NonZeroUsize::new(threads).unwrap())
}

fn action(name: &str) -> Action<'_> {
    Action::new(Tag::new(name), name)
}

/// A module of `count` modules `@m0`, `@m1` and so on, each with 200 `t.a` and 200 `t.b`, and then one `t.a`.
fn modules(ctx: &Context, count: usize) -> Body {
    let ops = "\"t.a\"() : () -> ()\n\"t.b\"() : () -> ()\n".repeat(200);
    let text: String = (0..count).map(|index| format!("module @m{index} {{\n{ops}}}\n")).collect();
    parse(ctx, &(text + "\"t.a\"() : () -> ()"))
}

fn parse(ctx: &Context, text: &str) -> Body {
    let mut options = ReadOptions::default();
    (options.file, options.allow_unregistered) = ("in.mlir".into(), true);
    text::read(ctx, text.as_bytes(), &options, &InOrder).unwrap().body
}

/// A context with `k.unit`, an isolated op that has a result and so no body of its own.
fn context() -> Context {
    let ctx = Context::new();
    let unit = OpDef::new("k.unit").result("out", TypeConstraint::ANY).region("body", RegionShape::Any);
    ctx.register(Dialect::new("k").op(unit.traits(Traits::ISOLATED))).unwrap();
    ctx
}

fn printed(body: &Body) -> String {
    body.op_to_string(body.root(), &PrintOptions::default())
}

/// `erase-a` and `erase-b` are body-local, and try to erase each op of their body.
fn registry() -> PassRegistry {
    let mut passes = PassRegistry::new();
    for (name, victim) in [("erase-a", "t.a"), ("erase-b", "t.b")] {
        let erase = move |cx: &mut PassCx<'_>| {
            for op in cx.body().walk(cx.anchor(), WalkOrder::Post).collect::<Vec<_>>() {
                cx.rewrite(&ERASE, op, |body| body.op_name(op) == victim && body.erase(op).is_ok());
            }
            Ok(())
        };
        passes.register(PassDef::from_fn(name, "", erase).body_local());
    }
    passes
}

/// Runs a pipeline, and gives whether it succeeded and a line for each message.
fn run(runtime: &Runtime, passes: &PassRegistry, pipeline: &str, body: &mut Body) -> (bool, Vec<String>) {
    let (pipeline, mut messages) = (Pipeline::parse(pipeline, passes, body.ctx()).unwrap(), Vec::new());
    let result = runtime.run(&mut messages, |task| pipeline.run(task, body));
    (result.is_ok(), lines(messages))
}

fn lines(messages: Vec<Message>) -> Vec<String> {
    let lines = |message| match message {
        Message::Diagnostic(it) => std::iter::once(&it).chain(it.notes()).map(ToString::to_string).collect(),
        Message::Stderr(text) | Message::Stdout(text) => vec![text],
        _ => unreachable!(),
    };
    messages.into_iter().flat_map(lines).collect()
}

/// Attaches an observer that keeps what `note` makes of each action's end.
fn record<T: Send + 'static>(
    runtime: &Runtime,
    interest: Interest,
    note: impl Fn(&Frame<'_>, &Outcome<'_>) -> T + Send + Sync + 'static,
) -> Arc<Mutex<Vec<T>>> {
    struct Recorder<T, F>(Interest, F, Arc<Mutex<Vec<T>>>);
    impl<T: Send, F: Fn(&Frame<'_>, &Outcome<'_>) -> T + Send + Sync> Observer for Recorder<T, F> {
        fn interest(&self) -> Interest {
            self.0.clone()
        }
        fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
            self.2.lock().push(self.1(event.frame(), outcome));
        }
    }
    let notes = Arc::default();
    runtime.add_observer(Arc::new(Recorder(interest, note, Arc::clone(&notes))));
    notes
}
