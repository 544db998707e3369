//! Writes a result to standard output, or to a file that is replaced only on success.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Error;

#[derive(clap::Args)]
pub(super) struct Output {
    /// Write to FILE, with gzip if it ends in .gz [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl Output {
    pub(super) fn save(&self, text: &str, warnings: &[String]) -> Result<(), Error> {
        super::warn(warnings);
        self.write(|out| Ok(out.write_all(text.as_bytes())?))
    }

    pub(super) fn write(
        &self,
        content: impl FnOnce(&mut dyn Write) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match self.path.as_deref().filter(|&path| path != "-") {
            Some(path) => replace(path, content).map_err(|error| error.in_file(path)),
            None => match buffered(io::stdout().lock(), content) {
                // The reader, such as `head`, has seen enough.
                Err(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => Ok(()),
                result => result,
            },
        }
    }
}

fn replace(path: &Path, content: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    let fill = |file: &File| {
        if path.extension().is_none_or(|extension| extension != "gz") {
            return buffered(file, content);
        }
        let mut encoder = GzEncoder::new(file, Compression::fast());
        buffered(&mut encoder, content)?;
        Ok(encoder.try_finish()?)
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::create(path)?);
    }
    // A symbolic link keeps pointing at the new content.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    fill(draft.as_file())?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}

fn buffered(out: impl Write, content: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    Ok(out.flush()?)
}
