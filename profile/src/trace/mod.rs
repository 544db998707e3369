//! Bytes to spans, in one pass and in bounded memory where their order allows it.
//!
//! `files` finds the input, `decoder` cuts it into events, `reader` turns events into spans that know their
//! self time, and a [`Visitor`] adds them up.

pub(crate) mod decoder;
mod describe;
pub(crate) mod event;
pub(crate) mod files;
pub(crate) mod foreign;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod names;
mod nesting;
pub(crate) mod reader;
pub(crate) mod rewrite_totals;
mod sorting;

use names::{Name, Names};

/// Receives a trace's spans. On each thread, children come before their parent.
pub(crate) trait Visitor {
    /// What a span hands to the span around it.
    type Carry: Carry;

    /// `inner` is the merged result of the span's direct children on its thread.
    fn span(&mut self, span: &Span<'_>, inner: Self::Carry, trace: &Trace) -> Self::Carry;

    /// Called once for each thread, at the end, with the merged result of its outermost spans.
    fn thread_end(&mut self, thread: usize, outermost: Self::Carry, trace: &Trace);

    /// One sample of a counter, named `counter.series`.
    fn counter(&mut self, _process: usize, _name: Name, _time: i64, _value: f64) {}
}

/// A result that siblings combine, in the order in which they ran.
pub(crate) trait Carry: Default {
    fn merge(&mut self, later: Self);
}

impl<A: Visitor, B: Visitor> Visitor for (A, B) {
    type Carry = (A::Carry, B::Carry);

    fn span(&mut self, span: &Span<'_>, inner: Self::Carry, trace: &Trace) -> Self::Carry {
        (self.0.span(span, inner.0, trace), self.1.span(span, inner.1, trace))
    }

    fn thread_end(&mut self, thread: usize, outermost: Self::Carry, trace: &Trace) {
        self.0.thread_end(thread, outermost.0, trace);
        self.1.thread_end(thread, outermost.1, trace);
    }

    fn counter(&mut self, process: usize, name: Name, time: i64, value: f64) {
        self.0.counter(process, name, time, value);
        self.1.counter(process, name, time, value);
    }
}

impl<A: Carry, B: Carry> Carry for (A, B) {
    fn merge(&mut self, later: Self) {
        self.0.merge(later.0);
        self.1.merge(later.1);
    }
}

/// The role of a span, whichever tool wrote it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Reading, parsing, verifying, printing or dropping.
    Step,
    Pass,
    /// A nested pipeline over all its anchors, or one of its tasks.
    Pipeline,
    Analysis,
    /// One attempt of a pattern or fold.
    Rewrite,
    TransformOp,
    #[default]
    Other,
}

/// A finished span. Times are nanoseconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span<'a> {
    pub thread: usize,
    pub start: i64,
    pub duration: u64,
    /// The duration, less that of the direct children on the same thread.
    pub self_time: u64,
    pub kind: Kind,
    pub category: Name,
    pub name: Name,
    /// The name of the op that it acts on.
    pub op: Name,
    pub symbol: Name,
    /// That op's location, as the inside of a JSON string.
    pub loc: &'a [u8],
    pub script: Name,
    /// The ops under the anchor, before and after.
    pub ops: Option<(u32, u32)>,
    pub changed: Option<bool>,
    /// Set on a span that fans out.
    pub id: Option<u64>,
    /// Set on a task.
    pub parent: Option<u64>,
    pub cpu: Option<u64>,
    /// Work that it did on threads that the trace does not show.
    pub other_threads: u64,
    pub rewrites: &'a [u8],
    pub failed: bool,
    pub unfinished: bool,
}

impl Span<'_> {
    pub(crate) fn end(&self) -> i64 {
        self.start + self.duration as i64
    }

    /// The span without what it borrows from the input.
    fn without_text(&self) -> Span<'static> {
        Span { loc: &[], rewrites: &[], ..*self }
    }
}

/// What a trace says besides its spans.
#[derive(Default)]
pub(crate) struct Trace {
    pub names: Names,
    pub threads: Vec<Thread>,
    pub processes: Vec<Process>,
    /// The wall clock at time 0, in Unix microseconds.
    pub start_unix_us: Option<u64>,
    pub warnings: Vec<String>,
}

pub(crate) struct Thread {
    pub process: usize,
    pub name: String,
}

#[derive(Default)]
pub(crate) struct Process {
    pub name: String,
    /// Whether it says that its events are in our format.
    pub is_ours: bool,
    has_spans: bool,
    /// The size of the thread pool, which counts threads that never ran a span.
    pub pool_size: usize,
    /// The name and kind of each id in `args.rewrites`.
    pub rewrites: hashbrown::HashMap<u64, (Name, Name)>,
}
