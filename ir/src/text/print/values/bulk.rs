//! Large data, whose hex digits are made only as they go to the output.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::Writer;
use crate::text::{Blob, BlobStore};
use crate::{Attr, Context};

/// Fewer elements' bytes than this are written at once, and more in pieces of this size.
pub(super) const PIECE: usize = 64 << 10;

/// Text, and the data whose digits belong at some places inside its strings.
#[derive(Default)]
pub(crate) struct Formatted {
    text: Vec<u8>,
    bulk: Vec<(usize, Blob)>,
}

struct Elements(Context, Attr);

impl BlobStore for Elements {
    fn bytes(&self) -> &[u8] {
        self.0.as_dense(self.1).and_then(|elements| elements.bytes()).unwrap_or_default()
    }
}

impl Blob {
    /// The [bytes](crate::DenseElements::bytes) of a `dense<...>`, which stay in the context. Others have none.
    pub fn of_elements(ctx: &Context, attr: Attr) -> Self {
        Self::new(Arc::new(Elements(ctx.clone(), attr)))
    }
}

impl Writer<'_> {
    /// From now on blobs are left out of the buffer, so the text must be taken by [`Self::finish`].
    pub(crate) fn defer_bulk(&mut self) {
        self.bulk = Some(Vec::new());
    }

    pub(crate) fn finish(self) -> Formatted {
        Formatted { text: self.out, bulk: self.bulk.unwrap_or_default() }
    }

    pub(crate) fn deferred_count(&self) -> usize {
        self.bulk.as_ref().map_or(0, Vec::len)
    }

    pub(super) fn bulk_hex(&mut self, data: Blob) {
        match &mut self.bulk {
            Some(deferred) => deferred.push((self.out.len(), data)),
            None => self.hex(&data),
        }
    }
}

pub(super) fn push_hex(bytes: &[u8], text: &mut Vec<u8>) {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'A' - 10 };
    text.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}

impl Formatted {
    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    /// Writes a range of the text, with the data in it.
    pub(crate) fn write(&self, range: Range<usize>, out: &mut impl Write) -> io::Result<()> {
        let (mut written, mut digits) = (range.start, Vec::new());
        let later = &self.bulk[self.bulk.partition_point(|&(place, _)| place < range.start)..];
        for (place, data) in later.iter().take_while(|(place, _)| *place < range.end) {
            out.write_all(&self.text[std::mem::replace(&mut written, *place)..*place])?;
            data.stream(&mut |bytes| {
                bytes.chunks(PIECE).try_for_each(|piece| {
                    digits.clear();
                    push_hex(piece, &mut digits);
                    out.write_all(&digits)
                })
            })?;
        }
        out.write_all(&self.text[written..range.end])
    }
}
