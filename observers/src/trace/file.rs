//! A trace's file, compressed if its name says so.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use isopass_trace::{TraceSink, WholeFile};

/// A sink for a [`Trace`](crate::Trace) that writes gzip if the file's name ends in `.gz`.
pub struct TraceFile(Encoding);

enum Encoding {
    Plain(Appender),
    Gzip(Box<GzEncoder<Appender>>),
}

struct Appender(WholeFile);

impl TraceFile {
    /// Opens or creates the file. The first write replaces what it held: emptying a large file takes milliseconds,
    /// so it is left to the thread that writes.
    ///
    /// # Errors
    /// If it cannot be opened.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(&path)?;
        let file = Appender(WholeFile::new(file)?);
        Ok(Self(match path.as_ref().extension().is_some_and(|extension| extension == "gz") {
            true => Encoding::Gzip(Box::new(GzEncoder::new(file, Compression::fast()))),
            false => Encoding::Plain(file),
        }))
    }

    /// Does the work of [`TraceSink::append`] for a sink that holds this file. Unless it is compressed, the file is
    /// then a whole trace after every write.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn write_with_ending(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()> {
        match &mut self.0 {
            Encoding::Plain(Appender(file)) => file.append(events, ending),
            Encoding::Gzip(encoder) => encoder.write_all(events),
        }
    }

    /// Writes what is left. Dropping does so too, but loses any error.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn close(self) -> io::Result<()> {
        match self.0 {
            // If nothing was written, this drops the old text.
            Encoding::Plain(Appender(mut file)) => file.append(b"", b""),
            Encoding::Gzip(encoder) => encoder.finish().map(drop),
        }
    }
}

impl Write for TraceFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_with_ending(bytes, b"").map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Encoding::Plain(file) => file.flush(),
            Encoding::Gzip(encoder) => encoder.flush(),
        }
    }
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.append(bytes, b"").map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.pass_on()
    }
}
