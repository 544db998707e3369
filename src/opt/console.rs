//! Shows a run's messages.

use std::io::Write;
use std::path::PathBuf;

use super::progress::Progress;
use super::{Error, Host, Tool};
use crate::ir::{Diagnostic, Severity, Sources};
use crate::runtime::{Message, Sink};

pub(super) struct Console<'a, 'h> {
    tool: &'a Tool,
    host: &'a Host<'h>,
    stderr: &'a mut dyn Write,
    pub(super) colour: bool,
    sources: Sources<'static>,
    /// A file whose text was not kept, to read again when a diagnostic first needs it.
    unread: Option<(String, PathBuf)>,
    /// While diagnostics are being verified: those held back.
    held: Option<Vec<Diagnostic>>,
    stdout_error: Option<Error>,
    pub(super) progress: Option<Progress>,
    /// What the tool exits with if it fails.
    pub(super) failure_code: u8,
    pub(super) filter: Filter,
}

/// Which diagnostics are shown.
#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct Filter {
    /// The least serious diagnostics to show
    #[arg(long, value_name = "LEVEL", default_value = "remarks")]
    mlir_diagnostic_verbosity_level: Verbosity,
    /// Leave out the notes of diagnostics
    #[arg(long)]
    mlir_disable_diagnostic_notes: bool,
    /// Has no effect: a diagnostic quotes its source line, and never the op
    #[arg(long)]
    mlir_print_op_on_diagnostic: bool,
    /// Has no effect, but on a delegate
    #[arg(long, hide = true)]
    mlir_print_stacktrace_on_diagnostic: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Verbosity {
    Errors,
    Warnings,
    #[default]
    Remarks,
}

impl Filter {
    pub(super) fn shows_warnings(self) -> bool {
        !matches!(self.mlir_diagnostic_verbosity_level, Verbosity::Errors)
    }
}

impl<'a, 'h> Console<'a, 'h> {
    pub(super) fn new(tool: &'a Tool, host: &'a Host<'h>, stderr: &'a mut dyn Write, colour: bool) -> Self {
        Self {
            tool,
            host,
            stderr,
            colour,
            sources: Sources::new(),
            unread: None,
            held: None,
            stdout_error: None,
            progress: None,
            failure_code: 1,
            filter: Filter::default(),
        }
    }

    /// Lets diagnostics quote a text.
    pub(super) fn quote_text(&mut self, name: &str, text: Vec<u8>) {
        self.sources.add(name, text);
    }

    /// Lets diagnostics quote a file.
    pub(super) fn quote_file(&mut self, name: &str, path: PathBuf) {
        self.unread = Some((name.into(), path));
    }

    /// Runs `work`, and returns its diagnostics rather than showing them.
    pub(super) fn capture<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> (R, Vec<Diagnostic>) {
        self.held = Some(Vec::new());
        (work(self), self.held.take().unwrap_or_default())
    }

    pub(super) fn eprint(&mut self, text: &str) {
        // There is nowhere left to report that the error stream is broken.
        let _ = Progress::hidden(&self.progress, || self.stderr.write_all(text.as_bytes()));
    }

    /// Warns of something that has no place in the input.
    pub(super) fn warn(&mut self, message: &str) {
        let severity = if self.colour { "\x1b[1;35mwarning:\x1b[0m" } else { "warning:" };
        self.eprint(&format!("{}: {severity} {message}\n", self.tool.name));
    }

    /// Says why the run failed, unless that was done before.
    pub(super) fn conclude<T>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        let result = self.stdout_error.take().map_or(result, Err);
        if let Err(Error::Message(message)) = &result {
            let severity = if self.colour { "\x1b[1;31merror:\x1b[0m" } else { "error:" };
            self.eprint(&format!("{}: {severity} {message}\n", self.tool.name));
        }
        result.map_err(|_| Error::Reported)
    }

    fn show(&mut self, mut diagnostic: Diagnostic) {
        match (self.filter.mlir_diagnostic_verbosity_level, diagnostic.severity()) {
            (Verbosity::Errors, Severity::Warning)
            | (Verbosity::Errors | Verbosity::Warnings, Severity::Remark) => return,
            _ if self.filter.mlir_disable_diagnostic_notes => {
                diagnostic = Diagnostic::new(diagnostic.severity(), diagnostic.loc(), diagnostic.message());
            }
            _ => {}
        }
        if let Some((name, path)) = self.unread.take()
            && let Ok(text) = std::fs::read(path)
        {
            self.quote_text(&name, text);
        }
        self.eprint(&self.sources.render(&self.tool.ctx, &diagnostic, self.colour));
    }
}

impl Sink for Console<'_, '_> {
    fn emit(&mut self, message: Message) {
        match message {
            Message::Diagnostic(diagnostic) => match &mut self.held {
                Some(held) => held.push(diagnostic),
                None => self.show(diagnostic),
            },
            Message::Stderr(text) => self.eprint(&text),
            Message::Stdout(text) => {
                let printed = Progress::hidden(&self.progress, || self.host.print(text));
                self.stdout_error = self.stdout_error.take().or(printed.err())
            }
            _ => {}
        }
    }
}
