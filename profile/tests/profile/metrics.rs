//! Gates on CPU time and on exact counts.

use isopass_profile::{Diff, Metric, Profile};
use serde_json::json;

use crate::support::*;

/// One task, in which `cse` takes `time` and tries one pattern.
fn run(time: u64, cpu: u64, rewrites: &str) -> Profile {
    profile(text(&[
        metadata("isopass_rewrite", json!({"id": 0, "name": "P", "kind": "pattern"})),
        pass(
            "cse",
            0,
            0,
            time,
            json!({"symbol": "f", "ops_before": 9, "ops_after": 8, "rewrites": rewrites}),
        ),
        span("pipeline", "p", 0, 0, time, json!({"symbol": "f", "parent": 1, "cpu": cpu})),
    ]))
}

#[test]
fn a_busy_machine_fails_the_gate_on_work_and_not_that_on_cpu_time() {
    let side = |time: u64, cpu: u64| [0, 1, 2].map(|noise| run(time + noise, cpu + noise, ""));
    let compare =
        |new: &[Profile], metric| Diff::with_metric(&side(1000, 1000), new, Some(10.0), metric).unwrap();
    assert!(compare(&side(3000, 1000), Metric::Work).regressed());
    assert!(!compare(&side(3000, 1000), Metric::Cpu).regressed());
    let slower = compare(&side(3000, 2000), Metric::Cpu).report();
    assert!(slower.findings()[0].text.starts_with("The pass `cse` regressed from 1.00 ms to 2.00 ms"));
}

#[test]
fn counts_gate_with_one_run_a_side_whatever_the_times() {
    let compare = |new: Profile, percent| {
        Diff::with_metric(&[run(100, 100, "0:100:5:1:1")], &[new], Some(percent), Metric::Counts).unwrap()
    };
    assert!(!compare(run(900, 900, "0:100:5:9:9"), 0.0).regressed());
    assert!(!compare(run(100, 100, "0:110:4:1:1"), 10.0).regressed());
    let more = compare(run(100, 100, "0:111:5:1:1"), 10.0);
    assert!(more.regressed() && more.report().warnings().is_empty());
    assert_eq!(
        more.report().findings()[0].text,
        "The pattern `P` regressed in attempts, from 100 to 111: +11.0%."
    );
    let added = compare(run(100, 100, "0:100:5:1:1,1:50:0:1:1"), 10.0);
    assert_eq!(added.report().findings()[0].subject, "sum over all rewrites");
}

#[test]
fn unknown_hits_are_not_compared_as_zero() {
    let diff = Diff::new(&[run(100, 100, "0:100::1:")], &[run(100, 100, "0:100:5:1:1")], None).unwrap();
    assert_eq!(to_json(&diff.report())["tables"]["counts"], json!([]));
}

#[test]
fn a_gate_on_what_the_traces_lack_is_refused() {
    let runs = [profile(text(&[span("", "a", 0, 0, 5, json!({}))]))];
    for metric in [Metric::Cpu, Metric::Counts] {
        assert!(Diff::with_metric(&runs, &runs, Some(1.0), metric).is_err());
    }
}
