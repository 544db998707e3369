//! Runs an action that has a frame: breakpoints, gates, the controller and the observers.

use std::any::Any;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::OnceLock;

use isopass_ir::{Body, Loc, Op};

use super::{Around, Task};
use crate::action::{Place, Role, TaskOrigin};
use crate::execution::Hooks;
use crate::{Action, ActionIr, ActionResult, Attempt, Event, Frame, Observer, Outcome, Subject};

/// How an action is run.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    is_phase: bool,
    skippable: bool,
    task: Option<TaskOrigin>,
}

impl Kind {
    pub(crate) const SMALL: Self = Self { is_phase: false, skippable: true, task: None };
    pub(crate) const PHASE: Self = Self { is_phase: true, skippable: false, task: None };
    pub(crate) const OPTIONAL_PHASE: Self = Self { is_phase: true, skippable: true, task: None };

    /// The same, for a task of a fan-out.
    pub(crate) fn as_task(self, stub: Option<Op>) -> Self {
        Self { task: Some(TaskOrigin { stub }), ..self }
    }
}

pub(super) type Panic = Box<dyn Any + Send>;

/// An action's work, with its types erased so that the dispatcher is compiled once.
trait Work {
    fn body(&self) -> Option<&Body>;
    fn run(&mut self, task: &mut Task<'_>);
    fn verdict(&self) -> Option<Verdict<'_>>;
}

enum Verdict<'a> {
    Returned { failed: bool },
    Attempted { hit: bool, miss_reason: Option<&'a str> },
}

struct Closure<'a, I: ?Sized, F, R> {
    ir: &'a mut I,
    work: Option<F>,
    result: Option<R>,
    judge: fn(&R) -> Verdict<'_>,
}

impl<I: ActionIr + ?Sized, F: FnOnce(&mut Task<'_>, &mut I) -> R, R> Work for Closure<'_, I, F, R> {
    fn body(&self) -> Option<&Body> {
        self.ir.body()
    }

    fn run(&mut self, task: &mut Task<'_>) {
        self.result = self.work.take().map(|work| work(task, self.ir));
    }

    fn verdict(&self) -> Option<Verdict<'_>> {
        self.result.as_ref().map(self.judge)
    }
}

impl Task<'_> {
    #[inline(never)]
    pub(crate) fn dispatch<I: ActionIr + ?Sized, R: ActionResult>(
        &mut self,
        action: &Action<'_>,
        kind: Kind,
        place: &Place<'_>,
        ir: &mut I,
        work: impl FnOnce(&mut Task<'_>, &mut I) -> R,
    ) -> Option<R> {
        let judge: fn(&R) -> Verdict<'_> = |result| Verdict::Returned { failed: result.is_failure() };
        let mut closure = Closure { ir, work: Some(work), result: None, judge };
        self.run_framed(action, kind, place, &mut closure);
        closure.result
    }

    pub(super) fn dispatch_attempt<R: Attempt>(
        &mut self,
        action: &Action<'_>,
        place: &Place<'_>,
        ir: &mut Body,
        work: impl FnOnce(&mut Task<'_>, &mut Body) -> R,
    ) -> Option<R> {
        let judge: fn(&R) -> Verdict<'_> =
            |result| Verdict::Attempted { hit: result.is_hit(), miss_reason: result.miss_reason() };
        let mut closure = Closure { ir, work: Some(work), result: None, judge };
        self.run_framed(action, Kind::SMALL, place, &mut closure);
        closure.result
    }

    /// Runs a phase that cannot be skipped, at a given address.
    pub(crate) fn require<I: ActionIr + ?Sized, R: ActionResult>(
        &mut self,
        action: &Action<'_>,
        place: &Place<'_>,
        ir: &mut I,
        work: impl FnOnce(&mut Task<'_>, &mut I) -> R,
    ) -> R {
        self.dispatch(action, Kind::PHASE, place, ir, work).expect("a phase is never skipped")
    }

    fn run_framed(&mut self, action: &Action<'_>, kind: Kind, place: &Place<'_>, work: &mut dyn Work) {
        let edition = Rc::clone(self.hooks());
        let hooks = &edition.value;
        let body = work.body();
        let other_ctx = body.map(Body::ctx).filter(|&ctx| Some(ctx) != self.around.ctx).cloned();
        let parent = self.around.frame;
        let mut subject = match (action.role, body.zip(action.op())) {
            (Role::About(subject), _) => *subject,
            (_, Some((body, op))) => Subject::of(body, op),
            _ => Subject::default(),
        };
        if subject.symbol.is_none() {
            subject.symbol = parent.filter(|_| other_ctx.is_none()).and_then(|parent| parent.subject.symbol);
            if let Some((body, op)) =
                body.zip(action.op()).filter(|_| subject.symbol.is_none() || kind.is_phase)
            {
                subject.symbol = body.nearest_symbol(op).or(subject.symbol);
            }
        }
        let mut frame = Frame {
            action,
            parent,
            depth: parent.map_or(0, |parent| parent.depth + 1),
            place,
            ctx: other_ctx.as_ref().or(self.around.ctx),
            subject,
            breakpoint: None,
            skippable: kind.skippable,
            task: kind.task,
            fan_out_id: OnceLock::new(),
            fan_out_size: Default::default(),
        };
        let managers =
            hooks.managers.iter().filter(|manager| manager.interest.covers(action.tag(), kind.is_phase));
        let breakpoint =
            managers.filter_map(|manager| manager.hook.find(&frame, body)).find(|hit| hit.is_enabled());
        frame.breakpoint = breakpoint;

        let will_execute = self.decide(hooks, &frame, kind, body);
        let event = &mut Event { frame: &frame, body, sink: self.sink };
        let mut panic =
            notify(hooks, kind, event, |observer, event| observer.before_execute(event, will_execute));
        if will_execute {
            panic = self.execute_and_report(hooks, &frame, kind, work, panic);
        }
        if let Some(panic) = panic {
            self.state.unwound.push(describe(&frame));
            resume_unwind(panic);
        }
    }

    fn decide(&mut self, hooks: &Hooks, frame: &Frame<'_>, kind: Kind, body: Option<&Body>) -> bool {
        let gates = hooks.gates.iter().filter(|gate| gate.interest.covers(frame.action.tag(), kind.is_phase));
        if kind.skippable && gates.filter(|gate| !gate.hook.allows(frame)).count() > 0 {
            return false;
        }
        let Some(controller) = &hooks.controller else { return true };
        let event = &mut Event { frame, body, sink: self.sink };
        self.state.stepping.stop(&controller.hook, event, None) || !kind.skippable
    }

    /// Runs the work, unless an observer has panicked, and tells the observers and the controller how it ended.
    fn execute_and_report(
        &mut self,
        hooks: &Hooks,
        frame: &Frame<'_>,
        kind: Kind,
        work: &mut dyn Work,
        mut panic: Option<Panic>,
    ) -> Option<Panic> {
        let is_observed = !hooks.observers.is_empty() || hooks.controller.is_some();
        let measures = is_observed && frame.action.rewrite().is_none();
        let changes = |work: &dyn Work| work.body().filter(|_| measures).map(Body::changes);
        let changes_before = changes(work);
        let outer = kind.is_phase.then(|| {
            let tally = (!self.state.tally.is_empty()).then(|| Box::new(mem::take(&mut self.state.tally)));
            let first_statistic = mem::replace(&mut self.state.first_statistic, self.state.statistics.len());
            (mem::take(&mut self.state.ordinal), tally, first_statistic)
        });
        if panic.is_none() {
            let scope = if kind.is_phase { frame.place } else { self.around.scope };
            let around = Around { frame: Some(frame), scope, ctx: frame.ctx, ..self.around };
            let mut task = Task { shared: self.shared, state: self.state, sink: self.sink, around };
            panic = catch_unwind(AssertUnwindSafe(|| work.run(&mut task))).err();
        }
        if is_observed {
            let (failed, changed, miss_reason) = match work.verdict() {
                Some(Verdict::Attempted { hit, miss_reason }) => (false, hit, miss_reason),
                Some(Verdict::Returned { failed }) => (failed, changes(work) != changes_before, None),
                None => (true, changes(work) != changes_before, None),
            };
            let tally = kind.is_phase.then_some(&self.state.tally);
            let statistics =
                if kind.is_phase { &self.state.statistics[self.state.first_statistic..] } else { &[] };
            let watchpoint = hooks.controller.as_ref().and_then(|_| {
                let managers = hooks.managers.iter();
                let managers = managers.filter(|it| it.interest.covers(frame.action.tag(), kind.is_phase));
                managers.filter_map(|manager| manager.hook.find_after(frame)).find(|hit| hit.is_enabled())
            });
            let (panicked, breakpoint) = (panic.is_some(), watchpoint.as_ref());
            let outcome = Outcome { failed, panicked, changed, miss_reason, tally, statistics, breakpoint };
            let event = &mut Event { frame, body: work.body(), sink: self.sink };
            panic = panic
                .or(notify(hooks, kind, event, |observer, event| observer.after_execute(event, &outcome)));
            if let Some(controller) = &hooks.controller {
                self.state.stepping.stop(&controller.hook, event, Some(&outcome));
            }
        }
        if let Some((ordinal, tally, first_statistic)) = outer {
            self.state.ordinal = ordinal;
            self.state.statistics.truncate(mem::replace(&mut self.state.first_statistic, first_statistic));
            match tally {
                Some(tally) => self.state.tally = *tally,
                None => self.state.tally.reset(),
            }
        }
        panic
    }
}

/// Calls each interested observer, even if one before it panics, and returns the first panic.
#[inline]
fn notify(
    hooks: &Hooks,
    kind: Kind,
    event: &mut Event<'_>,
    call: impl Fn(&dyn Observer, &mut Event<'_>),
) -> Option<Panic> {
    let tag = event.frame.action.tag();
    let observers = hooks.observers.iter().filter(|observer| observer.interest.covers(tag, kind.is_phase));
    observers.fold(None, |panic, observer| {
        panic.or(catch_unwind(AssertUnwindSafe(|| call(&*observer.hook, event))).err())
    })
}

pub(super) fn describe(frame: &Frame<'_>) -> (Loc, String) {
    (frame.subject.loc, frame.to_string())
}
