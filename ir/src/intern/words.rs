//! Short lists of words as keys, for what one thread remembers.

use hashbrown::HashTable;

const CAPACITY: usize = 64;
/// A map with this many entries starts afresh, so that it stays in cache.
const MOST_ENTRIES: usize = 1 << 12;

/// Keys are hashed and compared this many words at a time.
const GROUP: usize = 4;

/// A key. It is built, and then [finished](Self::finish).
pub(crate) struct Words {
    words: [u32; CAPACITY + GROUP],
    len: usize,
    hash: u64,
}

impl Default for Words {
    fn default() -> Self {
        Self { words: [0; CAPACITY + GROUP], len: 0, hash: 0 }
    }
}

impl Words {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, word: u32) {
        self.words[self.len % CAPACITY] = word;
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn extend<T>(&mut self, items: &[T], word_of: impl Fn(&T) -> u32) {
        if let Some(room) = self.words.get_mut(self.len..self.len + items.len()) {
            room.iter_mut().zip(items).for_each(|(word, item)| *word = word_of(item));
        }
        self.len += items.len();
    }

    /// Fails unless all that was pushed has found room.
    #[inline(always)]
    pub(crate) fn finish(&mut self) -> Option<()> {
        *self.words.get_mut(self.len..)?.first_chunk_mut()? = [0; GROUP];
        let mix = |state: u64, &group: &[u32; GROUP]| {
            let [low, high]: [u64; 2] = bytemuck::cast(group);
            let product = u128::from(state ^ low) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
            (product >> 64) as u64 ^ product as u64
        };
        self.hash = self.groups().iter().fold(0x243f_6a88_85a3_08d3, mix);
        Some(())
    }

    /// The last is filled up with zeros.
    #[inline(always)]
    fn groups(&self) -> &[[u32; GROUP]] {
        &self.words.as_chunks().0[..self.len.div_ceil(GROUP)]
    }
}

/// A map that forgets everything when it is full.
pub(crate) struct WordMap<T> {
    entries: HashTable<Entry<T>>,
    keys: Vec<[u32; GROUP]>,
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
        let entry = self.entries.find(key.hash, |entry| entry.hash == key.hash)?;
        let mut pairs = self.keys[entry.start as usize..].iter().zip(key.groups());
        (entry.len as usize == key.len && pairs.all(|(known, group)| known == group)).then_some(&entry.value)
    }

    /// A key with the same hash gives way, so no input makes a search long.
    #[inline(never)]
    pub(crate) fn insert(&mut self, key: &Words, value: T) {
        if self.entries.len() == MOST_ENTRIES || self.keys.len() > MOST_ENTRIES * CAPACITY / GROUP {
            self.entries.clear();
            self.keys.clear();
        }
        let (hash, start, len) = (key.hash, self.keys.len() as u32, key.len as u32);
        self.keys.extend_from_slice(key.groups());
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
        key.finish().unwrap();
        key
    }

    #[test]
    fn keys_with_one_hash_are_told_apart() {
        let first = key(&[1, 0]);
        for other in [&[0, 1][..], &[1], &[1, 0, 0, 0, 0]] {
            let (second, mut map) = (Words { hash: first.hash, ..key(other) }, WordMap::default());
            map.insert(&first, "first");
            assert_eq!((map.get(&first), map.get(&second)), (Some(&"first"), None));
            map.insert(&second, "second");
            assert_eq!((map.get(&first), map.get(&second)), (None, Some(&"second")));
        }
    }

    #[test]
    fn a_full_map_starts_afresh() {
        let mut map = WordMap::default();
        (0..=MOST_ENTRIES as u32).for_each(|word| map.insert(&key(&[word]), word));
        assert_eq!(map.get(&key(&[0])), None);
        assert_eq!(map.get(&key(&[MOST_ENTRIES as u32])), Some(&(MOST_ENTRIES as u32)));
    }
}
