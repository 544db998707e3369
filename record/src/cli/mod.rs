//! All of `isopass-prof`: the commands of `isopass-profile`, and `record` and `sdk`. Only this part prints.

mod bench;
mod record;
mod supervise;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use isopass_profile::Error;
use isopass_profile::cli::{Extension, Tracer, tell};

use crate::{Notice, Recorder};

/// Runs `isopass-prof` as the whole process: if a recorded program dies of a signal, so does this one. `args` starts
/// with the program's name, as [`std::env::args_os`] does.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    isopass_profile::cli::run_with::<Command>(args)
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run any MLIR compiler, or a build that starts some, and write one trace
    Record(record::Record),
    /// Write the C and C++ headers, the libraries, and files for CMake and pkg-config
    Sdk {
        /// The folder that gets include/ and lib/
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
    },
}

impl Extension for Command {
    fn run(self) -> Result<ExitCode, Error> {
        match self {
            Self::Record(record) => record.run(),
            Self::Sdk { prefix } => {
                isopass_capi::install_sdk(&prefix)?;
                Ok(ExitCode::SUCCESS)
            }
        }
    }

    fn tracer(command: &[OsString]) -> Result<Option<Box<dyn Tracer>>, Error> {
        bench::tracer(command)
    }
}

fn talking_recorder() -> Result<Recorder, Error> {
    let notify = |notice: &Notice| match notice {
        Notice::Building(_) => tell("note", &notice.to_string()),
        Notice::Unrecorded(_) => tell("warning", &notice.to_string()),
    };
    Recorder::new(notify).map_err(|error| failure(format!("cannot use the temporary folder: {error}")))
}

/// Says which way is taken and why, and what it lacks.
fn announce(program: &OsString, choice: &crate::Choice) {
    choice.obstacles.iter().for_each(|obstacle| tell("warning", obstacle));
    tell("note", &format!("recording {} {}", program.display(), choice.way.description()));
    if let Some(shortcomings) = choice.way.shortcomings() {
        tell("note", &shortcomings);
    }
}

fn failure(message: String) -> Error {
    std::io::Error::other(message).into()
}
