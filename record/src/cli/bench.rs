//! Gives `isopass-prof bench` the ways in that `record` has.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};
use std::{fs, io};

use isopass_profile::Error;
use isopass_profile::cli::{Tracer, tell};

use crate::{Capture, Recorder, Way};

struct RecordingTracer {
    recorder: Recorder,
    way: Way,
    command: Vec<OsString>,
}

/// `None` for a program that writes our traces itself.
pub(super) fn tracer(command: &[OsString]) -> Result<Option<Box<dyn Tracer>>, Error> {
    let recorder = super::talking_recorder()?;
    let choice = recorder.way_in(&command[0], &command[1..]);
    if choice.way == Way::Isopass {
        return Ok(None);
    }
    super::announce(&command[0], &choice);
    // It must not be built in a timed run.
    if choice.way.uses_environment() {
        let _ = recorder.shims().preload();
    }
    Ok(Some(Box::new(RecordingTracer { recorder, way: choice.way, command: command.to_vec() })))
}

impl Tracer for RecordingTracer {
    fn trace(
        &self,
        trace: &Path,
        run: &mut dyn FnMut(Command) -> Result<Output, Error>,
    ) -> Result<(), Error> {
        let capture =
            Capture::new(&self.recorder, self.way, &self.command[0], &self.command[1..], "rewrites")?;
        let output = run(capture.command())?;
        capture.keep_messages(&output.stderr[..], io::sink())?;
        if let Some(collected) = capture.collect()? {
            collected.warnings.iter().for_each(|warning| tell("warning", warning));
            fs::copy(collected.path, trace)?;
        }
        Ok(())
    }

    fn is_guess(&self) -> bool {
        self.way == Way::Children
    }
}
