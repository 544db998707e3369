//! What the recording threads and the writer share.

use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::ring::{Consumer, Doorbell};
use crate::system::Clock;
use crate::{Detail, Lane};

/// How long a thread sleeps before it looks again whether the writer has got on.
const POLL_INTERVAL: Duration = Duration::from_micros(50);
const UNKNOWN_OPS: i64 = i64::MIN;

/// A handle to a [`Recording`](crate::Recording) for any thread: its clock, and the source of its lanes.
#[derive(Clone)]
pub struct Recorder(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) clock: Clock,
    detail: Detail,
    process: u32,
    new_lanes: Sender<NewLane>,
    lane_count: AtomicU32,
    live_ops: LiveOps,
    pub(crate) writer: OnceLock<Thread>,
    /// How many flushes were asked for, and how many of those are done.
    pub(crate) flushes_asked: AtomicU64,
    pub(crate) flushes_done: AtomicU64,
    /// Whether the writer is to rest after the next flush.
    pub(crate) expects_death: AtomicBool,
    pub(crate) is_finishing: AtomicBool,
    pub(crate) has_ended: AtomicBool,
}

/// Apart from the clock, which every span reads.
#[repr(align(128))]
struct LiveOps(AtomicI64);

pub(crate) struct NewLane {
    pub(crate) thread_id: u32,
    pub(crate) name: String,
    pub(crate) ring: Consumer,
}

impl Recorder {
    pub(crate) fn new(detail: Detail, new_lanes: Sender<NewLane>) -> Self {
        Self(Arc::new(Shared {
            clock: Clock::start(),
            detail,
            process: std::process::id(),
            new_lanes,
            lane_count: AtomicU32::new(0),
            live_ops: LiveOps(AtomicI64::new(UNKNOWN_OPS)),
            writer: OnceLock::new(),
            flushes_asked: AtomicU64::new(0),
            flushes_done: AtomicU64::new(0),
            expects_death: AtomicBool::new(false),
            is_finishing: AtomicBool::new(false),
            has_ended: AtomicBool::new(false),
        }))
    }

    /// Adds a row to the trace, which shows as a thread of this name.
    pub fn lane(&self, name: &str) -> Lane {
        let (lane, ring) = Lane::new(self.clone());
        let thread_id = self.0.lane_count.fetch_add(1, Ordering::Relaxed) + 1;
        // If the trace has ended the ring is dropped, and so the lane never waits.
        let _ = self.0.new_lanes.send(NewLane { thread_id, name: name.into(), ring });
        lane
    }

    /// Nanoseconds since the trace began. [`Lane::now`] is quicker.
    #[inline]
    pub fn now(&self) -> u64 {
        self.0.clock.now()
    }

    /// The trace's time at an instant.
    pub fn time_of(&self, at: Instant) -> u64 {
        self.0.clock.time_of(at)
    }

    /// How much the trace is meant to hold.
    #[inline]
    pub fn detail(&self) -> Detail {
        self.0.detail
    }

    /// Sets the size of the whole IR. From then on it is sampled into the counter `ops`.
    pub fn set_live_ops(&self, count: u64) {
        self.0.live_ops.0.store(count.cast_signed(), Ordering::Relaxed);
    }

    /// Changes the size that was [set](Self::set_live_ops).
    pub fn change_live_ops(&self, difference: i64) {
        self.0.live_ops.0.fetch_add(difference, Ordering::Relaxed);
    }

    pub(crate) fn live_ops(&self) -> Option<i64> {
        let count = self.0.live_ops.0.load(Ordering::Relaxed);
        (count != UNKNOWN_OPS).then_some(count.max(0))
    }

    /// Waits until the sink has all that was recorded so far.
    pub fn flush(&self) {
        self.flush_within(Duration::MAX);
    }

    /// Flushes for a process that is about to die, and gives up after `patience`. The writer then rests for a
    /// moment, so that death does not find it in the middle of a write. If the process lives, the trace goes on.
    ///
    /// A signal handler may call it: it takes no lock and allocates nothing.
    pub fn flush_before_death(&self, patience: Duration) {
        self.0.expects_death.store(true, Ordering::Relaxed);
        self.flush_within(patience);
    }

    fn flush_within(&self, patience: Duration) {
        let start = Instant::now();
        let ticket = self.0.flushes_asked.fetch_add(1, Ordering::AcqRel) + 1;
        self.ring();
        while self.0.flushes_done.load(Ordering::Acquire) < ticket
            && !self.0.has_ended.load(Ordering::Acquire)
            && start.elapsed() < patience
            && self.wait()
        {}
    }

    /// A forked child has the lanes of its parent, but no writer.
    pub(crate) fn has_writer(&self) -> bool {
        self.0.process == std::process::id()
    }
}

impl Doorbell for Recorder {
    fn ring(&self) {
        if let Some(writer) = self.0.writer.get() {
            writer.unpark();
        }
    }

    fn wait(&self) -> bool {
        let has_writer = self.has_writer();
        if has_writer {
            thread::sleep(POLL_INTERVAL);
        }
        has_writer
    }
}
