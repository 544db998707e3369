//! Interns the tag and name of a lane's spans, so that they cross the ring and are escaped only once.
//!
//! Each lane has its own table, so nothing is shared. A full table starts again, so names that never repeat take
//! no more memory as the run goes on.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

const MOST_TITLES: usize = 4096;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Titles {
    slots: HashMap<u64, u16, BuildHasherDefault<KeyHasher>>,
    /// By slot.
    titles: Vec<Title>,
    bytes: usize,
}

struct Title {
    tag: Box<[u8]>,
    name: Box<[u8]>,
}

impl Titles {
    /// A key that is quick to make. Other text may come to lie at the same address, so [`Self::holds`] must confirm.
    #[inline]
    pub(super) fn address_key(tag: &[u8], name: &[u8]) -> u64 {
        (tag.as_ptr().addr() as u64).rotate_left(32) ^ name.as_ptr().addr() as u64 ^ (name.len() as u64) << 48
    }

    #[inline]
    pub(super) fn find(&self, key: u64) -> Option<u16> {
        self.slots.get(&key).copied()
    }

    #[inline]
    pub(super) fn holds(&self, slot: u16, tag: &[u8], name: &[u8]) -> bool {
        let title = &self.titles[usize::from(slot)];
        *title.name == *name && *title.tag == *tag
    }

    /// Gives the title a slot, which the writer has yet to be told of.
    pub(super) fn add(&mut self, key: u64, tag: &[u8], name: &[u8]) -> u16 {
        if self.titles.len() == MOST_TITLES || self.bytes > MOST_BYTES {
            *self = Self::default();
        }
        let slot = self.titles.len() as u16;
        self.titles.push(Title { tag: tag.into(), name: name.into() });
        self.bytes += tag.len() + name.len();
        self.slots.insert(key, slot);
        slot
    }
}

/// Spreads one `u64` with one multiplication.
#[derive(Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        let product = u128::from(self.0 ^ key) * 0x9E37_79B9_7F4A_7C15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
