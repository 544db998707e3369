//! Runs the program. Everything passes through files, so that no pipe can fill up while the other side waits.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::knowledge::as_bytecode;
use super::reproducer::quoted;
use crate::ir::text::PrintOptions;
use crate::ir::{Body, Resources};
use crate::runtime::Task;

const POLL_INTERVAL: Duration = Duration::from_millis(1);
const COPY_BUFFER_BYTES: usize = 1 << 20;
/// What the program calls a text that it is piped.
const STDIN_NAME: &str = "<stdin>";

/// What the program reads.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    File(&'a Path),
    /// The standard input, or a part of the input.
    Text {
        text: &'a [u8],
        name: &'a str,
        first_line: u32,
    },
    Module(&'a Body),
}

/// The folder with the files of one process.
pub(super) struct Exchange {
    folder: TempDir,
    /// The name of the piped text, for the locations that the program gives it.
    true_name: Option<String>,
}

/// A process that has ended.
pub(super) struct Run {
    pub(super) ending: Ending,
    pub(super) start: Instant,
    pub(super) end: Instant,
    /// Kept open, because a program that crashes removes its trace.
    pub(super) trace: File,
    /// When the trace was first seen to hold an event. The program's own clock starts at an unknown time.
    pub(super) first_event: Option<Instant>,
}

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Exit(i32),
    Signal(i32),
    /// It was killed from here.
    Stopped,
}

impl Run {
    pub(super) fn to_end(
        mut command: Command,
        exchange: &Exchange,
        must_stop: impl Fn() -> bool,
    ) -> io::Result<Self> {
        let trace = File::create_new(exchange.trace())?;
        // Unless the recorder has set it, it names our own trace.
        if command.get_envs().all(|(name, _)| name != "ISOPASS_TRACE") {
            command.env_remove("ISOPASS_TRACE");
        }
        command.stdin(File::open(exchange.path("stdin")).map_or_else(|_| Stdio::null(), Stdio::from));
        command.stdout(File::create(exchange.path("stdout"))?).stderr(File::create(exchange.path("stderr"))?);
        // In a group of its own, so that stopping a wrapper script stops what it has started too.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (start, mut child, mut first_event) = (Instant::now(), command.spawn()?, None);
        let ending = loop {
            if first_event.is_none() && trace.metadata().is_ok_and(|trace| trace.len() > 1) {
                first_event = Some(Instant::now());
            }
            if must_stop() {
                #[cfg(unix)]
                let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
                break child.kill().and_then(|()| child.wait()).map(|_| Ending::Stopped)?;
            }
            match child.try_wait()? {
                Some(status) => break Ending::of(status),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        };
        Ok(Self { ending, start, end: Instant::now(), trace, first_event })
    }
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        Self::Exit(status.code().unwrap_or(1))
    }

    /// The status that a shell would show for a failure.
    pub(super) fn exit_code(self) -> u8 {
        let code = match self {
            Self::Exit(code) => code,
            Self::Signal(signal) => 128 + signal,
            Self::Stopped => 1,
        };
        code.try_into().unwrap_or(1)
    }
}

impl Exchange {
    pub(super) fn new() -> io::Result<Self> {
        TempDir::with_prefix("isopass-").map(|folder| Self { folder, true_name: None })
    }

    /// Puts the source where the program can read it, and gives the argument that names it.
    pub(super) fn offer(
        &mut self,
        task: &mut Task<'_>,
        source: Source<'_>,
        resources: &Resources,
    ) -> io::Result<PathBuf> {
        match source {
            Source::File(path) => Ok(path.into()),
            Source::Text { text, name, first_line } => {
                let mut file = File::create(self.path("stdin"))?;
                file.write_all(&vec![b'\n'; first_line.saturating_sub(1) as usize])?;
                self.true_name = (name != STDIN_NAME).then(|| name.into());
                file.write_all(text).map(|()| "-".into())
            }
            Source::Module(body) => {
                let path = self.path("input.mlir");
                match as_bytecode(body, resources) {
                    Some(options) => task
                        .write_bytecode(body, Some(resources), &options, &mut File::create(&path)?)
                        .unwrap_or_else(|_| Err(io::Error::other("the module cannot be stored as bytecode"))),
                    None => write_generic(task, body, resources, &path),
                }
                .map(|()| path)
            }
        }
    }

    /// Makes the output a link to `draft`, which saves a copy. A program that fails removes only the link.
    pub(super) fn write_through_to(&self, draft: &Path) {
        // Without the link the output is copied.
        #[cfg(unix)]
        if self.true_name.is_none() {
            _ = std::os::unix::fs::symlink(draft, self.output());
        }
    }

    /// Gives the output a second name, under which it outlasts a program that fails.
    pub(super) fn keep_output(&self) -> io::Result<()> {
        File::create(self.output()).and_then(|_| fs::hard_link(self.output(), self.path("kept.mlir")))
    }

    pub(super) fn kept_output(&self) -> Option<String> {
        fs::rename(self.path("kept.mlir"), self.output()).ok()?;
        String::from_utf8(self.read_output().ok()?).ok()
    }

    pub(super) fn output(&self) -> PathBuf {
        self.path("output.mlir")
    }

    pub(super) fn trace(&self) -> PathBuf {
        self.path("trace.json")
    }

    /// The folder for the traces that the recorder writes.
    pub(super) fn recordings(&self) -> PathBuf {
        self.path("recordings")
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Whether the program wrote the same text as the module that it was offered.
    pub(super) fn is_unchanged(&self) -> bool {
        let [input, output] = [self.path("input.mlir"), self.output()].map(fs::read);
        input.is_ok_and(|input| output.is_ok_and(|output| output.trim_ascii_end() == input.trim_ascii_end()))
    }

    pub(super) fn read_output(&self) -> io::Result<Vec<u8>> {
        let bytes = fs::read(self.output())?;
        let Some(name) = &self.true_name else { return Ok(bytes) };
        // Bytecode is not UTF-8, and keeps the name.
        let renamed = String::from_utf8(bytes).map(|text| text.replace(&quoted(STDIN_NAME), &quoted(name)));
        Ok(renamed.map_or_else(|bytecode| bytecode.into_bytes(), String::into_bytes))
    }

    /// Makes the program's output the run's.
    pub(super) fn deliver(self, output: &mut dyn Write) -> io::Result<()> {
        if self.output().is_symlink() {
            return Ok(());
        } else if self.true_name.is_some() {
            return output.write_all(&self.read_output()?);
        }
        let (mut file, mut buffer) = (File::open(self.output())?, vec![0; COPY_BUFFER_BYTES]);
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(()),
                len => output.write_all(&buffer[..len])?,
            }
        }
    }

    pub(super) fn printed(&self) -> io::Result<String> {
        self.text("stdout")
    }

    pub(super) fn errors(&self) -> io::Result<String> {
        let text = self.text("stderr")?;
        Ok(self.true_name.as_ref().map(|name| text.replace(STDIN_NAME, name)).unwrap_or(text))
    }

    fn text(&self, name: &str) -> io::Result<String> {
        fs::read(self.path(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Writes a module so that any tool reads it, with its locations.
pub(super) fn write_generic(
    task: &mut Task<'_>,
    body: &Body,
    resources: &Resources,
    path: &Path,
) -> io::Result<()> {
    let mut options = PrintOptions::default();
    (options.generic, options.debug_info) = (true, true);
    task.print(body, Some(resources), &options, &mut File::create(path)?)
}
