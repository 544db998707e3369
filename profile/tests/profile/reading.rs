use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use isopass_profile::{Page, Profile, ProfileWriter, Stacks};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_of_a_trace_gives_one_report() {
    let events = two_threads("größe \"\\ 😀");
    let clean = text(&events);
    let wanted = report(&clean);
    assert_eq!(wanted["tables"]["functions"][0]["function"], "größe \"\\ 😀");
    let object = json!({"other": {"a": [1, "]"]}, "traceEvents": events, "displayTimeUnit": "ns"});
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
        format!("{object:#}").replace("  ", "\t").into_bytes(),
        clean.replacen('ö', "\\u00f6", 1).replacen('😀', "\\ud83d\\ude00", 2).into_bytes(),
        clean.replace("\"ts\":10,", "\"ts\":10.000,").replace("\"dur\":80,", "\"dur\":8e1,").into_bytes(),
        clean.replace("\"parent\":7", "\"parent\":7.0").into_bytes(),
        clean.replace("}]", "},]").into_bytes(),
        gzip(&clean),
    ];
    for form in forms {
        assert_eq!(report(&form), wanted, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_trace_cut_anywhere_keeps_its_whole_events_and_warns() {
    let mut events = two_threads("a\\\"b");
    events[0]["args"]["nested"] = json!([-1.5e30, true, {"k": null}]);
    let whole = text(&events);
    for cut in 1..whole.len() - 1 {
        let report = report(&whole[..cut]);
        let is_whole_span =
            |event: &&serde_json::Value| event["ph"] == "X" && whole[..cut].contains(&event.to_string());
        assert_eq!(report["tables"]["summary"][0]["spans"], events.iter().filter(is_whole_span).count());
        assert!(report["warnings"][0].as_str().unwrap().contains("cut short"));
    }
}

#[test]
fn a_cut_gzip_stream_keeps_its_start() {
    let packed = gzip(&functions_in_turn((0..500).map(|n| (format!("f{n}"), 1, 1))));
    let report = report(&packed[..packed.len() / 2]);
    assert!((300..700).contains(&report["tables"]["summary"][0]["spans"].as_u64().unwrap()));
    assert!(report["warnings"][0].as_str().unwrap().contains("cut short"));
}

#[test]
fn what_is_not_a_trace_is_named() {
    let cases: [(&[u8], &str); 11] = [
        (b" \n", "not a trace: it is empty"),
        (b"func.func @f() {\n}", "found `func.func @f() {`"),
        (b"\x7fELF\x02\x01", "binary data that starts [7f, 45, 4c, 46]"),
        (b"\xff\xfe[\0]\0", "UTF-16"),
        (br#"{"name": 1, "version": 2}"#, "without `traceEvents`; its keys begin [`name`, `version`]"),
        (br#"[{"file": "a.c"}]"#, r#"at byte 1: not a trace event, as it has no `ph`: `{"file": "a.c"}`"#),
        (b"[1, 2]", "at byte 1: expected an event"),
        (br#"[{"ph":"X" "ts":1}]"#, "at byte 11: expected `,` or `}`"),
        (br#"[{"ph":"X","ts":1,"dur":-4}]"#, "`dur` must be a time in microseconds, found `-4`"),
        (br#"[{"ph":"M","name":"isopass","args":{"version":2}}]"#, "format version 2"),
        (b"[][]", "expected the end of the file"),
    ];
    for (input, wanted) in cases {
        let message = Profile::from_reader(input).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
}

#[test]
fn malformed_rewrite_totals_get_a_warning() {
    for rewrites in ["1:2:3", "1:2:3:4:5:6", "1:2:x:4:5", "1:99999999999999999999:3:4:5"] {
        let report = report(text(&[pass("p", 0, 0, 1, json!({"rewrites": rewrites}))]));
        assert_eq!(report["tables"]["patterns"], json!([]));
        assert!(report["warnings"][0].as_str().unwrap().contains("malformed"));
    }
}

#[test]
fn unix_times_keep_their_nanoseconds() {
    let event = |ts| format!(r#"{{"ph":"X","name":"a","ts":{ts},"dur":0.001}}"#);
    let trace = format!("[{},{}]", event("1798227999932625.001"), event("1798227999932625.004"));
    assert_eq!(report(trace)["tables"]["summary"][0]["wall_ns"], 4);
}

#[test]
fn very_many_children_are_added_up_exactly() {
    let count = 140_000;
    let mut writer = ProfileWriter::new();
    write!(writer, "[{},", span("parse", "parse", 0, 0, 10, json!({}))).unwrap();
    for n in 0..count {
        let child =
            format!(r#"{{"ph":"X","cat":"fold","name":"f","pid":1,"tid":0,"ts":{},"dur":1}},"#, 10 + 2 * n);
        writer.write_all(child.as_bytes()).unwrap();
    }
    write!(writer, "{}]", pass("p", 0, 10, 10 + 2 * count, json!({}))).unwrap();
    let report = to_json(&writer.finish().unwrap().report());
    assert_eq!(select(&report, "passes", &["self_ns"]), json!([[1000 * count]]));
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn deep_nesting_is_read_or_refused_without_overflow() {
    let nested = |depth: u64| {
        text(&(1..=depth).map(|n| pass("p", 0, depth - n, depth + n, json!({}))).collect::<Vec<_>>())
    };
    assert_eq!(Stacks::from_reader(nested(1000).as_bytes()).unwrap().folded().lines().count(), 1000);
    assert!(
        Stacks::from_reader(nested(5000).as_bytes()).unwrap_err().to_string().contains("more than 1000 deep")
    );
    assert_eq!(select(&report(nested(5000)), "passes", &["self_ns"]), json!([[10_000_000]]));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_size_of_writes_does_not_matter(size in 1..300usize) {
        let trace = format!("\u{feff}{}", json!({"before": [1.5], "traceEvents": two_threads("é\"")}));
        let mut writer = ProfileWriter::new();
        trace.as_bytes().chunks(size).for_each(|chunk| writer.write_all(chunk).unwrap());
        prop_assert_eq!(to_json(&writer.finish().unwrap().report()), report(&trace));
    }

    #[test]
    fn damage_gives_a_page_or_a_located_error(at in 1..2000usize, bytes in r#"[0-9"\\{}\[\],:e.-]{1,20}"#) {
        let mut trace = text(&two_threads("big"));
        trace.insert_str(at, &bytes);
        match Page::from_reader(trace.as_bytes()) {
            Ok(page) => prop_assert!(page.html().ends_with("</html>\n")),
            Err(error) => prop_assert!(error.to_string().starts_with("at byte "), "{error}"),
        }
    }
}
