//! The traits through which code watches and steers actions.

use isopass_ir::Body;

use crate::action::{Frame, RewriteTotal, TOTALS_BIT, Tag};
use crate::task::Tally;
use crate::{Breakpoint, Message, Sink, Statistic};

/// Hears of actions. Its methods run on the thread that runs the action, so several run at once.
pub trait Observer: Send + Sync {
    /// What it wants to hear of. It is asked once, when the observer is attached.
    fn interest(&self) -> Interest {
        Interest::all()
    }

    /// Runs before an action, once the gates and the controller have decided whether it will run.
    fn before_execute(&self, _event: &mut Event<'_>, _will_execute: bool) {}

    /// Runs after each action that `before_execute` said would run: also if it failed or panicked, and also if
    /// the observer was detached meanwhile. It does not run for a skipped action.
    fn after_execute(&self, _event: &mut Event<'_>, _outcome: &Outcome<'_>) {}
}

/// Skips actions by a rule, as debug counters and bisection do. It runs on the action's thread.
pub trait Gate: Send + Sync {
    /// What it wants to decide. It is asked once, when the gate is attached.
    fn interest(&self) -> Interest {
        Interest::all()
    }

    /// Whether the action may run. Every gate is asked, about skippable actions only. The controller does not
    /// stop at an action that a gate refused.
    fn allows(&self, frame: &Frame<'_>) -> bool;
}

/// Decides what happens where execution stops: at a breakpoint, or after a step.
///
/// It runs on the stopped task's thread. One task is stopped at a time, and while a task steps, others that reach
/// a breakpoint wait. So it must not run actions on the same runtime, nor wait for other tasks.
pub trait Controller: Send {
    /// Says how to go on. `outcome` is `None` before the action. After it, the answer only sets the next stop.
    fn stopped(&mut self, event: &mut Event<'_>, outcome: Option<&Outcome<'_>>) -> Control;
}

impl<F: FnMut(&mut Event<'_>, Option<&Outcome<'_>>) -> Control + Send> Controller for F {
    fn stopped(&mut self, event: &mut Event<'_>, outcome: Option<&Outcome<'_>>) -> Control {
        self(event, outcome)
    }
}

/// A [`Controller`]'s answer. Each replaces the task's pending step.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Control {
    /// Runs the action, and goes on to the next breakpoint.
    Apply,
    /// Leaves the action out, if it [can be skipped](Frame::is_skippable), and goes on to the next breakpoint.
    Skip,
    /// Stops before the first nested action, or after this one if it has none.
    Step,
    /// Stops after this action.
    Next,
    /// Stops after the parent action.
    Finish,
}

/// Which actions a hook wants, and what it needs from the scheduler.
#[derive(Clone, Debug, Default)]
pub struct Interest {
    every_tag: bool,
    tags: Vec<(u64, Box<str>)>,
    every_phase: bool,
    /// The bits of `tags`, and `TOTALS_BIT`.
    mask: u64,
    pub(crate) in_order: bool,
    pub(crate) whole_passes: bool,
    pub(crate) unmerged: bool,
}

impl Interest {
    /// Every action.
    pub fn all() -> Self {
        Self { every_tag: true, mask: !TOTALS_BIT, ..Self::default() }
    }

    /// No action.
    pub fn none() -> Self {
        Self::default()
    }

    /// Adds the actions with this tag.
    #[must_use]
    pub fn with_tag(mut self, tag: Tag<'_>) -> Self {
        self.mask |= tag.bits();
        self.tags.push((tag.bits(), tag.name().into()));
        self
    }

    /// Adds the coarse actions of any tag: [phases](crate::Task::phase), passes, analyses and tasks.
    #[must_use]
    pub fn with_phases(self) -> Self {
        Self { every_phase: true, ..self }
    }

    /// Has rewrites counted, for [`Outcome::rewrites`]. That costs far less than watching them.
    #[must_use]
    pub fn with_rewrite_totals(mut self) -> Self {
        self.mask |= TOTALS_BIT;
        self
    }

    /// Has the tasks of each fan-out run one after another, in order.
    #[must_use]
    pub fn in_order(self) -> Self {
        Self { in_order: true, ..self }
    }

    /// Has each body-local pass finish on its whole anchor before the next pass begins, so that the IR between
    /// two passes exists and a pass can be skipped as a whole.
    #[must_use]
    pub fn whole_passes(self) -> Self {
        Self { whole_passes: true, ..self }
    }

    /// Has each step of a pipeline finish before the next begins: adjacent nested pipelines and body-local passes
    /// are not merged. Together with `in_order`, actions then run in the order of their addresses.
    #[must_use]
    pub fn unmerged(self) -> Self {
        Self { whole_passes: true, unmerged: true, ..self }
    }

    pub(crate) fn mask(&self) -> u64 {
        self.mask
    }

    #[inline]
    pub(crate) fn covers(&self, tag: Tag<'_>, is_phase: bool) -> bool {
        self.every_tag
            || is_phase && self.every_phase
            || self.tags.iter().any(|(bits, name)| *bits == tag.bits() && **name == *tag.name())
    }
}

/// An action that is about to run or has just run, with its IR.
pub struct Event<'a> {
    pub(crate) frame: &'a Frame<'a>,
    pub(crate) body: Option<&'a Body>,
    pub(crate) sink: &'a mut dyn Sink,
}

impl<'a> Event<'a> {
    /// The action's frame.
    #[inline]
    pub fn frame(&self) -> &'a Frame<'a> {
        self.frame
    }

    /// The body that the action works on. After a failure or a panic it may not be valid IR.
    #[inline]
    pub fn body(&self) -> Option<&'a Body> {
        self.body
    }

    /// Adds to the run's output, at the same place whatever the thread count.
    pub fn emit(&mut self, message: impl Into<Message>) {
        self.sink.emit(message.into());
    }
}

/// How an action ended.
pub struct Outcome<'a> {
    pub(crate) failed: bool,
    pub(crate) panicked: bool,
    pub(crate) changed: bool,
    pub(crate) miss_reason: Option<&'a str>,
    pub(crate) tally: Option<&'a Tally>,
    pub(crate) statistics: &'a [(Statistic, u64)],
    pub(crate) breakpoint: Option<&'a Breakpoint>,
}

impl<'a> Outcome<'a> {
    /// Whether it returned a failure or panicked.
    #[inline]
    pub fn failed(&self) -> bool {
        self.failed
    }

    /// Whether it panicked.
    pub fn panicked(&self) -> bool {
        self.panicked
    }

    /// For a rewrite, whether it hit. For other actions, whether the lent body changed.
    #[inline]
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// The breakpoint that [stops after](crate::BreakpointManager::find_after) the action.
    pub fn breakpoint(&self) -> Option<&'a Breakpoint> {
        self.breakpoint
    }

    /// Why a rewrite missed, if it said.
    pub fn miss_reason(&self) -> Option<&'a str> {
        self.miss_reason
    }

    /// For a pass or another phase: the rewrites that it tried, outside nested phases. They are only counted
    /// while some hook [asks for them](Interest::with_rewrite_totals).
    pub fn rewrites(&self) -> impl Iterator<Item = RewriteTotal<'a>> {
        self.tally.into_iter().flat_map(Tally::totals)
    }

    /// For a pass or a part of one: what it added to its statistics, outside nested phases.
    pub fn statistics(&self) -> &'a [(Statistic, u64)] {
        self.statistics
    }
}
