//! Bytes that are shared and not copied: the weights of a model, or the file that holds them.

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::{fmt, io};

/// Whatever holds the bytes of [`Blob`]s: a vector, a mapped file, an array of another language.
pub trait BlobStore: Send + Sync {
    /// All its bytes.
    fn bytes(&self) -> &[u8];

    /// How many there are. A store that makes them on demand can say so without that.
    fn size(&self) -> usize {
        self.bytes().len()
    }

    /// Shows a range in pieces, in order. A store whose bytes are not in memory need not bring them there. Every piece
    /// but the last has an even length.
    ///
    /// # Errors
    /// The first of `visit`, or of fetching the bytes.
    fn stream(&self, range: Range<usize>, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        visit(&self.bytes()[range])
    }
}

impl BlobStore for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }
}

/// A range of a [`BlobStore`]. A clone shares the store. It derefs to its bytes.
#[derive(Clone)]
pub struct Blob {
    store: Arc<dyn BlobStore>,
    range: Range<usize>,
}

impl Blob {
    /// All the bytes of a store.
    pub fn new(store: Arc<dyn BlobStore>) -> Self {
        Self { range: 0..store.size(), store }
    }

    /// The number of its bytes. This does not fetch them.
    pub fn size(&self) -> usize {
        self.range.len()
    }

    /// The blob of `part`, if that lies within this one's bytes and is worth keeping the whole store alive for.
    pub fn share(&self, part: &[u8]) -> Option<Self> {
        const SMALLEST_SHARED: usize = 4096;
        let start = self.range.start.checked_add(part.as_ptr().addr().checked_sub(self.as_ptr().addr())?)?;
        let range = start..start.checked_add(part.len())?;
        (range.end <= self.range.end && range.len() >= SMALLEST_SHARED)
            .then(|| Self { store: Arc::clone(&self.store), range })
    }

    /// Shows the bytes in pieces, as [`BlobStore::stream`] does.
    ///
    /// # Errors
    /// The first of `visit`, or of fetching the bytes.
    pub fn stream(&self, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        self.store.stream(self.range.clone(), visit)
    }

    /// Like [`Self::stream`], for a range within it.
    pub(crate) fn stream_part(
        &self,
        part: Range<usize>,
        visit: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.store.stream(self.range.start + part.start..self.range.start + part.end, visit)
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self::new(Arc::new(bytes))
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.store.bytes()[self.range.clone()]
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.store, &other.store) && self.range == other.range) || **self == **other
    }
}

impl Eq for Blob {}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.size())
    }
}
