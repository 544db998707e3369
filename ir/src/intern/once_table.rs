//! A table of values that are each set once, by any thread, and read without a lock.

use std::sync::OnceLock;

/// Values by dense index. It starts empty, and grows by chunks that never move.
///
/// The first chunk has `FIRST` slots and each later one four times as many, so a small index costs two loads.
pub struct OnceTable<T, const FIRST: usize> {
    first: OnceLock<Chunk<T>>,
}

#[derive(Clone)]
struct Chunk<T> {
    slots: Box<[OnceLock<T>]>,
    next: Box<OnceLock<Chunk<T>>>,
}

impl<T, const FIRST: usize> OnceTable<T, FIRST> {
    /// The value at an index, if it is set.
    #[inline(always)]
    pub fn get(&self, mut index: usize) -> Option<&T> {
        let mut chunk = self.first.get()?;
        while index >= chunk.slots.len() {
            index -= chunk.slots.len();
            chunk = chunk.next.get()?;
        }
        chunk.slots[index].get()
    }

    /// The value at an index. If it is not set, one thread makes it while the others wait.
    #[inline(always)]
    pub fn get_or_init(&self, index: usize, make: impl FnOnce() -> T) -> &T {
        self.get(index).unwrap_or_else(|| self.slot(index).get_or_init(make))
    }

    /// Sets the value at an index, or gives it back if one is there.
    pub fn set(&self, index: usize, value: T) -> Result<(), T> {
        self.slot(index).set(value)
    }

    /// Sets the value at an index, in place of any that is there.
    pub fn replace(&mut self, mut index: usize, value: T) {
        self.slot(index);
        let mut link = &mut self.first;
        while let Some(chunk) = link.get_mut() {
            if let Some(slot) = chunk.slots.get_mut(index) {
                *slot = OnceLock::from(value);
                return;
            }
            index -= chunk.slots.len();
            link = &mut chunk.next;
        }
    }

    #[cold]
    fn slot(&self, mut index: usize) -> &OnceLock<T> {
        let (mut link, mut size) = (&self.first, FIRST);
        loop {
            let chunk = link.get_or_init(|| Chunk {
                slots: (0..size).map(|_| OnceLock::new()).collect(),
                next: Box::default(),
            });
            if index < size {
                return &chunk.slots[index];
            }
            (link, index, size) = (&chunk.next, index - size, size * 4);
        }
    }
}

impl<T, const FIRST: usize> Default for OnceTable<T, FIRST> {
    fn default() -> Self {
        Self { first: OnceLock::new() }
    }
}

impl<T: Clone, const FIRST: usize> Clone for OnceTable<T, FIRST> {
    fn clone(&self) -> Self {
        Self { first: self.first.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_index_keeps_its_first_value_across_chunks() {
        let mut table = OnceTable::<usize, 2>::default();
        for index in (0..100).step_by(3) {
            assert_eq!(table.set(index, index), Ok(()));
            assert_eq!(*table.get_or_init(index, || 1000), index);
        }
        assert!(
            (0..200)
                .all(|index| table.get(index).copied() == (index < 100 && index % 3 == 0).then_some(index))
        );
        table.replace(42, 7);
        assert_eq!(table.set(42, 8), Err(8));
        assert_eq!(table.get(42), Some(&7));
    }
}
