//! Each thread's part of a trace.

use std::cell::RefCell;
use std::{fs, ptr};

use isopass_trace::{Detail, Ending, Lane, SpanStart, SpanSubject, Value};

use crate::arguments::{self, Span};
use crate::signals::AlternateStack;
use crate::trace::Session;

thread_local! {
    static THREAD: RefCell<Thread> = const { RefCell::new(Thread { traces: Vec::new(), signal_stack: None }) };
}

struct Thread {
    traces: Vec<ThreadTrace>,
    signal_stack: Option<AlternateStack>,
}

pub(crate) struct ThreadTrace {
    session: &'static Session,
    lane: Lane,
    /// Outermost first.
    open: Vec<OpenSpan>,
    /// The lane's subject if that is only a symbol, as for attempts that are added up. Otherwise empty.
    lone_symbol: Vec<u8>,
}

struct OpenSpan {
    /// A rewrite is not, at the lowest detail.
    is_recorded: bool,
    /// Zero until it is asked for.
    id: u64,
}

/// Gives `None` if the thread is ending, or if a signal handler has interrupted another call.
#[inline]
pub(crate) fn with<T>(session: &'static Session, work: impl FnOnce(&mut ThreadTrace) -> T) -> Option<T> {
    let result = THREAD.try_with(|thread| {
        let mut thread = thread.try_borrow_mut().ok()?;
        let known = thread.traces.iter().position(|trace| ptr::eq(trace.session, session));
        let index = known.unwrap_or_else(|| thread.join(session));
        Some(work(&mut thread.traces[index]))
    });
    result.ok().flatten()
}

impl Thread {
    /// Returns the index of the new entry in `traces`.
    #[cold]
    fn join(&mut self, session: &'static Session) -> usize {
        self.traces.retain(|trace| trace.is_live());
        if session.trace.catches_signals && self.signal_stack.is_none() {
            self.signal_stack = AlternateStack::install_if_none();
        }
        let lane = session.recorder.lane(&thread_name());
        self.traces.push(ThreadTrace { session, lane, open: Vec::new(), lone_symbol: Vec::new() });
        self.traces.len() - 1
    }
}

impl ThreadTrace {
    pub(crate) fn begin(&mut self, span: &Span) {
        let (recorder, lane) = (&self.session.recorder, &mut self.lane);
        let is_attempt = span.flags & arguments::SPAN_REWRITE != 0;
        let is_recorded = !is_attempt || recorder.detail() != Detail::Passes;
        self.open.push(OpenSpan { is_recorded, id: 0 });
        if !is_recorded {
            return;
        }
        let mut start = SpanStart::new(span.tag.bytes(), span.name.bytes());
        start.is_attempt = is_attempt;
        if is_attempt && recorder.detail() != Detail::All {
            // The symbol shows if the attempt never ends. It seldom differs from that of the one before.
            let symbol = span.symbol.bytes();
            start.has_subject = !symbol.is_empty();
            if start.has_subject && symbol != self.lone_symbol {
                lane.set_subject(SpanSubject { symbol, ..SpanSubject::default() });
                symbol.clone_into(&mut self.lone_symbol);
            }
            let time = lane.now();
            return lane.begin(time, start);
        }
        start.is_nested_pipeline = span.flags & arguments::SPAN_NESTED != 0;
        if let Some(subject) = span.subject() {
            lane.set_subject(subject);
            self.lone_symbol.clear();
            start.has_subject = true;
        }
        let time = lane.now();
        lane.begin(time, start);
        if span.flags & arguments::SPAN_HAS_OPS != 0 {
            lane.set_ops_before(span.ops_before);
        }
        if span.parent != 0 {
            lane.set_parent(span.parent);
        }
        if span.parent != 0 || lane.depth() == 1 {
            lane.measure_cpu_time(time);
        }
    }

    pub(crate) fn end(&mut self, flags: u32, ops_after: u64) {
        if !self.open.pop().is_some_and(|span| span.is_recorded) {
            return;
        }
        let has = |flag| flags & flag != 0;
        if has(arguments::END_HAS_OPS) {
            self.lane.set_ops_after(ops_after);
        }
        let mut ending = Ending::default();
        let knows_changed = has(arguments::END_CHANGED | arguments::END_UNCHANGED);
        ending.changed = knows_changed.then_some(has(arguments::END_CHANGED));
        ending.failed = has(arguments::END_FAILED);
        let time = self.lane.now();
        self.lane.end(time, ending);
    }

    pub(crate) fn span_id(&mut self) -> u64 {
        let Some(span) = self.open.iter_mut().rfind(|span| span.is_recorded) else { return 0 };
        if span.id == 0 {
            span.id = self.session.new_span_id();
            self.lane.set_id(span.id);
        }
        span.id
    }

    pub(crate) fn add_argument(&mut self, key: &[u8], value: Value<'_>) {
        if self.open.last().is_some_and(|span| span.is_recorded) {
            self.lane.add_argument(key, value);
        }
    }

    pub(crate) fn set_counter(&mut self, counter: &[u8], series: &[u8], value: i64) {
        let time = self.lane.now();
        self.lane.set_counter(time, counter, series, value);
    }

    /// Whether its trace is open, and was not inherited through `fork`.
    fn is_live(&self) -> bool {
        let trace = self.session.trace;
        !trace.is_closed() && trace.started_session().is_some_and(|session| ptr::eq(session, self.session))
    }
}

fn thread_name() -> String {
    let name = fs::read("/proc/thread-self/comm").unwrap_or_else(|_| "thread".into());
    String::from_utf8_lossy(name.trim_ascii_end()).into()
}
