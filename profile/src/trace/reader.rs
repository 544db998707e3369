//! Turns events into spans and hands them to a visitor.

use hashbrown::HashMap;

use super::decoder::{Ending, EventSink, excerpt};
use super::event::RawEvent;
use super::foreign::{self, MlirOpt};
use super::input::Input;
use super::names::Name;
use super::nesting::{Nesting, Siblings};
use super::sorting::HeldSpans;
use super::{Process, Span, Thread, Trace, Visitor, describe, files, json};
use crate::Error;

/// The newest version of isopass's trace format that this reader knows.
const FORMAT_VERSION: u64 = 1;
/// Two years. Refusing more means that no sum of durations can overflow.
const LONGEST_TOTAL: u64 = 1 << 56;
/// Far deeper than any compiler's actions nest.
const DEEPEST_NESTING: usize = 100_000;

/// Reads a whole trace into a new visitor.
pub(crate) fn read<V: Visitor + Default>(input: &mut Input<'_>) -> Result<(V, Trace), Error> {
    let mut reader = Reader::new(V::default(), Order::Hoped);
    let mut ending = files::decode(input, &mut reader);
    if reader.saw_disorder {
        reader = Reader::new(V::default(), Order::Any);
        ending = files::decode(input, &mut reader);
    }
    reader.finish(ending?)
}

/// What is known about the order of the spans. Those that come as they end need not be held.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// They come as they end, or else the reading stops.
    Hoped,
    /// They come as they end, or else there is a warning.
    Promised,
    Any,
    /// `Promised` if the first event is of isopass or mlir-opt, and otherwise `Any`.
    ByFirstEvent,
}

pub(crate) struct Reader<V: Visitor> {
    visitor: V,
    trace: Trace,
    order: Order,
    saw_disorder: bool,
    /// For each thread.
    nesting: Vec<Nesting<V::Carry>>,
    held: Vec<HeldSpans>,
    processes: HashMap<Name, usize>,
    threads: HashMap<(usize, Name), usize>,
    /// The `pid`, `tid` and thread of the previous event, which the next one usually shares.
    previous: Option<(Vec<u8>, Vec<u8>, usize)>,
    /// Asynchronous spans that have begun, by their process, category, name and id.
    open_async: HashMap<(usize, Vec<u8>), Vec<Span<'static>>>,
    mlir_opt: MlirOpt,
    latest_time: i64,
    total_duration: u64,
    spans: u64,
    stray_ends: u64,
}

impl<V: Visitor> EventSink for Reader<V> {
    fn event(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        if self.order == Order::ByFirstEvent {
            let is_known_writer = event.is_metadata(b"isopass") || event.category == b"PERF";
            self.order = if is_known_writer { Order::Promised } else { Order::Any };
        }
        match event.phase {
            b"X" if !event.args.is_total => self.complete(event)?,
            b"B" => self.begin(event)?,
            b"E" => {
                let (thread, time) = (self.thread(event), self.time(event)?);
                self.end(thread, time, Some(event))?;
            }
            b"b" | b"S" => self.begin_async(event)?,
            b"e" | b"F" => self.end_async(event)?,
            b"M" => self.metadata(event)?,
            b"C" => self.counter(event)?,
            _ => {}
        }
        if self.saw_disorder && self.order == Order::Hoped {
            return Err(Error::new("the spans do not come in the order in which they ended"));
        }
        Ok(())
    }
}

impl<V: Visitor> Reader<V> {
    pub(crate) fn new(visitor: V, order: Order) -> Self {
        Reader {
            visitor,
            trace: Trace::default(),
            order,
            saw_disorder: false,
            nesting: Vec::new(),
            held: Vec::new(),
            processes: HashMap::new(),
            threads: HashMap::new(),
            previous: None,
            open_async: HashMap::new(),
            mlir_opt: MlirOpt::default(),
            latest_time: i64::MIN,
            total_duration: 0,
            spans: 0,
            stray_ends: 0,
        }
    }

    pub(crate) fn finish(mut self, ending: Ending) -> Result<(V, Trace), Error> {
        self.trace.start_unix_us = self.trace.start_unix_us.or(ending.start_unix_us);
        for thread in 0..self.nesting.len() {
            while self.nesting[thread].innermost_open().is_some() {
                self.end(thread, self.latest_time, None)?;
            }
            let outermost = match self.order {
                Order::Any => {
                    std::mem::take(&mut self.held[thread]).visit(|span, inner| self.visit(span, inner))
                }
                _ => self.nesting[thread].take_outermost(),
            };
            self.visitor.thread_end(thread, outermost, &self.trace);
        }
        let warnings = &mut self.trace.warnings;
        warnings.extend(ending.warning);
        if self.spans == 0 {
            warnings.push("the trace holds no spans".into());
        }
        if self.stray_ends > 0 {
            warnings.push(format!("end events that match no begin event were ignored: {}", self.stray_ends));
        }
        if self.saw_disorder && self.order != Order::Any {
            warnings
                .push("some spans overlap or come before their children, so self times may be wrong".into());
        }
        Ok((self.visitor, self.trace))
    }

    fn complete(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let duration = json::nanoseconds(event.dur).and_then(|time| u64::try_from(time).ok());
        let duration = duration.ok_or_else(|| bad_time("dur", event.dur))?;
        let (loc, rewrites) = (event.args.loc, event.args.rewrites);
        let mut span = Span { duration, loc, rewrites, ..self.describe(event)? };
        self.latest_time = self.latest_time.max(span.end());
        let children = self.nesting[span.thread].claim(&span);
        self.close(&mut span, children, false)
    }

    fn begin(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let span = self.describe(event)?;
        if self.nesting[span.thread].depth() == DEEPEST_NESTING {
            return Err(Error::new(format!("spans nest more than {DEEPEST_NESTING} deep")));
        }
        self.nesting[span.thread].begin(span);
        self.saw_disorder |= self.nesting[span.thread].disordered;
        Ok(())
    }

    /// Ends the thread's innermost open span. Without an `event`, it is unfinished.
    fn end(&mut self, thread: usize, time: i64, event: Option<&RawEvent<'_>>) -> Result<(), Error> {
        let Some((mut span, children)) = self.nesting[thread].end(time) else {
            self.stray_ends += 1;
            return Ok(());
        };
        match event {
            None => span.unfinished = true,
            Some(event) if event.args.text.is_empty() => {}
            Some(event) => describe::add_outcome(&mut span, &event.args),
        }
        self.close(&mut span, children, true)
    }

    #[cold]
    fn begin_async(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let (key, span) = (self.async_key(event), self.describe(event)?);
        self.open_async.entry(key).or_default().push(span);
        Ok(())
    }

    #[cold]
    fn end_async(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let (key, time) = (self.async_key(event), self.time(event)?);
        let Some(mut span) = self.open_async.get_mut(&key).and_then(Vec::pop) else {
            self.stray_ends += 1;
            return Ok(());
        };
        span.duration = (time - span.start).max(0) as u64;
        if foreign::is_clang_source(event) {
            let children = self.nesting[span.thread].claim(&span);
            return self.close(&mut span, children, false);
        }
        // Any other asynchronous span has a duration, but keeps no thread busy.
        let Span { thread, start, duration, category, name, .. } = span;
        let span = Span { thread, start, duration, category, name, ..Span::default() };
        self.count(&span)?;
        self.visitor.span(&span, V::Carry::default(), &self.trace);
        Ok(())
    }

    fn async_key(&mut self, event: &RawEvent<'_>) -> (usize, Vec<u8>) {
        (self.process(event), [event.category, event.name, &json::identifier(event.id)].join(&0))
    }

    #[inline]
    fn close(
        &mut self,
        span: &mut Span<'_>,
        children: Siblings<V::Carry>,
        was_open: bool,
    ) -> Result<(), Error> {
        self.count(span)?;
        self.mlir_opt.end(span, self.trace.threads[span.thread].process);
        if self.order == Order::Any {
            self.held[span.thread].push(span);
            return Ok(());
        }
        self.saw_disorder |= self.nesting[span.thread].disordered;
        span.self_time = span.duration.saturating_sub(children.covered);
        let carry = self.visit(span, children.carry);
        self.nesting[span.thread].push(span, carry, was_open);
        Ok(())
    }

    #[inline]
    fn count(&mut self, span: &Span<'_>) -> Result<(), Error> {
        self.spans += 1;
        self.total_duration += span.duration + span.other_threads;
        if self.total_duration > LONGEST_TOTAL {
            return Err(Error::new("the spans add up to over two years; times must be in microseconds"));
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, span: &mut Span<'_>, inner: V::Carry) -> V::Carry {
        let process = &mut self.trace.processes[self.trace.threads[span.thread].process];
        process.has_spans = true;
        if !process.is_ours {
            describe::drop_our_meanings(span, &self.trace.names);
        }
        if span.failed || span.unfinished {
            // What was stopped had no chance to change anything.
            span.changed = span.changed.filter(|&changed| changed);
        }
        self.visitor.span(span, inner, &self.trace)
    }

    /// Everything about a span but its duration and what it borrows.
    #[inline]
    fn describe(&mut self, event: &RawEvent<'_>) -> Result<Span<'static>, Error> {
        let mut span = Span { thread: self.thread(event), start: self.time(event)?, ..Span::default() };
        let names = &mut self.trace.names;
        if event.category == b"PERF" && !event.args.desc.is_empty() {
            let outer = self.nesting[span.thread].innermost_open();
            let process = self.trace.threads[span.thread].process;
            self.mlir_opt.begin(&mut span, event, outer, process, names);
        } else {
            describe::describe(&mut span, event, names);
        }
        Ok(span)
    }

    #[cold]
    fn metadata(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let args = event.args.all();
        let number = |key: &str| json::whole_number(&args[key]);
        let name = args["name"].as_str().unwrap_or_default();
        let process = self.process(event);
        match event.name {
            b"isopass" => {
                if let Some(version) = number("version").filter(|&version| version > FORMAT_VERSION) {
                    return Err(Error::new(format!(
                        "the trace has format version {version}, and this reader knows up to {FORMAT_VERSION}"
                    )));
                }
                // The process's earlier spans were taken for another tool's.
                self.saw_disorder |= self.order == Order::Hoped && self.trace.processes[process].has_spans;
                self.trace.start_unix_us = self.trace.start_unix_us.or(number("start_unix_us"));
                let process = &mut self.trace.processes[process];
                process.is_ours = true;
                process.pool_size = number("threads").unwrap_or(0) as u16 as usize;
            }
            b"isopass_rewrite" => {
                let kind = self.trace.names.intern(args["kind"].as_str().unwrap_or_default());
                let rewrite = (self.trace.names.intern(name), kind);
                self.trace.processes[process].rewrites.extend(number("id").zip(Some(rewrite)));
            }
            b"process_name" => self.trace.processes[process].name = name.to_owned(),
            b"thread_name" => {
                let thread = self.thread(event);
                self.trace.threads[thread].name = name.to_owned();
            }
            _ => {}
        }
        Ok(())
    }

    fn counter(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let (process, time) = (self.process(event), self.time(event)?);
        let mut counter = json::unescape(event.name).into_owned();
        if !event.id.is_empty() {
            counter += &format!("[{}]", json::unescape(&json::identifier(event.id)));
        }
        for (series, value) in event.args.all().as_object().into_iter().flatten() {
            if let Some(value) = json::number(value) {
                let name = self.trace.names.intern(&format!("{counter}.{series}"));
                self.visitor.counter(process, name, time, value);
            }
        }
        Ok(())
    }

    #[inline]
    fn time(&mut self, event: &RawEvent<'_>) -> Result<i64, Error> {
        let time = json::nanoseconds(event.ts).ok_or_else(|| bad_time("ts", event.ts))?;
        self.latest_time = self.latest_time.max(time);
        Ok(time)
    }

    #[inline]
    fn thread(&mut self, event: &RawEvent<'_>) -> usize {
        match &self.previous {
            Some((pid, tid, thread)) if tid == event.tid && pid == event.pid => *thread,
            _ => self.switch_thread(event),
        }
    }

    fn switch_thread(&mut self, event: &RawEvent<'_>) -> usize {
        let (process, tid) =
            (self.process(event), self.trace.names.intern_json(&json::identifier(event.tid)));
        let thread = *self.threads.entry((process, tid)).or_insert_with(|| {
            self.trace.threads.push(Thread { process, name: format!("thread {}", self.trace.names[tid]) });
            self.nesting.push(Nesting::default());
            self.held.push(HeldSpans::default());
            self.nesting.len() - 1
        });
        let previous = self.previous.get_or_insert_default();
        event.pid.clone_into(&mut previous.0);
        event.tid.clone_into(&mut previous.1);
        previous.2 = thread;
        thread
    }

    fn process(&mut self, event: &RawEvent<'_>) -> usize {
        let pid = self.trace.names.intern_json(&json::identifier(event.pid));
        *self.processes.entry(pid).or_insert_with(|| {
            let name = format!("process {}", self.trace.names[pid]);
            self.trace.processes.push(Process { name, ..Process::default() });
            self.trace.processes.len() - 1
        })
    }
}

#[cold]
pub(crate) fn bad_time(member: &str, text: &[u8]) -> Error {
    let found = if text.is_empty() { "none".to_owned() } else { excerpt(text) };
    Error::new(format!("an event's `{member}` must be a time in microseconds, found {found}"))
}
