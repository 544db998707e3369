//! Keeps every span, and writes them for `assets/spans.js`, which reads the same layout.
//!
//! Spans are numbered thread by thread and row by row. What many share is stored once, as a description, and what
//! few have is stored apart, so that a million attempts of patterns take five short numbers each.

mod rows;
mod waits;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;
use serde_json::{Value as Json, json};

use crate::trace::names::{Name, Names};
use crate::trace::{Carry, Kind, Span, Trace, Visitor};
use waits::Tasks;

#[derive(Default)]
pub(super) struct Timeline {
    threads: Vec<Vec<Bar>>,
    descriptions: Numbering<Description>,
    locations: Names,
    /// By process and name index.
    counters: BTreeMap<(usize, usize), Vec<(i64, f64)>>,
}

struct Bar {
    time: Range<i64>,
    description: u32,
    symbol: Name,
    /// Among [`Timeline::locations`].
    location: Name,
    extra: Option<Box<Extra>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Description {
    name: Name,
    category: Name,
    kind: Kind,
    op: Name,
    changed: Option<bool>,
    failed: bool,
    unfinished: bool,
}

/// What only passes and tasks have.
#[derive(Default, PartialEq)]
struct Extra {
    ops: Option<(u32, u32)>,
    cpu: Option<u64>,
    id: Option<u64>,
    parent: Option<u64>,
    rewrites: Box<str>,
}

/// Gives equal values one number.
#[derive(Default)]
struct Numbering<T> {
    values: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number_of(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}

impl Carry for () {
    fn merge(&mut self, _later: ()) {}
}

impl Visitor for Timeline {
    type Carry = ();

    fn span(&mut self, span: &Span<'_>, _inner: (), trace: &Trace) {
        let Span { name, category, kind, op, changed, failed, unfinished, ops, cpu, id, parent, .. } = *span;
        let description = Description { name, category, kind, op, changed, failed, unfinished };
        let extra = Extra { ops, cpu, id, parent, rewrites: String::from_utf8_lossy(span.rewrites).into() };
        let location = match span.script {
            Name::NONE => self.locations.intern_json(span.loc),
            script => self.locations.intern(&trace.names[script]),
        };
        self.threads.resize_with(trace.threads.len(), Vec::new);
        self.threads[span.thread].push(Bar {
            time: span.start..span.end(),
            description: self.descriptions.number_of(description),
            symbol: span.symbol,
            location,
            extra: (extra != Extra::default()).then(|| Box::new(extra)),
        });
    }

    fn thread_end(&mut self, _thread: usize, _outermost: (), _trace: &Trace) {}

    fn counter(&mut self, process: usize, name: Name, time: i64, value: f64) {
        self.counters.entry((process, name.index())).or_default().push((time, value));
    }
}

/// A thread, with its spans laid out.
struct Lane<'a> {
    name: &'a str,
    rows: Vec<Vec<Bar>>,
}

impl Lane<'_> {
    fn bars(&self) -> impl Iterator<Item = &Bar> {
        self.rows.iter().flatten()
    }

    fn start(&self) -> Option<i64> {
        self.bars().next().map(|bar| bar.time.start)
    }
}

impl Timeline {
    /// Times are nanoseconds since the first span. Text, because a tree of a million values is large.
    pub(super) fn into_json(mut self, trace: &Trace) -> String {
        let processes = self.lanes_by_process(trace);
        let origin = processes.iter().filter_map(|(_, lanes)| lanes[0].start()).min().unwrap_or(0);
        let mut writer = Writer { origin, next_span: 0, extras: String::new() };
        let processes = processes.iter().map(|(index, lanes)| {
            let process = &trace.processes[*index];
            let end = lanes.iter().flat_map(Lane::bars).map(|bar| bar.time.end).max().unwrap_or(origin);
            let rewrites: BTreeMap<_, _> =
                process.rewrites.iter().map(|(id, it)| (id, it.0.index())).collect();
            format!(
                r#"{{"name":{},"poolSize":{},"end":{},"rewrites":{},"counters":{},"threads":[{}]}}"#,
                json!(process.name),
                process.pool_size,
                end - origin,
                json!(rewrites),
                self.counters_json(*index, origin, &trace.names),
                writer.threads(lanes),
            )
        });
        let processes = processes.collect::<Vec<_>>().join(",");
        format!(
            r#"{{"processes":[{processes}],"extras":[{}],"descriptions":{},"locations":{}}}"#,
            writer.extras.trim_end_matches(','),
            self.descriptions.values.iter().map(Description::as_json).collect::<Json>(),
            self.locations.texts().iter().map(|text| &**text).collect::<Json>(),
        )
    }

    /// The processes that ran a span, in the order in which they started. The first lane is the first to start.
    fn lanes_by_process<'a>(&mut self, trace: &'a Trace) -> Vec<(usize, Vec<Lane<'a>>)> {
        self.threads.resize_with(trace.threads.len(), Vec::new);
        let mut processes = BTreeMap::<usize, Vec<Lane<'a>>>::new();
        for (thread, bars) in trace.threads.iter().zip(std::mem::take(&mut self.threads)) {
            let lane = Lane { name: &thread.name, rows: rows::lay_out(bars) };
            processes.entry(thread.process).or_default().push(lane);
        }
        for lanes in processes.values_mut() {
            lanes.sort_by_key(|lane| (lane.start().is_none(), lane.start()));
            // Shorter names first puts `worker 2` before `worker 10`.
            lanes[1..].sort_by_key(|lane| (lane.name.len(), lane.name));
        }
        let mut processes: Vec<_> = processes.into_iter().filter(|(_, it)| it[0].start().is_some()).collect();
        processes.sort_by_key(|(_, lanes)| lanes[0].start());
        processes
    }

    fn counters_json(&mut self, process: usize, origin: i64, names: &Names) -> Json {
        let counters = self.counters.range_mut((process, 0)..(process + 1, 0));
        let counter_json = |(&(_, name), samples): (&(usize, usize), &mut Vec<(i64, f64)>)| {
            samples.sort_by_key(|&(time, _)| time);
            let (times, values): (Vec<i64>, Vec<f64>) =
                samples.iter().map(|&(time, value)| (time - origin, value)).unzip();
            json!({"name": &*names.texts()[name], "times": times, "values": values})
        };
        counters.map(counter_json).collect()
    }
}

impl Description {
    fn as_json(&self) -> Json {
        json!({
            "name": self.name.index(),
            "category": self.category.index(),
            "kind": format!("{:?}", self.kind),
            "op": self.op.index(),
            "changed": self.changed,
            "failed": self.failed,
            "unfinished": self.unfinished,
        })
    }
}

/// Numbers the spans as it writes them.
struct Writer {
    origin: i64,
    next_span: usize,
    /// Six values for each span that has an [`Extra`], each followed by a comma: the span, its ops before and
    /// after, its CPU time, the span that started it, and its `rewrites`.
    extras: String,
}

impl Writer {
    /// The threads of one process.
    fn threads(&mut self, lanes: &[Lane<'_>]) -> String {
        let numbered = || lanes.iter().flat_map(Lane::bars).zip(self.next_span..);
        let span_of_id: HashMap<u64, usize> =
            numbered().filter_map(|(bar, span)| Some((bar.extra.as_ref()?.id?, span))).collect();
        let with_extras = numbered().filter_map(|(bar, span)| Some((bar.extra.as_deref()?, span)));
        for (extra, span) in with_extras {
            let (before, after) = extra.ops.unzip();
            let starter = extra.parent.and_then(|id| span_of_id.get(&id));
            let values = json!([span, before, after, extra.cpu, starter, extra.rewrites]).to_string();
            _ = write!(self.extras, "{},", &values[1..values.len() - 1]);
        }
        let mut tasks = Tasks::among(lanes.iter().flat_map(Lane::bars));
        lanes.iter().map(|lane| self.thread(lane, &mut tasks)).collect::<Vec<_>>().join(",")
    }

    fn thread(&mut self, lane: &Lane<'_>, tasks: &mut Tasks) -> String {
        let waits = tasks.take_waits(&lane.rows).into_iter().map(|(time, span)| {
            [time.start - self.origin, time.end - self.origin, (self.next_span + span) as i64]
        });
        let waits = compact_json(&waits.collect::<Vec<_>>());
        let rows: Vec<String> = lane.rows.iter().map(|row| compact_json(&self.packed(row))).collect();
        self.next_span += lane.rows.iter().map(Vec::len).sum::<usize>();
        format!(r#"{{"name":{},"waits":{waits},"rows":[{}]}}"#, json!(lane.name), rows.join(","))
    }

    /// For each span: the gap since the row's previous span, the duration, the description, the symbol and
    /// the location.
    fn packed(&self, row: &[Bar]) -> Vec<i64> {
        let mut previous_end = self.origin;
        let fields = |bar: &Bar| {
            let gap = bar.time.start - std::mem::replace(&mut previous_end, bar.time.end);
            let [symbol, location] = [bar.symbol, bar.location].map(|name| name.index() as i64);
            [gap, bar.time.end - bar.time.start, bar.description.into(), symbol, location]
        };
        row.iter().flat_map(fields).collect()
    }
}

fn compact_json(numbers: &impl serde::Serialize) -> String {
    serde_json::to_string(numbers).expect("numbers can be written as JSON")
}
