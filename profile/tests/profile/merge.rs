use std::fs;

use isopass_profile::{Profile, merge};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn merged_processes_keep_their_totals_and_line_up_by_wall_clock() {
    let folder = tempfile::tempdir().unwrap();
    let clang = json!({"traceEvents": [span("", "Frontend", 1, 3, 8, json!({}))], "beginningOfTime": 4000});
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("a.json"), text(&two_threads("x\"y"))).unwrap();
    fs::write(folder.path().join("sub/b.json"), text(&two_threads("big"))).unwrap();
    fs::write(folder.path().join("sub/c.json"), format!("{clang:#}")).unwrap();
    fs::write(folder.path().join("notes.txt"), "not a trace").unwrap();

    let mut merged = Vec::new();
    assert_eq!(merge(&[folder.path()], &mut merged).unwrap(), [""; 0]);
    let events: Vec<Value> = serde_json::from_slice(&merged).unwrap();
    let firsts = events.iter().filter(|event| event["name"] == "parse" || event["name"] == "Frontend");
    let places: Value = firsts.map(|event| json!([event["pid"], event["tid"], event["ts"]])).collect();
    assert_eq!(places, json!([[1, 1, 1000.0], [2, 4, 1000.0], [3, 7, 3.0]]));
    assert_eq!(events[0]["args"]["start_unix_us"], 4000);

    let (together, apart) = (report(&merged), to_json(&Profile::open(&[folder.path()]).unwrap().report()));
    assert_eq!(apart["tables"]["summary"][0]["work_ns"], 265_000);
    for table in ["summary", "passes", "functions", "patterns", "pipeline", "scaling", "stragglers"] {
        assert_eq!(together["tables"][table], apart["tables"][table]);
    }
}

#[test]
fn errors_and_warnings_name_their_file() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Profile::open(&[folder.path()]).unwrap_err().to_string().contains("holds no .json"));
    fs::write(folder.path().join("cut.json"), "[").unwrap();
    assert!(
        Profile::open(&[folder.path()]).unwrap().warnings()[0].contains("cut.json: the trace is cut short")
    );
    assert!(
        merge(&[folder.path()], Vec::new()).unwrap()[1].contains("cut.json: the trace states no wall clock")
    );
    fs::write(folder.path().join("bad.json"), r#"[{"ph":"X","ts":"soon","dur":1}]"#).unwrap();
    assert!(Profile::open(&[folder.path()]).unwrap_err().to_string().contains("bad.json: at byte 1"));
}

#[test]
fn a_file_that_is_no_trace_is_skipped_in_a_folder_and_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("package.json");
    fs::write(&other, r#"{"name": "x"}"#).unwrap();
    assert!(Profile::open(&[folder.path()]).unwrap_err().to_string().contains("holds no .json"));
    fs::write(folder.path().join("trace.json"), text(&two_threads("big"))).unwrap();

    let report = to_json(&Profile::open(&[folder.path()]).unwrap().report());
    assert_eq!(select(&report, "summary", &["work_ns"]), json!([[130_000]]));
    let note = format!("skipped {}: not a trace", other.display());
    assert!(report["warnings"][0].as_str().unwrap().starts_with(&note));
    assert!(merge(&[folder.path()], Vec::new()).unwrap()[0].starts_with(&note));
    assert!(Profile::open(&[&other]).unwrap_err().is_not_a_trace());
}

#[test]
fn processes_side_by_side_have_an_elapsed_time_and_a_longest_path() {
    let folder = tempfile::tempdir().unwrap();
    for (file, start, length) in [("short.json", 1000, 300), ("long.json", 1100, 900)] {
        let header = metadata("isopass", json!({"version": 1, "start_unix_us": start}));
        let events = [header, pass(&format!("p{length}"), 0, 0, length, json!({"symbol": "f"}))];
        fs::write(folder.path().join(file), text(&events)).unwrap();
    }
    let mut merged = Vec::new();
    merge(&[folder.path()], &mut merged).unwrap();
    for report in [report(&merged), to_json(&Profile::open(&[folder.path()]).unwrap().report())] {
        let columns = ["processes", "wall_ns", "elapsed_ns", "longest_path_ns"];
        assert_eq!(select(&report, "summary", &columns), json!([[2, 1_200_000, 1_000_000, 900_000]]));
        assert_eq!(select(&report, "processes", &["wall_ns"]), json!([[900_000], [300_000]]));
        let text = finding(&report, "longest-path")["text"].as_str().unwrap();
        assert!(text.starts_with("2 processes took 1.00 ms") && text.contains("`p900` on `f`"), "{text}");
    }
}
