//! Tasks: the handle through which work runs actions.

mod dispatch;
mod fan_out;
mod output;
mod schedule;
mod stages;
mod stepping;
mod tally;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use isopass_ir::{Body, Context, Diagnostic, Loc, Op};

use crate::action::{Place, Role, TOTALS_BIT};
use crate::execution::{Edition, Hooks, Shared};
use crate::{Action, ActionIr, ActionResult, Attempt, Cancellation, Frame, OuterSymbols, Rewrite, Statistic};
pub(crate) use dispatch::Kind;
use fan_out::Sibling;
use output::Cause;
pub use output::{Failure, Message, Sink};
use stepping::Stepping;
pub(crate) use tally::Tally;

/// One line of work: its action stack, its place among the addresses and its output.
///
/// The stack is passed by hand, and not kept in the thread, because a worker runs tasks of many parents.
/// [`Runtime::run`](crate::Runtime::run) makes the first task, and each action and fan-out lends a nested one.
pub struct Task<'a> {
    shared: &'a Shared,
    state: &'a mut State,
    sink: &'a mut dyn Sink,
    around: Around<'a>,
}

/// What a task shares with the tasks that it starts.
#[derive(Clone, Copy)]
struct Around<'a> {
    frame: Option<&'a Frame<'a>>,
    /// The address under which this task numbers its actions.
    scope: &'a Place<'a>,
    ctx: Option<&'a Context>,
    cancellation: Option<&'a Cancellation>,
    sibling: Option<&'a Sibling<'a>>,
    symbols: Option<&'a OuterSymbols>,
    verify_each: bool,
}

/// What one worker changes as it goes. No other thread sees it.
struct State {
    /// The number of the latest action in the scope.
    ordinal: u32,
    hooks: LocalHooks,
    stepping: Stepping,
    tally: Tally,
    /// Those of all open phases, and where the innermost one's start.
    statistics: Vec<(Statistic, u64)>,
    first_statistic: usize,
    unwound: Unwound,
}

/// The `Rc` lets a frame hold on to its hooks without touching a shared count.
type LocalHooks = Rc<Arc<Edition<Hooks>>>;

/// While a panic unwinds: the actions that it has left, innermost first.
type Unwound = Vec<(Loc, String)>;

impl State {
    fn new(shared: &Shared) -> Self {
        Self {
            ordinal: 0,
            hooks: Rc::new(shared.hooks.latest()),
            stepping: Stepping::default(),
            tally: Tally::default(),
            statistics: Vec::new(),
            first_statistic: 0,
            unwound: Vec::new(),
        }
    }
}

impl<'a> Task<'a> {
    pub(crate) fn run_root<R>(
        shared: &Shared,
        cancellation: Option<&Cancellation>,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Task<'_>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let around = Around {
            frame: None,
            scope: &Place::ROOT,
            ctx: None,
            cancellation,
            sibling: None,
            symbols: None,
            verify_each: true,
        };
        Task { shared, state: &mut State::new(shared), sink, around }.contain(work)
    }

    /// Runs a small action, unless a gate or the controller skips it. It costs a branch if nobody watches its tag.
    #[inline(always)]
    pub fn execute<I: ActionIr + ?Sized, R: ActionResult>(
        &mut self,
        action: Action<'_>,
        ir: &mut I,
        work: impl FnOnce(&mut Task<'_>, &mut I) -> R,
    ) -> Option<R> {
        self.advance();
        if !action.tag().may_be_in(self.shared.hooks.mask()) {
            return Some(work(self, ir));
        }
        std::hint::cold_path();
        // The copy keeps the compiler from building the action in memory before the branch.
        let action = action.with_role(action.role);
        let place = self.around.scope.child(self.state.ordinal);
        self.dispatch(&action, Kind::SMALL, &place, ir, work)
    }

    /// Runs a coarse action that cannot be skipped, such as parsing a file. It always has a frame, a trace shows it
    /// at any detail, and the addresses of its nested actions start with its own.
    pub fn phase<I: ActionIr + ?Sized, R: ActionResult>(
        &mut self,
        action: Action<'_>,
        ir: &mut I,
        work: impl FnOnce(&mut Task<'_>, &mut I) -> R,
    ) -> R {
        let place = self.next_place();
        self.require(&action, &place, ir, work)
    }

    /// Like [`phase`](Self::phase), but a gate or the controller may skip it, as they may a pass.
    pub fn optional_phase<I: ActionIr + ?Sized, R: ActionResult>(
        &mut self,
        action: Action<'_>,
        ir: &mut I,
        work: impl FnOnce(&mut Task<'_>, &mut I) -> R,
    ) -> Option<R> {
        let place = self.next_place();
        self.dispatch(&action, Kind::OPTIONAL_PHASE, &place, ir, work)
    }

    /// Tries one change to the IR, and returns `None` if it was skipped. `change` must leave valid IR.
    ///
    /// With nobody watching, this costs a branch. For totals it bumps this task's counters. Only when somebody
    /// wants the rewrite's tag is it a full action.
    #[inline(always)]
    pub fn rewrite<R: Attempt>(
        &mut self,
        rewrite: &Rewrite,
        body: &mut Body,
        op: Op,
        change: impl FnOnce(&mut Body) -> R,
    ) -> Option<R> {
        self.advance();
        let watched = self.shared.hooks.mask();
        if rewrite.tag().may_be_in(watched) {
            return self.watched_rewrite(rewrite, body, op, change);
        }
        let on_panic = NameOnPanic(&mut self.state.unwound, rewrite);
        let result = if watched & TOTALS_BIT == 0 {
            change(body)
        } else {
            self.state.tally.count(rewrite, false, || change(body))
        };
        std::mem::forget(on_panic);
        Some(result)
    }

    #[cold]
    #[inline(never)]
    fn watched_rewrite<R: Attempt>(
        &mut self,
        rewrite: &Rewrite,
        body: &mut Body,
        op: Op,
        change: impl FnOnce(&mut Body) -> R,
    ) -> Option<R> {
        let action = Action::new(rewrite.tag(), rewrite.name()).on(op).with_role(Role::Rewrite(rewrite));
        let place = self.around.scope.child(self.state.ordinal);
        self.dispatch_attempt(&action, &place, body, |task, body| {
            match task.state.hooks.value.counts_rewrites {
                true => task.state.tally.count(rewrite, true, || change(body)),
                false => change(body),
            }
        })
    }

    /// Adds to the run's output, at the same place whatever the thread count.
    pub fn emit(&mut self, message: impl Into<Message>) {
        self.sink.emit(message.into());
    }

    /// Adds to a statistic of the running pass.
    pub fn count(&mut self, statistic: Statistic, amount: u64) {
        match self.state.statistics[self.state.first_statistic..]
            .iter_mut()
            .find(|(known, _)| *known == statistic)
        {
            Some((_, total)) => *total += amount,
            None => self.state.statistics.push((statistic, amount)),
        }
    }

    /// Says whether pipelines that this task runs verify the IR after each pass that changed it. At first they do.
    pub fn set_verify_each(&mut self, verify_each: bool) {
        self.around.verify_each = verify_each;
    }

    /// The innermost frame.
    pub fn frame(&self) -> Option<&'a Frame<'a>> {
        self.around.frame
    }

    /// Long work should call this now and then.
    ///
    /// # Errors
    /// If the run was cancelled, or an earlier sibling of this task has failed.
    pub fn check_cancelled(&self) -> Result<(), Failure> {
        let cancelled = self.around.cancellation.is_some_and(Cancellation::is_cancelled)
            || self.around.sibling.is_some_and(Sibling::is_abandoned);
        if cancelled { Err(Failure::CANCELLED) } else { Ok(()) }
    }

    /// Runs `work`, and emits the diagnostic of its failure. A panic becomes an error with the action stack.
    ///
    /// # Errors
    /// If `work` fails or panics.
    pub fn contain<R>(
        &mut self,
        work: impl FnOnce(&mut Task<'_>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        result
            .unwrap_or_else(|panic| Err(self.describe_panic(&*panic).into()))
            .map_err(|failure| self.report(failure))
    }

    /// Emits the failure's diagnostic, unless that was done before.
    pub(crate) fn report(&mut self, failure: Failure) -> Failure {
        let Cause::Unreported(diagnostic) = failure.0 else { return failure };
        self.emit(diagnostic);
        Failure::REPORTED
    }

    fn describe_panic(&mut self, panic: &(dyn Any + Send)) -> Diagnostic {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let mut stack = std::mem::take(&mut self.state.unwound);
        stack.extend(self.frame().into_iter().flat_map(Frame::stack).map(dispatch::describe));
        let loc = stack.iter().map(|(loc, _)| *loc).find(|&loc| loc != Loc::UNKNOWN).unwrap_or_default();
        let error = match panic.downcast_ref::<isopass_ir::limits::Exhausted>() {
            Some(limit) => Diagnostic::error(loc, limit),
            None => Diagnostic::error(loc, format_args!("panic: {}", text.unwrap_or("no message"))),
        };
        stack
            .iter()
            .fold(error, |error, (_, frame)| error.with_note(Loc::UNKNOWN, format_args!("in {frame}")))
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.state.ordinal = self.state.ordinal.wrapping_add(1);
    }

    pub(crate) fn next_place(&mut self) -> Place<'a> {
        self.advance();
        self.around.scope.child(self.state.ordinal)
    }

    /// The address of the latest action.
    pub(crate) fn last_place(&self) -> Place<'a> {
        self.around.scope.child(self.state.ordinal)
    }

    /// The hooks as they are now.
    #[inline]
    fn hooks(&mut self) -> &LocalHooks {
        if self.shared.hooks.is_stale(&self.state.hooks) {
            self.state.hooks = Rc::new(self.shared.hooks.latest());
        }
        &self.state.hooks
    }

    pub(crate) fn may_merge_pipelines(&mut self) -> bool {
        !self.hooks().value.unmerged
    }

    /// Whether adjacent passes may run as one action, because no hook asks for [whole passes](crate::Interest::whole_passes).
    pub fn may_merge_passes(&mut self) -> bool {
        !self.hooks().value.whole_passes
    }

    /// This task for a shorter time. If `symbols` are given, the passes that it runs get them as their
    /// [outer symbols](crate::PassCx::outer_symbols): a pass that runs pipelines on functions by itself needs that.
    pub fn lend<'b>(&'b mut self, symbols: Option<&'b OuterSymbols>) -> Task<'b> {
        let around = Around { symbols: symbols.or(self.around.symbols), ..self.around };
        Task { shared: self.shared, state: self.state, sink: self.sink, around }
    }

    /// What [`PassCx::outer_symbols`](crate::PassCx::outer_symbols) gives, for code that has only the task.
    pub fn outer_symbols(&self) -> Option<&'a OuterSymbols> {
        self.around.symbols
    }

    pub(crate) fn verifies_each(&self) -> bool {
        self.around.verify_each
    }
}

/// Puts a rewrite that has no frame on the stack that a panic reports.
struct NameOnPanic<'a>(&'a mut Unwound, &'a Rewrite);

impl Drop for NameOnPanic<'_> {
    #[cold]
    fn drop(&mut self) {
        self.0.push((Loc::UNKNOWN, format!("`{}` {}", self.1.tag(), self.1.name())));
    }
}
