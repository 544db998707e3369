use isopass_profile::Stacks;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn passes_have_work_total_self_ops_and_unchanged_runs() {
    let columns =
        ["pass", "work_ns", "total_ns", "self_ns", "runs", "ops_before", "ops_after", "unchanged_ns"];
    assert_eq!(
        select(&report(text(&two_threads("big"))), "passes", &columns),
        json!([
            ["canonicalize", 81_000, 81_000, 81_000, 3, 130, 85, 6_000],
            ["cse", 24_000, 29_000, 24_000, 3, 85, 74, 5_000],
            ["symbol-dce", 10_000, 10_000, 10_000, 1, 77, 67, 0],
        ])
    );
}

#[test]
fn functions_patterns_stages_and_counters_add_up() {
    let report = report(text(&two_threads("big")));
    assert_eq!(
        select(&report, "functions", &["function", "work_ns", "ops"]),
        json!([["big", 80_000, 100], ["a", 20_000, 20], ["b", 10_000, 10]])
    );
    assert_eq!(
        select(&report, "pass_functions", &["pass", "function", "work_ns"])[2],
        json!(["cse", "big", 15_000])
    );
    assert_eq!(
        select(&report, "patterns", &["pattern", "kind", "attempts", "hits", "time_ns", "miss_ns"]),
        json!([["AddZero", "pattern", 7, 1, 1200, 900], ["arith.addi", "fold", 2, 2, 100, 0]])
    );
    assert_eq!(
        select(&report, "pipeline", &["pass", "ops_before", "ops_after"]),
        json!([["canonicalize", 130, 85], ["cse", 85, 74], ["symbol-dce", 77, 67]])
    );
    assert_eq!(select(&report, "analyses", &["name", "work_ns"]), json!([["dominance", 5_000]]));
    assert_eq!(select(&report, "counters", &["counter", "peak"]), json!([["memory.resident_mb", 12.5]]));
}

#[test]
fn waiting_is_not_work() {
    let report = report(text(&two_threads("big")));
    assert_eq!(
        select(&report, "summary", &["wall_ns", "work_ns", "thread_use", "serial_share", "critical_path_ns"]),
        json!([[100_000, 130_000, 0.65, 0.2, 100_000]])
    );
    assert_eq!(select(&report, "threads", &["busy_ns"]), json!([[80_000], [50_000]]));
    assert_eq!(select(&report, "stragglers", &["function", "alone_ns"]), json!([["big", 50_000]]));
    assert_eq!(select(&report, "critical_path", &["function", "work_ns"]), json!([["big", 80_000]]));
    assert_eq!(select(&report, "scaling", &["cores", "speedup"])[2], json!([4, 1.3]));
}

#[test]
fn a_stolen_task_counts_for_its_real_parent() {
    // While task `m` waits for `inner`, its thread runs `other`, a sibling of `m`.
    let events = text(&[
        pass("inner", 1, 10, 50, json!({"symbol": "inner", "parent": 2})),
        span("pipeline", "p", 0, 20, 40, json!({"symbol": "other", "parent": 1})),
        pass("cse", 0, 5, 55, json!({"symbol": "m", "id": 2})),
        span("pipeline", "p", 0, 0, 60, json!({"symbol": "m", "parent": 1})),
        pass("p", 0, 0, 60, json!({"nested": true, "id": 1})),
    ]);
    let report = report(&events);
    assert_eq!(
        select(&report, "functions", &["function", "work_ns"]),
        json!([["inner", 40_000], ["m", 20_000], ["other", 20_000]])
    );
    assert_eq!(select(&report, "critical_path", &["function"]), json!([["inner"], ["m"]]));
    assert_eq!(
        select(&report, "scaling", &["wall_ns"]),
        json!([[80_000], [60_000], [60_000], [60_000], [60_000]])
    );
    let folded = Stacks::from_reader(events.as_bytes()).unwrap().folded();
    assert_eq!(folded, "p 30000\np;cse 10000\np;cse;inner 40000\n");
}

#[test]
fn a_run_on_one_thread_predicts_many() {
    let report = report(functions_in_turn((0..32).map(|n| (format!("f{n}"), 10, 100))));
    assert_eq!(select(&report, "scaling", &["speedup"]), json!([[1.0], [2.0], [4.0], [16.0], [32.0]]));
    assert_eq!(report["tables"]["outliers"], json!([]));
}

#[test]
fn the_first_finding_names_a_giant_function() {
    let small = (0..20).map(|n| (format!("f{n}"), 10, 100));
    let report = report(functions_in_turn(small.chain([("giant".into(), 600, 6000)])));
    assert_eq!(
        report["findings"][0]["text"],
        "`giant` (600 ops) takes 6.00 ms, 75.0% of all work. \
         It is on the critical path, so 64 cores would be at most 1.3 times as fast as one. \
         Its slowest pass is `cse`, with 6.00 ms."
    );
    assert_eq!(report["tables"]["outliers"], json!([]));
}

#[test]
fn a_function_that_is_slow_for_its_size_is_found() {
    let usual = (1..20).map(|n| (format!("f{n}"), 10 * n, 100 * n));
    let report = report(functions_in_turn(usual.chain([("odd".into(), 10, 1500)])));
    assert_eq!(
        select(&report, "outliers", &["function", "expected_ns", "factor"]),
        json!([["odd", 100_000, 15.0]])
    );
    assert_eq!(report["findings"][1]["kind"], "slow-for-size");
}

#[test]
fn a_hang_comes_first_and_names_the_innermost_span() {
    let report = report(text(&[
        pass("cse", 0, 5, 900, json!({"symbol": "f", "unfinished": true})),
        span("pipeline", "p", 0, 0, 900, json!({"symbol": "f", "unfinished": true})),
    ]));
    assert_eq!(
        report["findings"][0]["text"],
        "`cse` on `f` was still running after 895 us, when the trace ended."
    );
}

#[test]
fn rewrite_spans_count_once_and_belong_to_their_pass() {
    let attempts = |rewrites: &str| {
        report(text(&[
            metadata("isopass_rewrite", json!({"id": 3, "name": "P", "kind": "pattern"})),
            span("apply-pattern", "P", 0, 1, 3, json!({"changed": true})),
            span("apply-pattern", "P", 0, 4, 9, json!({"changed": false})),
            pass("canonicalize", 0, 0, 10, json!({"rewrites": rewrites})),
        ]))
    };
    for report in [attempts(""), attempts("3:2:1:7000:5000")] {
        let columns = ["pattern", "kind", "attempts", "hits", "miss_ns"];
        assert_eq!(select(&report, "patterns", &columns), json!([["P", "pattern", 2, 1, 5000]]));
        assert_eq!(select(&report, "passes", &["work_ns", "self_ns"]), json!([[10_000, 3000]]));
    }
}

#[test]
fn transform_scripts_are_timed_by_line() {
    let op = |name, start, end, line| span("transform-op", name, 0, start, end, json!({"script": line}));
    let report = report(text(&[
        op("transform.apply_cse", 1, 4, "s.mlir:3:5"),
        op("transform.apply_cse", 4, 9, "s.mlir:3:5"),
        op("transform.foreach", 0, 10, "s.mlir:2:3"),
    ]));
    assert_eq!(
        select(&report, "script_lines", &["location", "runs", "self_ns", "total_ns"]),
        json!([["s.mlir:3:5", 2, 8000, 8000], ["s.mlir:2:3", 1, 2000, 10_000]])
    );
}

#[test]
fn a_limit_keeps_the_first_rows() {
    let report = to_json(&profile(text(&two_threads("big"))).report_top(1));
    assert_eq!(select(&report, "functions", &["function"]), json!([["big"]]));
    assert_eq!(report["omitted"]["functions"], 2);
}

proptest! {
    #![proptest_config(seeded())]

    /// Graham's bounds on any schedule that leaves no core idle while a task is ready.
    #[test]
    fn replays_lie_within_the_bounds_of_scheduling(times in prop::collection::vec(1..500u64, 1..80)) {
        let report = report(functions_in_turn(times.iter().map(|&time| (format!("f{time}"), 1, time))));
        let (work, longest) = (1000 * times.iter().sum::<u64>(), 1000 * times.iter().max().unwrap());
        for row in report["tables"]["scaling"].as_array().unwrap() {
            let (cores, wall) = (row["cores"].as_u64().unwrap(), row["wall_ns"].as_u64().unwrap());
            prop_assert!(longest.max(work / cores) <= wall && wall <= work / cores + longest);
        }
    }

    /// Ids and times that make no sense, such as a task that is its own parent.
    #[test]
    fn stacks_add_up_to_the_work_of_any_graph(
        spans in prop::collection::vec((0..3u32, 0..30u64, 0..30u64, 0..8u64), 0..25),
    ) {
        let id = |id: u64| (id < 4).then_some(id);
        let event = |(own, (thread, start, length, parent))| {
            pass("p", thread, start, start + length, json!({"id": id(own), "parent": id(parent), "symbol": "f"}))
        };
        let trace = text(&(0..).zip(spans).map(event).collect::<Vec<_>>());
        let folded = Stacks::from_reader(trace.as_bytes()).unwrap().folded();
        let sum: u64 = folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum();
        prop_assert_eq!(&report(&trace)["tables"]["summary"][0]["work_ns"], sum);
    }
}
