//! A recording thread's side of the trace.

mod cpu_clock;
mod quick_clock;
mod titles;

use cpu_clock::CpuClock;
use quick_clock::QuickClock;
use titles::Titles;

use crate::json::Json;
use crate::record::{self, Head, flag, kind};
use crate::recorder::Recorder;
use crate::ring::{self, Consumer, Producer};
use crate::{Ending, Position, SpanStart, SpanSubject, Totals, Value};

/// With four chunks, a lane takes 256 KiB.
const CHUNK_WORDS: usize = 8 << 10;

/// The keys of `args` that the trace's readers give a meaning to.
const RESERVED_KEYS: [&[u8]; 10] = [
    b"id",
    b"parent",
    b"cpu",
    b"rewrites",
    b"ops_before",
    b"ops_after",
    b"nested",
    b"changed",
    b"failed",
    b"unfinished",
];

/// One row of the trace: a stack of open spans, which one thread at a time adds to.
///
/// Times are those of [`Lane::now`]. A method about "the open span" means the innermost, and does nothing if
/// there is none. Each waits if the writer is far behind. Once the trace has ended, they have no effect. Dropping
/// the lane ends its open spans as `unfinished`.
pub struct Lane {
    ring: Producer<Recorder, CHUNK_WORDS>,
    recorder: Recorder,
    clock: QuickClock,
    depth: usize,
    titles: Titles,
    /// The open spans that measure CPU time, outermost first.
    cpu_starts: Vec<CpuStart>,
    cpu_clock: CpuClock,
    scratch: Vec<u8>,
}

struct CpuStart {
    depth: usize,
    nanos: u64,
}

impl Lane {
    pub(crate) fn new(recorder: Recorder) -> (Self, Consumer) {
        let (ring, consumer) = ring::new(recorder.clone());
        let lane = Self {
            ring,
            recorder,
            clock: QuickClock::default(),
            depth: 0,
            titles: Titles::default(),
            cpu_starts: Vec::new(),
            cpu_clock: CpuClock::default(),
            scratch: Vec::new(),
        };
        (lane, consumer)
    }

    /// Nanoseconds since the trace began.
    #[inline]
    pub fn now(&mut self) -> u64 {
        self.clock.now(&self.recorder.0.clock)
    }

    /// How many spans are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Says what the spans that begin with [`SpanStart::has_subject`] act on, until it is called again.
    pub fn set_subject(&mut self, subject: SpanSubject<'_>) {
        let head = Head::new(kind::SUBJECT).with_flag(flag::SUBJECT_HAS_POSITION, subject.position.is_some());
        let at = subject.position.unwrap_or(Position { file: b"", line: 0, column: 0 });
        let texts = [subject.op, subject.symbol, at.file];
        record::push_with_texts(&mut self.ring, head, [at.line.into(), at.column.into()], texts);
    }

    /// Begins a span inside the open one.
    #[inline]
    pub fn begin(&mut self, time: u64, span: SpanStart<'_>) {
        let key = Titles::address_key(span.tag, span.name);
        let slot = match self.titles.find(key) {
            Some(slot) if self.titles.holds(slot, span.tag, span.name) => slot,
            _ => self.add_title(key, span.tag, span.name),
        };
        let head = Head::new(kind::BEGIN)
            .with_slot(slot)
            .with_flag(flag::BEGIN_HAS_SUBJECT, span.has_subject)
            .with_flag(flag::BEGIN_NESTED, span.is_nested_pipeline)
            .with_flag(flag::BEGIN_ATTEMPT, span.is_attempt);
        self.depth += 1;
        self.add_number(head, time);
    }

    /// Ends the open span.
    #[inline]
    pub fn end(&mut self, time: u64, ending: Ending) {
        if self.cpu_starts.last().is_some_and(|start| start.depth == self.depth) {
            self.end_cpu_time(time);
        }
        let head = Head::new(kind::END)
            .with_flag(flag::END_KNOWS_CHANGED, ending.changed.is_some())
            .with_flag(flag::END_CHANGED, ending.changed == Some(true))
            .with_flag(flag::END_FAILED, ending.failed)
            .with_flag(flag::END_UNFINISHED, ending.is_unfinished);
        self.depth = self.depth.saturating_sub(1);
        self.add_number(head, time);
    }

    /// Gives the open span the number by which its tasks name it. It must be unique in the trace, and not zero.
    #[inline]
    pub fn set_id(&mut self, id: u64) {
        self.add_number(Head::new(kind::ID), id);
    }

    /// Makes the open span a task of the span with this id.
    #[inline]
    pub fn set_parent(&mut self, id: u64) {
        self.add_number(Head::new(kind::PARENT), id);
    }

    /// Says how many ops were under the anchor of the open pass when it began.
    #[inline]
    pub fn set_ops_before(&mut self, count: u64) {
        self.add_number(Head::new(kind::OPS_BEFORE), count);
    }

    /// Says how many ops the open pass leaves under its anchor.
    #[inline]
    pub fn set_ops_after(&mut self, count: u64) {
        self.add_number(Head::new(kind::OPS_AFTER), count);
    }

    /// Has the open span record the calling thread's CPU time, from `now` to its end.
    pub fn measure_cpu_time(&mut self, now: u64) {
        if let Some(nanos) = self.cpu_clock.at_start(now) {
            self.cpu_starts.push(CpuStart { depth: self.depth, nanos });
        }
    }

    /// Gives the open span a CPU time that was measured elsewhere.
    pub fn set_cpu_time(&mut self, nanos: u64) {
        self.add_number(Head::new(kind::CPU), nanos);
    }

    /// Adds a member to the open span's `args`. A key that the format uses, such as `id`, becomes `field.id`.
    pub fn add_argument(&mut self, key: &[u8], value: Value<'_>) {
        let prefix = if RESERVED_KEYS.contains(&key) { "field." } else { "" };
        self.scratch.clear();
        self.scratch.raw(",\"").raw(prefix).escaped(key).raw("\":").value(value);
        record::push_with_texts(&mut self.ring, Head::new(kind::ARGUMENT), [], [&self.scratch]);
        self.ring.publish();
    }

    /// Says what a rewrite cost in the open span, just before that ends. `hash` stands for the tag and the name, so
    /// no two rewrites may have the same.
    #[inline]
    pub fn add_totals(&mut self, hash: u64, tag: &[u8], name: &[u8], totals: Totals) {
        let slot = self.titles.find(hash).unwrap_or_else(|| self.add_title(hash, tag, name));
        let head =
            Head::new(kind::TOTALS).with_slot(slot).with_flag(flag::TOTALS_KNOW_HITS, totals.hits.is_some());
        let Totals { attempts, hits, nanos, miss_nanos } = totals;
        self.ring.push([head.word(4), attempts, hits.unwrap_or(0), nanos, miss_nanos]);
    }

    /// Sets a series of a counter from `time` on.
    pub fn set_counter(&mut self, time: u64, counter: &[u8], series: &[u8], value: i64) {
        let numbers = [time, value.cast_unsigned()];
        record::push_with_texts(&mut self.ring, Head::new(kind::COUNTER), numbers, [counter, series]);
        self.ring.publish();
    }

    #[inline(always)]
    fn add_number(&mut self, head: Head, number: u64) {
        self.ring.push([head.word(1), number]);
        self.ring.publish();
    }

    #[cold]
    fn add_title(&mut self, key: u64, tag: &[u8], name: &[u8]) -> u16 {
        let slot = self.titles.add(key, tag, name);
        record::push_with_texts(&mut self.ring, Head::new(kind::TITLE).with_slot(slot), [], [tag, name]);
        slot
    }

    fn end_cpu_time(&mut self, now: u64) {
        if let Some((start, end)) = self.cpu_starts.pop().zip(self.cpu_clock.at_end(now)) {
            self.set_cpu_time(end.saturating_sub(start.nanos));
        }
    }
}
