//! How records lie in a lane's ring.
//!
//! A record is a head word, then numbers of one word each, then texts. A text is its length and then its bytes,
//! padded to whole words. So the beginning or end of a span is two words: the head and the time.

use crate::ring::{Doorbell, Producer};

/// A record's kind. Unless it says otherwise, it is about the lane's innermost open span.
pub(crate) mod kind {
    /// Texts: the tag and name that the head's slot stands for from now on.
    pub(crate) const TITLE: u8 = 0;
    /// Numbers: line, column. Texts: op, symbol, file. It is for the spans that begin later.
    pub(crate) const SUBJECT: u8 = 1;
    /// Number: the time. The head's slot is the title.
    pub(crate) const BEGIN: u8 = 2;
    /// Number: the time.
    pub(crate) const END: u8 = 3;
    /// Text: a member of `args`, as JSON with a comma before it.
    pub(crate) const ARGUMENT: u8 = 4;
    /// Numbers: attempts, hits, time, time of misses. The head's slot is the rewrite.
    pub(crate) const TOTALS: u8 = 5;
    /// Numbers: time, value. Texts: counter, series. It is about no span.
    pub(crate) const COUNTER: u8 = 6;
    // These have one number each.
    pub(crate) const ID: u8 = 7;
    pub(crate) const PARENT: u8 = 8;
    pub(crate) const CPU: u8 = 9;
    pub(crate) const OPS_BEFORE: u8 = 10;
    pub(crate) const OPS_AFTER: u8 = 11;
}

/// The flags of each kind that has any.
pub(crate) mod flag {
    pub(crate) const SUBJECT_HAS_POSITION: u8 = 1;

    pub(crate) const BEGIN_HAS_SUBJECT: u8 = 1;
    pub(crate) const BEGIN_NESTED: u8 = 2;
    pub(crate) const BEGIN_ATTEMPT: u8 = 4;

    pub(crate) const END_KNOWS_CHANGED: u8 = 1;
    pub(crate) const END_CHANGED: u8 = 2;
    pub(crate) const END_FAILED: u8 = 4;
    pub(crate) const END_UNFINISHED: u8 = 8;

    pub(crate) const TOTALS_KNOW_HITS: u8 = 1;
}

/// The low half of a record's first word. The high half counts the words that follow.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub(crate) kind: u8,
    flags: u8,
    pub(crate) slot: u16,
}

const _: () = assert!(size_of::<Head>() == 4);

/// Longer texts are cut, so that a record's length fits its head.
const LONGEST_TEXT: usize = 1 << 30;

impl Head {
    #[inline(always)]
    pub(crate) fn new(kind: u8) -> Self {
        Self { kind, flags: 0, slot: 0 }
    }

    #[inline(always)]
    pub(crate) fn with_slot(self, slot: u16) -> Self {
        Self { slot, ..self }
    }

    #[inline(always)]
    pub(crate) fn with_flag(self, flag: u8, is_set: bool) -> Self {
        Self { flags: self.flags | if is_set { flag } else { 0 }, ..self }
    }

    #[inline(always)]
    pub(crate) fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// The first word of a record in which `following` more come.
    #[inline(always)]
    pub(crate) fn word(self, following: usize) -> u64 {
        let low = u64::from(self.kind) | u64::from(self.flags) << 8 | u64::from(self.slot) << 16;
        low | (following as u64) << 32
    }
}

/// Appends a record that has texts.
#[inline]
pub(crate) fn push_with_texts<D: Doorbell, const CHUNK: usize, const NUMBERS: usize, const TEXTS: usize>(
    ring: &mut Producer<D, CHUNK>,
    head: Head,
    numbers: [u64; NUMBERS],
    texts: [&[u8]; TEXTS],
) {
    let texts = texts.map(|text| &text[..text.len().min(LONGEST_TEXT)]);
    let text_words: usize = texts.iter().map(|text| 1 + text.len().div_ceil(8)).sum();
    ring.push([head.word(NUMBERS + text_words)]);
    ring.push(numbers);
    for text in texts {
        ring.push([text.len() as u64]);
        let (whole_words, rest) = text.as_chunks();
        for &word in whole_words {
            ring.push([u64::from_le_bytes(word)]);
        }
        if !rest.is_empty() {
            ring.push([rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))]);
        }
    }
}

/// The words of a record after its head, to be taken in order.
pub(crate) struct Fields<'a>(&'a [[u8; 8]]);

/// Takes the first record off `words`, if all of it is there.
#[inline(always)]
pub(crate) fn take<'a>(words: &mut &'a [[u8; 8]]) -> Option<(Head, Fields<'a>)> {
    let (&first, rest) = words.split_first()?;
    let word = u64::from_le_bytes(first);
    let (fields, later) = rest.split_at_checked((word >> 32) as usize)?;
    *words = later;
    Some((Head { kind: word as u8, flags: (word >> 8) as u8, slot: (word >> 16) as u16 }, Fields(fields)))
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(crate) fn number(&mut self) -> u64 {
        let number = u64::from_le_bytes(self.0[0]);
        self.0 = &self.0[1..];
        number
    }

    #[inline]
    pub(crate) fn text(&mut self) -> &'a [u8] {
        let length = self.number() as usize;
        let (text, later) = self.0.split_at(length.div_ceil(8));
        self.0 = later;
        &text.as_flattened()[..length]
    }
}
