//! Where the prompt's commands come from.

use std::io::{self, IsTerminal};
use std::path::Path;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Editor};

use super::commands::COMMANDS;
use super::{Dialogue, PROMPT};
use crate::opt::Error;
use crate::opt::debugging::Setting;
use crate::opt::interrupts::Interrupts;

/// Blank lines are passed over, so CRLF needs no case of its own.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub(super) enum Lines {
    Script(std::vec::IntoIter<String>),
    /// The commands that came with the latest line feed, last first.
    Pipe(Vec<String>),
    Terminal(Box<Editor<Words, DefaultHistory>>),
}

/// The whole lines that the tab key completes to.
pub(super) struct Words(Vec<String>);

impl Lines {
    pub(super) fn open(
        script: Option<&Path>,
        setting: Setting<'_, '_>,
        interrupts: &mut Interrupts,
    ) -> Result<Self, Error> {
        if let Some(path) = script {
            let text = std::fs::read_to_string(path).map_err(|error| Error::file("read", path, &error))?;
            let lines: Vec<_> =
                text.trim_start_matches('\u{feff}').split(LINE_ENDS).map(String::from).collect();
            return Ok(Self::Script(lines.into_iter()));
        }
        let (stdin_is_input, is_typed) = (setting.args.input == Path::new("-"), io::stdin().is_terminal());
        if !setting.host.owns_process || stdin_is_input && !io::stderr().is_terminal() {
            return Err(Error::Message(
                "the prompt has no terminal to read from; give --debug-script=FILE".into(),
            ));
        }
        if !(stdin_is_input || is_typed && io::stderr().is_terminal()) {
            return Ok(Self::Pipe(Vec::new()));
        }
        // The editor turns echo off while it waits, and a time limit or a signal may end the process then.
        #[cfg(unix)]
        if let Ok(mode) = rustix::termios::tcgetattr(io::stderr()) {
            let now = rustix::termios::OptionalActions::Now;
            interrupts.on_signal(move || _ = rustix::termios::tcsetattr(io::stderr(), now, &mode));
        }
        let behavior = if is_typed { Behavior::Stdio } else { Behavior::PreferTerm };
        let config = Config::builder().behavior(behavior).auto_add_history(true);
        let editor = Editor::with_config(config.completion_type(CompletionType::List).build());
        let mut editor =
            editor.map_err(|error| Error::Message(format!("cannot use the terminal: {error}")))?;
        editor.set_helper(Some(Words::new(setting)));
        Ok(Self::Terminal(Box::new(editor)))
    }

    pub(super) fn is_interactive(&self) -> bool {
        matches!(self, Self::Terminal(_))
    }

    /// The next command. One that nobody typed is shown after the prompt, as if they had.
    pub(super) fn next(&mut self, dialogue: &Dialogue) -> Option<String> {
        loop {
            let line = match self {
                Self::Script(lines) => lines.next()?,
                Self::Pipe(waiting) => {
                    if waiting.is_empty() {
                        let text = io::stdin().lines().next()?.ok()?;
                        waiting
                            .extend(text.trim_start_matches('\u{feff}').rsplit(LINE_ENDS).map(String::from));
                    }
                    waiting.pop()?
                }
                Self::Terminal(editor) => match on_stderr(|| editor.readline(PROMPT)) {
                    Err(ReadlineError::Interrupted) => continue,
                    line => line.ok()?,
                },
            };
            let line = line.trim();
            if !line.is_empty() && !line.starts_with('#') {
                if !self.is_interactive() {
                    dialogue.say(&format!("{PROMPT}{line}\n"));
                }
                return Some(line.into());
            }
        }
    }
}

/// The editor draws on the standard output, which is for the IR. The lock keeps other threads from printing meanwhile.
#[cfg(unix)]
fn on_stderr(read: impl FnOnce() -> rustyline::Result<String>) -> rustyline::Result<String> {
    use std::io::Write;
    use std::os::fd::AsFd;

    let mut stdout = io::stdout().lock();
    stdout.flush()?;
    let original = stdout.as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr()).map_err(io::Error::from)?;
    let line = read();
    rustix::stdio::dup2_stdout(original).map_err(io::Error::from)?;
    line
}

#[cfg(not(unix))]
fn on_stderr(read: impl FnOnce() -> rustyline::Result<String>) -> rustyline::Result<String> {
    read()
}

impl Words {
    fn new(Setting { tool, args, .. }: Setting<'_, '_>) -> Self {
        let mut lines: Vec<String> = COMMANDS.iter().map(|(name, ..)| (*name).into()).collect();
        lines.extend(["op", "parent", "function"].map(|what| format!("print {what}")));
        lines.extend(["break", "watch"].map(|command| format!("{command} {}:", args.input.display())));
        lines.extend(["symbol", "address"].map(|kind| format!("break {kind}:")));
        lines.extend(tool.passes.tags().iter().map(|tag| format!("break tag:{tag}")));
        lines.extend(tool.passes.iter().map(|pass| format!("break pass:{}", pass.name())));
        let patterns = tool.ctx.registered_ops().flat_map(|info| info.patterns());
        lines.extend(patterns.map(|pattern| format!("break pattern:{}", pattern.name())));
        lines.sort_unstable();
        Self(lines)
    }
}

impl Completer for Words {
    type Candidate = String;

    /// Completes up to the next space or colon, so that the choices stay few.
    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..at];
        let start = typed.rfind([' ', ':']).map_or(0, |index| index + 1);
        let rests = self.0.iter().filter(|line| line.starts_with(typed)).map(|line| &line[start..]);
        let words = rests.filter_map(|rest| rest.split_inclusive(':').next()?.split(' ').next());
        let mut words: Vec<String> = words.map(Into::into).collect();
        words.dedup();
        Ok((start, words))
    }
}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Words {}

impl rustyline::validate::Validator for Words {}

impl rustyline::Helper for Words {}
