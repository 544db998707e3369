//! Where a trace's text goes.

use std::fs::File;
use std::io::{self, IoSlice, Seek, SeekFrom, Write};

/// Takes a trace's text, on the writer's thread. Every [`Write`] is one.
pub trait TraceSink {
    /// Appends `events`. If the process died now, `ending` after them would make the trace whole: it has the open
    /// spans and the closing bracket. A sink may ignore it, and must take it back at the next call if it does not.
    /// The last call has the real ending in `events`.
    ///
    /// # Errors
    /// Any error ends the writing, and is reported when the trace ends.
    fn append(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()>;

    /// Passes on what it holds back. This is called five times a second, and at the end.
    ///
    /// # Errors
    /// As for [`Self::append`].
    fn pass_on(&mut self) -> io::Result<()>;
}

impl<W: Write> TraceSink for W {
    fn append(&mut self, events: &[u8], _ending: &[u8]) -> io::Result<()> {
        self.write_all(events)
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.flush()
    }
}

/// A file that is a whole trace after every write, so that it stays one however the process dies.
/// A pipe or a device cannot take text back, and gets the ending only at the end.
pub struct WholeFile {
    file: File,
    is_regular: bool,
    /// Where the events end and the ending starts.
    events_length: u64,
    length: u64,
}

/// The most old text that is overwritten with blanks, so that the file is whole even before it is cut.
const MOST_BLANKS: u64 = 64 << 10;

impl WholeFile {
    /// Takes a file that is open for writing. The first write replaces what it held.
    ///
    /// # Errors
    /// If its size cannot be found out.
    pub fn new(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self { file, is_regular: metadata.is_file(), events_length: 0, length: metadata.len() })
    }

    fn replace_ending(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()> {
        let new_length = self.events_length + (events.len() + ending.len()) as u64;
        let surplus = self.length.saturating_sub(new_length);
        let blanks = vec![b' '; if surplus <= MOST_BLANKS { surplus as usize } else { 0 }];
        self.file.seek(SeekFrom::Start(self.events_length))?;
        write_together(&mut self.file, &mut [events, ending, &blanks].map(IoSlice::new))?;
        self.events_length += events.len() as u64;
        self.length = new_length;
        // Had an old file been cut to nothing first, ext4 would make us wait for the disk when it is closed.
        if surplus > 0 { self.file.set_len(new_length) } else { Ok(()) }
    }

    /// After a write that got only part of the way, as on a full disk, ends the trace with the events before it.
    fn end_early(&mut self) -> io::Result<()> {
        let had_ending = (1..self.length).contains(&self.events_length);
        let ending: &[u8] = if had_ending { b"\n]\n" } else { b"" };
        self.file.seek(SeekFrom::Start(self.events_length))?;
        self.file.write_all(ending)?;
        self.file.set_len(self.events_length + ending.len() as u64)
    }
}

impl TraceSink for WholeFile {
    fn append(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()> {
        if !self.is_regular {
            return self.file.write_all(events);
        }
        self.replace_ending(events, ending).inspect_err(|_| drop(self.end_early()))
    }

    fn pass_on(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes with one system call if the system allows.
fn write_together(file: &mut File, mut parts: &mut [IoSlice<'_>]) -> io::Result<()> {
    while parts.iter().any(|part| !part.is_empty()) {
        match file.write_vectored(parts) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut parts, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
