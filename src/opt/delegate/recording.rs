//! Has the program record itself, and puts what it recorded into our trace.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

#[cfg(unix)]
use isopass_record::{Recorder, Way};
use parking_lot::Mutex;

use super::process::{Exchange, Run};
use super::{Delegate, spans};
use crate::observers::{Detail, SpanImporter};
use crate::runtime::{Action, Arg, Tag, Task};

/// The way into the program, which is found at first use.
#[derive(Default)]
pub(super) struct Recording(Mutex<Option<Found>>);

struct Found {
    /// If the program may follow the recorder's environment.
    #[cfg(unix)]
    recorder: Option<Recorder>,
    needs_flag: bool,
    obstacles: String,
}

impl Recording {
    /// The action is there even if the way is known or not wanted, so that a trace changes no address.
    pub(super) fn find_way(&self, delegate: &Delegate, task: &mut Task<'_>, is_wanted: bool) {
        let query = Action::new(Tag::new("query"), "recorder");
        task.phase(query, &mut (), |task, ()| {
            let mut found = self.0.lock();
            if !is_wanted || found.is_some() {
                return;
            }
            let obstacles = &found.insert(Found::for_program(&delegate.program)).obstacles;
            if !obstacles.is_empty() {
                let args = [("obstacles", Arg::Text(obstacles))];
                task.phase(query.with_args(&args), &mut (), |_, ()| ());
            }
        });
    }

    /// `detail` is that of our own trace. Without one, only the environment is set, for a limit on patterns.
    pub(super) fn prepare(
        &self,
        command: &mut Command,
        exchange: &Exchange,
        detail: Option<Detail>,
    ) -> io::Result<()> {
        let Some(found) = &*self.0.lock() else { return Ok(()) };
        #[cfg(unix)]
        if let Some(recorder) = &found.recorder {
            let detail = match detail {
                Some(Detail::All) => "all",
                Some(Detail::Rewrites) => "rewrites",
                _ => "passes",
            };
            fs::create_dir(exchange.recordings())?;
            recorder.set_environment(command, &exchange.recordings(), detail);
        }
        if found.needs_flag && detail.is_some() {
            let mut flag = OsString::from("--profile-actions-to=");
            flag.push(exchange.trace());
            command.arg(flag);
        }
        Ok(())
    }

    /// `pipeline` is as the program dumped it. `own_name` is that of the span around the process.
    pub(super) fn import(
        &self,
        importer: &SpanImporter,
        (run, exchange): (&Run, &Exchange),
        pipeline: &str,
        own_name: &str,
    ) -> io::Result<()> {
        let mut imported = 0;
        for entry in fs::read_dir(exchange.recordings()).into_iter().flatten() {
            imported += importer.import_trace(&fs::read(entry?.path())?, run.start..run.end, own_name);
        }
        if imported == 0 {
            return spans::fold(importer, run, pipeline, own_name);
        }
        // What a wrapper starts has turned out to follow the environment.
        self.0.lock().iter_mut().for_each(|found| found.needs_flag = false);
        Ok(())
    }

    /// Removes the recorder's files.
    pub(super) fn close(&self) {
        // While a shim is being built, a signal cannot wait for it.
        self.0.try_lock().into_iter().for_each(|mut found| *found = None);
    }
}

impl Found {
    #[cfg(unix)]
    fn for_program(program: &Path) -> Self {
        let recorder = match Recorder::new(|_| ()) {
            Ok(recorder) => recorder,
            Err(error) => return Self { recorder: None, needs_flag: true, obstacles: error.to_string() },
        };
        let choice = recorder.way_in(program.as_os_str(), &[]);
        let follows_environment = choice.way.uses_environment() || choice.way == Way::Isopass;
        Self {
            recorder: follows_environment.then_some(recorder),
            // A wrapper may start a program that only the flag reaches.
            needs_flag: matches!(choice.way, Way::Actions | Way::Children),
            obstacles: choice.obstacles.join("; "),
        }
    }

    #[cfg(not(unix))]
    fn for_program(_: &Path) -> Self {
        Self { needs_flag: true, obstacles: "the recorder needs a Unix system".into() }
    }
}
