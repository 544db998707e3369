//! Drives the page in a real browser: `cargo test -p isopass-profile -- --ignored`.
//! The browser is `chromium`, or the program in `CHROMIUM`.

use std::process::Command;

use isopass_profile::Page;
use serde_json::{Value, json};

use crate::support::*;

/// A name that means something in HTML, in an address and in a search.
const AWKWARD: &str = r#"z</script><img src=x> "a\b"&theme=#%"#;

/// Opens the page of `events`, runs a scenario of `browser.js` on it, and returns what that saw.
fn observe(scenario: &str, events: &[Value]) -> Value {
    observe_in(1200, "", scenario, events)
}

/// Like [`observe`], in a window of some `width`, and with `hash` at the end of the address.
fn observe_in(width: u32, hash: &str, scenario: &str, events: &[Value]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let html = Page::from_reader(text(events).as_bytes()).unwrap().html();
    // The braces keep the test's names apart from the page's.
    let tools = concat!("<script>{", include_str!("browser.js"), "window.run = run; }</script></head>");
    let start = format!("<script>run({scenario:?})</script></body>");
    std::fs::write(&path, html.replace("</head>", tools).replace("</body>", &start)).unwrap();
    let output = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()))
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .args(["--dump-dom", "--virtual-time-budget=5000", &format!("--window-size={width},900")])
        .arg(format!("--user-data-dir={}", folder.path().display()))
        .arg(format!("file://{}{hash}", path.display()))
        .output()
        .expect("chromium is installed");
    let dom = String::from_utf8_lossy(&output.stdout);
    let result = dom.split_once("<xmp>").and_then(|(_, rest)| rest.rsplit_once("</xmp>"));
    let (result, _) = result.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let result: Value = serde_json::from_str(result).unwrap();
    assert_eq!(result["errors"], json!([]));
    result["seen"].clone()
}

fn in_process(pid: u32, mut event: Value) -> Value {
    event["pid"] = pid.into();
    event
}

#[test]
#[ignore = "needs chromium"]
fn the_keyboard_moves_the_view_and_zoom_keeps_the_selection_in_it() {
    assert_eq!(
        observe("keyboard", &two_threads(AWKWARD)),
        json!({
            "zoomed": "Showing 50 µs from 25 µs",
            "panned": "Showing 50 µs from 35 µs",
            "selected": "func.func(canonicalize,cse) | a",
            // The selection runs from 10 to 30 µs.
            "zoomedOnSelection": ["Showing 50 µs from 5 µs", "Showing 12.5 µs from 13.75 µs"],
            "functions": [AWKWARD, "a", "b"],
            "sorted": ["a", "b", AWKWARD],
            "filtered": [AWKWARD],
            "cleared": ["a", "b", AWKWARD],
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_name_in_any_view_leads_to_its_costliest_span() {
    assert_eq!(
        observe("links", &two_threads("big")),
        json!({
            "finding": "canonicalize | big | 2 of 3",
            "pass": "cse | big | 3 of 3",
            "function": "func.func(canonicalize,cse) | a | 1 of 3",
            "pattern": "canonicalize | a | 1 of 2",
            "heat": "canonicalize | b | 1 of 1",
            "heatView": "Showing 100 µs from 0 ns",
            "stage": "symbol-dce | 1 of 1",
            "dot": "func.func(canonicalize,cse) | big | 1 of 3",
            "frame": "dominance | 1 of 1",
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn details_give_all_that_the_trace_has() {
    let args = json!({
        "op": "func.func", "symbol": AWKWARD, "loc": "<img src=y>.mlir:3:1", "ops_before": 1200, "ops_after": 7,
        "changed": true, "cpu": 31.5, "failed": true, "parent": 1, "rewrites": "0:4:1:900:600,1:9:0:2000:2000",
    });
    let events = [
        metadata("isopass", json!({"version": 1, "threads": 2})),
        metadata("isopass_rewrite", json!({"id": 0, "name": "AddZero", "kind": "pattern"})),
        metadata("isopass_rewrite", json!({"id": 1, "name": "MulOne", "kind": "pattern"})),
        pass("fold", 1, 10, 50, args),
        pass("outer", 0, 0, 60, json!({"id": 1})),
        pass("hang", 0, 60, 100, json!({"unfinished": true})),
    ];
    assert_eq!(
        observe("details", &events),
        json!({
            "failed": {
                "function": AWKWARD, "duration": "40 µs, from 10 µs", "self": "40 µs", "CPU time": "31.5 µs",
                "ops": "1,200 → 7", "changed": "yes", "op": "func.func", "location": "<img src=y>.mlir:3:1",
                "category": "pass-execution", "thread": "thread 1", "started by": "outer", "badge": "failed",
            },
            "patterns": [
                ["2 of 2 patterns", "time", "tries", "hits"],
                ["MulOne", "2 µs", "9", "0"],
                ["AddZero", "900 ns", "4", "1"],
            ],
            "starter": "outer",
            "legend": ["1 failed", "1 unfinished"],
            "hung": "hang | 1 of 1",
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn search_counts_matches_whole_names_and_steps_in_time_order() {
    let cse = |symbol, thread, start| pass("cse", thread, start, start + 10, json!({"symbol": symbol}));
    let events = [cse("f1", 0, 0), cse("f2", 0, 10), cse("f11", 0, 40), cse("f10", 1, 20)];
    assert_eq!(
        observe("search", &events),
        json!({
            "loose": "3 spans", "exact": "1 span", "quoted": "1 span", "missing": "0 spans",
            "order": [
                "cse | f1 | 1 of 3", "cse | f10 | 2 of 3", "cse | f11 | 3 of 3", "cse | f1 | 1 of 3",
                "cse | f11 | 3 of 3",
            ],
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn waiting_is_hatched_and_idle_workers_have_lanes() {
    let mut events = two_threads("big");
    events[0] = metadata("isopass", json!({"version": 1, "threads": 4}));
    events.push(json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "worker 2"}}));
    assert_eq!(
        observe("lanes", &events),
        json!({
            "hatched": {"working": false, "waiting": true},
            "idle": ["worker 1: never ran", "worker 3: never ran"],
            "waited": "50 µs",
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_cut_label_ends_in_an_ellipsis() {
    let mut events = Vec::new();
    let mut now = 0;
    for width in 20..45 {
        events.push(pass("layer12", 0, now, now + width, json!({})));
        now += width;
    }
    let seen = observe_in(1600, "", "labels", &events);
    let labels = seen["labels"].as_array().unwrap().iter().map(|label| label.as_str().unwrap());
    let (whole, cut): (Vec<&str>, Vec<&str>) = labels.partition(|&label| label == "layer12");
    assert!(!whole.is_empty() && !cut.is_empty() && cut.iter().all(|label| label.ends_with('…')), "{seen}");
}

#[test]
#[ignore = "needs chromium"]
fn the_address_brings_back_the_theme_the_search_and_the_view() {
    let events = two_threads(AWKWARD);
    let left = observe("leave", &events);
    assert_eq!(left["themeChanged"], true);
    assert_eq!(left["state"]["selection"], format!("func.func(canonicalize,cse) | {AWKWARD} | 1 of 3"));
    assert_eq!(left["state"]["view"], "Showing 50 µs from 25 µs");
    let arrived = observe_in(1200, left["hash"].as_str().unwrap(), "arrive", &events);
    assert_eq!(arrived["state"], left["state"]);

    let damaged =
        observe_in(1200, "#from=x&to=-1&span=999&pipeline=7&theme=dark&search=%22%5C", "arrive", &events);
    assert_eq!(damaged["state"]["view"], "Showing 100 µs from 0 ns");
    assert_eq!(damaged["state"]["theme"], "dark");
}

#[test]
#[ignore = "needs chromium"]
fn a_merged_trace_keeps_its_pipelines_and_counters_apart() {
    let ops = |symbol: &str, before: u32, after: u32| json!({"symbol": symbol, "ops_before": before, "ops_after": after});
    let uncounted = json!({"ops_before": null, "ops_after": null, "changed": null});
    let events = [
        pass("lower", 0, 2, 8, uncounted),
        pass("delegate(lower)", 0, 0, 10, ops("small", 5, 8)),
        json!({"ph": "C", "name": "memory", "pid": 1, "ts": 0, "args": {"resident_mb": 9}}),
        in_process(2, pass("cse", 0, 0, 100, ops("large", 100, 60))),
        in_process(3, pass("cse", 0, 0, 100, ops("large", 10, 6))),
    ];
    assert_eq!(
        observe("merged", &events),
        json!({
            "first": ["cse110 → 66"],
            "firstFunctions": ["large"],
            "second": ["delegate(lower)5 → 8", "lowernot counted"],
            "barsShow": true,
            "counterPainted": [true, false],
        })
    );
}

#[test]
#[ignore = "needs chromium"]
fn the_processes_of_a_build_start_closed_and_open_on_demand() {
    let process = |pid| {
        two_threads("big")
            .into_iter()
            .filter(|it| it["name"] != "process_name")
            .map(move |it| in_process(pid, it))
    };
    assert_eq!(
        observe("build", &(1..=3).flat_map(process).collect::<Vec<_>>()),
        json!({"closed": 0, "summary": ["elapsed", "longest path"], "clicked": 1, "process": "process 3", "followed": 2})
    );
}

#[test]
#[ignore = "needs chromium"]
fn passes_that_ran_as_a_group_are_charted_once() {
    let ops = |before: u32, after: u32| json!({"ops_before": before, "ops_after": after});
    let events = [
        pass("canonicalize", 0, 0, 10, ops(130, 85)),
        pass("cse", 0, 10, 20, ops(85, 74)),
        span("pipeline", "canonicalize,cse", 0, 0, 20, json!({"symbol": "f", "parent": 1})),
        pass("canonicalize,cse", 0, 0, 21, json!({"nested": true, "id": 1})),
        pass("canonicalize", 0, 21, 22, ops(77, 76)),
        pass("cse", 0, 22, 23, ops(76, 76)),
    ];
    assert_eq!(observe("stages", &events), json!(["canonicalize133 → 87", "cse87 → 76"]));
}

#[test]
#[ignore = "needs chromium"]
fn mlir_opts_attempts_belong_to_the_pass_around_them() {
    let begin = |name: &str, desc: &str, ts: u64| json!({"ph": "B", "cat": "PERF", "name": name, "pid": 0, "tid": 0, "ts": ts, "args": {"desc": desc}});
    let end = |ts: u64| json!({"ph": "E", "cat": "PERF", "pid": 0, "tid": 0, "ts": ts});
    let mut events = Vec::new();
    for (pass, start, attempts) in [("CSEPass", 0, 2), ("Canonicalizer", 50, 3)] {
        let description = format!("`pass-execution` running `{pass}` on Operation `builtin.module`");
        events.push(begin("pass-execution", &description, start));
        for at in (0..attempts).map(|attempt| start + 10 * attempt + 1) {
            events.extend([begin("apply-pattern", "`apply-pattern pattern: Fold", at), end(at + 4)]);
        }
        events.push(end(start + 50));
    }
    assert_eq!(
        observe("foreign", &events),
        json!({"shown": 0, "attempts": "2 spans", "patterns": ["Fold8 µs2–"]})
    );
}

#[test]
#[ignore = "needs chromium"]
fn long_names_fit_a_narrow_window_and_text_has_contrast_in_both_themes() {
    let events = two_threads(&"a_very_long_name".repeat(40));
    assert_eq!(observe_in(500, "", "legibility", &events), json!({"faint": [], "overflows": false}));
}
