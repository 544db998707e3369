//! Tags: the kinds of action.
//!
//! "Does anybody watch this tag?" is asked by the million, so the answer is one word: a Bloom filter, in which each
//! watched tag sets the three bits that its name hashes to. That needs no list of tags. With `verify` at bits 2, 17
//! and 40 watched, a tag at 2, 9 and 51 lacks two of its bits, and runs unseen. In the rare case that all three are
//! set by others, the action takes the slow path, where hooks compare names.

use std::fmt;

/// The kind of an action. Observers, gates and breakpoints choose actions by it.
///
/// A pass makes its own tags, and names them in [`PassDef::with_tags`](crate::PassDef::with_tags).
///
/// ```
/// # use isopass_runtime::Tag;
/// const TYPE_CHECK: Tag = Tag::new("type-check");
/// assert_eq!(Tag::new("fold"), Tag::FOLD);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Tag<'a> {
    bits: u64,
    name: &'a str,
}

/// How many bits of the mask stand for tags.
const TAG_BITS: u64 = 63;
/// The bit of the mask that asks for rewrite totals. No tag has it.
pub(crate) const TOTALS_BIT: u64 = 1 << TAG_BITS;
const BITS_OF_A_TAG: u32 = 3;

impl Tag<'static> {
    /// Reading the input's bytes.
    pub const READ: Self = Self::new("read");
    /// Parsing a file, or one isolated op of it.
    pub const PARSE: Self = Self::new("parse");
    /// Verifying an op.
    pub const VERIFY: Self = Self::new("verify");
    /// Printing an op.
    pub const PRINT: Self = Self::new("print");
    /// Freeing memory.
    pub const DROP: Self = Self::new("drop");
    /// One pass on one op, or a nested pipeline on all its anchors.
    pub const PASS: Self = Self::new("pass-execution");
    /// All passes of a nested pipeline on one op.
    pub const PIPELINE: Self = Self::new("pipeline");
    /// Computing an analysis.
    pub const ANALYSIS: Self = Self::new("analysis");
    /// Trying a [`Pattern`](isopass_ir::Pattern) on an op, in any driver.
    pub const APPLY_PATTERN: Self = Self::new("apply-pattern");
    /// Trying the fold of an op's definition, in any driver.
    pub const FOLD: Self = Self::new("fold");

    /// The tags above, which belong to no one pass. [`PassRegistry::tags`](crate::PassRegistry::tags) has the rest.
    pub fn built_in() -> impl Iterator<Item = Self> {
        let stages = [Self::READ, Self::PARSE, Self::VERIFY, Self::PRINT, Self::DROP];
        stages.into_iter().chain([
            Self::PASS,
            Self::PIPELINE,
            Self::ANALYSIS,
            Self::APPLY_PATTERN,
            Self::FOLD,
        ])
    }
}

impl<'a> Tag<'a> {
    /// The tag with this name. Make it a constant: that hashes the name at compile time.
    pub const fn new(name: &'a str) -> Self {
        let (mut bits, mut seed) = (0_u64, 0);
        while bits.count_ones() < BITS_OF_A_TAG {
            bits |= 1 << (hash(seed, name) % TAG_BITS);
            seed += 1;
        }
        Self { bits, name }
    }

    /// The tag's name.
    #[inline]
    pub const fn name(self) -> &'a str {
        self.name
    }

    /// What watching it adds to the mask.
    #[inline]
    pub(crate) const fn bits(self) -> u64 {
        self.bits
    }

    /// Whether it may be among the tags that `mask` was made from.
    #[inline(always)]
    pub(crate) const fn may_be_in(self, mask: u64) -> bool {
        mask & self.bits == self.bits
    }
}

/// FNV-1a with a final mix, since no library hash runs at compile time.
pub(crate) const fn hash(seed: u64, text: &str) -> u64 {
    let mut hash = seed ^ 0xcbf2_9ce4_8422_2325;
    let mut index = 0;
    while index < text.len() {
        hash = (hash ^ text.as_bytes()[index] as u64).wrapping_mul(0x100_0000_01b3);
        index += 1;
    }
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl fmt::Display for Tag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_tags_are_taken_for_watched_ones() {
        let watched = [Tag::PASS, Tag::PIPELINE, Tag::VERIFY];
        let mask = watched.iter().fold(0, |mask, tag| mask | tag.bits());
        assert!(watched.iter().all(|tag| tag.may_be_in(mask)));
        assert!(!Tag::FOLD.may_be_in(mask) && !Tag::APPLY_PATTERN.may_be_in(mask));
        let mistaken = (0..10_000).filter(|number| Tag::new(&format!("tag-{number}")).may_be_in(mask));
        assert!(mistaken.count() < 50);
    }
}
