//! The workers' side of the trace.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::Instant;

use crossbeam_channel::Sender;
use hashbrown::HashMap;
use isopass_ir::{Body, Context, Op, WalkOrder};
use isopass_runtime::{Arg, Event, Frame, Interest, Observer, Outcome, Tag};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

use super::cpu_clock::CpuClock;
use super::json::Json;
use super::record::{Chunk, Record};
use super::writer::Delivery;
use super::{Detail, system};

pub(super) struct Recorder {
    pub(super) detail: Detail,
    start: Instant,
    sender: Sender<Delivery>,
    pub(super) threads: ThreadLocal<Slot>,
    thread_count: AtomicU32,
    /// The short number of each rewrite's id. A thread asks once for each.
    rewrite_numbers: Mutex<HashMap<u64, u32>>,
    pub(super) live_ops: LiveOps,
}

/// Only its own thread takes the lock, except when the writer collects a chunk that is not full.
#[repr(align(128))]
pub(super) struct Slot(pub(super) Mutex<Thread>);

/// Set by the actions on the whole IR, and kept up between them once for each task.
#[repr(align(128))]
pub(super) struct LiveOps(pub(super) AtomicU64);

pub(super) struct Thread {
    pub(super) chunk: Chunk,
    /// The open spans that are [`is_measured`].
    measured: Vec<Measure>,
    /// Those of the recorder's that this thread has used.
    rewrite_numbers: HashMap<u64, u32>,
    totals: Vec<u8>,
    cpu: CpuClock,
}

struct Measure {
    ops: Option<u64>,
    cpu: Option<u64>,
}

impl Observer for Recorder {
    fn interest(&self) -> Interest {
        let phases = Interest::none().with_phases().with_tag(Tag::TRANSFORM_OP);
        match self.detail {
            Detail::Passes => phases,
            Detail::Rewrites => phases.with_rewrite_totals(),
            Detail::All => Interest::all().with_rewrite_totals(),
        }
    }

    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        if !will_execute {
            return;
        }
        let (frame, thread) = (event.frame(), &mut *self.slot().0.lock());
        let (action, chunk) = (frame.action(), &mut thread.chunk);
        if let Some(ctx) = frame.context().filter(|&ctx| Some(ctx) != chunk.ctx.as_ref()) {
            self.switch_context(chunk, ctx);
        }
        let (tag_len, name_len) = (chunk.add_text(action.tag().name()), chunk.add_text(action.name()));
        let args_len = if action.args().is_empty() { 0 } else { add_args(frame, &mut chunk.text) };
        let time = self.now();
        chunk.records.push(Record::Begin { time, subject: frame.subject(), tag_len, name_len, args_len });
        if is_measured(frame) {
            self.begin_measure(thread, event, time);
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let (frame, thread) = (event.frame(), &mut *self.slot().0.lock());
        if is_measured(frame) {
            self.end_measure(thread, event);
        }
        let is_rewrite = frame.action().rewrite().is_some();
        if !is_rewrite {
            thread.add_totals(outcome, &self.rewrite_numbers);
        }
        let changed = (is_rewrite || frame.action().tag() == Tag::PASS).then_some(outcome.changed());
        let (id, failed) = (frame.fan_out_id().unwrap_or(0), outcome.failed());
        thread.chunk.records.push(Record::End { time: self.now(), id, changed, failed });
        if thread.chunk.is_full() {
            self.deliver(Delivery::Chunk(thread.chunk.take()));
        }
    }
}

impl Recorder {
    pub(super) fn new(detail: Detail, sender: Sender<Delivery>) -> Self {
        let (threads, thread_count, live_ops) =
            (ThreadLocal::new(), AtomicU32::new(0), LiveOps(AtomicU64::new(0)));
        Self {
            detail,
            start: Instant::now(),
            sender,
            threads,
            thread_count,
            rewrite_numbers: Mutex::default(),
            live_ops,
        }
    }

    pub(super) fn begin_span(&self, tag: &str, name: &str) {
        let chunk = &mut self.slot().0.lock().chunk;
        let (tag_len, name_len) = (chunk.add_text(tag), chunk.add_text(name));
        let subject = isopass_runtime::Subject::default();
        chunk.records.push(Record::Begin { time: self.now(), subject, tag_len, name_len, args_len: 0 });
    }

    pub(super) fn end_span(&self, failed: bool) {
        let chunk = &mut self.slot().0.lock().chunk;
        chunk.records.push(Record::End { time: self.now(), id: 0, changed: None, failed });
        if chunk.is_full() {
            self.deliver(Delivery::Chunk(chunk.take()));
        }
    }

    #[inline]
    pub(super) fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    pub(super) fn time_of(&self, at: Instant) -> u64 {
        at.saturating_duration_since(self.start).as_nanos() as u64
    }

    /// The first chunk of one more row of the trace.
    pub(super) fn new_thread(&self, name: &str) -> Chunk {
        let mut chunk =
            Chunk { thread: self.thread_count.fetch_add(1, Ordering::Relaxed), ..Chunk::default() };
        let name_len = chunk.add_text(name);
        chunk.records.push(Record::ThreadName { name_len });
        chunk
    }

    /// Waits if the writer is behind. Once the trace has ended, the delivery is dropped.
    pub(super) fn deliver(&self, delivery: Delivery) {
        let _ = self.sender.send(delivery);
    }

    #[inline]
    pub(super) fn slot(&self) -> &Slot {
        self.threads.get_or(|| {
            let chunk = self.new_thread(&system::thread_name());
            Slot(Mutex::new(Thread {
                chunk,
                measured: Vec::new(),
                rewrite_numbers: HashMap::new(),
                totals: Vec::new(),
                cpu: CpuClock::default(),
            }))
        })
    }

    #[cold]
    fn switch_context(&self, chunk: &mut Chunk, ctx: &Context) {
        if chunk.ctx.is_some() {
            self.deliver(Delivery::Chunk(chunk.take()));
        }
        chunk.ctx = Some(ctx.clone());
    }

    fn begin_measure(&self, thread: &mut Thread, event: &Event<'_>, time: u64) {
        let frame = event.frame();
        if let Some(parent) = frame.parent().and_then(Frame::fan_out_id).filter(|_| frame.is_task()) {
            thread.chunk.records.push(Record::Task { parent });
        }
        let cpu = frame.is_task().then(|| thread.cpu.at_start(time)).flatten();
        let ops = event.body().map(|body| count_ops(body, frame.action().op()));
        if let Some(count) = ops.filter(|_| frame.parent().is_none()) {
            self.note_whole_ir(thread, count, time);
        }
        thread.measured.push(Measure { ops, cpu });
    }

    fn end_measure(&self, thread: &mut Thread, event: &Event<'_>) {
        let (frame, Some(measure)) = (event.frame(), thread.measured.pop()) else { return };
        if let Some((before, body)) = measure.ops.zip(event.body()) {
            let after = count_ops(body, frame.action().op());
            if frame.action().tag() == Tag::PASS {
                thread.chunk.records.push(Record::Ops {
                    before,
                    after,
                    nested: frame.action().is_nested_pipeline(),
                });
            }
            if before != after
                && frame.is_task()
                && frame.stack().filter(|frame| frame.is_task()).count() == 1
            {
                self.live_ops.0.fetch_add(after.wrapping_sub(before), Ordering::Relaxed);
            }
            if frame.parent().is_none() {
                self.note_whole_ir(thread, after, self.now());
            }
        }
        if let Some((before, after)) =
            measure.cpu.and_then(|before| Some((before, thread.cpu.at_end(self.now())?)))
        {
            thread.chunk.records.push(Record::Cpu { nanos: after.saturating_sub(before) });
        }
    }

    fn note_whole_ir(&self, thread: &mut Thread, count: u64, time: u64) {
        self.live_ops.0.store(count, Ordering::Relaxed);
        thread.chunk.records.push(Record::LiveOps { time, count });
    }
}

impl Thread {
    /// Formats them at once: as records they would be twice the bytes, to be fetched by another core.
    fn add_totals(&mut self, outcome: &Outcome<'_>, numbers: &Mutex<HashMap<u64, u32>>) {
        let mut totals = std::mem::take(&mut self.totals);
        for total in outcome.rewrites() {
            let rewrite = total.rewrite;
            let number = *self.rewrite_numbers.entry(rewrite.id()).or_insert_with(|| {
                let mut numbers = numbers.lock();
                let next = numbers.len() as u32;
                let number = *numbers.entry(rewrite.id()).or_insert(next);
                let kind = if rewrite.tag() == Tag::APPLY_PATTERN { "pattern" } else { rewrite.tag().name() };
                let (kind_len, name_len) = (self.chunk.add_text(kind), self.chunk.add_text(rewrite.name()));
                self.chunk.records.push(Record::RewriteName { number, kind_len, name_len });
                number
            });
            totals.raw(",").unsigned(number.into());
            for figure in [total.attempts, total.hits, total.nanos, total.miss_nanos] {
                totals.raw(":").unsigned(figure);
            }
        }
        if let [_comma, text @ ..] = &totals[..] {
            self.chunk.text.raw(text);
            self.chunk.records.push(Record::Totals { len: text.len() as u32 });
        }
        totals.clear();
        self.totals = totals;
    }
}

/// Whether the span needs op counts or CPU time.
#[inline]
fn is_measured(frame: &Frame<'_>) -> bool {
    let action = frame.action();
    action.rewrite().is_none() && (frame.is_task() || frame.parent().is_none() || action.tag() == Tag::PASS)
}

/// The ops under `anchor`, or in the whole body.
fn count_ops(body: &Body, anchor: Option<Op>) -> u64 {
    let count = match anchor.filter(|&anchor| anchor != body.root()) {
        None => body.op_count(),
        Some(anchor) if !body.has_op(anchor) => 0,
        Some(anchor) => {
            let size = |op| 1 + body.nested(op).map_or(0, Body::op_count);
            body.walk(anchor, WalkOrder::Pre).map(size).sum::<usize>() - 1
        }
    };
    count as u64
}

fn add_args(frame: &Frame<'_>, text: &mut Vec<u8>) -> u32 {
    let start = text.len();
    for &(key, value) in frame.action().args() {
        match value {
            Arg::Text(value) => text.key(key.as_bytes()).string(value.as_bytes()),
            Arg::Int(value) => text.key(key.as_bytes()).integer(value),
            Arg::Position(file, line, column) => {
                text.key(key.as_bytes()).position(file.as_bytes(), line, column)
            }
            Arg::Loc(loc) => match frame
                .context()
                .and_then(|ctx| Some((ctx, ctx.file_positions(loc).next()?)))
            {
                Some((ctx, at)) => text.key(key.as_bytes()).position(ctx.bytes(at.file), at.line, at.column),
                None => continue,
            },
            _ => continue,
        };
    }
    (text.len() - start) as u32
}
