//! The input's text, and its parts under `--split-input-file`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::Error;
use super::text::Text;
use crate::bytecode::is_bytecode;

pub(super) struct Input {
    /// What locations call it.
    pub(super) name: String,
    pub(super) text: Text,
    /// Whether reading the path again gives the same text, so that it need not be kept.
    pub(super) is_regular_file: bool,
}

/// A part of the input, and the line that it starts in.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Chunk<'a> {
    pub(super) text: &'a [u8],
    pub(super) line: u32,
    /// The bytes before it in that line.
    pub(super) skipped_columns: u32,
}

impl Input {
    /// Fails as `read` would on a file that is not there to read, but waits for no pipe.
    pub(super) fn check(path: &Path) -> Result<(), Error> {
        if path == Path::new("-") {
            return Ok(());
        }
        let opened = fs::metadata(path).and_then(|metadata| match metadata.file_type() {
            kind if kind.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            kind if kind.is_file() => File::open(path).map(drop),
            _ => Ok(()),
        });
        opened.map_err(|error| Error::file("read", path, &error))
    }

    pub(super) fn read(path: &Path, stdin: &mut dyn Read, may_map: bool) -> Result<Self, Error> {
        Ok(if path == Path::new("-") {
            let mut text = Vec::new();
            stdin.read_to_end(&mut text).map_err(|error| Error::io("read", "the standard input", &error))?;
            Self { name: "<stdin>".into(), text: text.into(), is_regular_file: false }
        } else {
            let text = Text::of_file(path, may_map).map_err(|error| Error::file("read", path, &error))?;
            Self { name: path.to_string_lossy().into(), text, is_regular_file: path.is_file() }
        })
    }

    /// The texts between the markers. As in mlir-opt, a marker counts anywhere in a line, but not as the file's
    /// last bytes nor before a `0`.
    pub(super) fn chunks(&self, marker: Option<&str>) -> Vec<Chunk<'_>> {
        let mut rest = Chunk { text: &self.text, line: 1, skipped_columns: 0 };
        let Some(marker) = marker.filter(|marker| !marker.is_empty() && !is_bytecode(&self.text)) else {
            return vec![rest];
        };
        let mut chunks = Vec::new();
        for at in memchr::memmem::find_iter(&self.text, marker) {
            if self.text.get(at + marker.len()).is_some_and(|&next| next != b'0') {
                let len = at - (self.text.len() - rest.text.len());
                chunks.push(Chunk { text: &rest.text[..len], ..rest });
                rest = rest.skip(len + marker.len());
            }
        }
        chunks.push(rest);
        chunks
    }
}

/// The message for a text that [was truncated](Text::was_truncated).
pub(super) fn truncation(name: &str) -> String {
    format!("cannot read '{name}': the file was truncated while it was being read")
}

impl Chunk<'_> {
    fn skip(self, len: usize) -> Self {
        let (skipped, text) = self.text.split_at(len);
        let line = self.line + memchr::memchr_iter(b'\n', skipped).count() as u32;
        let skipped_columns = (len - memchr::memrchr(b'\n', skipped).map_or(0, |newline| newline + 1)) as u32;
        Self { text, line, skipped_columns }
    }
}
