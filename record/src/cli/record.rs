//! `isopass-prof record`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use isopass_profile::cli::files::{Claims, Stream};
use isopass_profile::cli::{copy_to_output, tell};
use isopass_profile::{Error, Profile};

use super::failure;
use super::supervise::{Ending, Supervisor};
use crate::{Capture, Choice, Recorder, Way};

/// A daemon that the program started may keep its standard error open for ever.
const MESSAGES_PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct Record {
    /// Write the trace to FILE, with gzip if it ends in .gz
    #[arg(short, long, value_name = "FILE", default_value = "isopass-trace.json")]
    output: PathBuf,
    /// Passes only, also the totals of each pattern in each pass run, or every action
    #[arg(long, value_name = "DETAIL", default_value = "rewrites", value_parser = ["passes", "rewrites", "all"])]
    profile_detail: String,
    /// End the program and its children after this long, keep the trace, and exit with 1
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Take this way in [default: the best that works]
    #[arg(long, value_enum)]
    way: Option<Way>,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Record {
    pub(super) fn run(self) -> Result<ExitCode, Error> {
        // The temporary files go first, since the ending may be a signal.
        Ok(self.record()?.imitate())
    }

    fn record(&self) -> Result<Ending, Error> {
        self.check_output()?;
        let (program, arguments) = (&self.command[0], &self.command[1..]);
        let cannot_run = |error| failure(format!("cannot run {}: {error}", program.display()));
        if crate::program::find_executable(program).is_none() {
            return Err(cannot_run(io::Error::other("there is no such program")));
        }
        let recorder = super::talking_recorder()?;
        let choice = self.choose(&recorder)?;
        if self.quiet {
            choice.obstacles.iter().for_each(|obstacle| tell("warning", obstacle));
        } else {
            super::announce(program, &choice);
        }

        let capture = Capture::new(&recorder, choice.way, program, arguments, &self.profile_detail)?;
        let mut command = capture.command();
        let (filter, kept) = capture.message_filter()?;
        // On a terminal, the colours of diagnostics are worth more than being spared MLIR's banner.
        if choice.way == Way::Timing || choice.way == Way::Actions && !io::stderr().is_terminal() {
            command.stderr(Stdio::piped());
        }
        let supervisor = Supervisor::new()?;
        let mut child = command.spawn().map_err(cannot_run)?;
        let (filtered, is_filtered) = mpsc::channel();
        let messages = child.stderr.take();
        thread::spawn(move || filtered.send(messages.map(|it| filter.apply(it, kept, io::stderr()))));
        let built_before = recorder.time_building();
        let allowed =
            || self.time_limit.map(|limit| limit.saturating_add(recorder.time_building() - built_before));
        let ending = supervisor.wait(child, allowed)?;
        let messages_result = is_filtered.recv_timeout(MESSAGES_PATIENCE).ok().flatten().unwrap_or(Ok(()));

        if let (Ending::TimeLimit, Some(limit)) = (&ending, self.time_limit) {
            tell("error", &format!("the time limit of {} s was reached", limit.as_secs_f64()));
        }
        match messages_result.map_err(Error::from).and_then(|()| self.save(&capture)) {
            Err(error) if ending.is_success() => return Err(error),
            // The program's own failure is the one to exit with.
            Err(error) => tell("error", &error.to_string()),
            Ok(()) => {}
        }
        Ok(ending)
    }

    fn choose(&self, recorder: &Recorder) -> Result<Choice, Error> {
        let best = || recorder.way_in(&self.command[0], &self.command[1..]);
        match self.way {
            None => Ok(best()),
            Some(Way::Shim) => match best().obstacles.pop() {
                Some(obstacle) => Err(failure(obstacle)),
                None => Ok(Choice { way: Way::Shim, obstacles: Vec::new() }),
            },
            Some(way) => Ok(Choice { way, obstacles: Vec::new() }),
        }
    }

    /// Finds out before a long run that its trace would be lost, or would replace one of the program's files.
    fn check_output(&self) -> Result<(), Error> {
        let refuse = |reason: &str| Err(failure(format!("cannot write {}: {reason}", self.output.display())));
        if self.output.is_dir() {
            return refuse("it is a folder");
        }
        if self.output == Path::new("-") || self.output.exists() && !self.output.is_file() {
            return Ok(());
        }
        let mut claims = Claims::default();
        claims.writes("trace", &self.output);
        claims.uses("program's", Stream::Input);
        claims.uses("program's", Stream::Output);
        // Any word may name a file that the program is yet to make.
        for word in &self.command {
            let value = word.as_bytes().splitn(2, |&byte| byte == b'=').last().unwrap_or_default();
            claims.writes("program's", word.as_ref());
            claims.writes("program's", OsStr::from_bytes(value).as_ref());
        }
        if claims.share_a_file("trace", "program's") {
            return refuse("the command uses that file too");
        }
        let target = fs::canonicalize(&self.output).or_else(|_| std::path::absolute(&self.output))?;
        match tempfile::tempfile_in(target.parent().unwrap_or(&target)) {
            Ok(_) => Ok(()),
            Err(error) => refuse(&error.to_string()),
        }
    }

    fn save(&self, capture: &Capture<'_>) -> Result<(), Error> {
        let output = self.output.display();
        let Some(trace) = capture.collect()? else {
            tell("warning", &format!("no pass manager was seen to run, so {output} is not written"));
            return Ok(());
        };
        trace.warnings.iter().for_each(|warning| tell("warning", warning));
        copy_to_output(&trace.path, &self.output)?;
        if self.quiet {
            return Ok(());
        }
        let _ = io::stderr().write_all(Profile::open(&[&trace.path])?.summary().as_bytes());
        let processes =
            if trace.processes > 1 { format!(" of {} processes", trace.processes) } else { "".into() };
        tell("note", &format!("wrote the trace{processes} to {output}; `isopass-prof report` tells more"));
        Ok(())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
