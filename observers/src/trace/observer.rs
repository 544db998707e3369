//! Turns actions into the trace's spans.

use std::cell::{RefCell, RefMut};

use isopass_ir::{Body, Context, Loc, Op, WalkOrder};
use isopass_runtime::{Arg, Event, Frame, Interest, Observer, Outcome, Subject, Tag};
use isopass_trace::{Detail, Ending, Lane, Position, Recorder, SpanStart, SpanSubject, Totals, Value};
use thread_local::ThreadLocal;

pub(super) struct TraceObserver {
    pub(super) recorder: Recorder,
    threads: ThreadLocal<RefCell<Thread>>,
}

#[repr(align(128))]
struct Thread {
    lane: Lane,
    /// The lane's current subject. Several spans in a row are mostly about one op.
    subject: Subject,
    subject_ctx: Option<Context>,
    /// For each open span that [`is_measured`], the ops that it began with.
    ops_before: Vec<Option<u64>>,
}

impl Observer for TraceObserver {
    fn interest(&self) -> Interest {
        let phases = Interest::none().with_phases().with_tag(Tag::new("transform-op"));
        match self.recorder.detail() {
            Detail::Passes => phases,
            Detail::All => Interest::all().with_rewrite_totals(),
            _ => phases.with_rewrite_totals(),
        }
    }

    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        if !will_execute {
            return;
        }
        let (frame, thread) = (event.frame(), &mut *self.thread());
        let action = frame.action();
        let mut span = SpanStart::new(action.tag().name().as_bytes(), action.name().as_bytes());
        span.is_nested_pipeline = action.is_nested_pipeline();
        if let Some(ctx) = frame.context() {
            span.has_subject = true;
            if frame.subject() != thread.subject || Some(ctx) != thread.subject_ctx.as_ref() {
                thread.set_subject(ctx, frame.subject());
            }
        }
        let time = thread.lane.now();
        thread.lane.begin(time, span);
        if !action.args().is_empty() {
            add_arguments(&mut thread.lane, frame);
        }
        if is_measured(frame) {
            self.begin_measure(thread, event, time);
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let (frame, thread) = (event.frame(), &mut *self.thread());
        if is_measured(frame) {
            self.end_measure(thread, event);
        }
        let is_rewrite = frame.action().rewrite().is_some();
        if !is_rewrite {
            add_totals(&mut thread.lane, outcome);
        }
        if let Some(id) = frame.fan_out_id() {
            thread.lane.set_id(id);
        }
        let mut ending = Ending::default();
        ending.changed = (is_rewrite || frame.action().tag() == Tag::PASS).then_some(outcome.changed());
        ending.failed = outcome.failed();
        let time = thread.lane.now();
        thread.lane.end(time, ending);
    }
}

impl TraceObserver {
    pub(super) fn new(recorder: Recorder) -> Self {
        recorder.set_live_ops(0);
        Self { recorder, threads: ThreadLocal::new() }
    }

    /// The calling thread's lane.
    pub(super) fn lane(&self) -> RefMut<'_, Lane> {
        RefMut::map(self.thread(), |thread| &mut thread.lane)
    }

    #[inline]
    fn thread(&self) -> RefMut<'_, Thread> {
        self.threads.get().unwrap_or_else(|| self.add_thread()).borrow_mut()
    }

    #[cold]
    fn add_thread(&self) -> &RefCell<Thread> {
        self.threads.get_or(|| {
            let lane = self.recorder.lane(&super::thread_name());
            RefCell::new(Thread {
                lane,
                subject: Subject::default(),
                subject_ctx: None,
                ops_before: Vec::new(),
            })
        })
    }

    fn begin_measure(&self, thread: &mut Thread, event: &Event<'_>, time: u64) {
        let frame = event.frame();
        if let Some(parent) = frame.parent().filter(|_| frame.is_task()).and_then(Frame::fan_out_id) {
            thread.lane.set_parent(parent);
        }
        if frame.is_task() || frame.parent().is_none() {
            thread.lane.measure_cpu_time(time);
        }
        let ops = event.body().map(|body| count_ops(body, frame.action().op()));
        if let Some(count) = ops {
            if frame.action().tag() == Tag::PASS {
                thread.lane.set_ops_before(count);
            }
            if frame.parent().is_none() {
                self.note_whole_ir(&mut thread.lane, count, time);
            }
        }
        thread.ops_before.push(ops);
    }

    fn end_measure(&self, thread: &mut Thread, event: &Event<'_>) {
        let frame = event.frame();
        let Some((before, body)) = thread.ops_before.pop().flatten().zip(event.body()) else { return };
        let after = count_ops(body, frame.action().op());
        if frame.action().tag() == Tag::PASS {
            thread.lane.set_ops_after(after);
        }
        // Between the actions on the whole IR, its size is kept up once for each outermost task.
        if before != after && frame.is_task() && frame.stack().filter(|frame| frame.is_task()).count() == 1 {
            self.recorder.change_live_ops(after.wrapping_sub(before).cast_signed());
        }
        if frame.parent().is_none() {
            let time = thread.lane.now();
            self.note_whole_ir(&mut thread.lane, after, time);
        }
    }

    fn note_whole_ir(&self, lane: &mut Lane, count: u64, time: u64) {
        self.recorder.set_live_ops(count);
        lane.set_counter(time, b"ops", b"live", count.cast_signed());
    }
}

impl Thread {
    #[inline(never)]
    fn set_subject(&mut self, ctx: &Context, subject: Subject) {
        if Some(ctx) != self.subject_ctx.as_ref() {
            self.subject_ctx = Some(ctx.clone());
        }
        self.subject = subject;
        self.lane.set_subject(SpanSubject {
            op: subject.op_name.map_or("", |name| ctx.op_info(name).name()).as_bytes(),
            symbol: subject.symbol.map_or(b"", |symbol| ctx.bytes(symbol)),
            position: position_of(ctx, subject.loc),
        });
    }
}

#[inline]
fn add_totals(lane: &mut Lane, outcome: &Outcome<'_>) {
    for total in outcome.rewrites() {
        let rewrite = total.rewrite;
        let totals = Totals {
            attempts: total.attempts,
            hits: Some(total.hits),
            nanos: total.nanos,
            miss_nanos: total.miss_nanos,
        };
        lane.add_totals(rewrite.id(), rewrite.tag().name().as_bytes(), rewrite.name().as_bytes(), totals);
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

fn add_arguments(lane: &mut Lane, frame: &Frame<'_>) {
    for &(key, argument) in frame.action().args() {
        let value = match argument {
            Arg::Text(text) => Some(Value::Text(text.as_bytes())),
            Arg::Int(number) => Some(Value::Integer(number)),
            Arg::Position(file, line, column) => {
                Some(Value::Position(Position { file: file.as_bytes(), line, column }))
            }
            Arg::Loc(loc) => frame.context().and_then(|ctx| position_of(ctx, loc)).map(Value::Position),
            _ => None,
        };
        if let Some(value) = value {
            lane.add_argument(key.as_bytes(), value);
        }
    }
}

fn position_of(ctx: &Context, loc: Loc) -> Option<Position<'_>> {
    let at = ctx.file_positions(loc).next()?;
    Some(Position { file: ctx.bytes(at.file), line: at.line, column: at.column })
}
