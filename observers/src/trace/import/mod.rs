//! Puts spans that another process recorded into a trace.

mod replay;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use isopass_trace::{Ending, Lane, SpanStart, Value};
use parking_lot::Mutex;

use super::observer::TraceObserver;
use super::{Detail, Trace};

/// Far above the ids that the runtime gives its own fan-outs.
const FIRST_ID: u64 = 1 << 48;

/// Adds the spans of other processes to a [`Trace`]. Once that has ended, they are dropped.
pub struct SpanImporter {
    observer: Arc<TraceObserver>,
    /// The trace's threads that stand for the workers of other processes.
    workers: Mutex<Vec<Lane>>,
    next_id: AtomicU64,
}

/// A span of another process.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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
pub struct Import<'a> {
    importer: &'a SpanImporter,
    /// For each thread, the id of each open span, or zero.
    open: Vec<Vec<u64>>,
}

impl<W> Trace<W> {
    /// Gives a handle that adds the spans of other processes.
    pub fn importer(&self) -> SpanImporter {
        let observer = Arc::clone(&self.observer);
        SpanImporter { observer, workers: Mutex::default(), next_id: AtomicU64::new(FIRST_ID) }
    }
}

impl SpanImporter {
    /// How much the trace records.
    pub fn detail(&self) -> Detail {
        self.observer.recorder.detail()
    }

    /// Starts on the spans of a process that has ended. Processes must not overlap in time.
    pub fn import(&self) -> Import<'_> {
        Import { importer: self, open: Vec::new() }
    }

    fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    fn with_lane(&self, thread: usize, add: impl FnOnce(&mut Lane)) {
        let Some(worker) = thread.checked_sub(1) else { return add(&mut self.observer.lane()) };
        let mut workers = self.workers.lock();
        for number in workers.len() + 1..=thread {
            workers.push(self.observer.recorder.lane(&format!("delegate's worker {number}")));
        }
        add(&mut workers[worker]);
    }
}

impl Import<'_> {
    /// Begins a span inside the thread's innermost open one.
    pub fn begin(&mut self, thread: usize, at: Instant, span: ForeignSpan<'_>) {
        self.open.resize(self.open.len().max(thread + 1), Vec::new());
        let fan_out = self.open[0].iter().find(|&&id| id != 0);
        let parent = self.open[thread].last().or(fan_out).copied().filter(|&id| id != 0);
        let id = span.is_nested_pipeline.then(|| self.importer.new_id());
        self.open[thread].push(id.unwrap_or(0));
        let mut start = SpanStart::new(span.tag.as_bytes(), span.name.as_bytes());
        start.is_nested_pipeline = span.is_nested_pipeline;
        self.importer.with_lane(thread, |lane| {
            lane.begin(self.importer.observer.recorder.time_of(at), start);
            if let Some(op) = span.op {
                lane.add_argument(b"op", Value::Text(op.as_bytes()));
            }
            if let Some(id) = id {
                lane.set_id(id);
            }
            if let Some(parent) = parent {
                lane.set_parent(parent);
            }
        });
    }

    /// Ends the thread's innermost open span.
    pub fn end(&mut self, thread: usize, at: Instant) {
        self.end_as(thread, at, Ending::default());
    }

    /// Ends the spans that were open when the process ended, and marks them `unfinished`.
    pub fn finish(mut self, at: Instant) {
        let mut ending = Ending::default();
        ending.is_unfinished = true;
        for thread in (0..self.open.len()).rev() {
            while !self.open[thread].is_empty() {
                self.end_as(thread, at, ending);
            }
        }
    }

    fn end_as(&mut self, thread: usize, at: Instant, ending: Ending) {
        if self.open.get_mut(thread).and_then(Vec::pop).is_some() {
            let time = self.importer.observer.recorder.time_of(at);
            self.importer.with_lane(thread, |lane| lane.end(time, ending));
        }
    }
}
