//! Rewrites what MLIR's own flags give as a trace in our format.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use hashbrown::HashMap;
use serde_json::{Value, json};

use crate::Error;
use crate::trace::input::Input;
use crate::trace::names::Name;
use crate::trace::{Carry, Kind, Span, Trace, Visitor, reader};

/// What MLIR's output does not say about the run that it comes from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The wall clock when it started, in Unix microseconds, by which [`crate::merge`] places it.
    pub start_unix_us: Option<u64>,
}

/// Turns the trace of MLIR's `--profile-actions-to`, or messages that hold `--mlir-timing` reports, into a
/// version 1 trace of one process. Returns the warnings. `out` should be buffered.
///
/// The attempts of each pattern become totals of their pass, which makes the trace far smaller. Spans that a
/// crash left open are marked `unfinished`. If the input is neither, [`Error::is_not_a_trace`] says so, and
/// nothing is written.
///
/// ```
/// use isopass_profile::{Origin, Profile, convert};
///
/// let messages = "
///   ----Wall Time----  ----Name----
///     0.0300 ( 75.0%)  Canonicalizer
///     0.0100 ( 25.0%)  Rest
///     0.0400 (100.0%)  Total";
/// let mut trace = Vec::new();
/// convert(messages.as_bytes(), &mut trace, &Origin::default())?;
/// assert!(Profile::from_reader(&trace[..])?.summary().contains("`Canonicalizer` is the largest cost: 30.0 ms"));
/// # Ok::<(), isopass_profile::Error>(())
/// ```
pub fn convert(input: impl Read, mut out: impl Write, origin: &Origin) -> Result<Vec<String>, Error> {
    let (converter, trace) = reader::read::<Converter>(&mut Input::stream(input))?;
    let mut separator = "[\n";
    for event in converter.metadata(&trace, origin).iter().map(Value::to_string).chain(converter.spans) {
        write!(out, "{separator}{event}")?;
        separator = ",\n";
    }
    out.write_all(b"\n]\n")?;
    out.flush()?;
    Ok(trace.warnings)
}

#[derive(Default)]
struct Converter {
    spans: Vec<String>,
    pattern_ids: HashMap<Name, usize>,
}

/// The attempts and the time of each pattern, by id, that belong to the nearest pass.
#[derive(Default)]
struct Attempts(BTreeMap<usize, (u64, u64)>);

impl Attempts {
    fn add(&mut self, id: usize, (attempts, time): (u64, u64)) {
        let sums = self.0.entry(id).or_default();
        *sums = (sums.0 + attempts, sums.1 + time);
    }
}

impl Carry for Attempts {
    fn merge(&mut self, mut later: Attempts) {
        if later.0.len() > self.0.len() {
            std::mem::swap(self, &mut later);
        }
        later.0.into_iter().for_each(|(id, sums)| self.add(id, sums));
    }
}

impl Visitor for Converter {
    type Carry = Attempts;

    fn span(&mut self, span: &Span<'_>, mut inner: Attempts, trace: &Trace) -> Attempts {
        if span.kind == Kind::Rewrite {
            let next_id = self.pattern_ids.len();
            inner.add(*self.pattern_ids.entry(span.name).or_insert(next_id), (1, span.duration));
        }
        let is_fine_grained =
            span.kind == Kind::Rewrite || &*trace.names[span.name] == "GreedyPatternRewriteIteration";
        if is_fine_grained && !span.unfinished {
            return inner;
        }
        let mut args = arguments(span, trace);
        if span.kind == Kind::Pass && !inner.0.is_empty() {
            let totals = std::mem::take(&mut inner).0.into_iter();
            let entries: Vec<String> =
                totals.map(|(id, (attempts, time))| format!("{id}:{attempts}::{time}:")).collect();
            args["rewrites"] = entries.join(",").into();
        }
        let event = json!({
            "pid": 1, "tid": span.thread + 1, "ph": "X",
            "cat": *trace.names[span.category], "name": *trace.names[span.name],
            "ts": span.start as f64 / 1e3, "dur": span.duration as f64 / 1e3, "args": args,
        });
        self.spans.push(event.to_string());
        inner
    }

    fn thread_end(&mut self, _thread: usize, _outermost: Attempts, _trace: &Trace) {}
}

impl Converter {
    fn metadata(&self, trace: &Trace, origin: &Origin) -> Vec<Value> {
        let event = |name: &str, thread: usize, args: Value| json!({"pid": 1, "tid": thread + 1, "ph": "M", "name": name, "args": args});
        let pool_size = trace.processes.iter().map(|process| process.pool_size).max().unwrap_or(0);
        let header = json!({
            "version": 1,
            "command": origin.command,
            "threads": pool_size.max(trace.threads.len()),
            "start_unix_us": origin.start_unix_us,
            "detail": if self.pattern_ids.is_empty() { "passes" } else { "rewrites" },
        });
        let program = origin.command.first().map_or("MLIR", String::as_str);
        let mut events =
            vec![event("isopass", 0, header), event("process_name", 0, json!({"name": program}))];
        for (index, thread) in trace.threads.iter().enumerate() {
            events.push(event("thread_name", index, json!({"name": thread.name})));
        }
        let patterns: BTreeMap<usize, Name> =
            self.pattern_ids.iter().map(|(&name, &id)| (id, name)).collect();
        for (id, name) in patterns {
            events.push(event(
                "isopass_rewrite",
                0,
                json!({"id": id, "name": *trace.names[name], "kind": "pattern"}),
            ));
        }
        events
    }
}

fn arguments(span: &Span<'_>, trace: &Trace) -> Value {
    let mut args = json!({});
    if matches!(span.kind, Kind::Pass | Kind::Pipeline) {
        let op = (span.op != Name::NONE).then(|| &*trace.names[span.op]);
        args = json!({"op": op, "ops_before": null, "ops_after": null, "changed": null});
    }
    let optional = [
        ("nested", (span.kind == Kind::Pipeline).then_some(Value::Bool(true))),
        ("id", span.id.map(Value::from)),
        ("parent", span.parent.map(Value::from)),
        ("other_threads", (span.other_threads > 0).then(|| (span.other_threads as f64 / 1e3).into())),
        ("unfinished", span.unfinished.then_some(Value::Bool(true))),
    ];
    for (key, value) in optional {
        if let Some(value) = value {
            args[key] = value;
        }
    }
    args
}
