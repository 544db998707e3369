//! Spans may come in any order.

use std::io::Write;

use isopass_profile::{Profile, ProfileWriter, Stacks};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_parent_may_come_before_its_children() {
    let trace = text(&[span("", "parent", 1, 0, 100, json!({})), span("", "child", 1, 10, 90, json!({}))]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &trace).unwrap();
    let mut writer = ProfileWriter::new();
    writer.write_all(trace.as_bytes()).unwrap();
    for profile in [profile(&trace), Profile::open(&[&file]).unwrap(), writer.finish().unwrap()] {
        let report = to_json(&profile.report());
        assert_eq!(select(&report, "summary", &["work_ns"]), json!([[100_000]]));
        assert_eq!(report["warnings"], json!([]));
    }
    assert_eq!(Stacks::from_reader(trace.as_bytes()).unwrap().folded(), "parent 20000\nparent;child 80000\n");
}

#[test]
fn of_two_spans_with_one_extent_the_files_habit_says_which_is_the_parent() {
    let mut events = [("a", 0, 10), ("b", 2, 8), ("c", 2, 8), ("d", 3, 4)]
        .map(|(name, start, end)| span("", name, 1, start, end, json!({})));
    for _ in 0..2 {
        let folded = Stacks::from_reader(text(&events).as_bytes()).unwrap().folded();
        assert_eq!(folded, "a 4000\na;b;c 5000\na;b;c;d 1000\n");
        events.reverse();
    }
}

#[test]
fn a_complete_span_may_come_before_the_pair_around_it() {
    let mark = |phase: &str, time: u64| json!({"ph": phase, "name": "outer", "pid": 1, "tid": 1, "ts": time});
    let report = report(text(&[span("", "inner", 1, 2, 5, json!({})), mark("B", 0), mark("E", 10)]));
    assert_eq!(select(&report, "spans", &["name", "self_ns"]), json!([["outer", 7000], ["inner", 3000]]));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_order_gives_one_report(events in Just(two_threads("big")).prop_shuffle()) {
        prop_assert_eq!(report(text(&events)), report(text(&two_threads("big"))));
    }

    #[test]
    fn a_threads_work_is_the_time_in_any_span(spans in prop::collection::vec((0..40u64, 0..20u64), 1..12)) {
        let events: Vec<Value> =
            spans.iter().map(|&(start, length)| span("", "s", 1, start, start + length, json!({}))).collect();
        let is_busy = |time: &u64| spans.iter().any(|&(start, length)| (start..start + length).contains(time));
        let busy = (0..60).filter(is_busy).count();
        prop_assert_eq!(&report(text(&events))["tables"]["summary"][0]["work_ns"], 1000 * busy);
    }
}
