//! Explores the interleavings of a lane's producer and the writer, on the real source of the ring.

#[path = "../../src/ring.rs"]
mod ring;

mod sync {
    pub(super) use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
}

use loom::thread;
use ring::{Consumer, Doorbell, Producer};

/// The consumer polls, so there is nobody to wake.
struct Yield;

impl Doorbell for Yield {
    fn ring(&self) {}

    fn wait(&self) -> bool {
        thread::yield_now();
        true
    }
}

fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(model);
}

/// Sends 1, 2, 3 and so on, in records of three words.
fn produce<const CHUNK: usize>(mut producer: Producer<Yield, CHUNK>, records: u64) {
    for first in (1..).step_by(3).take(records as usize) {
        producer.push([first]);
        producer.push([first + 1, first + 2]);
        producer.publish();
    }
}

fn pop_all(consumer: &mut Consumer, words: &mut Vec<[u8; 8]>) {
    match consumer.available() {
        0 => thread::yield_now(),
        count => consumer.pop(count, words),
    }
}

fn assert_counts_to(words: &[[u8; 8]], last: u64) {
    assert_eq!(words, (1..=last).map(u64::to_le_bytes).collect::<Vec<_>>());
}

fn every_word_arrives<const CHUNK: usize>(records: u64) {
    check(move || {
        let (producer, mut consumer) = ring::new::<_, CHUNK>(Yield);
        thread::spawn(move || produce(producer, records));
        let (mut words, mut is_abandoned) = (Vec::new(), false);
        while !is_abandoned {
            is_abandoned = consumer.is_abandoned();
            pop_all(&mut consumer, &mut words);
        }
        assert_counts_to(&words, 3 * records);
    });
}

#[test]
fn every_word_arrives_once_and_in_order_when_the_ring_wraps() {
    every_word_arrives::<1>(2);
}

#[test]
fn every_word_arrives_when_records_lie_within_and_across_chunks() {
    every_word_arrives::<4>(2);
}

#[test]
fn a_consumer_that_leaves_has_seen_a_prefix_and_holds_nobody_up() {
    check(|| {
        let (producer, mut consumer) = ring::new::<_, 1>(Yield);
        let worker = thread::spawn(move || produce(producer, 3));
        let mut words = Vec::new();
        pop_all(&mut consumer, &mut words);
        drop(consumer);
        assert_counts_to(&words, words.len() as u64);
        worker.join().unwrap();
    });
}
