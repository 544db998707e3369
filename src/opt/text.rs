//! The bytes of the input. A large file is mapped, which saves copying it and lets go of what has been parsed.
//! Its large resources stay in the file until they are written.
//!
//! The argument for `unsafe`: the mapping is read-only and backed by the file, so pages that are dropped come back
//! with the same bytes. That holds unless another process changes the file in place during the run. Only safe code
//! reads the bytes, and if the file shrinks, `signals` turns the fault into an error.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::Mmap;

#[cfg(unix)]
use super::signals::Guard;
use crate::bytecode::is_bytecode;
use crate::ir::text::{Blob, BlobStore, Progress};

/// A smaller file is read, and a mapped one drops its pages each time that this many bytes have been parsed.
const WINDOW: usize = 2 << 20;

pub(super) enum Text {
    Read(Blob),
    Mapped(Arc<Mapping>),
}

pub(super) struct Mapping {
    /// Before `map`, so that it is dropped first.
    #[cfg(unix)]
    guard: Guard,
    map: Mmap,
    file: File,
    parsed: AtomicUsize,
}

impl Text {
    /// Mapping needs a signal handler, which only the owner of the process may set.
    pub(super) fn of_file(path: &Path, may_map: bool) -> io::Result<Self> {
        let mut file = File::open(path)?;
        if may_map
            && file.metadata()?.len() >= WINDOW as u64
            && let Some(mapping) = Mapping::of(&file)
        {
            return Ok(Self::Mapped(Arc::new(mapping)));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| bytes.into())
    }

    /// Whether the file has shrunk, so that what was read of it may be zeros.
    pub(super) fn was_truncated(&self) -> bool {
        let Self::Mapped(mapping) = self else { return false };
        #[cfg(unix)]
        if mapping.guard.was_hit() {
            return true;
        }
        // The rest of the last page turns to zeros with no fault.
        mapping.file.metadata().is_ok_and(|now| now.len() < mapping.map.len() as u64)
    }

    /// The input as something that resources may stay parts of. Hex digits in memory take more room than their bytes.
    pub(super) fn source(&self) -> Option<Blob> {
        match self {
            Self::Read(bytes) => is_bytecode(bytes).then(|| bytes.clone()),
            Self::Mapped(mapping) => Some(Blob::new(mapping.clone())),
        }
    }

    pub(super) fn progress(&self) -> Option<Arc<dyn Progress>> {
        match self {
            Self::Read(_) => None,
            Self::Mapped(mapping) => Some(mapping.clone()),
        }
    }
}

impl Mapping {
    fn of(file: &File) -> Option<Self> {
        let file = file.try_clone().ok()?;
        // SAFETY: see the module's comment.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        // SAFETY: the guard comes before the mapping among the fields, so it is dropped first.
        #[cfg(unix)]
        let guard = unsafe { Guard::new(&map) }?;
        Some(Self {
            #[cfg(unix)]
            guard,
            map,
            file,
            parsed: AtomicUsize::new(0),
        })
    }
}

impl Progress for Mapping {
    fn parsed(&self, bytes: usize) {
        let before = self.parsed.fetch_add(bytes, Ordering::Relaxed);
        if (before + bytes) / WINDOW != before / WINDOW {
            // SAFETY: see the module's comment.
            #[cfg(unix)]
            drop(unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) });
        }
    }
}

impl BlobStore for Mapping {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Reading the file is quicker than faulting its pages in, and notices if it has shrunk.
    #[cfg(unix)]
    fn stream(&self, range: Range<usize>, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        use std::os::unix::fs::FileExt;
        const PIECE: usize = 256 << 10;
        let mut buffer = vec![0; PIECE.min(range.len())];
        for start in range.clone().step_by(PIECE) {
            let piece = &mut buffer[..PIECE.min(range.end - start)];
            self.file.read_exact_at(piece, start as u64).map_err(|error| {
                io::Error::other(format!("a resource can no longer be read from the input: {error}"))
            })?;
            visit(piece)?;
        }
        Ok(())
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Read(bytes.into())
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(mapping) => &mapping.map,
        }
    }
}
