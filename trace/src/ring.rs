//! A queue of words from one thread to another, of fixed size and without locks.
//!
//! The ring is a few chunks. Within a chunk the producer only stores: words with plain (relaxed) stores, and then
//! their count with one release store. It looks at the consumer only on entering a chunk, to see that it is free.
//!
//! ```text
//!   | chunk 0 | chunk 1 | chunk 2 | chunk 3 |     Both counts only grow; a word's place is its count modulo
//!        ^ consumed          ^ published          the size. Chunk 0 is free again once `consumed` has left it.
//! ```

use std::sync::Arc;

use super::sync::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

const CHUNKS: usize = 4;

/// How a producer reaches the consumer's thread.
pub(crate) trait Doorbell {
    /// Says that there is much to read.
    fn ring(&self);
    /// Lets a moment pass, since the ring is full. Returns `false` if nobody will ever read it.
    fn wait(&self) -> bool;
}

struct Ring {
    words: Box<[AtomicU64]>,
    published: OwnCacheLine<AtomicUsize>,
    consumed: OwnCacheLine<AtomicUsize>,
    has_producer: AtomicBool,
    has_consumer: AtomicBool,
}

#[repr(align(128))]
struct OwnCacheLine<T>(T);

/// `CHUNK` is the words in a chunk, a power of two.
pub(crate) struct Producer<D, const CHUNK: usize> {
    ring: Arc<Ring>,
    pushed: usize,
    doorbell: D,
}

pub(crate) struct Consumer {
    ring: Arc<Ring>,
    consumed: usize,
}

pub(crate) fn new<D, const CHUNK: usize>(doorbell: D) -> (Producer<D, CHUNK>, Consumer) {
    const { assert!(CHUNK.is_power_of_two()) };
    let ring = Arc::new(Ring {
        words: (0..CHUNKS * CHUNK).map(|_| AtomicU64::new(0)).collect(),
        published: OwnCacheLine(AtomicUsize::new(0)),
        consumed: OwnCacheLine(AtomicUsize::new(0)),
        has_producer: AtomicBool::new(true),
        has_consumer: AtomicBool::new(true),
    });
    (Producer { ring: Arc::clone(&ring), pushed: 0, doorbell }, Consumer { ring, consumed: 0 })
}

impl<D: Doorbell, const CHUNK: usize> Producer<D, CHUNK> {
    /// Appends words, and waits if the ring is full. They may be published in part before [`Self::publish`].
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, words: [u64; N]) {
        let (start, in_chunk) = (self.pushed % (CHUNKS * CHUNK), self.pushed % CHUNK);
        if in_chunk == 0 || in_chunk + N > CHUNK {
            return self.push_across_chunks(&words);
        }
        for (place, word) in self.ring.words[start..start + N].iter().zip(words) {
            place.store(word, Ordering::Relaxed);
        }
        self.pushed = self.pushed.wrapping_add(N);
    }

    /// Lets the consumer see all that was pushed.
    #[inline(always)]
    pub(crate) fn publish(&self) {
        self.ring.published.0.store(self.pushed, Ordering::Release);
    }

    #[cold]
    fn push_across_chunks(&mut self, words: &[u64]) {
        for &word in words {
            if self.pushed.is_multiple_of(CHUNK) {
                self.wait_for_chunk();
            }
            self.ring.words[self.pushed % (CHUNKS * CHUNK)].store(word, Ordering::Relaxed);
            self.pushed = self.pushed.wrapping_add(1);
        }
    }

    fn wait_for_chunk(&self) {
        let unread = || self.pushed.wrapping_sub(self.ring.consumed.0.load(Ordering::Acquire));
        if unread() < CHUNKS / 2 * CHUNK {
            return;
        }
        self.publish();
        self.doorbell.ring();
        while unread() > (CHUNKS - 1) * CHUNK && self.ring.has_consumer.load(Ordering::Acquire) {
            if !self.doorbell.wait() {
                break;
            }
        }
    }
}

impl<D, const CHUNK: usize> Drop for Producer<D, CHUNK> {
    fn drop(&mut self) {
        self.ring.has_producer.store(false, Ordering::Release);
    }
}

impl Consumer {
    /// Whether nothing more will be published. Ask before [`Self::available`].
    pub(crate) fn is_abandoned(&self) -> bool {
        !self.ring.has_producer.load(Ordering::Acquire)
    }

    /// How many words can be popped.
    pub(crate) fn available(&self) -> usize {
        self.ring.published.0.load(Ordering::Acquire).wrapping_sub(self.consumed)
    }

    /// Moves `count` of the available words to the end of `words`.
    pub(crate) fn pop(&mut self, count: usize, words: &mut Vec<[u8; 8]>) {
        let (wrapped, ahead) = self.ring.words.split_at(self.consumed % self.ring.words.len());
        let count_ahead = count.min(ahead.len());
        for part in [&ahead[..count_ahead], &wrapped[..count - count_ahead]] {
            words.extend(part.iter().map(|word| word.load(Ordering::Relaxed).to_le_bytes()));
        }
        self.consumed = self.consumed.wrapping_add(count);
        self.ring.consumed.0.store(self.consumed, Ordering::Release);
    }
}

impl Drop for Consumer {
    fn drop(&mut self) {
        self.ring.has_consumer.store(false, Ordering::Release);
    }
}
