//! A trace's file, compressed if its name says so.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

/// A sink for a [`Trace`](crate::Trace) that writes gzip if the file's name ends in `.gz`.
pub struct TraceFile {
    encoding: Encoding,
    /// Emptying a large file takes milliseconds, so it is left to the thread that writes.
    holds_old_text: bool,
}

enum Encoding {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl TraceFile {
    /// Opens or creates the file. The first write replaces what it held.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(&path)?;
        let holds_old_text = file.metadata().map(|old| old.is_file() && old.len() > 0)?;
        let encoding = match path.as_ref().extension().is_some_and(|extension| extension == "gz") {
            true => Encoding::Gzip(Box::new(GzEncoder::new(file, Compression::fast()))),
            false => Encoding::Plain(file),
        };
        Ok(Self { encoding, holds_old_text })
    }

    /// Writes what is left. Dropping does so too, but loses any error.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn close(mut self) -> io::Result<()> {
        self.drop_old_text()?;
        match self.encoding {
            Encoding::Plain(_) => Ok(()),
            Encoding::Gzip(encoder) => encoder.finish().map(drop),
        }
    }

    /// Cuts the file behind what has been written. If it were cut to nothing first, ext4 would make us wait for the
    /// disk when it is closed.
    fn drop_old_text(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.holds_old_text) {
            return Ok(());
        }
        let mut file = match &self.encoding {
            Encoding::Plain(file) => file,
            Encoding::Gzip(encoder) => encoder.get_ref(),
        };
        let written = file.stream_position()?;
        file.set_len(written)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.encoding {
            Encoding::Plain(file) => file,
            Encoding::Gzip(encoder) => encoder,
        }
    }
}

impl Write for TraceFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer().write(bytes);
        self.drop_old_text().and(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()?;
        self.drop_old_text()
    }
}
