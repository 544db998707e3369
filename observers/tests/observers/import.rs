//! One trace inside another.

use std::time::Instant;

use super::*;

/// Gives the events of a compile, and those of a trace that imported its text, which may be torn
/// after some spans.
fn imported(counted_pass: &str, whole_spans: Option<usize>) -> (Vec<Value>, Vec<Value>) {
    let (outer, inner) = (start(&runtime(), Vec::new(), Detail::Rewrites), runtime());
    outer.begin_span("process", "child");
    let (birth, child) = (Instant::now(), start(&inner, Vec::new(), Detail::Rewrites));
    compile(&inner, ",crash");
    let text = child.finish().unwrap();
    let tear = whole_spans.map(|count| str::from_utf8(&text).unwrap().match_indices("\"dur\"").nth(count));
    let part = &text[..tear.map_or(text.len(), |found| found.unwrap().0)];
    outer.importer().import_trace(part, birth..Instant::now(), counted_pass);
    outer.end_span(false);
    (serde_json::from_slice(&text).unwrap(), events(outer))
}

#[test]
fn an_imported_trace_keeps_its_args_and_its_parents() {
    let (child, merged) = imported("", None);
    let passes = |events| {
        let describe = |span: &Value| {
            let mut args = span["args"].clone();
            args.as_object_mut().unwrap().remove("id");
            args.sort_all_objects();
            format!("{} {args}", span["name"])
        };
        let mut described: Vec<_> = spans(events, "pass-execution").into_iter().map(describe).collect();
        described.sort();
        described
    };
    assert_eq!(passes(&merged).len(), 10);
    assert_eq!(passes(&merged), passes(&child));

    let nested = merged.iter().find(|span| span["args"]["nested"] == true).unwrap();
    let parents: Vec<_> = spans(&merged, "pipeline").iter().map(|task| &task["args"]["parent"]).collect();
    assert_eq!(parents, [&json!(nested["args"]["id"].as_u64().unwrap()); 8]);
    assert_eq!(nested["tid"], spans(&merged, "process")[0]["tid"]);
    let named = merged.iter().find(|event| event["name"] == "isopass_rewrite").unwrap();
    assert_eq!(named["args"], json!({"id": 0, "kind": "pattern", "name": "Erase<\"a\">"}));
}

#[test]
fn a_pass_that_is_counted_already_gets_another_tag() {
    let (_, merged) = imported("erase", None);
    assert_eq!((spans(&merged, "delegated-pass").len(), spans(&merged, "pass-execution").len()), (8, 2));
}

#[test]
fn a_torn_trace_gives_the_spans_before_the_tear() {
    let count = |events: &[Value]| events.iter().filter(|event| event["ph"] == "X").count();
    let (_, merged) = imported("", Some(5));
    assert_eq!(count(&merged), 5 + 1, "five spans, and that of the process");
}
