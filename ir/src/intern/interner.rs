//! A concurrent set that gives each distinct value a dense index.
//!
//! A hit reads a few words and writes nothing, so threads that look up the same values share their cache
//! lines. A miss locks one shard. A full table is replaced by a larger one and kept, because readers may still
//! be probing it; the kept tables together are smaller than the current one.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use parking_lot::Mutex;

const SHARDS: usize = 16;
const FIRST_TABLE_SLOTS: usize = 32;
/// Each table is four times the one before, so these hold more values than an index can name.
const TABLES: usize = 14;

pub(crate) struct Interner<T> {
    values: OwnCacheLine<boxcar::Vec<T>>,
    shards: Box<[Shard; SHARDS]>,
}

/// A slot is zero, or the low half of a hash above an index plus one.
type Table = Box<[AtomicU64]>;

#[derive(Default)]
struct Shard {
    current: AtomicUsize,
    tables: [OnceLock<Table>; TABLES],
    filled: OwnCacheLine<Mutex<usize>>,
}

#[derive(Default)]
#[repr(align(64))]
struct OwnCacheLine<T>(T);

impl<T> Interner<T> {
    pub(crate) fn new() -> Self {
        Self { values: OwnCacheLine(boxcar::Vec::new()), shards: Box::default() }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get(&self, index: u32) -> &T {
        self.values.0.get(index as usize).expect("the handle belongs to another context")
    }

    /// All values so far.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.0.iter().map(|(_, value)| value)
    }

    /// The value with this hash that `matches`.
    #[inline]
    pub(crate) fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<(u32, &T)> {
        let shard = self.shard(hash);
        let table = shard.tables[shard.current.load(Ordering::Acquire)].get()?;
        let mut position = hash as u32 as usize;
        loop {
            let slot = table[position & (table.len() - 1)].load(Ordering::Acquire);
            if slot == 0 {
                return None;
            }
            if (slot >> 32) as u32 == hash as u32 {
                let index = slot as u32 - 1;
                let value = self.get(index);
                if matches(value) {
                    return Some((index, value));
                }
            }
            position += 1;
        }
    }

    /// Adds `value` after a failed [`Self::find`], unless another thread has added the `same` one since.
    #[cold]
    pub(crate) fn insert(&self, hash: u64, value: T, same: impl Fn(&T, &T) -> bool) -> u32 {
        let shard = self.shard(hash);
        let mut filled = shard.filled.0.lock();
        if let Some((index, _)) = self.find(hash, |known| same(known, &value)) {
            return index;
        }
        let index = self.push(value);
        *filled += 1;
        place(shard.table_for(*filled), (hash << 32) | (u64::from(index) + 1));
        index
    }

    /// Gives an index to a value that [`Self::find`] will not find.
    pub(crate) fn push(&self, value: T) -> u32 {
        let index = self.values.0.push(value);
        if index >= super::Handle::COUNT {
            crate::limits::Exhausted::Context.raise();
        }
        index as u32
    }

    #[inline]
    fn shard(&self, hash: u64) -> &Shard {
        &self.shards[(hash >> 56) as usize % SHARDS]
    }
}

impl Shard {
    /// A table that `count` values fill at most half. The caller holds the lock.
    fn table_for(&self, count: usize) -> &Table {
        let level = self.current.load(Ordering::Relaxed);
        let table = self.tables[level].get_or_init(|| empty_table(FIRST_TABLE_SLOTS));
        if count * 2 <= table.len() {
            return table;
        }
        let larger = self.tables[level + 1].get_or_init(|| empty_table(table.len() * 4));
        let slots = table.iter().map(|slot| slot.load(Ordering::Relaxed));
        slots.filter(|&slot| slot != 0).for_each(|slot| place(larger, slot));
        self.current.store(level + 1, Ordering::Release);
        larger
    }
}

fn empty_table(slots: usize) -> Table {
    (0..slots).map(|_| AtomicU64::new(0)).collect()
}

fn place(table: &Table, slot: u64) {
    let mut position = (slot >> 32) as usize;
    while table[position & (table.len() - 1)].load(Ordering::Relaxed) != 0 {
        position += 1;
    }
    table[position & (table.len() - 1)].store(slot, Ordering::Release);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_agree_on_every_index() {
        let interner = Interner::new();
        let intern = |value: u64| {
            // Pairs of values share a hash, so that probing has to compare them.
            let hash = (value / 2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let found = interner.find(hash, |&known| known == value).map(|(index, _)| index);
            found.unwrap_or_else(|| interner.insert(hash, value, |a, b| a == b))
        };
        let seen: Vec<Vec<u32>> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..4).map(|_| scope.spawn(|| (0..5000).map(intern).collect())).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(seen.iter().all(|indices| *indices == seen[0]));
        assert!(seen[0].iter().zip(0..).all(|(&index, value)| *interner.get(index) == value));
    }
}
