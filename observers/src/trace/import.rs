//! Puts spans that another process recorded into a trace.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use isopass_runtime::{Subject, Tag};
use parking_lot::Mutex;

use super::json::Json;
use super::record::{Chunk, Record};
use super::recorder::Recorder;
use super::writer::Delivery;
use super::{Detail, Trace};

/// Far above the ids that the runtime gives its own fan-outs.
const FIRST_ID: u64 = 1 << 48;

/// Adds the spans of other processes to a [`Trace`]. Once that has ended, they are dropped.
#[doc(hidden)]
pub struct SpanImporter {
    recorder: Arc<Recorder>,
    /// The trace's threads that stand for the workers of other processes.
    workers: Mutex<Vec<Chunk>>,
    next_id: AtomicU64,
}

/// A span of another process.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct ForeignSpan<'a> {
    /// Its kind, such as `pass-execution`.
    pub tag: &'a str,
    /// The name of the pass, the pattern and so on.
    pub name: &'a str,
    /// The name of the op that it acts on.
    pub op: Option<&'a str>,
    /// Whether it runs a nested pipeline. The spans directly in it, and those of the workers, are its tasks.
    pub is_nested_pipeline: bool,
}

impl<'a> ForeignSpan<'a> {
    /// A span with this tag and name.
    pub fn new(tag: &'a str, name: &'a str) -> Self {
        Self { tag, name, op: None, is_nested_pipeline: false }
    }
}

/// The spans of one process, which ran during the calling thread's innermost action.
///
/// The process's threads are numbered densely. The spans of thread 0 go inside that action, and each other thread
/// gets a row of its own.
#[doc(hidden)]
pub struct Import<'a> {
    importer: &'a SpanImporter,
    /// For each thread, the id of each open span, or zero.
    open: Vec<Vec<u64>>,
}

impl<W> Trace<W> {
    /// Gives a handle that adds the spans of other processes.
    #[doc(hidden)]
    pub fn importer(&self) -> SpanImporter {
        let recorder = Arc::clone(&self.recorder);
        SpanImporter { recorder, workers: Mutex::default(), next_id: AtomicU64::new(FIRST_ID) }
    }
}

impl SpanImporter {
    /// How much the trace records.
    pub fn detail(&self) -> Detail {
        self.recorder.detail
    }

    /// Starts on the spans of a process that has ended. Processes must not overlap in time.
    pub fn import(&self) -> Import<'_> {
        Import { importer: self, open: Vec::new() }
    }

    fn record(&self, thread: usize, add: impl FnOnce(&mut Chunk)) {
        let (mut own, mut workers) = (self.recorder.slot().0.lock(), self.workers.lock());
        while workers.len() < thread {
            let name = format!("delegate's worker {}", workers.len() + 1);
            workers.push(self.recorder.new_thread(&name));
        }
        let chunk = thread.checked_sub(1).map_or(&mut own.chunk, |worker| &mut workers[worker]);
        add(chunk);
        if chunk.is_full() {
            self.recorder.deliver(Delivery::Chunk(chunk.take()));
        }
    }
}

impl Import<'_> {
    /// Begins a span inside the thread's innermost open one.
    pub fn begin(&mut self, thread: usize, at: Instant, span: ForeignSpan<'_>) {
        self.open.resize(self.open.len().max(thread + 1), Vec::new());
        let fan_out = self.open[0].iter().find(|&&id| id != 0);
        let parent = self.open[thread].last().or(fan_out).copied().filter(|&id| id != 0);
        let id = span.is_nested_pipeline.then(|| self.importer.next_id.fetch_add(1, Ordering::Relaxed));
        self.open[thread].push(id.unwrap_or(0));
        let time = self.importer.recorder.time_of(at);
        self.importer.record(thread, |chunk| {
            let (tag_len, name_len) = (chunk.add_text(span.tag), chunk.add_text(span.name));
            let start = chunk.text.len();
            let (args_len, subject) =
                ((add_args(&mut chunk.text, span).len() - start) as u32, Subject::default());
            chunk.records.push(Record::Begin { time, subject, tag_len, name_len, args_len });
            chunk.records.extend(parent.map(|parent| Record::Task { parent }));
        });
    }

    /// Ends the thread's innermost open span.
    pub fn end(&mut self, thread: usize, at: Instant) {
        let Some(id) = self.open.get_mut(thread).and_then(Vec::pop) else { return };
        let end = Record::End { time: self.importer.recorder.time_of(at), id, changed: None, failed: false };
        self.importer.record(thread, |chunk| chunk.records.push(end));
    }

    /// Ends the spans that were open when the process ended, and marks them `unfinished`.
    pub fn finish(mut self, at: Instant) {
        for thread in (0..self.open.len()).rev() {
            while !self.open[thread].is_empty() {
                self.importer.record(thread, |chunk| chunk.records.push(Record::Unfinished));
                self.end(thread, at);
            }
        }
        for chunk in self.importer.workers.lock().iter_mut() {
            self.importer.recorder.deliver(Delivery::Chunk(chunk.take()));
        }
    }
}

fn add_args<'t>(text: &'t mut Vec<u8>, span: ForeignSpan<'_>) -> &'t mut Vec<u8> {
    if let Some(op) = span.op {
        text.key(b"op").string(op.as_bytes());
    }
    if span.tag == Tag::PASS.name() {
        text.raw(r#","ops_before":null,"ops_after":null,"changed":null"#);
    }
    text.raw(if span.is_nested_pipeline { r#","nested":true"# } else { "" })
}
