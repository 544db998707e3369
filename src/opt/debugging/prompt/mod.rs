//! `--debug`: a controller that asks the user what to do at each stop.

mod commands;
mod lines;

use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{DebugArgs, Setting};
use crate::ir::Body;
use crate::observers::{LastChange, OpenActions, Watchpoints};
use crate::opt::Error;
use crate::opt::console::Console;
use crate::opt::interrupts::Interrupts;
use crate::runtime::{
    Breakpoint, BreakpointManager, BreakpointSpec, Breakpoints, Cancellation, Control, Controller, Event,
    Frame, Interest, Observer, Outcome, Tag,
};
use commands::{Reply, Stop};
use lines::Lines;

const PROMPT: &str = "(isopass) ";

/// What the run keeps of the prompt, once the runtime has it.
pub(super) struct Debugger {
    watchpoints: Arc<Watchpoints>,
    dialogue: Arc<Dialogue>,
}

/// The controller, which runs on the thread of the stopped task.
struct Prompt {
    lines: Lines,
    dialogue: Arc<Dialogue>,
    breakpoints: Arc<Breakpoints>,
    watchpoints: Arc<Watchpoints>,
    /// Breakpoints and watchpoints by their numbers, less one.
    numbered: Vec<Option<Breakpoint>>,
    entry: Breakpoint,
    last_change: Arc<LastChange>,
    open: Arc<OpenActions>,
    cancellation: Cancellation,
}

struct Dialogue {
    /// Inside another program the error stream cannot be reached from a worker, so the text waits here.
    held: Option<Mutex<String>>,
    has_quit: Mutex<bool>,
}

/// Stops once the input is verified.
struct Entry(Breakpoint);

/// Makes a script meet the same stops in every run.
struct InOrder;

impl Debugger {
    pub(super) fn start(
        flags: &DebugArgs,
        setting: Setting<'_, '_>,
        interrupts: &mut Interrupts,
    ) -> Result<Self, Error> {
        let Setting { runtime, host, .. } = setting;
        let held = (!host.owns_process).then(Mutex::default);
        let (dialogue, watchpoints) =
            (Arc::new(Dialogue { held, has_quit: false.into() }), Watchpoints::stopping(runtime));
        let mut prompt = Prompt {
            lines: Lines::open(flags.debug_script.as_deref(), setting, interrupts)?,
            dialogue: Arc::clone(&dialogue),
            breakpoints: Arc::default(),
            watchpoints: Arc::clone(&watchpoints),
            numbered: Vec::new(),
            entry: Breakpoint::new("the pipeline is about to start"),
            last_change: Arc::default(),
            open: Arc::new(OpenActions::new(Interest::none().with_phases())),
            cancellation: setting.cancellation.clone(),
        };
        prompt.entry.set_enabled(flags.breakpoints.is_empty());
        for spec in &flags.breakpoints {
            prompt.number(prompt.breakpoints.add(spec.clone()));
            if let BreakpointSpec::Pass(name) = spec
                && setting.args.delegation.delegate_to.is_none()
                && setting.tool.passes.get(name).is_none()
                && !name.contains(['(', ','])
            {
                dialogue.say(&format!(
                    "warning: there is no pass '{name}' to stop at; --list-passes names them\n"
                ));
            }
        }
        if !prompt.lines.is_interactive() {
            runtime.add_observer(Arc::new(InOrder));
        }
        runtime.add_observer(prompt.last_change.clone());
        runtime.add_observer(prompt.open.clone());
        runtime.add_breakpoints(prompt.breakpoints.clone());
        runtime.add_breakpoints(Arc::new(Entry(prompt.entry.clone())));
        runtime.set_controller(prompt);
        Ok(Self { watchpoints, dialogue })
    }

    pub(super) fn listen_to(&self, body: &mut Body) {
        self.watchpoints.listen_to(body);
    }

    pub(super) fn finish(self, console: &mut Console<'_, '_>) -> Result<(), Error> {
        self.dialogue.held.iter().for_each(|held| console.eprint(&held.lock()));
        match *self.dialogue.has_quit.lock() {
            true => Err(Error::Message("the run was ended at the prompt".into())),
            false => Ok(()),
        }
    }
}

impl Controller for Prompt {
    fn stopped(&mut self, event: &mut Event<'_>, outcome: Option<&Outcome<'_>>) -> Control {
        let stop = Stop { frame: event.frame(), body: event.body(), outcome };
        self.dialogue.say(&self.announcement(stop));
        self.entry.set_enabled(false);
        if outcome.is_none() {
            self.last_change.follow_next();
        }
        while let Some(line) = self.lines.next(&self.dialogue) {
            match self.obey(&line, stop).unwrap_or_else(|error| Reply::Text(format!("error: {error}\n"))) {
                Reply::Text(text) => self.dialogue.say(&text),
                Reply::Resume(control) => return control,
                Reply::Quit => {
                    *self.dialogue.has_quit.lock() = true;
                    self.cancellation.cancel();
                    break;
                }
            }
        }
        // With no more commands to come, nothing stops again.
        self.numbered.iter().flatten().for_each(|breakpoint| breakpoint.set_enabled(false));
        Control::Apply
    }
}

impl Prompt {
    fn announcement(&self, Stop { frame, body, outcome }: Stop<'_>) -> String {
        let breakpoint = outcome.map_or(frame.breakpoint(), Outcome::breakpoint);
        if breakpoint == Some(&self.entry) {
            return format!("Stopped: {}. Type help for the commands.\n", self.entry);
        }
        let when = if outcome.is_some() { "after" } else { "before" };
        let mut text = format!("Stopped {when} {frame}\n  address {}\n", frame.address());
        if let Some(number) = breakpoint.and_then(|breakpoint| self.number_of(breakpoint)) {
            text += &format!("  breakpoint {}", self.listing(number));
        }
        if let Some(outcome) = outcome {
            text += &match outcome.miss_reason() {
                _ if outcome.failed() => "  it failed\n".into(),
                _ if outcome.changed() => "  it changed the IR\n".into(),
                Some(reason) => format!("  it did not apply: {reason}\n"),
                None => "  it changed nothing\n".into(),
            };
            text.extend(
                self.watchpoints.latest_edits().iter().map(|edit| format!("  {}\n", edit.describe(body))),
            );
        }
        text
    }

    fn number_of(&self, breakpoint: &Breakpoint) -> Option<usize> {
        self.numbered.iter().position(|known| known.as_ref() == Some(breakpoint)).map(|index| index + 1)
    }

    fn number(&mut self, breakpoint: Breakpoint) -> usize {
        self.number_of(&breakpoint).unwrap_or_else(|| {
            self.numbered.push(Some(breakpoint));
            self.numbered.len()
        })
    }

    /// A breakpoint's line in the list, unless it was deleted.
    fn listing(&self, number: usize) -> String {
        let line =
            |it: &Breakpoint| format!("{number}: {it}{}\n", if it.is_enabled() { "" } else { " (disabled)" });
        self.numbered[number - 1].as_ref().map(line).unwrap_or_default()
    }
}

impl Dialogue {
    fn say(&self, text: &str) {
        match &self.held {
            Some(held) => held.lock().push_str(text),
            None => _ = std::io::stderr().write_all(text.as_bytes()),
        }
    }
}

impl BreakpointManager for Entry {
    fn interest(&self) -> Interest {
        Interest::none().with_tag(Tag::VERIFY)
    }

    fn find(&self, _: &Frame<'_>, _: Option<&Body>) -> Option<Breakpoint> {
        None
    }

    fn find_after(&self, frame: &Frame<'_>) -> Option<Breakpoint> {
        (frame.depth() == 0).then(|| self.0.clone())
    }
}

impl Observer for InOrder {
    fn interest(&self) -> Interest {
        Interest::none().in_order()
    }
}
