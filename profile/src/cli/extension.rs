//! Lets another crate add commands, and ways for `bench` to trace a program. This crate cannot name that one.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{self, ExitCode};

use super::output::Output;
use crate::Error;

/// More commands for [`super::run_with`].
pub trait Extension: clap::Subcommand {
    /// Runs the command.
    fn run(self) -> Result<ExitCode, Error>;

    /// How `bench` is to trace `command`, a program with its arguments. `None` leaves it to `--profile-actions-to`.
    fn tracer(command: &[OsString]) -> Result<Option<Box<dyn Tracer>>, Error>;
}

/// Traces the runs of one command.
pub trait Tracer {
    /// Hands `run` the command to time, and then writes its trace, if it gave one.
    fn trace(
        &self,
        trace: &Path,
        run: &mut dyn FnMut(process::Command) -> Result<process::Output, Error>,
    ) -> Result<(), Error>;

    /// Whether the command is of an unknown kind, so that `--profile-actions-to` is worth a try if this gives nothing.
    fn is_guess(&self) -> bool;
}

pub(super) type MakeTracer = fn(&[OsString]) -> Result<Option<Box<dyn Tracer>>, Error>;

#[derive(clap::Subcommand)]
pub(super) enum NoExtension {}

impl Extension for NoExtension {
    fn run(self) -> Result<ExitCode, Error> {
        match self {}
    }

    fn tracer(_: &[OsString]) -> Result<Option<Box<dyn Tracer>>, Error> {
        Ok(None)
    }
}

/// Copies a file to where `-o` says, as every command writes: with gzip for `.gz`, and whole or not at all.
pub fn copy_to_output(source: &Path, output: &Path) -> Result<(), Error> {
    Output { path: Some(output.to_owned()) }
        .write(|out| Ok(io::copy(&mut File::open(source)?, out).map(drop)?))
}
