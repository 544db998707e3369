//! A fault that is planted in a real pipeline is named in the first two findings of its trace.
//!
//! Each fault is made many times larger than the rest of the compile, so that a busy machine cannot hide it.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::{Duration, Instant};

use isopass::prelude::*;
use isopass::profile::{Finding, Profile, Report, Value};

const FUNCTIONS: usize = 8;

#[test]
fn a_serial_pass() {
    let planted = PassDef::from_fn("planted", "Keeps one thread busy", |_| {
        spin(Duration::from_millis(500));
        Ok(())
    });
    let report = report_of(planted, "builtin.module(func.func(canonicalize),planted,func.func(cse))");
    assert_eq!(early_finding(&report, "serial").subject, "planted");
}

#[test]
fn a_pattern_that_only_misses() {
    let pattern = Pattern::new("NeverMatches", |_, _| {
        spin(Duration::from_millis(20));
        ensure(false, "it never does")
    });
    let planted = pattern_pass("planted", "Tries in vain", [pattern.root("arith.muli")]);
    let report = report_of(planted, "builtin.module(func.func(planted,canonicalize,cse))");
    let finding = early_finding(&report, "pattern");
    assert!(finding.text.starts_with("The pattern `NeverMatches` hit in 0 of"), "{finding:?}");
    assert_eq!(kinds_of_subjects(finding), ["pattern", "pass", "function"]);
}

#[test]
fn two_patterns_that_undo_each_other() {
    let marking = |name: &'static str, mark: Option<Attr>| {
        let pattern = Pattern::new(name, move |rewriter, op| {
            ensure(rewriter.attr(op, "marked") != mark, "it is so already")?;
            rewriter.set_attr(op, "marked", mark);
            Ok(())
        });
        pattern.root("arith.muli")
    };
    let planted = pattern_pass(
        "planted",
        "Never settles",
        [marking("Mark", Some(Attr::UNIT)), marking("Unmark", None)],
    );
    let report = report_of(planted, "builtin.module(func.func(canonicalize,planted))");
    let text = &early_finding(&report, "pattern-cycle").text;
    assert!(["`Mark`", "`Unmark`", "`planted`"].iter().all(|name| text.contains(name)), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_pass_that_makes_the_memory_peak() {
    let planted = PassDef::from_fn("planted", "Takes memory, and gives it back", |_| {
        // Other tests share this process, and so its memory.
        let filled = black_box(vec![1u8; 600 << 20]);
        spin(Duration::from_millis(100));
        drop(filled);
        Ok(())
    });
    let report = report_of(planted, "builtin.module(func.func(canonicalize),planted,func.func(cse))");
    assert_eq!(early_finding(&report, "memory-peak").subject, "planted");
}

#[test]
fn a_pass_that_hangs() {
    let (hung, released) = (Arc::new(Barrier::new(2)), Arc::new(Barrier::new(2)));
    let barriers = [hung.clone(), released.clone()];
    let planted = PassDef::from_fn("planted", "Waits for the test in one function", move |cx| {
        if cx.body().attr(cx.anchor(), "hangs").is_some() {
            barriers.iter().for_each(|barrier| _ = barrier.wait());
        }
        Ok(())
    });
    let compiler = compiler().with_pass(planted);
    let source = module() + "func.func @stuck() attributes {hangs} { return }";
    let trace = Trace::start(compiler.runtime(), Vec::new(), TraceOptions::default()).unwrap();
    let written = thread::scope(|scope| {
        scope.spawn(|| compiler.compile(source.as_str(), "builtin.module(func.func(cse,planted))").unwrap());
        hung.wait();
        // By then the hung run is the oldest that is open.
        thread::sleep(Duration::from_millis(300));
        let written = trace.finish();
        released.wait();
        written.unwrap()
    });
    let report = Profile::from_reader(&written[..]).unwrap().report();
    let text = &early_finding(&report, "unfinished").text;
    assert!(text.starts_with("`planted` on `stuck` was still running"), "{text}");
}

#[test]
fn passes_on_the_module_count_its_ops_once() {
    let stages = |pipeline: &str| -> Vec<[Value; 3]> {
        let report = report_of(PassDef::from_fn("nothing", "", |_| Ok(())), pipeline);
        let rows = report.table("pipeline").unwrap().rows().filter(|row| row[0] != Value::from("nothing"));
        rows.map(|row| [0, 4, 5].map(|column| row[column].clone())).collect()
    };
    // With a pass between them, the two cannot share a fan-out.
    let apart = stages("builtin.module(canonicalize,nothing,cse)");
    assert_eq!(apart.len(), 2);
    assert_eq!(stages("builtin.module(canonicalize,cse)"), apart);
}

fn module() -> String {
    let function = |number: usize| {
        format!(
            "func.func @f{number}(%x: i32) -> i32 {{
              %zero = arith.constant 0 : i32
              %a = arith.muli %x, %x : i32
              %b = arith.muli %x, %x : i32
              %c = arith.addi %b, %zero : i32
              %d = arith.muli %a, %c : i32
              return %d : i32
            }}\n"
        )
    };
    (0..FUNCTIONS).map(function).collect()
}

fn compiler() -> Compiler {
    Compiler::new().with_runtime(Runtime::with_threads(NonZeroUsize::new(2).unwrap()))
}

fn report_of(planted: PassDef, pipeline: &str) -> Report {
    let compiler = compiler().with_pass(planted);
    let trace = Trace::start(compiler.runtime(), Vec::new(), TraceOptions::default()).unwrap();
    compiler.compile(module().as_str(), pipeline).unwrap();
    Profile::from_reader(&trace.finish().unwrap()[..]).unwrap().report()
}

#[track_caller]
fn early_finding<'a>(report: &'a Report, kind: &str) -> &'a Finding {
    let found = report.findings().iter().take(2).find(|finding| finding.kind == kind);
    found.unwrap_or_else(|| panic!("no {kind} among the first two of {:#?}", report.findings()))
}

fn kinds_of_subjects(finding: &Finding) -> Vec<&str> {
    finding.subjects.iter().map(|subject| subject.kind).collect()
}

fn spin(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}
