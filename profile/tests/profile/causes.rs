//! Findings and tables that lead from a cost to its pass, function or pattern.

use serde_json::{Value, json};

use crate::support::*;

fn rewrite(id: u64, name: &str, kind: &str) -> Value {
    metadata("isopass_rewrite", json!({"id": id, "name": name, "kind": kind}))
}

fn ours() -> Value {
    metadata("isopass", json!({"version": 1}))
}

#[test]
fn the_serial_share_names_what_ran_alone() {
    let report = report(text(&[
        span("parse", "parse", 0, 0, 10, json!({})),
        pass("cse", 1, 12, 28, json!({"symbol": "f", "parent": 1})),
        pass("cse", 0, 10, 30, json!({"id": 1})),
        span("analysis", "aliases", 0, 30, 50, json!({})),
        pass("bufferize", 0, 30, 100, json!({})),
    ]));
    assert_eq!(
        select(&report, "serial", &["name", "alone_ns"]),
        json!([["bufferize", 70_000], ["parse", 10_000], ["cse", 4000]])
    );
    let serial = finding(&report, "serial");
    assert_eq!(serial["subject"], "bufferize");
    assert!(serial["text"].as_str().unwrap().starts_with(
        "84.0% of the wall time (84.0 us) is serial: `bufferize` ran alone for 70.0 us, `parse` for 10.0 us and `cse`"
    ));
    assert_eq!(
        select(&report, "passes", &["pass", "analysis_ns"]),
        json!([["bufferize", 20_000], ["cse", 0]])
    );
}

#[test]
fn a_costly_analysis_comes_with_the_pass_that_asked() {
    let report =
        report(text(&[span("analysis", "liveness", 0, 1, 9, json!({})), pass("dce", 0, 0, 10, json!({}))]));
    assert_eq!(
        report["findings"][0]["subjects"],
        json!([{"kind": "analysis", "name": "liveness"}, {"kind": "pass", "name": "dce"}])
    );
}

#[test]
fn the_pattern_that_misses_most_comes_with_its_pass_and_function() {
    let on = |symbol: &str, rewrites: &str| json!({"symbol": symbol, "changed": false, "rewrites": rewrites});
    let report = report(text(&[
        rewrite(0, "Slow", "pattern"),
        pass("canonicalize", 0, 0, 20, on("f", "0:2:0:15000:15000")),
        pass("canonicalize", 0, 20, 90, on("g", "0:7:0:65000:65000")),
        pass("lower", 0, 90, 100, on("f", "0:1:0:5000:5000")),
    ]));
    assert_eq!(
        report["findings"][0]["text"],
        "The pattern `Slow` hit in 0 of 10 attempts; its misses cost 85.0 us, 85.0% of all work. \
         It costs most in `canonicalize` (80.0 us), and there on `g` (65.0 us)."
    );
    assert_eq!(
        select(&report, "pass_patterns", &["pass", "attempts"]),
        json!([["canonicalize", 9], ["lower", 1]])
    );
    assert_eq!(
        select(&report, "function_patterns", &["function", "pass", "miss_ns"]),
        json!([["g", "canonicalize", 65_000], ["f", "canonicalize", 15_000], ["f", "lower", 5000]])
    );
}

#[test]
fn a_pattern_that_makes_one_function_slow_comes_right_after_that_function() {
    let task = |symbol: String, thread: u32, start: u64, end: u64, rewrites: &str| {
        let args =
            json!({"symbol": symbol, "parent": 1, "ops_before": 9, "ops_after": 9, "rewrites": rewrites});
        pass("canonicalize", thread, start, end, args)
    };
    let mut events: Vec<Value> = (0..9).map(|n| task(format!("f{n}"), 0, n, n + 1, "")).collect();
    events.extend([rewrite(0, "Slow", "pattern"), task("big".into(), 1, 0, 1000, "0:9:0:800000:800000")]);
    let report = report(text(&events));
    assert_eq!([&report["findings"][0]["subject"], &report["findings"][1]["subject"]], ["big", "Slow"]);
}

#[test]
fn what_a_recorder_does_not_know_is_null() {
    let unknown =
        json!({"symbol": null, "changed": null, "ops_before": null, "rewrites": "0:4::900:,1:2:::"});
    let report =
        report(text(&[rewrite(0, "A", "pattern"), rewrite(1, "B", "pattern"), pass("p", 0, 0, 1, unknown)]));
    assert_eq!(
        select(&report, "patterns", &["pattern", "attempts", "hits", "time_ns", "miss_ns"]),
        json!([["A", 4, null, 900, null], ["B", 2, null, null, null]])
    );
    assert_eq!([&report["tables"]["functions"], &report["warnings"]], [&json!([]); 2]);
}

#[test]
fn patterns_that_undo_each_other_are_told_from_two_steps_of_a_lowering() {
    let with_ops = |ops: u64| {
        let rewrites = "0:500:500:1:0,1:499:499:1:0,2:999:999:1:0,3:999:999:1:0";
        report(text(&[
            rewrite(0, "There", "pattern"),
            rewrite(1, "Back", "pattern"),
            rewrite(2, "dead", "erase-dead"),
            rewrite(3, "Other", "pattern"),
            pass(
                "p",
                0,
                0,
                9,
                json!({"symbol": "f", "ops_before": ops, "ops_after": ops, "rewrites": rewrites}),
            ),
        ]))
    };
    assert_eq!(
        select(&with_ops(5), "pattern_cycles", &["pattern", "other_pattern", "function", "hits"]),
        json!([["There", "Back", "f", 999]])
    );
    assert_eq!(with_ops(5)["findings"][0]["kind"], "pattern-cycle");
    assert_eq!(with_ops(600)["tables"]["pattern_cycles"], json!([]));
}

#[test]
fn memory_goes_to_the_pass_that_was_running() {
    let samples = [10, 50, 30, 90, 20].into_iter().zip(0..).map(|(megabytes, tick)| {
        json!({"ph": "C", "name": "memory", "pid": 1, "ts": 10_000 * tick, "args": {"resident_mb": megabytes}})
    });
    let passes = [ours(), pass("a", 0, 0, 20_000, json!({})), pass("b", 0, 20_000, 40_000, json!({}))];
    let report = report(text(&passes.into_iter().chain(samples).collect::<Vec<_>>()));
    assert_eq!(
        select(&report, "memory", &["name", "growth_mb", "peak_mb", "held_at_peak_mb"]),
        json!([["b", -10.0, 90.0, 60.0], ["a", 20.0, 50.0, 20.0]])
    );
    assert_eq!([&report["findings"][0]["kind"], &report["findings"][0]["subject"]], ["memory-peak", "b"]);
}

#[test]
fn the_pass_that_blows_up_the_ops_is_named() {
    let ops = |before: u64, after: u64| json!({"ops_before": before, "ops_after": after});
    let report =
        report(text(&[pass("unroll", 0, 0, 10, ops(100, 9000)), pass("cse", 0, 10, 100, ops(9000, 8000))]));
    assert!(report["findings"][0]["text"].as_str().unwrap().starts_with("`unroll` turns 100 ops into 9,000"));
}

#[test]
fn a_pass_that_was_killed_is_named_with_its_function_and_pattern_and_is_not_unchanged() {
    let open = json!({"unfinished": true});
    let report = report(text(&[
        span("apply-pattern", "Spin", 1, 20, 900, open.clone()),
        span("GreedyPatternRewriteIteration", "GreedyPatternRewriteIteration", 1, 15, 900, open),
        pass("canonicalize", 1, 10, 900, json!({"symbol": "f", "changed": false, "failed": true})),
        pass("inline", 0, 0, 900, json!({"symbol": "m", "id": 1, "unfinished": true})),
    ]));
    assert_eq!(
        report["findings"][0]["text"],
        "`canonicalize` on `f` was still running after 890 us, when the trace ended. It was in `Spin`."
    );
    assert!(!report["findings"].to_string().contains("changed nothing"));
}

#[test]
fn body_local_passes_in_a_row_are_one_stage_each() {
    let ops = |before: u64, after: u64| json!({"ops_before": before, "ops_after": after});
    let report = report(text(&[
        pass("canonicalize,cse", 0, 0, 50, json!({"nested": true, "id": 1})),
        pass("canonicalize", 0, 50, 52, ops(77, 76)),
        pass("cse", 0, 52, 53, ops(76, 76)),
        pass("symbol-dce", 0, 53, 60, ops(76, 70)),
        pass("canonicalize", 1, 0, 30, ops(130, 85)),
        pass("cse", 1, 30, 50, ops(85, 74)),
        span("pipeline", "canonicalize,cse", 1, 0, 50, json!({"parent": 1})),
    ]));
    assert_eq!(
        select(&report, "pipeline", &["pass", "total_ns", "ops_before", "ops_after"]),
        json!([["canonicalize", 32_000, 133, 87], ["cse", 21_000, 87, 76], ["symbol-dce", 7000, 76, 70]])
    );
    assert_eq!(
        select(&report, "passes", &["ops_before", "ops_after"]),
        json!([[133, 87], [87, 76], [76, 70]])
    );
}

#[test]
fn a_task_that_lost_its_core_is_not_slow_for_its_size() {
    let with_cpu_time = |cpu: u64| {
        let task = |number: u64, length: u64, cpu: u64| {
            let args = json!({"symbol": format!("f{number}"), "ops_before": 10, "ops_after": 10, "parent": 1, "cpu": cpu});
            pass("cse", 0, 100 * number, 100 * number + length, args)
        };
        report(text(
            &(0..9).map(|number| task(number, 100, 100)).chain([task(9, 4000, cpu)]).collect::<Vec<_>>(),
        ))
    };
    assert_eq!(select(&with_cpu_time(4000), "outliers", &["function"]), json!([["f9"]]));
    let preempted = with_cpu_time(100);
    assert_eq!(preempted["tables"]["outliers"], json!([]));
    assert!(!preempted["findings"].to_string().contains("dominant-function"));
    assert_eq!(finding(&preempted, "off-cpu")["subjects"][1]["name"], "f9");
}

#[test]
fn a_delegate_is_neither_the_largest_cost_nor_time_off_the_cpu() {
    let report = report(text(&[
        ours(),
        pass("Canonicalizer", 0, 80, 95, json!({})),
        span("process", "mlir-opt-22", 0, 0, 100, json!({})),
        pass("delegate(canonicalize)", 0, 0, 100, json!({"changed": false, "cpu": 1})),
    ]));
    assert_eq!(finding(&report, "hot-spot")["subject"], "Canonicalizer");
    assert!(finding(&report, "outside-passes")["text"].as_str().unwrap().contains("85.0 us"));
    let findings = report["findings"].to_string();
    assert!(
        ["mlir-opt-22", "delegate(", "off-cpu"].iter().all(|word| !findings.contains(word)),
        "{findings}"
    );
}
