//! Short lists of words as keys, for what one thread remembers.

use hashbrown::HashTable;

const CAPACITY: usize = 64;
/// A map with this many entries starts afresh, so that it stays in cache.
const MOST_ENTRIES: usize = 1 << 12;

/// A key that is hashed while it is built.
pub(crate) struct Words {
    words: [u32; CAPACITY],
    len: usize,
    state: u64,
}

impl Default for Words {
    fn default() -> Self {
        Self { words: [0; CAPACITY], len: 0, state: 0 }
    }
}

impl Words {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        (self.len, self.state) = (0, 0);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, word: u32) {
        self.words[self.len % CAPACITY] = word;
        self.len += 1;
        self.state = self.state.rotate_left(13) ^ u64::from(word);
    }

    /// Whether all that was pushed has found room.
    #[inline(always)]
    pub(crate) fn is_whole(&self) -> bool {
        self.len <= CAPACITY
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let product = u128::from(self.state) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    }
}

/// A map that forgets everything when it is full.
pub(crate) struct WordMap<T> {
    entries: HashTable<Entry<T>>,
    keys: Vec<u32>,
}

struct Entry<T> {
    hash: u64,
    start: u32,
    len: u32,
    value: T,
}

impl<T> Default for WordMap<T> {
    fn default() -> Self {
        Self { entries: HashTable::new(), keys: Vec::new() }
    }
}

impl<T> WordMap<T> {
    #[inline(always)]
    pub(crate) fn get(&self, key: &Words) -> Option<&T> {
        let (hash, words) = (key.hash(), &key.words[..key.len]);
        let entry = self.entries.find(hash, |entry| entry.hash == hash)?;
        let known = &self.keys[entry.start as usize..][..entry.len as usize];
        (known.len() == words.len() && known.iter().zip(words).all(|(a, b)| a == b)).then_some(&entry.value)
    }

    /// A key with the same hash gives way, so no input makes a search long.
    #[inline(never)]
    pub(crate) fn insert(&mut self, key: &Words, value: T) {
        if self.entries.len() == MOST_ENTRIES || self.keys.len() > MOST_ENTRIES * CAPACITY {
            self.entries.clear();
            self.keys.clear();
        }
        let (hash, start, len) = (key.hash(), self.keys.len() as u32, key.len as u32);
        self.keys.extend_from_slice(&key.words[..key.len]);
        let slot = self.entries.entry(hash, |entry| entry.hash == hash, |entry| entry.hash);
        slot.insert(Entry { hash, start, len, value });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(words: &[u32]) -> Words {
        let mut key = Words::default();
        words.iter().for_each(|&word| key.push(word));
        key
    }

    #[test]
    fn keys_with_one_hash_are_told_apart() {
        let (first, second) = (key(&[1, 0]), key(&[0, 1 << 13]));
        assert_eq!(first.hash(), second.hash());
        let mut map = WordMap::default();
        map.insert(&first, "first");
        assert_eq!((map.get(&first), map.get(&second)), (Some(&"first"), None));
        map.insert(&second, "second");
        assert_eq!((map.get(&first), map.get(&second)), (None, Some(&"second")));
    }

    #[test]
    fn a_full_map_starts_afresh() {
        let mut map = WordMap::default();
        (0..=MOST_ENTRIES as u32).for_each(|word| map.insert(&key(&[word]), word));
        assert_eq!(map.get(&key(&[0])), None);
        assert_eq!(map.get(&key(&[MOST_ENTRIES as u32])), Some(&(MOST_ENTRIES as u32)));
    }
}
