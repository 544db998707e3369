//! Literals that may fill most of a file. They are taken a window at a time, so that a mapped file can let go of each.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Parser;
use crate::text::{Blob, BlobStore};

/// Even, so that no pair of hex digits is split.
pub(crate) const WINDOW: usize = 1 << 20;

/// Hears how reading goes, on any thread.
pub trait Progress: Send + Sync {
    /// About this many more bytes have been parsed, and will most likely not be looked at again.
    fn parsed(&self, bytes: usize);
}

/// The place of the first thing that `find` finds in a text.
#[inline]
pub(crate) fn find_in_windows(
    text: &[u8],
    progress: Option<&dyn Progress>,
    find: impl Fn(&[u8]) -> Option<usize>,
) -> Option<usize> {
    let mut start = 0;
    while text.len() - start > WINDOW {
        if let Some(found) = find(&text[start..start + WINDOW]) {
            return Some(start + found);
        }
        progress.inspect(|progress| progress.parsed(WINDOW));
        start += WINDOW;
    }
    find(&text[start..]).map(|found| start + found)
}

impl Parser<'_> {
    pub(super) fn tell_progress(&self, bytes: usize) {
        self.definitions.progress().inspect(|progress| progress.parsed(bytes));
    }

    /// Tells of a list's progress now and then, given how many numbers of it have been passed.
    #[inline]
    pub(super) fn count_number(&self, passed: usize) {
        const BYTES_OF_NUMBER: usize = 8;
        if (passed + 1).is_multiple_of(WINDOW / BYTES_OF_NUMBER) {
            self.tell_progress(WINDOW);
        }
    }

    /// The bytes that pairs of hex digits stand for.
    pub(super) fn decode_hex(&self, digits: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(digits.len() / 2);
        self.for_each_hex_window(digits, |window| decode(window, &mut bytes)).map(|()| bytes)
    }

    /// Like [`Self::decode_hex`]. If the input can be shared, the digits stay there until somebody needs the bytes.
    pub(super) fn hex_blob(&self, digits: &[u8]) -> Option<Blob> {
        let Some(shared) = self.definitions.source().and_then(|source| source.share(digits)) else {
            return self.decode_hex(digits).map(Blob::from);
        };
        self.for_each_hex_window(digits, |_| ())?;
        Some(Blob::new(Arc::new(Hex { digits: shared, decoded: OnceLock::new() })))
    }

    fn for_each_hex_window(&self, digits: &[u8], mut visit: impl FnMut(&[u8])) -> Option<()> {
        for window in digits.chunks(WINDOW) {
            let is_hex = window.iter().fold(true, |valid, digit| valid & digit.is_ascii_hexdigit());
            (is_hex && window.len().is_multiple_of(2)).then(|| visit(window))?;
            self.tell_progress(window.len());
        }
        Some(())
    }
}

fn decode(digits: &[u8], bytes: &mut Vec<u8>) {
    let nibble = |digit: u8| (digit & 15) + 9 * (digit >> 6);
    bytes.extend(digits.as_chunks::<2>().0.iter().map(|&[high, low]| nibble(high) << 4 | nibble(low)));
}

/// Hex digits in the input, which have been checked.
struct Hex {
    digits: Blob,
    decoded: OnceLock<Vec<u8>>,
}

impl BlobStore for Hex {
    fn bytes(&self) -> &[u8] {
        self.decoded.get_or_init(|| {
            let mut bytes = Vec::with_capacity(self.size());
            decode(&self.digits, &mut bytes);
            bytes
        })
    }

    fn size(&self) -> usize {
        self.digits.size() / 2
    }

    fn stream(&self, range: Range<usize>, visit: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.digits.stream_part(2 * range.start..2 * range.end, &mut |piece| {
            piece.chunks(WINDOW).try_for_each(|digits| {
                bytes.clear();
                decode(digits, &mut bytes);
                visit(&bytes)
            })
        })
    }
}
