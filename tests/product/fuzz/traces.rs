//! A trace that is read gives every report, and its JSON report is JSON.

use isopass::profile::{Diff, Format, Page, Profile, Stacks};

use super::{Verdict, fuzz, seeds};

/// One trace each in the manner of isopass, mlir-opt and clang.
const SEEDS: &[&str] = &[
    r#"[
{"ph":"M","name":"isopass","pid":7,"tid":0,"args":{"version":1,"command":["isopass-opt","a.mlir"],"threads":2,"start_unix_us":1700000000000000}},
{"ph":"M","name":"process_name","pid":7,"tid":0,"args":{"name":"isopass-opt"}},
{"ph":"M","name":"thread_name","pid":7,"tid":1,"args":{"name":"worker \u00e9\ud83d\ude00"}},
{"ph":"M","name":"isopass_rewrite","pid":7,"tid":0,"args":{"id":0,"kind":"pattern","name":"Fold<\"a\">"}},
{"ph":"C","name":"ops","pid":7,"tid":0,"ts":1.5,"args":{"live":30}},
{"ph":"X","cat":"parse","name":"parse","pid":7,"tid":0,"ts":0.250,"dur":9.5,"args":{"cpu":8}},
{"ph":"X","cat":"analysis","name":"dominance","pid":7,"tid":1,"ts":13,"dur":2},
{"ph":"X","cat":"apply-pattern","name":"Fold","pid":7,"tid":1,"ts":16,"dur":1,"args":{"changed":true}},
{"ph":"X","cat":"pass-execution","name":"cse","pid":7,"tid":1,"ts":12,"dur":20,"args":{"symbol":"f","ops_before":9,"ops_after":4,"changed":true,"rewrites":"0:5:2:300:100"}},
{"ph":"X","cat":"pipeline","name":"cse","pid":7,"tid":1,"ts":11,"dur":22,"args":{"symbol":"f","parent":1,"cpu":20}},
{"ph":"X","cat":"pipeline","name":"cse","pid":7,"tid":0,"ts":11,"dur":8,"args":{"symbol":"g","parent":1,"id":2,"failed":true}},
{"ph":"X","cat":"pass-execution","name":"any(cse)","pid":7,"tid":0,"ts":10,"dur":30,"args":{"nested":true,"id":1}},
{"ph":"X","cat":"transform-op","name":"transform.include","pid":7,"tid":0,"ts":41,"dur":3,"args":{"script":"a.mlir:3:1","unfinished":true}}
]"#,
    r#"[{"name": "pass-execution", "cat": "PERF", "ph": "B", "pid": 0, "tid": 4, "ts": 10, "args": {"desc": "`pass-execution` running `CSE` on Operation `func.func`"}},
{"name": "apply-pattern", "cat": "PERF", "ph": "B", "pid": 0, "tid": 4, "ts": 12, "args": {"desc": "`apply-pattern pattern: Fold"}},
{"name": "apply-pattern", "cat": "PERF", "ph": "E", "pid": 0, "tid": 4, "ts": 15},
{"name": "pass-execution", "cat": "PERF", "ph": "E", "pid": 0, "tid": 4, "ts": 40}]"#,
    r#"{"traceEvents":[
{"pid":3,"tid":3,"ts":5,"cat":"Source","ph":"b","id":0,"name":"Source","args":{"detail":"a.h"}},
{"pid":3,"tid":3,"ts":9,"cat":"Source","ph":"e","id":0,"name":"Source"},
{"pid":3,"tid":3,"ph":"X","ts":2,"dur":5e1,"name":"Frontend","args":{"detail":"main"}},
{"pid":3,"tid":4,"ph":"X","ts":0,"dur":50,"name":"Total Frontend","args":{"count":1,"avg ms":0}}
],"beginningOfTime":1700000000000000}"#,
];

#[test]
fn traces() {
    fuzz("traces", 400, seeds(SEEDS), check);
}

fn check(input: &[u8]) -> Verdict {
    let (page, stacks) = (Page::from_reader(input), Stacks::from_reader(input));
    drop((page.map(|page| page.html()), stacks.map(|stacks| stacks.folded())));
    let profile = match Profile::from_reader(input) {
        Ok(profile) => profile,
        Err(error) => return super::refusal(&error.to_string()),
    };
    let report = profile.report();
    drop((
        profile.summary(),
        [Format::Text, Format::Markdown, Format::Csv].map(|format| report.render(format)),
    ));
    let runs = [profile, Profile::from_reader(SEEDS[0].as_bytes()).unwrap()];
    let diff = Diff::new(&runs, &runs[..1], None).map(|diff| diff.report());
    for report in std::iter::once(report).chain(diff) {
        let json = serde_json::from_str::<serde_json::Value>(&report.render(Format::Json));
        json.map_err(|error| format!("the report is not JSON: {error}"))?;
    }
    Ok(true)
}
