//! Attaches the hooks that the debugging flags ask for. None of this runs unless one of them is given.

mod bisect;
mod flags;
mod judge;
mod prompt;
mod reduce;
mod reports;
mod reproducers;
mod roundtrip;
mod time_limit;

use std::cell::Cell;
use std::sync::Arc;

use super::args::Args;
use super::console::Console;
use super::delegate::Delegate;
use super::input::Input;
use super::interrupts::Interrupts;
use super::{Error, Host, Tool};
use crate::ir::Body;
use crate::ir::text::Parsed;
use crate::observers::{ApplyUntil, DebugCounters};
use crate::runtime::{Cancellation, Failure, Pipeline, Runtime, Sink, Task};
pub(super) use flags::DebugArgs;
use prompt::Debugger;
use reports::Reports;
use reproducers::Reproducers;
use time_limit::TimeLimit;

/// Runs the pipeline, some of whose passes may go to a delegate.
pub(super) type Runner<'a> = &'a mut dyn FnMut(&mut Task<'_>, &mut Body) -> Result<(), Failure>;

/// What the hooks are attached to.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a, 'h> {
    pub(super) tool: &'a Tool,
    pub(super) host: &'a Host<'h>,
    pub(super) args: &'a Args,
    pub(super) runtime: &'a Runtime,
    pub(super) cancellation: &'a Cancellation,
}

pub(super) struct Debugging<'a, 'h> {
    setting: Setting<'a, 'h>,
    flags: &'a DebugArgs,
    counters: Option<Arc<DebugCounters>>,
    until: Option<Arc<ApplyUntil>>,
    /// Whether a pipeline has run to its end, and so has met every address that it has.
    has_completed: Cell<bool>,
    reports: Reports<'a>,
    reproducers: Reproducers<'a, 'h>,
    debugger: Option<Debugger>,
    time_limit: Option<TimeLimit>,
}

impl<'a, 'h> Debugging<'a, 'h> {
    pub(super) fn start(
        flags: &'a DebugArgs,
        setting: Setting<'a, 'h>,
        interrupts: &mut Interrupts,
    ) -> Result<Self, Error> {
        let counters = match flags.mlir_debug_counter.join(",").parse::<DebugCounters>() {
            Ok(counters) => (!flags.mlir_debug_counter.is_empty()).then(|| Arc::new(counters)),
            Err(error) => return Err(Error::Message(error.to_string())),
        };
        if let Some(counters) = &counters {
            setting.runtime.add_gate(counters.clone());
        }
        let until = flags
            .apply_until
            .clone()
            .map(|last| Arc::new(ApplyUntil::new(last).keeping(flags.always_run.clone())));
        if let Some(until) = &until {
            setting.runtime.add_gate(until.clone());
        }
        Ok(Self {
            setting,
            flags,
            counters,
            until,
            has_completed: Cell::new(false),
            reproducers: Reproducers::start(&flags.reproducers, setting)?,
            debugger: flags
                .wants_prompt()
                .then(|| Debugger::start(flags, setting, interrupts))
                .transpose()?,
            reports: Reports::start(flags, setting, interrupts)?,
            time_limit: flags
                .time_limit
                .map(|limit| TimeLimit::start(limit, setting, interrupts))
                .transpose()?,
        })
    }

    /// Checks the valid input. Gives the pipeline that it stores, if that is to run, and whether that verifies.
    pub(super) fn prepare(&self, parsed: &mut Parsed) -> Result<Option<(Pipeline, bool)>, Failure> {
        if self.flags.verify_roundtrip {
            roundtrip::check(parsed, self.setting.args.allow_unregistered_dialect)?;
        }
        self.reproducers.stored_pipeline(parsed)
    }

    pub(super) fn run_pipeline(
        &self,
        task: &mut Task<'_>,
        (pipeline, verify_each): (&Pipeline, bool),
        parsed: &mut Parsed,
        run: Runner<'_>,
    ) -> Result<(), Failure> {
        self.debugger.iter().for_each(|debugger| debugger.listen_to(&mut parsed.body));
        self.reports.before_pipeline(task, &mut parsed.body);
        let result = self.reproducers.run(task, pipeline, verify_each, parsed, run);
        self.reports.after_pipeline(task, pipeline, &parsed.body);
        result.and_then(|()| task.check_cancelled()).inspect(|()| self.has_completed.set(true))
    }

    /// Bisects or reduces. `compile` gives the output for the whole input.
    pub(super) fn search(
        &self,
        command: &str,
        (input, pipeline): (&Input, &Pipeline),
        delegate: Option<&Arc<Delegate>>,
        console: &mut Console<'_, '_>,
        interrupts: &mut Interrupts,
        compile: impl Fn(&mut dyn Sink) -> Option<Vec<u8>>,
    ) -> Result<(), Error> {
        match self.flags.reduce {
            Some(_) => self.reduce(command, (input, pipeline), delegate, console, interrupts),
            None => self.bisect(command, delegate.map(Arc::as_ref), console, interrupts, compile),
        }
    }

    pub(super) fn finish(self, console: &mut Console<'_, '_>) -> Result<(), Error> {
        let in_time = self.time_limit.map_or(Ok(()), TimeLimit::finish);
        let debugged = self.debugger.map_or(Ok(()), |debugger| debugger.finish(console));
        if self.flags.mlir_print_debug_counter {
            console.eprint(&self.counters.unwrap_or_default().to_string());
        }
        if let Some((until, address)) = self.until.zip(self.flags.apply_until.as_ref())
            && self.has_completed.get()
            && !until.was_reached()
        {
            console.warn(&format!(
                "--apply-until: no action has the address {address}; is it from another input or pipeline?"
            ));
        }
        in_time.and(debugged).and(self.reports.finish(self.setting, console))
    }
}

impl DebugArgs {
    /// The command of `--bisect` or `--reduce`. With one, the run is a search, which writes its own answer.
    pub(super) fn bisect_command(&self) -> Option<&str> {
        self.bisect.as_deref().or(self.reduce.as_deref())
    }

    pub(super) fn replays(&self) -> bool {
        self.reproducers.run_reproducer
    }

    pub(super) fn crash_reproducer(&self) -> Option<&std::path::Path> {
        self.reproducers.mlir_pass_pipeline_crash_reproducer.as_deref()
    }

    /// Whether the terminal is used in a way that a progress bar would disturb.
    pub(super) fn talks_during_run(&self) -> bool {
        self.wants_prompt() || self.bisect_command().is_some()
    }

    fn wants_prompt(&self) -> bool {
        self.debug || !self.breakpoints.is_empty() || self.debug_script.is_some()
    }
}
