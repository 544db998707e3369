//! The crate's one error type.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// Why a trace could not be read, or a result could not be written.
#[derive(Debug)]
pub struct Error {
    path: Option<PathBuf>,
    message: String,
    io: Option<io::ErrorKind>,
    is_not_a_trace: bool,
}

impl Error {
    /// The kind of the I/O failure, or `None` if the fault is in the file's content.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io
    }

    /// Whether the input is neither a trace nor a timing report, as opposed to a damaged one.
    pub fn is_not_a_trace(&self) -> bool {
        self.is_not_a_trace
    }

    pub(crate) fn for_no_trace(self) -> Self {
        Error { is_not_a_trace: true, ..self }
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Error { path: None, message: message.into(), io: None, is_not_a_trace: false }
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error { path: None, message: error.to_string(), io: Some(error.kind()), is_not_a_trace: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
