//! Runs the user's command on a text, for `--bisect` and `--reduce`.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::opt::Error;
use crate::opt::interrupts::Interrupts;
use crate::runtime::Cancellation;

const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// How long a command has to tidy up before it is killed.
const GRACE: Duration = Duration::from_millis(500);

/// A shell command that exits with 0 for a good text. Several threads may ask it at once.
pub(super) struct Judge {
    command: String,
    folder: TempDir,
    commands: Arc<Mutex<Commands>>,
    cancellation: Cancellation,
}

#[derive(Default)]
struct Commands {
    /// The process groups of those that are running.
    groups: Vec<u32>,
    is_interrupted: bool,
}

pub(super) struct Verdict {
    /// `None` if the command ran out of time.
    pub(super) status: Option<ExitStatus>,
    /// All that it wrote to its two streams.
    pub(super) printed: String,
}

impl Judge {
    /// A signal ends the commands that are running, with all that they have started, and removes their files.
    pub(super) fn new(
        command: &str,
        cancellation: &Cancellation,
        interrupts: &mut Interrupts,
    ) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("isopass-");
        let folder = folder.map_err(|error| Error::io("make", "a temporary folder", &error))?;
        let commands = Arc::<Mutex<Commands>>::default();
        let (doomed_commands, doomed_folder) = (Arc::clone(&commands), folder.path().to_owned());
        interrupts.on_signal(move || {
            interrupt(&doomed_commands);
            _ = fs::remove_dir_all(doomed_folder);
        });
        Ok(Self { command: command.into(), folder, commands, cancellation: cancellation.clone() })
    }

    /// A new folder that goes with the judge's own.
    pub(super) fn scratch_folder(&self) -> Result<TempDir, Error> {
        let commands = self.commands.lock();
        if commands.is_interrupted {
            return Err(Error::Reported);
        }
        TempDir::new_in(&self.folder).map_err(|error| Error::io("make", "a temporary folder", &error))
    }

    /// Runs the command on a file with this text. The file has a folder to itself.
    pub(super) fn ask(&self, text: &[u8], time_limit: Option<Duration>) -> Result<Verdict, Error> {
        let folder = self.scratch_folder()?;
        // A file and no pipe, which something left in the background would hold open.
        let (file, log) = (folder.path().join("output.mlir"), folder.path().join("log"));
        let cannot_run = |error: io::Error| Error::io("run", "sh", &error);
        let mut child = {
            let mut commands = self.commands.lock();
            if commands.is_interrupted {
                return Err(Error::Reported);
            }
            fs::write(&file, text).map_err(|error| Error::file("write", &file, &error))?;
            let child = self.spawn(&file, &log).map_err(cannot_run)?;
            commands.groups.push(child.id());
            child
        };
        let status = self.wait(&mut child, time_limit);
        let mut commands = self.commands.lock();
        commands.groups.retain(|&group| group != child.id());
        // The status of a command that was ended from here says nothing of the text.
        if commands.is_interrupted || self.cancellation.is_cancelled() {
            return Err(Error::Reported);
        }
        drop(commands);
        let printed = String::from_utf8_lossy(&fs::read(log).unwrap_or_default()).into_owned();
        Ok(Verdict { status: status.map_err(cannot_run)?, printed })
    }

    fn spawn(&self, file: &Path, log: &Path) -> io::Result<Child> {
        let quoted = format!("'{}'", file.to_string_lossy().replace('\'', r"'\''"));
        let (mut shell, log) = (Command::new("sh"), File::create(log)?);
        shell.arg("-c").arg(self.command.replace("{}", &quoted));
        shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn()
    }

    fn wait(&self, child: &mut Child, time_limit: Option<Duration>) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        while !self.cancellation.is_cancelled() && time_limit.is_none_or(|limit| start.elapsed() < limit) {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        end_group(child.id(), Manner::Kill);
        child.kill().and_then(|()| child.wait()).map(|_| None)
    }
}

fn interrupt(commands: &Mutex<Commands>) {
    let groups = {
        let mut commands = commands.lock();
        commands.is_interrupted = true;
        commands.groups.clone()
    };
    groups.iter().for_each(|&group| end_group(group, Manner::Ask));
    let start = Instant::now();
    while !commands.lock().groups.is_empty() && start.elapsed() < GRACE {
        std::thread::sleep(POLL_INTERVAL);
    }
    groups.iter().for_each(|&group| end_group(group, Manner::Kill));
}

enum Manner {
    Ask,
    Kill,
}

#[cfg(unix)]
fn end_group(group: u32, manner: Manner) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let signal = match manner {
        Manner::Ask => Signal::TERM,
        Manner::Kill => Signal::KILL,
    };
    if let Some(group) = group.try_into().ok().and_then(Pid::from_raw) {
        // It may have ended by itself.
        _ = kill_process_group(group, signal);
    }
}

#[cfg(not(unix))]
fn end_group(_group: u32, _manner: Manner) {}
