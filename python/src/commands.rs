//! The two programs, for the console scripts.

use std::ffi::OsString;
use std::process::ExitCode;

#[cfg(not(unix))]
use isopass::profile::cli as prof_cli;
#[cfg(unix)]
use isopass::record::cli as prof_cli;
use pyo3::prelude::*;

/// Runs `isopass-opt` as the whole process, and gives its exit code.
#[pyfunction]
pub(crate) fn opt_main(py: Python<'_>, command: Vec<OsString>) -> u8 {
    number(py.detach(|| isopass::opt::Tool::new("isopass-opt").main_with(command)))
}

/// Runs `isopass-prof`, and gives its exit code.
#[pyfunction]
pub(crate) fn prof_main(py: Python<'_>, command: Vec<OsString>) -> u8 {
    number(py.detach(|| prof_cli::run(command)))
}

/// An `ExitCode` can only be compared.
fn number(code: ExitCode) -> u8 {
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1)
}
