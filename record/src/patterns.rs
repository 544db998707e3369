//! Lets a bisection reach the single pattern attempts of a recorded program.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// Has the program make the first `limit` attempts of MLIR's greedy driver and skip the rest, and write a
/// [`PatternReport`] to `report`. Dialect conversion is never skipped, since it would fail.
///
/// The command also needs [`crate::Recorder::set_environment`], and `--mlir-disable-threading` for a fixed order.
pub fn limit_patterns(command: &mut Command, limit: u64, report: &Path) {
    command.env("ISOPASS_PATTERN_LIMIT", limit.to_string()).env("ISOPASS_PATTERN_REPORT", report);
}

/// What a program says after [`limit_patterns`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PatternReport {
    /// The attempts that came up, whether made or skipped.
    pub attempts: u64,
    /// The last one that the limit allows, if it came up.
    pub at_limit: Option<Attempt>,
}

/// One try of a pattern on an op. What is unknown is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The pattern's name.
    pub pattern: String,
    /// The op's name.
    pub op: String,
    /// The nearest symbol, without `@`.
    pub symbol: String,
    /// `file:line:col`.
    pub location: String,
}

impl PatternReport {
    /// Reads the report of a program that has ended.
    ///
    /// # Errors
    /// If there is none, as when the program has neither the header nor the shim.
    pub fn read(path: &Path) -> io::Result<Self> {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let mut fields = text.split_terminator('\0').map(String::from);
        let attempts =
            fields.next().and_then(|count| count.parse().ok()).ok_or(io::ErrorKind::InvalidData)?;
        let at_limit = <[String; 4]>::try_from(fields.collect::<Vec<_>>())
            .ok()
            .map(|[pattern, op, symbol, location]| Attempt { pattern, op, symbol, location });
        Ok(Self { attempts, at_limit })
    }
}
