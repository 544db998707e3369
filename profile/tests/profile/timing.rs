//! The reports of `--mlir-timing`.

use isopass_profile::{Diff, Origin, Profile, convert};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const TREE: &str = "\
===-------------------------------------------------------------------------===
                         ... Execution time report ...
===-------------------------------------------------------------------------===
  Total Execution Time: 0.1000 seconds

  ----User Time----  ----Wall Time----  ----Name----
    0.0200 ( 11.8%)    0.0200 ( 20.0%)  Parser
    0.1100 ( 64.7%)    0.0400 ( 40.0%)  Pipeline Collection : ['func.func', 'gpu.module']
    0.0700 ( 41.2%)    0.0390 ( 39.0%)    'func.func' Pipeline
    0.0600 ( 35.3%)    0.0330 ( 33.0%)      Canonicalizer
    0.0100 (  5.9%)    0.0060 (  6.0%)      CSE
    0.0020 (  1.2%)    0.0010 (  1.0%)        (A) DominanceInfo
    0.0300 ( 17.6%)    0.0300 ( 30.0%)  Inliner
    0.0250 ( 14.7%)    0.0250 ( 25.0%)  'func.func' Pipeline
    0.0250 ( 14.7%)    0.0250 ( 25.0%)    Canonicalizer
    0.0080 (  4.7%)    0.0080 (  8.0%)  Output
   -0.0230 (-13.5%)   -0.0230 (-23.0%)  Rest
    0.1700 (100.0%)    0.1000 (100.0%)  Total
";

/// The same report, as `--mlir-output-format=json` gives it.
fn tree_as_json() -> String {
    let timer = |name: &str, user: f64, wall: f64, passes: &[Value]| {
        let passes: Vec<Value> = passes.iter().cloned().chain([json!({})]).collect();
        json!({"user": {"duration": user}, "wall": {"duration": wall}, "name": name, "passes": passes})
    };
    let cse = timer("CSE", 0.01, 0.006, &[timer("(A) DominanceInfo", 0.002, 0.001, &[])]);
    let nested = timer("'func.func' Pipeline", 0.07, 0.039, &[timer("Canonicalizer", 0.06, 0.033, &[]), cse]);
    let timers = json!([
        timer("Parser", 0.02, 0.02, &[]),
        timer("Pipeline Collection : ['func.func', 'gpu.module']", 0.11, 0.04, &[nested]),
        timer("Inliner", 0.03, 0.03, &[]),
        timer("'func.func' Pipeline", 0.025, 0.025, &[timer("Canonicalizer", 0.025, 0.025, &[])]),
        timer("Output", 0.008, 0.008, &[]),
        timer("Rest", -0.023, -0.023, &[]),
        timer("Total", 0.17, 0.1, &[]),
    ]);
    format!("{timers:#}")
}

#[test]
fn a_tree_gives_its_wall_times_as_totals_and_its_user_times_as_work() {
    let report = report(TREE);
    assert_eq!(
        select(&report, "passes", &["pass", "total_ns", "work_ns", "unchanged"]),
        json!([
            ["Canonicalizer", 58_000_000, 85_000_000, null],
            ["CSE", 6_000_000, 8_000_000, null],
            ["Inliner", 30_000_000, 5_000_000, null],
        ])
    );
    assert_eq!(
        select(&report, "steps", &["name", "work_ns"]),
        json!([["Parser", 20_000_000], ["Output", 8_000_000]])
    );
    assert_eq!(
        select(&report, "pass_analyses", &["pass", "analysis", "work_ns"]),
        json!([["CSE", "DominanceInfo", 2_000_000]])
    );
    // The user total of 170 ms counts the collection's wait for its workers, 39 ms.
    assert_eq!(select(&report, "summary", &["wall_ns", "work_ns"]), json!([[100_000_000, 131_000_000]]));
    assert_eq!(report["findings"][0]["subject"], "Canonicalizer");
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_report_is_found_in_any_form_among_other_messages() {
    let mut converted = Vec::new();
    convert(TREE.as_bytes(), &mut converted, &Origin::default()).unwrap();
    let forms = [
        tree_as_json(),
        // A tool has put the keys in another order.
        tree_as_json().replacen('{', r#"{"passes": [{}],"#, 1),
        format!("[1/2] a.mlir:3:1: warning: [{{\"name\": (5%)\n{}\ndone\n", tree_as_json()),
        format!("[ 50%] Building\n{}", TREE.replace("  CSE\n", "  CSE\nremark: in between\n")),
        format!("\u{feff}{}", TREE.replace('\n', "\r\n")),
        TREE.lines().map(|line| format!("> 12:00:01 (ci) {line}\n")).collect(),
        String::from_utf8(converted).unwrap(),
    ];
    let wanted = report(TREE);
    for form in forms {
        for table in ["summary", "steps", "passes", "spans"] {
            assert_eq!(report(&form)["tables"][table], wanted["tables"][table], "{form}");
        }
    }
    assert_eq!(select(&report(TREE.repeat(2)), "summary", &["wall_ns"]), json!([[200_000_000]]));
}

#[test]
fn lines_that_add_up_to_more_than_the_total_keep_their_figures() {
    let report = report(
        "  ----Wall Time----  ----Name----
            0.0700 ( 70.0%)  SerializeAll
            0.0200 ( 20.0%)  CSE
            0.0600 ( 60.0%)  'hal.executable' Pipeline
            0.0600 ( 60.0%)    SerializeOne
           -0.0500 (-50.0%)  Rest
            0.1000 (100.0%)  Total",
    );
    assert_eq!(
        select(&report, "passes", &["pass", "total_ns"]),
        json!([["SerializeAll", 70_000_000], ["SerializeOne", 60_000_000], ["CSE", 20_000_000]])
    );
    assert_eq!(select(&report, "summary", &["wall_ns"]), json!([[100_000_000]]));
    assert!(report["warnings"][0].as_str().unwrap().contains("counts twice"));
}

fn list(cse_seconds: f64) -> String {
    let total = cse_seconds + 0.03;
    format!(
        "  ----Wall Time----  ----Name----
    {total:.4} (100.0%)  root
    {cse_seconds:.4} ( 50.0%)  'func.func' Pipeline
    {cse_seconds:.4} ( 50.0%)  CSE
    0.0200 ( 20.0%)  Parser
    0.0100 ( 10.0%)  Rest
    {total:.4} (100.0%)  Total"
    )
}

#[test]
fn a_list_leaves_out_its_root_and_pipelines() {
    let report = report(list(0.07));
    assert_eq!(select(&report, "passes", &["pass", "work_ns"]), json!([["CSE", 70_000_000]]));
    assert_eq!(select(&report, "summary", &["wall_ns", "work_ns"]), json!([[100_000_000, 100_000_000]]));
}

#[test]
fn a_folder_of_reports_can_be_compared() {
    let side = |times: [f64; 3]| {
        let folder = tempfile::tempdir().unwrap();
        for (run, time) in times.into_iter().enumerate() {
            std::fs::write(folder.path().join(format!("{run}.txt")), list(time)).unwrap();
        }
        Profile::open_each(&[folder.path()]).unwrap()
    };
    let diff = Diff::new(&side([0.07, 0.071, 0.072]), &side([0.14, 0.141, 0.142]), Some(10.0)).unwrap();
    assert!(diff.regressed());
    assert_eq!(diff.report().findings()[0].subject, "CSE");
}

#[test]
fn a_report_that_is_cut_short_warns() {
    let report = report(&TREE[..TREE.find("Inliner").unwrap()]);
    assert_eq!(select(&report, "summary", &["wall_ns"]), json!([[60_000_000]]));
    assert!(report["warnings"][0].as_str().unwrap().contains("cut short"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_a_report_or_an_error(at in 0..TREE.len(), text in "[0-9e(%) \n.-]{1,12}") {
        let mut damaged = TREE.to_owned();
        damaged.insert_str(at, &text);
        match Profile::from_reader(damaged.as_bytes()) {
            Ok(profile) => prop_assert!(profile.summary().starts_with("1. ")),
            Err(error) => prop_assert!(error.is_not_a_trace(), "{error}"),
        }
    }
}
