//! One run of a program: the command that records it, and the one trace that comes of it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use isopass_profile::{Error, Origin};
use tempfile::TempDir;

use crate::messages::Filter;
use crate::{Recorder, Way};

/// The files of one run, which last as long as it does.
pub struct Capture<'a> {
    recorder: &'a Recorder,
    way: Way,
    program: &'a OsStr,
    arguments: &'a [OsString],
    detail: &'a str,
    start: SystemTime,
    folder: TempDir,
}

/// The trace of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Collected {
    /// It is removed with the [`Capture`].
    pub path: PathBuf,
    /// How many processes it joins.
    pub processes: usize,
    /// What was wrong with their traces.
    pub warnings: Vec<String>,
}

impl<'a> Capture<'a> {
    /// Prepares a run that starts now. `detail` is `passes`, `rewrites` or `all`.
    ///
    /// # Errors
    /// If the temporary folder cannot be written.
    pub fn new(
        recorder: &'a Recorder,
        way: Way,
        program: &'a OsStr,
        arguments: &'a [OsString],
        detail: &'a str,
    ) -> io::Result<Self> {
        let folder = tempfile::tempdir_in(recorder.folder())?;
        let capture = Self { recorder, way, program, arguments, detail, start: SystemTime::now(), folder };
        fs::create_dir(capture.process_traces())?;
        Ok(capture)
    }

    /// The command to run. With [`Way::Timing`], its standard error must go to [`Self::keep_messages`].
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.program);
        // After `--`, a flag would be taken for a file.
        let flags_end = self.arguments.iter().position(|word| word == "--").unwrap_or(self.arguments.len());
        command
            .args(&self.arguments[..flags_end])
            .args(self.added_flags())
            .args(&self.arguments[flags_end..]);
        if self.way.uses_environment() {
            self.recorder.set_environment(&mut command, &self.process_traces(), self.detail);
        }
        command
    }

    /// Reads the program's standard error to its end, and passes on all but what our flags made it print.
    ///
    /// # Errors
    /// If it cannot be read, or the timing report cannot be kept.
    pub fn keep_messages(&self, messages: impl Read, rest: impl Write) -> io::Result<()> {
        let (filter, kept) = self.message_filter()?;
        filter.apply(messages, kept, rest)
    }

    /// The parts of that, for another thread.
    pub(crate) fn message_filter(&self) -> io::Result<(Filter, File)> {
        let user_gives = |flag| self.users_flag(flag).is_some();
        let filter = match self.way {
            Way::Timing if !user_gives("mlir-timing") => Filter::TimingReports,
            Way::Actions if !user_gives("profile-actions-to") && !user_gives("log-actions-to") => {
                Filter::ActionsBanner
            }
            _ => Filter::Copy,
        };
        Ok((filter, File::create(self.timing_reports())?))
    }

    /// Once the program has ended, joins what it left into one trace. `None` if it left nothing.
    ///
    /// # Errors
    /// If that cannot be read or written.
    pub fn collect(&self) -> Result<Option<Collected>, Error> {
        match self.way {
            Way::Header | Way::Shim | Way::Children => self.merge_processes(),
            Way::Isopass => Ok(self.fresh(self.actions_trace()).map(Collected::of_one_process)),
            Way::Actions => self.convert(self.actions_trace()),
            Way::Timing => self.convert(self.timing_reports()),
        }
    }

    /// A flag that the user has given is left as it is.
    fn added_flags(&self) -> Vec<OsString> {
        let wanted = match self.way {
            Way::Header | Way::Shim | Way::Children => vec![],
            Way::Timing => vec![("mlir-timing", None)],
            Way::Actions => vec![("profile-actions-to", Some(self.actions_trace().into()))],
            Way::Isopass => vec![
                ("profile-actions-to", Some(self.actions_trace().into())),
                ("profile-detail", Some(OsString::from(self.detail))),
            ],
        };
        let spell = |(name, value): (&str, Option<OsString>)| {
            let words: Vec<OsString> = [format!("--{name}").into()].into_iter().chain(value).collect();
            words.join(OsStr::new("="))
        };
        wanted.into_iter().filter(|(name, _)| self.users_flag(name).is_none()).map(spell).collect()
    }

    /// If the user gives the flag, what follows its `=` or else the next word.
    fn users_flag(&self, name: &str) -> Option<&'a OsStr> {
        self.arguments.iter().enumerate().find_map(|(index, word)| {
            let word = word.as_bytes();
            let undashed = word.strip_prefix(b"--").or_else(|| word.strip_prefix(b"-"))?;
            match undashed.strip_prefix(name.as_bytes())? {
                [] => Some(self.arguments.get(index + 1).map_or(OsStr::new(""), OsString::as_os_str)),
                [b'=', value @ ..] => Some(OsStr::from_bytes(value)),
                _ => None,
            }
        })
    }

    fn process_traces(&self) -> PathBuf {
        self.folder.path().join("processes")
    }

    fn actions_trace(&self) -> PathBuf {
        self.users_flag("profile-actions-to")
            .map_or_else(|| self.folder.path().join("actions.json"), PathBuf::from)
    }

    fn timing_reports(&self) -> PathBuf {
        self.folder.path().join("timing.txt")
    }

    /// The path, if this run wrote something there. A file's clock is coarser than ours.
    fn fresh(&self, path: PathBuf) -> Option<PathBuf> {
        let file = fs::metadata(&path).ok()?;
        let age_at_start = self.start.duration_since(file.modified().ok()?).unwrap_or_default();
        (file.is_file() && file.len() > 0 && age_at_start.as_secs() < 2).then_some(path)
    }

    fn merge_processes(&self) -> Result<Option<Collected>, Error> {
        let entries = fs::read_dir(self.process_traces())?.flatten();
        let mut traces: Vec<_> = entries.filter_map(|entry| self.fresh(entry.path())).collect();
        if traces.len() < 2 {
            return Ok(traces.pop().map(Collected::of_one_process));
        }
        traces.sort();
        let path = self.folder.path().join("merged.json");
        let warnings = isopass_profile::merge(&traces, buffered_file(&path)?)?;
        Ok(Some(Collected { path, processes: traces.len(), warnings }))
    }

    fn convert(&self, source: PathBuf) -> Result<Option<Collected>, Error> {
        let Some(source) = self.fresh(source) else { return Ok(None) };
        let words = [self.program].into_iter().chain(self.arguments.iter().map(OsString::as_os_str));
        let since_epoch = self.start.duration_since(SystemTime::UNIX_EPOCH).ok();
        let origin = Origin {
            command: words.map(|word| word.to_string_lossy().into_owned()).collect(),
            start_unix_us: since_epoch.map(|time| time.as_micros() as u64),
        };
        let path = self.folder.path().join("converted.json");
        match isopass_profile::convert(File::open(source)?, buffered_file(&path)?, &origin) {
            Ok(warnings) => Ok(Some(Collected { path, processes: 1, warnings })),
            Err(error) if error.is_not_a_trace() => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Collected {
    fn of_one_process(path: PathBuf) -> Self {
        Self { path, processes: 1, warnings: Vec::new() }
    }
}

fn buffered_file(path: &Path) -> io::Result<BufWriter<File>> {
    File::create(path).map(BufWriter::new)
}
