//! Watchpoints and histories: what happens to chosen ops, and in which action.
//!
//! A listener hears of each edit at once, but knows no action. So it leaves the edit with its thread, and the
//! innermost action that is open there claims it when it ends.

use std::fmt::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashSet;
use isopass_ir::{Block, Body, BodyId, Listener, Op, Scope, Value, WalkOrder};
use isopass_runtime::{
    Address, Arg, Breakpoint, BreakpointManager, Event, Frame, Observer, Outcome, Runtime, Tag,
};
use parking_lot::{Mutex, RwLock};
use thread_local::ThreadLocal;

use super::op_edit::{Kind, OpEdit};
use crate::snapshots::op_without_regions;

/// Stops a run after each action that creates, moves, changes, replaces or erases a watched op.
///
/// ```
/// # use isopass_ir::{Body, Context, Loc, OpSpec};
/// # let ctx = Context::new();
/// # let mut module = Body::new(&ctx, &OpSpec::new(ctx.op_name("builtin.module"), Loc::UNKNOWN), 1);
/// let runtime = isopass_runtime::Runtime::new();
/// let watchpoints = isopass_observers::Watchpoints::stopping(&runtime);
/// watchpoints.listen_to(&mut module);
/// let watchpoint = watchpoints.watch_position("in.mlir", 7, None);
/// ```
#[derive(Default)]
pub struct Watchpoints {
    watches: RwLock<Vec<Watch>>,
    threads: ThreadLocal<Mutex<Thread>>,
    /// Each action that edited a watched op, with the text that tells how.
    history: Option<Mutex<Vec<(Address, String)>>>,
}

struct Watch {
    breakpoint: Breakpoint,
    position: Option<(String, u32, Option<u32>)>,
    /// An op stays watched when it loses its location.
    ops: Mutex<HashSet<(BodyId, Op)>>,
}

#[derive(Default)]
struct Thread {
    unclaimed: Vec<OpEdit>,
    /// For each open action, where its edits begin in `unclaimed`.
    starts: Vec<usize>,
    latest: Vec<OpEdit>,
}

impl Watchpoints {
    /// Attaches watchpoints that stop at the runtime's controller.
    pub fn stopping(runtime: &Runtime) -> Arc<Self> {
        let watchpoints = Arc::new(Self::default());
        runtime.add_observer(watchpoints.clone());
        runtime.add_breakpoints(watchpoints.clone());
        watchpoints
    }

    /// Attaches watchpoints that never stop, but keep a [history](Self::take_history).
    pub fn recording(runtime: &Runtime) -> Arc<Self> {
        let watchpoints = Arc::new(Self { history: Some(Mutex::default()), ..Self::default() });
        runtime.add_observer(watchpoints.clone());
        watchpoints
    }

    /// Makes the ops of a body, and of the bodies now nested in it, watchable. Call it before the pipeline runs.
    pub fn listen_to(self: &Arc<Self>, body: &mut Body) {
        // Each body needs the listener itself: one further out hears of a task's edits only at the join.
        for scope in [Scope::Op, Scope::Subtree] {
            body.listen(body.root(), scope, self.clone());
        }
        for op in body.nested_ops(body.root()) {
            isopass_ir::limits::with_stack(|| self.listen_to(body.resolve_mut(op).0));
        }
    }

    /// Watches each op, present or future, whose location has this position in it.
    pub fn watch_position(&self, file: &str, line: u32, column: Option<u32>) -> Breakpoint {
        let suffix = column.map(|column| format!(":{column}")).unwrap_or_default();
        self.add(format_args!("{file}:{line}{suffix}"), Some((file.into(), line, column)), None)
    }

    /// Watches one op.
    pub fn watch_op(&self, body: &Body, op: Op) -> Breakpoint {
        self.add(format_args!("'{}'", body.op_name(op)), None, Some(identity(body, op)))
    }

    fn add(
        &self,
        what: fmt::Arguments<'_>,
        position: Option<(String, u32, Option<u32>)>,
        op: Option<(BodyId, Op)>,
    ) -> Breakpoint {
        let breakpoint = Breakpoint::new(format_args!("Watch: {what}"));
        let ops = Mutex::new(op.into_iter().collect());
        self.watches.write().push(Watch { breakpoint: breakpoint.clone(), position, ops });
        breakpoint
    }

    /// Disables and removes a watchpoint.
    pub fn remove(&self, breakpoint: &Breakpoint) {
        breakpoint.set_enabled(false);
        self.watches.write().retain(|watch| watch.breakpoint != *breakpoint);
    }

    /// The watched ops under a body's root, each as a line of text, in IR order.
    pub fn watched_ops(&self, body: &Body) -> Vec<String> {
        let mut lines = Vec::new();
        _ = body.walk_deep::<()>(body.root(), WalkOrder::Pre, &mut |body, op| {
            if self.watching(body, op).is_some() {
                let symbol = body.nearest_symbol(op).map(|name| format!("@{}: ", body.ctx().text(name)));
                lines.push(symbol.unwrap_or_default() + &op_without_regions(body, op));
            }
            ControlFlow::Continue(())
        });
        lines
    }

    /// The edits of the action that ended last on this thread. A controller calls it at a watchpoint.
    pub fn latest_edits(&self) -> Vec<OpEdit> {
        self.threads.get_or_default().lock().latest.clone()
    }

    /// Takes the history so far: in the order of addresses, a line for each action and below it one for each edit.
    pub fn take_history(&self) -> String {
        let mut entries = self.history.as_ref().map(|it| std::mem::take(&mut *it.lock())).unwrap_or_default();
        entries.sort();
        entries.into_iter().map(|(_, text)| text).collect()
    }

    fn watching(&self, body: &Body, op: Op) -> Option<Breakpoint> {
        let watches = self.watches.read();
        let watch = watches.iter().find(|watch| watch.breakpoint.is_enabled() && watch.covers(body, op))?;
        Some(watch.breakpoint.clone())
    }

    fn hear(&self, body: &Body, op: Op, kind: Kind) {
        let Some(breakpoint) = self.watching(body, op) else { return };
        let edit = OpEdit::new(breakpoint, body, op, kind);
        let thread = &mut *self.threads.get_or_default().lock();
        // The listeners of several bodies may tell of one edit.
        if thread.starts.last().is_some_and(|&start| thread.unclaimed[start..].last() != Some(&edit)) {
            thread.unclaimed.push(edit);
        }
    }
}

impl Watch {
    fn covers(&self, body: &Body, op: Op) -> bool {
        let is_there = self.position.as_ref().is_some_and(|(file, line, column)| {
            body.ctx().file_positions(body.loc(op)).any(|at| {
                at.line == *line
                    && column.is_none_or(|it| it == at.column)
                    && body.ctx().text(at.file) == *file
            })
        });
        if is_there {
            self.ops.lock().insert(identity(body, op));
        }
        is_there || self.ops.lock().contains(&identity(body, op))
    }
}

fn identity(body: &Body, op: Op) -> (BodyId, Op) {
    let (body, op) = body.resolve(op);
    (body.id(), op)
}

impl Listener for Watchpoints {
    fn inserted(&self, body: &Body, op: Op, from: Option<(BodyId, Block)>, _: Block) {
        self.hear(body, op, if from.is_some() { Kind::Moved } else { Kind::Created });
    }

    fn destroyed(&self, body: &Body, op: Op) {
        self.hear(body, op, Kind::Erased);
        // A later op may get the same handle.
        self.watches.read().iter().for_each(|watch| _ = watch.ops.lock().remove(&identity(body, op)));
    }

    fn modified(&self, body: &Body, op: Op) {
        self.hear(body, op, Kind::Changed);
    }

    fn replaced(&self, body: &Body, op: Op, values: &[Value]) {
        self.hear(body, op, Kind::Replaced(values.into()));
    }

    fn relocated(&self, body: &Body, op: Op, old: (BodyId, Op)) {
        for watch in self.watches.read().iter() {
            let mut ops = watch.ops.lock();
            if ops.remove(&old) {
                ops.insert(identity(body, op));
            }
        }
    }
}

impl Observer for Watchpoints {
    fn before_execute(&self, _: &mut Event<'_>, will_execute: bool) {
        let thread = &mut *self.threads.get_or_default().lock();
        thread.starts.extend(will_execute.then_some(thread.unclaimed.len()));
    }

    fn after_execute(&self, event: &mut Event<'_>, _: &Outcome<'_>) {
        let (frame, thread) = (event.frame(), &mut *self.threads.get_or_default().lock());
        thread.latest = thread.unclaimed.split_off(thread.starts.pop().unwrap_or(0));
        if let Some(history) = self.history.as_ref().filter(|_| !thread.latest.is_empty() && edits_ir(frame))
        {
            let pass = frame.stack().skip(1).find_map(|frame| frame.action().pass());
            let pass = pass.map(|pass| format!(", in {}", pass.def().name())).unwrap_or_default();
            let mut text = format!("{} {frame}{pass}\n", frame.address());
            text.extend(reason(frame));
            thread.latest.iter().for_each(|edit| _ = writeln!(text, "  {}", edit.describe(event.body())));
            history.lock().push((frame.address(), text));
        }
    }
}

impl BreakpointManager for Watchpoints {
    fn find(&self, _: &Frame<'_>, _: Option<&Body>) -> Option<Breakpoint> {
        None
    }

    fn find_after(&self, frame: &Frame<'_>) -> Option<Breakpoint> {
        let thread = self.threads.get().filter(|_| edits_ir(frame))?.lock();
        Some(thread.unclaimed.get(*thread.starts.last()?)?.breakpoint().clone())
    }
}

/// The line for an action that has a field `why`, with the places in its other fields.
fn reason(frame: &Frame<'_>) -> Option<String> {
    let args = frame.action().args();
    let (_, Arg::Text(why)) = args.iter().find(|(name, _)| *name == "why")? else { return None };
    let mut line = format!("  because {why}");
    for (name, arg) in args {
        if let (Arg::Loc(loc), Some(ctx)) = (arg, frame.context())
            && let Some(at) = ctx.file_positions(*loc).next()
        {
            _ = write!(line, "; the {name} is at {}:{}:{}", ctx.text(at.file), at.line, at.column);
        }
    }
    Some(line + "\n")
}

/// Freeing the IR destroys every op, which is no news.
fn edits_ir(frame: &Frame<'_>) -> bool {
    frame.action().tag() != Tag::DROP
}
