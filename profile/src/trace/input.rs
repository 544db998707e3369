//! A source of bytes that can be read again from its start.
//!
//! A trace is read once if its spans come in the order in which they ended. Only when one does not, or when the
//! input turns out to be a timing report, is it read a second time.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tempfile::SpooledTempFile;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The copy of a longer stream goes to a temporary file.
const LARGEST_COPY_IN_MEMORY: usize = 32 << 20;

pub(crate) enum Input<'a> {
    File(File),
    /// `copy` holds what has been read from `rest`. A failure to keep it matters only to a second reading.
    Stream {
        rest: Box<dyn Read + 'a>,
        copy: io::Result<SpooledTempFile>,
    },
}

impl<'a> Input<'a> {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(if file.metadata()?.is_file() { Input::File(file) } else { Input::stream(file) })
    }

    pub(crate) fn stream(reader: impl Read + 'a) -> Self {
        Input::Stream { rest: Box::new(reader), copy: Ok(SpooledTempFile::new(LARGEST_COPY_IN_MEMORY)) }
    }

    /// The content from its start, unpacked if it is gzipped.
    pub(super) fn content(&mut self) -> io::Result<Box<dyn Read + '_>> {
        match self {
            Input::File(file) => file.rewind()?,
            Input::Stream { copy: Ok(copy), .. } => copy.rewind()?,
            Input::Stream { copy: Err(error), .. } => {
                let message = format!("the input must be read twice, and no copy could be kept: {error}");
                return Err(io::Error::new(error.kind(), message));
            }
        }
        let mut magic = Vec::new();
        self.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
        let is_gzipped = magic == GZIP_MAGIC;
        let whole = io::Cursor::new(magic).chain(self);
        Ok(if is_gzipped { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) })
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (rest, copy) = match self {
            Input::File(file) => return file.read(buffer),
            Input::Stream { rest, copy } => (rest, copy),
        };
        let Ok(kept) = copy else { return rest.read(buffer) };
        let repeated = kept.read(buffer)?;
        if repeated > 0 {
            return Ok(repeated);
        }
        let length = rest.read(buffer)?;
        if let Err(error) = kept.write_all(&buffer[..length]) {
            *copy = Err(error);
        }
        Ok(length)
    }
}
