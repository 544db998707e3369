use std::fs;
use std::process::ExitCode;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A folder with `fast.json` and `slow.json`, for which `$` stands in arguments.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Scratch {
        let folder = tempfile::tempdir().unwrap();
        for (name, time) in [("fast.json", 100), ("slow.json", 130)] {
            fs::write(folder.path().join(name), text(&[pass("cse", 0, 0, time, json!({}))])).unwrap();
        }
        Scratch(folder)
    }

    #[track_caller]
    fn expect(&self, code: u8, line: &str) {
        let words = line.split(' ').map(|word| word.replace('$', self.0.path().to_str().unwrap()));
        assert_eq!(
            isopass_profile::cli::run(["isopass-prof".to_owned()].into_iter().chain(words)),
            ExitCode::from(code)
        );
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

#[test]
fn diff_exits_with_three_only_on_a_regression() {
    let scratch = Scratch::new();
    scratch.expect(3, "diff --base $/fast.json --new $/slow.json --fail-over=10% --format=markdown -o $/out");
    assert!(scratch.read("out").starts_with("1. The pass `cse` regressed"));
    scratch.expect(0, "diff --base $/fast.json --new $/slow.json --fail-over=31 -o $/out");
    scratch.expect(1, "diff --base $/fast.json --new $/missing.json");
    scratch.expect(1, "diff --base $/fast.json");
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let scratch = Scratch::new();
    fs::write(scratch.0.path().join("bad"), r#"[{"ph":"X","ts":"soon"}]"#).unwrap();
    scratch.expect(0, "folded $/fast.json -o $/out");
    for command in ["report", "html", "merge", "folded"] {
        scratch.expect(1, &format!("{command} $/bad -o $/out"));
        assert_eq!(scratch.read("out"), "cse 100000\n");
    }
    assert_eq!(fs::read_dir(scratch.0.path()).unwrap().count(), 4);
}

#[test]
fn merge_writes_gzip_that_report_reads() {
    let scratch = Scratch::new();
    scratch.expect(0, "merge $/fast.json $/slow.json -o $/all.gz");
    scratch.expect(0, "report $/all.gz --format=json -o $/out");
    assert_eq!(select(&scratch.json("out"), "passes", &["work_ns"]), json!([[230_000]]));
}

#[cfg(unix)]
#[test]
fn bench_times_any_command_without_a_trace() {
    let scratch = Scratch::new();
    // `test` fails if it is given one more argument.
    scratch.expect(0, "bench --no-trace --out=$/runs --runs=2 -- test a = a --versus sleep 0.02");
    scratch.expect(0, "diff --base $/runs/base --new $/runs/new --metric=cpu --format=json -o $/out");
    assert_eq!(select(&scratch.json("out"), "totals", &["name"]), json!([["CPU time"]]));
    scratch.expect(0, "report $/runs/new/run-002.json --format=json -o $/out");
    assert!(scratch.json("out")["tables"]["summary"][0]["wall_ns"].as_u64() >= Some(20_000_000));
    scratch.expect(1, "diff --base $/runs/base --new $/runs/new --metric=counts");
}

#[cfg(unix)]
#[test]
fn bench_takes_turns_and_writes_what_harnesses_read() {
    let scratch = Scratch::new();
    fs::write(scratch.0.path().join("run.sh"), "cd \"${0%/*}\"; echo $1 >> log; cp $1.json \"${2#*=}\"")
        .unwrap();
    let options = "bench --out=$/runs --google-benchmark=$/google --github-benchmark=$/github";
    scratch.expect(0, &format!("{options} --runs=3 -- sh $/run.sh fast --versus sh $/run.sh slow {{trace}}"));
    assert_eq!(scratch.read("log").replace('\n', " "), "fast slow fast slow slow fast fast slow ");
    assert_eq!(scratch.read("runs/new/run-003.json"), scratch.read("slow.json"));
    let (google, github) = (&scratch.json("google")["benchmarks"], scratch.json("github"));
    assert_eq!([&google[6]["name"], &google[6]["real_time"]], [&json!("new/pass/cse"), &json!(130_000.0)]);
    assert_eq!([&github[0]["name"], &github[0]["value"]], [&json!("base/pass/cse"), &json!(0.1)]);
    scratch.expect(3, "diff --base $/runs/base --new $/runs/new --fail-over=10 -o $/out");

    let kept = || fs::read_dir(scratch.0.path().join("runs/base")).unwrap().count();
    scratch.expect(1, "bench --out=$/runs -- sh $/run.sh fast --versus false");
    scratch.expect(1, "bench --out=$/runs -- true");
    assert_eq!(kept(), 3);
    scratch.expect(0, "bench --out=$/runs --runs=2 -- sh $/run.sh fast --versus sh $/run.sh fast");
    assert_eq!(kept(), 2);
}

#[test]
fn no_result_is_written_over_a_trace_that_is_read() {
    let scratch = Scratch::new();
    let before = scratch.read("fast.json");
    fs::hard_link(scratch.0.path().join("fast.json"), scratch.0.path().join("link")).unwrap();
    for command in ["html", "report", "folded", "merge", "diff --base $/slow.json --new"] {
        for output in ["$/./fast.json", "$/link"] {
            scratch.expect(1, &format!("{command} $/fast.json -o {output}"));
        }
    }
    scratch.expect(1, "merge $ -o $/fast.json");
    assert_eq!([scratch.read("fast.json"), scratch.read("link")], [before.clone(), before]);
    let command = "-- cp $/fast.json {trace}";
    scratch
        .expect(1, &format!("bench --out $/runs --google-benchmark $/a --github-benchmark $/./a {command}"));
    assert!(!scratch.0.path().join("runs").exists());
}
