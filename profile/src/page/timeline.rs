//! Keeps every span, and lays them out in rows: one for each thread and depth.
//!
//! The spans of a row do not overlap and are sorted, so the page finds those in view by binary search.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::trace::names::Name;
use crate::trace::{Carry, Span, Trace, Visitor};

#[derive(Default)]
pub(super) struct Timeline {
    threads: Vec<Vec<Bar>>,
    /// By process and name index.
    counters: BTreeMap<(usize, usize), Vec<(i64, f64)>>,
}

struct Bar {
    start: i64,
    end: i64,
    name: Name,
    symbol: Name,
}

impl Carry for () {
    fn merge(&mut self, _later: ()) {}
}

impl Visitor for Timeline {
    type Carry = ();

    fn span(&mut self, span: &Span<'_>, _inner: (), trace: &Trace) {
        self.threads.resize_with(trace.threads.len(), Vec::new);
        let bar = Bar { start: span.start, end: span.end(), name: span.name, symbol: span.symbol };
        self.threads[span.thread].push(bar);
    }

    fn thread_end(&mut self, _thread: usize, _outermost: (), _trace: &Trace) {}

    fn counter(&mut self, process: usize, name: Name, time: i64, value: f64) {
        self.counters.entry((process, name.index())).or_default().push((time, value));
    }
}

impl Timeline {
    /// Times are nanoseconds since the first span. Text, because a tree of a million values is large.
    pub(super) fn into_json(self, trace: &Trace) -> String {
        let origin = self.threads.iter().flatten().map(|bar| bar.start).min().unwrap_or(0);
        let label = |process: usize, name: &str| match trace.processes.len() {
            1 => name.to_owned(),
            _ => format!("{}: {name}", trace.processes[process].name),
        };
        let mut threads: Vec<_> =
            trace.threads.iter().zip(self.threads).filter(|(_, bars)| !bars.is_empty()).collect();
        threads.sort_by_cached_key(|(thread, bars)| (thread.process, bars.iter().map(|bar| bar.start).min()));
        let threads = threads.into_iter().map(|(thread, bars)| {
            format!(
                r#"{{"name":{},"rows":{:?}}}"#,
                json!(label(thread.process, &thread.name)),
                rows(bars, origin)
            )
        });
        let counters = self.counters.into_iter().map(|((process, name), mut samples)| {
            samples.sort_by_key(|&(time, _)| time);
            let (times, values): (Vec<i64>, Vec<f64>) =
                samples.iter().map(|&(time, value)| (time - origin, value)).unzip();
            json!({"name": label(process, &trace.names.texts()[name]), "times": times, "values": values})
        });
        format!(
            r#"{{"threads":[{}],"counters":{}}}"#,
            threads.collect::<Vec<_>>().join(","),
            counters.collect::<Json>()
        )
    }
}

/// Four numbers for each span: the gap since the row's previous span, the duration, the name and the symbol.
fn rows(mut bars: Vec<Bar>, origin: i64) -> Vec<Vec<i64>> {
    // A parent arrives after a child of the same extent, and must sort before it.
    bars.reverse();
    bars.sort_by_key(|bar| (bar.start, Reverse(bar.end)));
    let (mut rows, mut row_ends) = (Vec::<Vec<i64>>::new(), Vec::new());
    let mut open = 0;
    for bar in bars {
        while open > 0 && row_ends[open - 1] <= bar.start {
            open -= 1;
        }
        if open == rows.len() {
            rows.push(Vec::new());
            row_ends.push(origin);
        }
        let names = [bar.name, bar.symbol].map(|name| name.index() as i64);
        rows[open].extend([bar.start - row_ends[open], bar.end - bar.start, names[0], names[1]]);
        row_ends[open] = bar.end;
        open += 1;
    }
    rows
}
