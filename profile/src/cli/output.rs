//! Writes a result to standard output, or to a file that is replaced only on success.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::files::Replacement;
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
    let mut file = Replacement::open(path)?;
    if path.extension().is_some_and(|extension| extension == "gz") {
        let mut encoder = GzEncoder::new(&mut file, Compression::fast());
        buffered(&mut encoder, content)?;
        encoder.try_finish()?;
    } else {
        buffered(&mut file, content)?;
    }
    Ok(file.commit()?)
}

fn buffered(out: impl Write, content: impl FnOnce(&mut dyn Write) -> Result<(), Error>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    Ok(out.flush()?)
}
