use isopass_profile::{Origin, convert};
use serde_json::{Value, json};

use crate::support::*;

fn begin(thread: u32, time: u64, tag: &str, description: &str) -> Value {
    json!({"name": tag, "cat": "PERF", "ph": "B", "pid": 0, "tid": thread, "ts": time, "args": {"desc": description}})
}

fn begin_pass(thread: u32, time: u64, name: &str, op: &str) -> Value {
    begin(thread, time, "pass-execution", &format!("`pass-execution` running `{name}` on Operation `{op}`"))
}

fn end(thread: u32, time: u64) -> Value {
    json!({"cat": "PERF", "ph": "E", "pid": 0, "tid": thread, "ts": time})
}

fn mlir_opt_run() -> Vec<Value> {
    vec![
        begin_pass(1, 100, "mlir::detail::OpToOpPassAdaptor", "builtin.module"),
        begin_pass(2, 110, "Canonicalizer", "func.func"),
        begin_pass(3, 110, "CSE", "func.func"),
        begin(2, 112, "GreedyPatternRewriteIteration", "GreedyPatternRewriteIteration(1)"),
        begin(2, 115, "apply-pattern", "`apply-pattern pattern: (anonymous namespace)::AddZero"),
        end(2, 120),
        end(3, 130),
        end(2, 140),
        end(2, 150),
        end(1, 160),
    ]
}

#[test]
fn mlir_opt_gives_passes_patterns_and_tasks() {
    let report = report(text(&mlir_opt_run()));
    assert_eq!(
        select(&report, "passes", &["pass", "work_ns", "self_ns", "unchanged"]),
        json!([["Canonicalizer", 40_000, 12_000, null], ["CSE", 20_000, 20_000, null]])
    );
    assert_eq!(select(&report, "patterns", &["pattern", "attempts", "hits"]), json!([["AddZero", 1, null]]));
    assert_eq!(select(&report, "summary", &["wall_ns", "work_ns", "tasks"]), json!([[60_000, 80_000, 2]]));
}

#[test]
fn a_crash_of_mlir_opt_shows_what_was_running() {
    let whole = text(&mlir_opt_run()[..5]);
    let report = report(whole.trim_end_matches("]\n"));
    assert_eq!(report["findings"][0]["kind"], "unfinished");
    assert_eq!(select(&report, "passes", &["total_ns"]), json!([[5000], [5000]]));
}

#[test]
fn clang_gives_passes_and_functions_and_its_totals_are_skipped() {
    let event = |name, start, end, detail| span("", name, 1, start, end, json!({"detail": detail}));
    let events = [
        event("InstCombinePass", 0, 30, "main"),
        event("RunPass", 32, 42, "X86 DAG->DAG Instruction Selection"),
        event("OptFunction", 30, 45, "main"),
        span("", "Total InstCombinePass", 2, 0, 30, json!({"count": 1, "avg ms": 0})),
    ];
    let report = report(json!({"traceEvents": events, "beginningOfTime": 9}).to_string());
    assert_eq!(
        select(&report, "passes", &["pass", "work_ns"]),
        json!([["InstCombinePass", 30_000], ["X86 DAG->DAG Instruction Selection", 10_000]])
    );
    assert_eq!(select(&report, "functions", &["function", "work_ns"]), json!([["main", 45_000]]));
    assert_eq!(select(&report, "summary", &["threads", "serial_share"]), json!([[1, null]]));
}

#[test]
fn a_converted_trace_of_mlir_opt_says_the_same_without_a_span_for_each_attempt() {
    let original = text(&mlir_opt_run());
    let origin = Origin { command: vec!["my-opt".into()], start_unix_us: Some(7) };
    let mut converted = Vec::new();
    assert_eq!(convert(original.as_bytes(), &mut converted, &origin).unwrap(), [""; 0]);
    let events: Vec<Value> = serde_json::from_slice(&converted).unwrap();
    assert_eq!(events[0]["args"]["start_unix_us"], 7);
    assert_eq!(events.iter().filter(|event| event["ph"] == "X").count(), 3);
    let canonicalizer = events.iter().find(|event| event["name"] == "Canonicalizer").unwrap();
    assert_eq!(
        [&canonicalizer["args"]["op"], &canonicalizer["args"]["rewrites"]],
        ["func.func", "0:1::5000:"]
    );

    let (before, after) = (report(original), report(converted));
    for table in ["patterns", "pass_patterns", "scaling"] {
        assert_eq!(before["tables"][table], after["tables"][table]);
    }
    assert_eq!(select(&before, "passes", &["work_ns"]), select(&after, "passes", &["work_ns"]));
    assert_eq!(
        select(&after, "pass_patterns", &["pass", "hits", "miss_ns"]),
        json!([["Canonicalizer", null, null]])
    );
}

#[test]
fn findings_name_no_wrapper() {
    let whole = text(&mlir_opt_run());
    let crashed = text(&mlir_opt_run()[..7]);
    for report in [report(whole), report(crashed)] {
        let findings = report["findings"].to_string();
        assert!(!findings.contains("Adaptor") && !findings.contains("Greedy"), "{findings}");
        assert!(report["findings"][0]["text"].as_str().unwrap().contains("`Canonicalizer`"), "{findings}");
    }
}

#[test]
fn a_pass_that_runs_others_on_workers_only_waits() {
    for name in ["Inliner", "mlir::iree_compiler::detail::OpPipelineAdaptorPass"] {
        let report = report(text(&[
            begin_pass(1, 0, name, "builtin.module"),
            begin_pass(2, 10, "CSE", "func.func"),
            end(2, 90),
            end(1, 100),
        ]));
        assert_eq!(select(&report, "summary", &["work_ns", "tasks"]), json!([[100_000, 1]]));
        assert_eq!(finding(&report, "hot-spot")["subject"], "CSE");
    }
}

#[test]
fn ids_and_parents_of_other_tools_are_not_our_tasks() {
    let report = report(text(&[
        span("net", "request", 1, 0, 100, json!({"id": 1, "rewrites": "many"})),
        span("net", "reply", 2, 0, 100, json!({"parent": 1})),
    ]));
    assert_eq!(select(&report, "summary", &["work_ns", "tasks"]), json!([[200_000, 0]]));
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn clangs_headers_count_even_where_they_overlap_a_declaration() {
    let source = |phase: &str, time: u64, args: Value| json!({"ph": phase, "cat": "Source", "name": "Source", "id": 0, "pid": 1, "tid": 1, "ts": time, "args": args});
    let report = report(text(&[
        source("b", 20, json!({"detail": "inner.h"})),
        source("e", 30, json!({})),
        source("b", 10, json!({"detail": "outer.h"})),
        source("e", 60, json!({})),
        span("", "ParseDeclaration", 1, 55, 70, json!({})),
        span("", "Frontend", 1, 0, 100, json!({})),
    ]));
    assert_eq!(
        select(&report, "functions", &["function", "work_ns"]),
        json!([["outer.h", 35_000], ["inner.h", 10_000]])
    );
    assert_eq!(select(&report, "summary", &["work_ns", "spans"]), json!([[100_000, 4]]));
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn other_asynchronous_spans_have_a_duration_and_no_work() {
    let event = |phase: &str, id: &str, thread: u32, time: u64| json!({"ph": phase, "cat": "io", "name": "load", "id": id, "pid": 1, "tid": thread, "ts": time});
    let report = report(text(&[
        event("b", "0x1", 1, 0),
        event("b", "0x2", 1, 5),
        event("e", "0x1", 2, 10),
        event("e", "0x2", 1, 35),
        span("", "run", 1, 0, 20, json!({})),
    ]));
    assert_eq!(
        select(&report, "spans", &["name", "total_ns", "self_ns"]),
        json!([["run", 20_000, 20_000], ["load", 40_000, 0]])
    );
}

#[test]
fn numbers_in_other_spellings_and_empty_events_are_read() {
    let report = report(
        r#"{"traceEvents": [
            {"ph":"M","name":"isopass","pid":1.0,"args":{"version":1.0,"threads":2.0}},
            {"ph":"C","name":"queue","pid":1,"ts":0,"args":{"length":"9"}},
            {"ph":"C","name":"queue","id":4,"pid":1,"ts":0,"args":{"length":2}},
            {"ph":"X","name":"a","pid":1,"tid":1.0,"ts":0,"dur":5},
            {"ph":"X","name":"a","pid":1,"tid":1,"ts":5,"dur":5},
            { }
        ]}"#,
    );
    assert_eq!(select(&report, "summary", &["spans", "threads", "thread_use"]), json!([[2, 1, 0.5]]));
    assert_eq!(
        select(&report, "counters", &["counter", "peak"]),
        json!([["queue.length", 9.0], ["queue[4].length", 2.0]])
    );
}

#[test]
fn an_end_event_adds_its_arguments() {
    let report = report(
        r#"[{"ph":"B","cat":"pass-execution","name":"p","ts":0},{"ph":"E","ts":4,"args":{"failed":true}}]"#,
    );
    assert_eq!(report["findings"][0]["text"], "`p` failed after 4.00 us.");
}
