//! Finds the brace that closes a region, without parsing.
//!
//! Strings and comments end with their line, so the text can be scanned in pieces that start at lines.

use std::ops::{ControlFlow, Range};

use wide::u8x16;

use super::lines::bits;
use crate::FanOut;
use crate::body::prefetch;
use crate::jobs::{self, Job};
use crate::text::Progress;
use crate::text::parse::values::bulk::{WINDOW, find_in_windows};

const PIECE_BYTES: usize = 1 << 20;
/// Scanning this many bytes takes about as long as parsing one op.
const BYTES_FOR_EACH_OP: usize = 512;
/// The next function mostly opens within this many pairs.
const NEAR_PAIRS: usize = 8;

/// The pairs of braces that span lines, in the order of their opening.
pub(super) struct Braces(Vec<Pair>);

struct Pair {
    opening: Brace,
    closing: Option<Brace>,
}

#[derive(Clone, Copy)]
pub(super) struct Brace {
    pub(super) offset: usize,
    pub(super) line: u32,
    opens: bool,
}

impl Braces {
    pub(super) fn scan(
        text: &[u8],
        first_line: u32,
        progress: Option<&dyn Progress>,
        fan_out: &dyn FanOut,
    ) -> Self {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let least = (start + PIECE_BYTES).min(text.len());
            let end = find_in_windows(&text[least..], progress, |text| memchr::memchr(b'\n', text))
                .map_or(text.len(), |newline| least + newline + 1);
            pieces.push(std::mem::replace(&mut start, end)..end);
        }
        let pieces = pieces.into_iter().map(|piece| (piece.len() / BYTES_FOR_EACH_OP, piece));
        let scan = |piece: Range<usize>| {
            let mut braces: Vec<Brace> = Vec::new();
            // A piece is this long only if one line is, with data that should not all be in memory at once.
            let progress = progress.filter(|_| piece.len() > 2 * PIECE_BYTES);
            let lines = for_each_brace(&text[..piece.end], piece.start, progress, |brace| {
                if brace.opens || braces.pop_if(|last| last.opens && last.line == brace.line).is_none() {
                    braces.push(brace);
                }
                ControlFlow::Continue(())
            });
            (braces, lines)
        };
        let (mut pairs, mut open, mut base) = (Vec::new(), Vec::new(), first_line);
        for (braces, lines) in jobs::map(fan_out, "parse", pieces, |_| Job::default(), scan) {
            for brace in braces {
                let brace = Brace { line: base.wrapping_add(brace.line), ..brace };
                if brace.opens {
                    open.push(pairs.len());
                    pairs.push(Pair { opening: brace, closing: None });
                } else if let Some(pair) = open.pop() {
                    pairs[pair].closing = Some(brace);
                }
            }
            base = base.wrapping_add(lines);
        }
        Self(pairs)
    }

    /// The brace that closes the first which `line` leaves open from `offset` on. `passed` is how many pairs are
    /// known to open before that, and is kept up for the next call.
    pub(super) fn closing_of_line(&self, offset: usize, line: u32, passed: &mut usize) -> Option<Brace> {
        let is_before = |pair: &Pair| pair.opening.offset < offset;
        let near = self.0[*passed..].iter().take(NEAR_PAIRS).position(|pair| !is_before(pair));
        *passed += near.unwrap_or_else(|| self.0[*passed..].partition_point(is_before));
        self.0.get(*passed).filter(|pair| pair.opening.line == line)?.closing
    }

    /// The brace that closes the one at `offset`, which is on `line`.
    pub(super) fn closing(&self, text: &[u8], offset: usize, line: u32) -> Option<Brace> {
        if let Ok(pair) = self.0.binary_search_by_key(&offset, |pair| pair.opening.offset) {
            return self.0[pair].closing;
        }
        let (mut depth, mut found) = (0usize, None);
        for_each_brace(text, offset, None, |brace| {
            depth = if brace.opens { depth + 1 } else { depth - 1 };
            found = (depth == 0 && brace.line == 0).then_some(Brace { line, ..brace });
            if depth == 0 || brace.line > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }
}

/// Visits the braces outside strings and comments, with lines counted from zero. Gives the line it ends on.
#[inline]
fn for_each_brace(
    text: &[u8],
    start: usize,
    progress: Option<&dyn Progress>,
    mut visit: impl FnMut(Brace) -> ControlFlow<()>,
) -> u32 {
    let (mut line, mut in_string, mut in_comment) = (0, false, false);
    let (blocks, rest) = text[start..].as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (block, base) in blocks.iter().chain([&last]).zip((start..).step_by(64)) {
        prefetch::text_after(text, base + 1024);
        if let Some(progress) = progress.filter(|_| base % WINDOW < 64) {
            progress.parsed(WINDOW);
        }
        let mut marks = marks(block);
        while marks != 0 {
            let offset = base + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            match text[offset] {
                b'\n' => (line, in_string, in_comment) = (line + 1, false, false),
                _ if in_comment => {}
                b'"' => {
                    let backslashes =
                        text[start..offset].iter().rev().take_while(|&&byte| byte == b'\\').count();
                    in_string = !in_string || backslashes % 2 == 1;
                }
                _ if in_string => {}
                b'/' => in_comment = text.get(offset + 1) == Some(&b'/'),
                byte if visit(Brace { offset, line, opens: byte == b'{' }).is_break() => return line,
                _ => {}
            }
        }
    }
    line
}

/// A bit for each brace, quote, slash and line feed.
#[inline(always)]
fn marks(block: &[u8; 64]) -> u64 {
    block.as_chunks::<16>().0.iter().rev().fold(0, |marks, &bytes| {
        let is = |byte| u8x16::new(bytes).cmp_eq(u8x16::splat(byte));
        marks << 16 | u64::from(bits(is(b'{') | is(b'}') | is(b'"') | is(b'/') | is(b'\n')))
    })
}
