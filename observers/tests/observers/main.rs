//! The observers, through their public API.

#[cfg(feature = "tracing")]
mod bridge;
mod import;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::{Arc, Barrier};

use isopass_ir::text::ReadOptions;
use isopass_ir::{Context, WalkOrder};
use isopass_observers::{Detail, OpenActions, Trace, TraceOptions};
use isopass_runtime::*;
use serde_json::{Value, json};

static ERASE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "Erase<\"a\">");

fn runtime() -> Runtime {
    Runtime::with_threads(NonZeroUsize::new(2).unwrap())
}

fn start<W: Write + Send + 'static>(runtime: &Runtime, sink: W, detail: Detail) -> Trace<W> {
    let mut options = TraceOptions::default();
    options.detail = detail;
    Trace::start(runtime, sink, options).unwrap()
}

fn events(trace: Trace<Vec<u8>>) -> Vec<Value> {
    serde_json::from_slice(&trace.finish().unwrap()).unwrap()
}

fn spans<'a>(events: &'a [Value], tag: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["ph"] == "X" && event["cat"] == tag).collect()
}

/// Erases one op of three in each of eight modules, and then runs `more`.
fn compile(runtime: &Runtime, more: &str) {
    let (ctx, mut passes) = (Context::new(), PassRegistry::new());
    passes.register(PassDef::from_fn("erase", "", |cx| {
        for op in cx.body().walk(cx.anchor(), WalkOrder::Post).collect::<Vec<_>>() {
            cx.rewrite(&ERASE, op, |body| body.op_name(op) == "t.a" && body.erase(op).is_ok());
        }
        Ok(())
    }));
    passes.register(PassDef::from_fn("crash", "", |_| panic!("broken")));
    let ops = r#""t.a"() : () -> () "t.b"() : () -> () "t.b"() : () -> () "#.repeat(100);
    let text: String = (0..8).map(|index| format!("module @\"é\\\"{index}\" {{ {ops} }}\n")).collect();
    let pipeline = Pipeline::parse(&format!("any(any(erase){more})"), &passes, &ctx).unwrap();
    let mut options = ReadOptions::default();
    (options.file, options.allow_unregistered) = ("c:\\in.mlir".into(), true);
    let _ = runtime.run(&mut Vec::new(), |task| {
        let mut body = task.parse(&ctx, text.as_bytes(), &options)?.body;
        pipeline.run(task, &mut body)
    });
}

fn traced(detail: Detail, more: &str) -> Vec<Value> {
    let runtime = runtime();
    let trace = start(&runtime, Vec::new(), detail);
    compile(&runtime, more);
    events(trace)
}

#[test]
fn a_pass_span_names_its_op_and_totals_its_rewrites() {
    let events = traced(Detail::Rewrites, "");
    assert_eq!((&events[0]["name"], &events[0]["args"]["threads"]), (&json!("isopass"), &json!(2)));
    let passes = spans(&events, "pass-execution");
    let mut args = passes.iter().find(|span| span["args"]["symbol"] == "é\"2").unwrap()["args"].clone();
    assert!(args["rewrites"].take().as_str().unwrap().starts_with("0:301:100:"));
    let expected = json!({"op": "builtin.module", "symbol": "é\"2", "loc": "c:\\in.mlir:3:1",
        "ops_before": 300, "ops_after": 200, "changed": true, "rewrites": null});
    assert_eq!(args, expected);
    let named = events.iter().find(|event| event["name"] == "isopass_rewrite").unwrap();
    assert_eq!(named["args"], json!({"id": 0, "kind": "pattern", "name": "Erase<\"a\">"}));

    let nested = passes.iter().find(|span| span["args"]["nested"] == true).unwrap();
    let tasks = spans(&events, "pipeline");
    assert_eq!((&nested["name"], tasks.len()), (&json!("any(erase)"), 8));
    assert!(tasks.iter().all(|task| task["args"]["parent"].as_u64().unwrap() == nested["args"]["id"]));
    assert_eq!(events.iter().rfind(|event| event["name"] == "ops").unwrap()["args"]["live"], 8 * 201);
}

#[test]
fn detail_decides_what_is_recorded() {
    let has_totals = |events: &[Value]| events.iter().any(|event| event["args"]["rewrites"].is_string());
    let [passes, rewrites, all] =
        [Detail::Passes, Detail::Rewrites, Detail::All].map(|detail| traced(detail, ""));
    assert_eq!([&passes, &rewrites, &all].map(|events| has_totals(events)), [false, true, true]);
    assert_eq!(
        [&passes, &rewrites, &all].map(|events| spans(events, "apply-pattern").len()),
        [0, 0, 8 * 301]
    );
    assert_eq!(
        spans(&all, "apply-pattern").iter().filter(|span| span["args"]["changed"] == true).count(),
        800
    );
}

#[test]
fn spans_nest_on_each_named_thread() {
    let events = traced(Detail::All, ",crash");
    let nanos = |value: &Value| (value.as_f64().unwrap() * 1000.0).round() as u64;
    let mut threads = BTreeMap::<u64, Vec<(u64, u64)>>::new();
    for event in &events {
        let thread = event["tid"].as_u64().unwrap();
        if event["name"] == "thread_name" {
            threads.insert(thread, Vec::new());
        } else if event["ph"] == "X" {
            let (ended, start) = (threads.get_mut(&thread).unwrap(), nanos(&event["ts"]));
            let end = start + nanos(&event["dur"]);
            while let Some((_, child_end)) = ended.pop_if(|(child_start, _)| *child_start >= start) {
                assert!(child_end <= end, "{event}");
            }
            assert!(ended.last().is_none_or(|(_, sibling_end)| *sibling_end <= start), "{event}");
            ended.push((start, end));
        }
    }
    assert_eq!(events.iter().find(|event| event["name"] == "crash").unwrap()["args"]["failed"], true);
}

#[test]
fn another_thread_sees_and_records_the_actions_that_hang() {
    let (runtime, open) = (runtime(), Arc::new(OpenActions::new(Interest::all())));
    runtime.add_observer(open.clone());
    let (trace, meeting) = (start(&runtime, Vec::new(), Detail::Passes), Barrier::new(3));
    let args = [("symbol", Arg::Text("main")), ("loc", Arg::Position("a.src", 3, 9)), ("size", Arg::Int(-1))];
    let jobs = ["a", "b"].map(|name| (10_000, Action::new(Tag::new("unit"), name), ()));
    let hang = |_: &mut Task<'_>, (): &mut ()| Ok([meeting.wait(), meeting.wait()].len());
    let outer = Action::new(Tag::new("build"), "build").with_args(&args);
    let (stacks, events) = std::thread::scope(|scope| {
        scope.spawn(|| {
            runtime
                .run(&mut Vec::new(), |task| task.phase(outer, &mut (), |task, ()| task.fan_out(jobs, hang)))
        });
        meeting.wait();
        let seen = (open.stacks(), events(trace));
        meeting.wait();
        seen
    });
    let mut stacks: Vec<_> = stacks.into_iter().map(|stack| stack.frames.join(" < ")).collect();
    stacks.sort();
    assert_eq!(stacks, ["a", "b"].map(|name| format!("`unit` {name} @main < `build` @main at a.src:3:9")));
    assert_eq!(open.stacks(), []);

    let id = &spans(&events, "unit")[0]["args"]["parent"];
    let expected = json!({"symbol": "main", "loc": "a.src:3:9", "size": -1, "unfinished": true, "id": id});
    assert_eq!(spans(&events, "build")[0]["args"], expected);
    assert_eq!(spans(&events, "unit").iter().filter(|span| span["args"]["unfinished"] == true).count(), 2);
}

#[test]
fn a_failing_sink_is_reported_and_holds_no_worker() {
    let runtime = runtime();
    let trace = start(&runtime, io::Cursor::new([0; 16]), Detail::All);
    let work = |task: &mut Task<'_>| {
        Ok((0..50_000).filter_map(|_| task.execute(Action::new(Tag::FOLD, "x"), &mut (), |_, ()| ())).count())
    };
    assert_eq!(runtime.run(&mut Vec::new(), work), Ok(50_000));
    assert_eq!(trace.finish().unwrap_err().kind(), io::ErrorKind::WriteZero);
}
