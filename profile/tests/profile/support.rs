//! Writes traces, and looks into reports. Times in traces are microseconds.

use isopass_profile::{Format, Profile, Report};
use serde_json::{Value, json};

pub(crate) fn span(category: &str, name: &str, thread: u32, start: u64, end: u64, args: Value) -> Value {
    json!({"ph": "X", "cat": category, "name": name, "pid": 1, "tid": thread, "ts": start, "dur": end - start, "args": args})
}

pub(crate) fn pass(name: &str, thread: u32, start: u64, end: u64, args: Value) -> Value {
    span("pass-execution", name, thread, start, end, args)
}

pub(crate) fn metadata(name: &str, args: Value) -> Value {
    json!({"ph": "M", "name": name, "pid": 1, "tid": 0, "args": args})
}

/// The events as an array, one a line.
pub(crate) fn text(events: &[Value]) -> String {
    format!("[{}]\n", events.iter().map(Value::to_string).collect::<Vec<_>>().join(",\n"))
}

pub(crate) fn profile(trace: impl AsRef<[u8]>) -> Profile {
    Profile::from_reader(trace.as_ref()).unwrap()
}

pub(crate) fn to_json(report: &Report) -> Value {
    serde_json::from_str(&report.render(Format::Json)).unwrap()
}

pub(crate) fn report(trace: impl AsRef<[u8]>) -> Value {
    to_json(&profile(trace).report())
}

/// The named columns of each row of a table.
pub(crate) fn select(report: &Value, table: &str, columns: &[&str]) -> Value {
    let rows = report["tables"][table].as_array().unwrap().iter();
    rows.map(|row| columns.iter().map(|column| row.get(column).unwrap().clone()).collect::<Value>()).collect()
}

#[track_caller]
pub(crate) fn finding<'a>(report: &'a Value, kind: &str) -> &'a Value {
    let findings = report["findings"].as_array().unwrap();
    findings.iter().find(|it| it["kind"] == kind).unwrap_or_else(|| panic!("no {kind} in {findings:#?}"))
}

/// A run on two threads, with `big` for the name of its largest function.
///
/// ```text
///     0      10         30    40                  90      100
/// 0   [parse][ nested: [a...][b..]  (waits)       ][ dce  ]
/// 1           [ big: canonicalize 60, cse 20      ]
/// ```
pub(crate) fn two_threads(big: &str) -> Vec<Value> {
    let pipeline = "func.func(canonicalize,cse)";
    let on = |symbol: &str, before: u32, after: u32, rewrites: &str| json!({"symbol": symbol, "ops_before": before, "ops_after": after, "changed": before != after, "rewrites": rewrites});
    let task = |symbol: &str| json!({"symbol": symbol, "parent": 7});
    vec![
        metadata("isopass", json!({"version": 1, "threads": 2, "start_unix_us": 5000})),
        metadata("process_name", json!({"name": "isopass-opt"})),
        metadata("isopass_rewrite", json!({"id": 0, "name": "AddZero", "kind": "pattern"})),
        metadata("isopass_rewrite", json!({"id": 1, "name": "arith.addi", "kind": "fold"})),
        span("parse", "parse", 0, 0, 10, json!({})),
        pass("canonicalize", 0, 10, 25, on("a", 20, 15, "0:4:1:900:600,1:2:2:100:0")),
        pass("cse", 0, 25, 30, on("a", 15, 15, "")),
        span("pipeline", pipeline, 0, 10, 30, task("a")),
        pass("canonicalize", 0, 30, 36, on("b", 10, 10, "0:3:0:300:300")),
        pass("cse", 0, 36, 40, on("b", 10, 9, "")),
        span("pipeline", pipeline, 0, 30, 40, task("b")),
        pass("canonicalize", 1, 10, 70, on(big, 100, 60, "")),
        span("analysis", "dominance", 1, 72, 77, json!({})),
        pass("cse", 1, 70, 90, on(big, 60, 50, "")),
        span("pipeline", pipeline, 1, 10, 90, task(big)),
        pass(pipeline, 0, 10, 90, json!({"nested": true, "id": 7})),
        json!({"ph": "C", "name": "memory", "pid": 1, "ts": 20, "args": {"resident_mb": 12.5}}),
        json!({"ph": "C", "name": "memory", "pid": 1, "ts": 80, "args": {"resident_mb": 9}}),
        pass("symbol-dce", 0, 90, 100, json!({"ops_before": 77, "ops_after": 67, "changed": true})),
    ]
}

/// One thread runs `cse` on each function in turn. A function is its name, its ops and its time.
pub(crate) fn functions_in_turn(functions: impl IntoIterator<Item = (String, u64, u64)>) -> String {
    let (mut events, mut now) = (Vec::new(), 0);
    for (symbol, ops, time) in functions {
        events.push(pass(
            "cse",
            0,
            now,
            now + time,
            json!({"symbol": symbol, "ops_before": ops, "ops_after": 1}),
        ));
        events.push(span(
            "pipeline",
            "func.func(cse)",
            0,
            now,
            now + time,
            json!({"symbol": symbol, "parent": 1}),
        ));
        now += time;
    }
    events.push(pass("func.func(cse)", 0, 0, now, json!({"nested": true, "id": 1})));
    text(&events)
}

/// The same cases in every run.
pub(crate) fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
