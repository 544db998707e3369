//! The `isopass-opt` command line, as a library.
//!
//! ```no_run
//! use isopass::opt::Tool;
//! use isopass::runtime::PassDef;
//!
//! fn main() -> std::process::ExitCode {
//!     let mut passes = isopass::pass_registry();
//!     passes.register(PassDef::from_fn("nothing", "Leaves the IR as it is", |_| Ok(())));
//!     Tool::with_parts("my-opt", isopass::context(), passes).main()
//! }
//! ```

mod alarm;
mod allocator;
mod args;
mod claims;
mod console;
mod debugging;
mod delegate;
mod expectations;
mod input;
mod interrupts;
mod listings;
mod loading;
mod log;
mod output;
mod profiling;
mod progress;
mod session;
#[cfg(unix)]
mod signals;
mod text;
mod write_ahead;

use std::ffi::OsString;
use std::fmt;
use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use parking_lot::Mutex;

use crate::ir::Context;
use crate::runtime::{PassRegistry, PipelineError};
pub use allocator::Allocator;
use console::Console;

/// A program like `mlir-opt`, with a set of dialects and passes.
pub struct Tool {
    name: String,
    ctx: Context,
    passes: PassRegistry,
}

impl Tool {
    /// A tool with the built-in dialects and passes.
    pub fn new(name: impl Into<String>) -> Self {
        Self::with_parts(name, crate::context(), crate::pass_registry())
    }

    /// A tool with the dialects of `ctx` and the passes of `passes`.
    pub fn with_parts(name: impl Into<String>, ctx: Context, passes: PassRegistry) -> Self {
        Self { name: name.into(), ctx, passes }
    }

    /// Runs as the whole program, on the process's arguments and streams. The process should end next: this may
    /// handle signals from now on, and does not take the time to free memory.
    pub fn main(self) -> ExitCode {
        self.main_with(std::env::args_os().collect())
    }

    /// Like [`main`](Self::main), for a process whose arguments are an interpreter's. `command` starts with the
    /// program's name.
    pub fn main_with(self, command: Vec<OsString>) -> ExitCode {
        let colour =
            io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        #[cfg(unix)]
        signals::survive_file_size_limit();
        let (stdout, stderr) = (&mut io::stdout(), &mut io::stderr());
        let host = Host { stdout: Mutex::new(stdout), owns_process: true };
        let code = self.run_in(&host, command, &mut io::stdin(), stderr, colour);
        std::mem::forget(self);
        ExitCode::from(code)
    }

    /// Runs one command line inside this process, and returns its exit code. `args` leaves out the program's name.
    pub fn run(
        &self,
        args: impl IntoIterator<Item = impl Into<OsString>>,
        stdin: &mut dyn Read,
        stdout: &mut (dyn Write + Send),
        stderr: &mut dyn Write,
    ) -> u8 {
        let args = std::iter::once(self.name.clone().into()).chain(args.into_iter().map(Into::into));
        let host = Host { stdout: Mutex::new(stdout), owns_process: false };
        self.run_in(&host, args.collect(), stdin, stderr, false)
    }

    fn run_in(
        &self,
        host: &Host<'_>,
        command: Vec<OsString>,
        stdin: &mut dyn Read,
        stderr: &mut dyn Write,
        colour: bool,
    ) -> u8 {
        let mut console = Console::new(self, host, stderr, colour);
        let result = args::parse(self, &command).and_then(|request| match request {
            args::Request::Show(text) => host.print(&text),
            args::Request::Run(mut args) => {
                if host.owns_process {
                    args.profile.follow_environment();
                }
                console.colour = args.color.unwrap_or(colour);
                args.loading.load(&self.ctx, &mut console)?;
                if args.show_dialects {
                    return host.print(listings::dialects(&self.ctx));
                }
                session::run(self, host, &args, &command, stdin, &mut console)
            }
        });
        console.conclude(result).map_or(console.failure_code, |()| 0)
    }
}

/// The process around a run.
struct Host<'a> {
    /// Both the printed IR and the text of passes go here.
    stdout: Mutex<&'a mut (dyn Write + Send)>,
    owns_process: bool,
}

impl Host<'_> {
    fn print(&self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        let mut stdout = self.stdout.lock();
        let result = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
        result.map_err(|error| Error::io("write", "the standard output", &error))
    }
}

/// Why the tool fails.
enum Error {
    /// The diagnostics have said why.
    Reported,
    Message(String),
}

impl Error {
    fn io(verb: &str, what: impl fmt::Display, error: &io::Error) -> Self {
        Self::Message(format!("cannot {verb} {what}: {error}"))
    }

    fn unknown_pass(error: &PipelineError) -> Self {
        Self::Message(format!("{error}\nnote: {}", delegate::ADVICE))
    }

    fn file(verb: &str, path: &std::path::Path, error: &io::Error) -> Self {
        Self::io(verb, format_args!("'{}'", path.display()), error)
    }
}

impl From<PipelineError> for Error {
    fn from(error: PipelineError) -> Self {
        match error.unknown_pass_name() {
            Some(_) => Self::unknown_pass(&error),
            None => Self::Message(error.to_string()),
        }
    }
}
