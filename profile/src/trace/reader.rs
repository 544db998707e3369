//! Turns events into spans and hands them to a visitor.

use std::io::Read;

use hashbrown::HashMap;

use super::decoder::{Ending, EventSink, excerpt};
use super::event::Event;
use super::foreign::{self, MlirOpt};
use super::names::Name;
use super::nesting::{Nesting, Siblings};
use super::{Kind, Process, Span, Thread, Trace, Visitor, files, json};
use crate::Error;

/// The newest version of isopass's trace format that this reader knows.
const FORMAT_VERSION: u64 = 1;
/// Two years. Refusing more means that no sum of durations can overflow.
const LONGEST_TOTAL: u64 = 1 << 56;
/// Far deeper than any compiler's actions nest.
const DEEPEST_NESTING: usize = 100_000;

/// Reads a whole trace into `visitor`.
pub(crate) fn read<V: Visitor>(input: &mut dyn Read, visitor: V) -> Result<(V, Trace), Error> {
    let mut reader = Reader::new(visitor);
    let ending = files::decode(input, &mut reader)?;
    reader.finish(ending)
}

pub(crate) struct Reader<V: Visitor> {
    visitor: V,
    trace: Trace,
    nesting: Vec<Nesting<V::Carry>>,
    processes: HashMap<Name, usize>,
    threads: HashMap<(usize, Name), usize>,
    /// The `pid`, `tid` and thread of the previous event, which the next one usually shares.
    previous: Option<(Vec<u8>, Vec<u8>, usize)>,
    mlir_opt: MlirOpt,
    latest_time: i64,
    total_duration: u64,
    spans: u64,
    stray_ends: u64,
}

impl<V: Visitor> EventSink for Reader<V> {
    fn event(&mut self, event: &Event<'_>) -> Result<(), Error> {
        match event.phase {
            b"X" if !event.args.is_total => self.complete(event),
            b"B" => self.begin(event),
            b"E" => {
                let (thread, time) = (self.thread(event), self.time(event)?);
                self.end(thread, time, false)
            }
            b"M" => self.metadata(event),
            b"C" => self.counter(event),
            _ => Ok(()),
        }
    }
}

impl<V: Visitor> Reader<V> {
    pub(crate) fn new(visitor: V) -> Self {
        Reader {
            visitor,
            trace: Trace::default(),
            nesting: Vec::new(),
            processes: HashMap::new(),
            threads: HashMap::new(),
            previous: None,
            mlir_opt: MlirOpt::default(),
            latest_time: i64::MIN,
            total_duration: 0,
            spans: 0,
            stray_ends: 0,
        }
    }

    pub(crate) fn finish(mut self, ending: Ending) -> Result<(V, Trace), Error> {
        for thread in 0..self.nesting.len() {
            while self.nesting[thread].innermost_open().is_some() {
                self.end(thread, self.latest_time, true)?;
            }
            self.visitor.thread_end(thread, self.nesting[thread].take_outermost(), &self.trace);
        }
        let warnings = &mut self.trace.warnings;
        warnings.extend(ending.warning);
        if self.spans == 0 {
            warnings.push("the trace holds no spans".into());
        }
        if self.stray_ends > 0 {
            warnings.push(format!("end events that match no begin event were ignored: {}", self.stray_ends));
        }
        if self.nesting.iter().any(|nesting| nesting.disordered) {
            warnings
                .push("some spans overlap or come before their children, so self times may be wrong".into());
        }
        Ok((self.visitor, self.trace))
    }

    fn complete(&mut self, event: &Event<'_>) -> Result<(), Error> {
        let duration = json::nanoseconds(event.dur).and_then(|time| u64::try_from(time).ok());
        let duration = duration.ok_or_else(|| bad_time("dur", event.dur))?;
        let mut span = Span { duration, rewrites: event.args.rewrites, ..self.describe(event)? };
        self.latest_time = self.latest_time.max(span.end());
        let children = self.nesting[span.thread].claim(&span);
        self.close(&mut span, children, false)
    }

    fn begin(&mut self, event: &Event<'_>) -> Result<(), Error> {
        let span = self.describe(event)?;
        if self.nesting[span.thread].depth() == DEEPEST_NESTING {
            return Err(Error::new(format!("spans nest more than {DEEPEST_NESTING} deep")));
        }
        self.nesting[span.thread].begin(span);
        Ok(())
    }

    fn end(&mut self, thread: usize, time: i64, unfinished: bool) -> Result<(), Error> {
        let Some((mut span, children)) = self.nesting[thread].end() else {
            self.stray_ends += 1;
            return Ok(());
        };
        span.duration = (time - span.start).max(0) as u64;
        span.unfinished |= unfinished;
        self.close(&mut span, children, true)
    }

    #[inline]
    fn close(
        &mut self,
        span: &mut Span<'_>,
        children: Siblings<V::Carry>,
        was_open: bool,
    ) -> Result<(), Error> {
        self.spans += 1;
        self.total_duration += span.duration;
        if self.total_duration > LONGEST_TOTAL {
            return Err(Error::new("the spans add up to over two years; times must be in microseconds"));
        }
        self.mlir_opt.end(span);
        span.self_time = span.duration.saturating_sub(children.covered);
        let carry = self.visitor.span(span, children.carry, &self.trace);
        self.nesting[span.thread].push(span, carry, was_open);
        Ok(())
    }

    /// Everything about a span but its duration.
    #[inline]
    fn describe(&mut self, event: &Event<'_>) -> Result<Span<'static>, Error> {
        let mut span = Span { thread: self.thread(event), start: self.time(event)?, ..Span::default() };
        let (args, names) = (&event.args, &mut self.trace.names);
        if event.category == b"PERF" && !args.desc.is_empty() {
            let outer = self.nesting[span.thread].innermost_open();
            let process = self.trace.threads[span.thread].process;
            self.mlir_opt.begin(&mut span, event, outer, process, names);
            return Ok(span);
        }
        span.name = names.intern_json(event.name);
        if event.category.is_empty() {
            foreign::describe_clang(&mut span, event, names);
            return Ok(span);
        }
        let count = |text| json::integer(text).and_then(|count| u32::try_from(count).ok());
        Ok(Span {
            kind: kind_of(event),
            category: names.intern_json(event.category),
            symbol: names.intern_json(args.symbol),
            script: names.intern_json(args.script),
            ops: count(args.ops_before).zip(count(args.ops_after)),
            changed: (!matches!(args.changed, b"" | b"null")).then(|| args.changed == b"true"),
            id: json::integer(args.id),
            parent: json::integer(args.parent),
            cpu: (!args.cpu.is_empty()).then(|| json::nanoseconds(args.cpu)?.try_into().ok()).flatten(),
            failed: args.failed,
            unfinished: args.unfinished,
            ..span
        })
    }

    #[cold]
    fn metadata(&mut self, event: &Event<'_>) -> Result<(), Error> {
        let args = event.args.all();
        let name = args["name"].as_str().unwrap_or_default();
        let process = self.process(event);
        match event.name {
            b"isopass" => {
                if let Some(version) = args["version"].as_u64().filter(|&version| version > FORMAT_VERSION) {
                    return Err(Error::new(format!(
                        "the trace has format version {version}, and this reader knows up to {FORMAT_VERSION}"
                    )));
                }
                self.trace.processes[process].pool_size =
                    args["threads"].as_u64().unwrap_or(0) as u16 as usize;
            }
            b"isopass_rewrite" => {
                let kind = self.trace.names.intern(args["kind"].as_str().unwrap_or_default());
                let rewrite = (self.trace.names.intern(name), kind);
                self.trace.processes[process].rewrites.extend(args["id"].as_u64().zip(Some(rewrite)));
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

    fn counter(&mut self, event: &Event<'_>) -> Result<(), Error> {
        let (process, time) = (self.process(event), self.time(event)?);
        for (series, value) in event.args.all().as_object().into_iter().flatten() {
            if let Some(value) = value.as_f64() {
                let name = self.trace.names.intern(&format!("{}.{series}", json::unescape(event.name)));
                self.visitor.counter(process, name, time, value);
            }
        }
        Ok(())
    }

    #[inline]
    fn time(&mut self, event: &Event<'_>) -> Result<i64, Error> {
        let time = json::nanoseconds(event.ts).ok_or_else(|| bad_time("ts", event.ts))?;
        self.latest_time = self.latest_time.max(time);
        Ok(time)
    }

    #[inline]
    fn thread(&mut self, event: &Event<'_>) -> usize {
        match &self.previous {
            Some((pid, tid, thread)) if tid == event.tid && pid == event.pid => *thread,
            _ => self.switch_thread(event),
        }
    }

    fn switch_thread(&mut self, event: &Event<'_>) -> usize {
        let (process, tid) = (self.process(event), self.trace.names.intern_json(event.tid));
        let thread = *self.threads.entry((process, tid)).or_insert_with(|| {
            self.trace.threads.push(Thread { process, name: format!("thread {}", self.trace.names[tid]) });
            self.nesting.push(Nesting::default());
            self.nesting.len() - 1
        });
        let previous = self.previous.get_or_insert_default();
        event.pid.clone_into(&mut previous.0);
        event.tid.clone_into(&mut previous.1);
        previous.2 = thread;
        thread
    }

    fn process(&mut self, event: &Event<'_>) -> usize {
        let pid = self.trace.names.intern_json(event.pid);
        *self.processes.entry(pid).or_insert_with(|| {
            let name = format!("process {}", self.trace.names[pid]);
            self.trace.processes.push(Process { name, ..Process::default() });
            self.trace.processes.len() - 1
        })
    }
}

fn kind_of(event: &Event<'_>) -> Kind {
    match event.category {
        b"pass-execution" if event.args.nested => Kind::Pipeline,
        b"pass-execution" => Kind::Pass,
        b"pipeline" => Kind::Pipeline,
        b"read" | b"parse" | b"verify" | b"print" | b"drop" => Kind::Step,
        b"analysis" => Kind::Analysis,
        b"apply-pattern" | b"fold" => Kind::Rewrite,
        b"transform-op" => Kind::TransformOp,
        _ => Kind::Other,
    }
}

#[cold]
pub(crate) fn bad_time(member: &str, text: &[u8]) -> Error {
    let found = if text.is_empty() { "none".to_owned() } else { excerpt(text) };
    Error::new(format!("an event's `{member}` must be a time in microseconds, found {found}"))
}
