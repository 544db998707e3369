//! `--profile-actions-to` and `--profile-summary`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::console::Console;
use super::interrupts::Interrupts;
use super::{Error, Host};
use crate::observers::{Detail, SpanImporter, Trace, TraceFile, TraceOptions, TraceSink};
use crate::profile::ProfileWriter;
use crate::runtime::Runtime;

#[derive(clap::Args)]
pub(super) struct ProfileArgs {
    /// Write a Chrome trace of the run, with gzip if FILE ends in .gz
    #[arg(long, value_name = "FILE")]
    profile_actions_to: Option<PathBuf>,
    /// How much to record: passes, rewrites (adds totals for each pattern and fold) or all
    #[arg(long, value_name = "DETAIL", default_value = "rewrites")]
    profile_detail: Detail,
    /// Print where the time went when the run ends
    #[arg(long)]
    profile_summary: bool,
}

/// A trace in progress. Whoever comes first ends it: the run or a signal.
pub(super) struct Profiling<'a> {
    args: &'a ProfileArgs,
    trace: Arc<Mutex<Option<Trace<Destinations>>>>,
}

#[derive(Default)]
struct Destinations {
    file: Option<TraceFile>,
    /// Held back until the IR has been printed.
    for_stdout: Option<Vec<u8>>,
    summary: Option<ProfileWriter>,
}

impl ProfileArgs {
    /// Takes the settings that `isopass-prof record` gives to all programs under it, unless flags ask for a trace.
    pub(super) fn follow_environment(&mut self) {
        let wanted = std::env::var_os("ISOPASS_TRACE").filter(|path| !path.is_empty());
        let Some(path) = wanted.map(PathBuf::from).filter(|_| self.profile_actions_to.is_none()) else {
            return;
        };
        let own_name = format!("isopass-opt-{}.json", std::process::id());
        self.profile_actions_to = Some(if path.is_dir() { path.join(own_name) } else { path });
        let detail = std::env::var("ISOPASS_TRACE_DETAIL").ok().and_then(|detail| detail.parse().ok());
        self.profile_detail = detail.unwrap_or(self.profile_detail);
    }

    /// The file that the trace goes to.
    pub(super) fn file(&self) -> Option<&Path> {
        self.profile_actions_to.as_deref().filter(|&path| path != Path::new("-"))
    }

    fn error(&self, error: &io::Error) -> Error {
        self.file()
            .map_or_else(|| Error::io("write", "the trace", error), |path| Error::file("write", path, error))
    }
}

impl<'a> Profiling<'a> {
    pub(super) fn start(
        args: &'a ProfileArgs,
        command: &[OsString],
        runtime: &Runtime,
        interrupts: &mut Interrupts,
    ) -> Result<Option<Self>, Error> {
        if args.profile_actions_to.is_none() && !args.profile_summary {
            return Ok(None);
        }
        let trace = Arc::new(Mutex::new(None::<Trace<Destinations>>));
        let (interrupted, mut starting) = (Arc::clone(&trace), trace.lock());
        interrupts.on_signal(move || drop(interrupted.lock().take()));
        let destinations = Destinations {
            file: args.file().map(TraceFile::create).transpose().map_err(|error| args.error(&error))?,
            for_stdout: (args.profile_actions_to.is_some() && args.file().is_none()).then(Vec::new),
            summary: args.profile_summary.then(ProfileWriter::new),
        };
        let mut options = TraceOptions::default();
        options.detail = args.profile_detail;
        options.command = command.iter().map(|word| word.to_string_lossy().into()).collect();
        *starting = Some(Trace::start(runtime, destinations, options).map_err(|error| args.error(&error))?);
        drop(starting);
        Ok(Some(Self { args, trace }))
    }

    pub(super) fn importer(&self) -> Option<SpanImporter> {
        self.trace.lock().as_ref().map(Trace::importer)
    }

    pub(super) fn finish(self, host: &Host<'_>, console: &mut Console<'_, '_>) -> Result<(), Error> {
        // The lock makes a signal wait until the file is whole.
        let mut ending = self.trace.lock();
        let Some(trace) = ending.take() else { return Ok(()) };
        let Destinations { file, for_stdout, summary } =
            trace.finish().map_err(|error| self.args.error(&error))?;
        file.map_or(Ok(()), TraceFile::close).map_err(|error| self.args.error(&error))?;
        drop(ending);
        if let Some(summary) = summary {
            console.eprint(&summary.finish().map_err(|error| Error::Message(error.to_string()))?.summary());
        }
        for_stdout.map_or(Ok(()), |text| host.print(text))
    }
}

impl TraceSink for Destinations {
    fn append(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()> {
        self.file.iter_mut().try_for_each(|file| file.write_with_ending(events, ending))?;
        self.for_stdout.iter_mut().for_each(|text| text.extend_from_slice(events));
        self.summary.iter_mut().try_for_each(|summary| summary.write_all(events))
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.file.iter_mut().try_for_each(TraceFile::flush)
    }
}
