//! Where the IR goes. A file is replaced only on success.

use std::io::{self, Write};
use std::path::Path;

use super::write_ahead::WriteAhead;
use super::{Error, Host};
use crate::profile::cli::files::Replacement;

pub(super) struct Output<'a, 'h> {
    path: &'a Path,
    target: Target<'a, 'h>,
    /// Whether the old file is the input, which a power cut must not take with it.
    pub(super) replaces_input: bool,
    write_ahead: WriteAhead,
}

enum Target<'a, 'h> {
    Stdout(&'a Host<'h>),
    File(Replacement),
}

impl<'a, 'h> Output<'a, 'h> {
    pub(super) fn open(path: &'a Path, host: &'a Host<'h>) -> Result<Self, Error> {
        let target = match path == Path::new("-") {
            true => Target::Stdout(host),
            false => Target::File(Replacement::open(path).map_err(|it| Error::file("write", path, &it))?),
        };
        Ok(Self { path, target, replaces_input: false, write_ahead: WriteAhead::default() })
    }

    /// The temporary file, which must be removed if the process is interrupted.
    pub(super) fn draft(&self) -> Option<&Path> {
        if let Target::File(file) = &self.target { file.draft() } else { None }
    }

    /// Makes what was written the output. Without this, a file stays as it was.
    pub(super) fn commit(self) -> Result<(), Error> {
        let Target::File(file) = self.target else { return Ok(()) };
        let committed = if self.replaces_input { file.commit_durably() } else { file.commit() };
        committed.map_err(|error| Error::file("write", self.path, &error))
    }

    pub(super) fn error(&self, error: &io::Error) -> Error {
        match self.target {
            Target::Stdout(_) => Error::io("write", "the standard output", error),
            Target::File(_) => Error::file("write", self.path, error),
        }
    }

    fn with_writer<R>(&mut self, work: impl FnOnce(&mut dyn Write) -> R) -> R {
        match &mut self.target {
            Target::Stdout(host) => work(&mut **host.stdout.lock()),
            Target::File(file) => work(file),
        }
    }
}

impl Write for Output<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.with_writer(|writer| writer.write(bytes))?;
        if let Target::File(file) = &self.target
            && let Some(draft) = file.draft_over_old_file()
        {
            self.write_ahead.note(draft, count);
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_writer(|writer| writer.flush())
    }
}
