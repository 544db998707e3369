//! Refuses, before anything is opened for writing, an output that is also an input.

use std::path::{Path, PathBuf};

use super::files::{Claims, Stream};
use super::output::Output;
use crate::trace::files::files_of;
use crate::{Error, Profile};

/// For a command that reads `traces`, which may be folders.
pub(super) fn check<'a>(traces: impl IntoIterator<Item = &'a PathBuf>, output: &Output) -> Result<(), Error> {
    let clash_with = |trace: &Path| {
        let mut claims = Claims::default();
        claims.reads("trace", trace);
        match output.path.as_deref().filter(|&path| path != "-") {
            Some(path) => claims.writes("output", path),
            None => claims.uses("output", Stream::Output),
        }
        claims.check(&[]).err()
    };
    // An earlier report in a folder of traces is skipped when they are read, so it may be replaced.
    let is_skipped = |file: &Path| Profile::open(&[file]).is_err_and(|error| error.is_not_a_trace());
    for path in traces {
        for file in files_of(path)? {
            match clash_with(&file) {
                Some(clash) if !(path.is_dir() && is_skipped(&file)) => return Err(clash.into()),
                _ => {}
            }
        }
    }
    Ok(())
}
