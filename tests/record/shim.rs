//! Unchanged programs that link libMLIR dynamically.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use isopass::record::{PatternReport, Recorder, limit_patterns};
use rustix::process::{Pid, Signal, kill_process};

use crate::*;

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn mlir_opt_gives_passes_functions_and_patterns() {
    let scratch = Scratch::new();
    let alone = succeed(&mut scratch.command("mlir-opt-22", &["in.mlir", PIPELINE]));
    let output = succeed(&mut scratch.record(&["--", "mlir-opt-22", "in.mlir", PIPELINE]));
    assert_eq!(output.stdout, alone.stdout);
    assert_says(&output, "through a preloaded shim");
    assert_says(&output, "is the largest cost");

    let trace = scratch.trace();
    let counts = |pass, symbol| {
        let run = trace.run(pass, symbol);
        (run["ops_before"].as_u64().unwrap(), run["ops_after"].as_u64().unwrap(), run["changed"] == true)
    };
    assert_eq!(counts("canonicalize", "sum"), (4, 3, true));
    assert_eq!(counts("cse", "sum"), (3, 3, false));
    assert_eq!(counts("cse", "twice"), (3, 2, true));
    assert_eq!(counts("canonicalize", "clean"), (2, 2, false));
    let run = trace.run("cse", "twice");
    assert_eq!((&run["op"], &run["loc"]), (&"func.func".into(), &"in.mlir:7:1".into()));
    assert_eq!(trace.totals(trace.run("canonicalize", "sum"), "AddIAddConstant").1, "1");
    assert_eq!(trace.totals(trace.run("canonicalize", "clean"), "AddIAddConstant"), ("1", "0"));
    trace.check_tasks("func.func(canonicalize,cse)", 3);
    assert!(trace.spans("analysis").iter().any(|span| span["name"] == "DominanceInfo"));
    assert_eq!((trace.spans("parse").len(), trace.spans("verify").len()), (1, 7));
    assert!(trace.spans("apply-pattern").is_empty());
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn the_detail_can_be_chosen() {
    let scratch = Scratch::new();
    succeed(&mut scratch.record(&["--profile-detail=passes", "--", "mlir-opt-22", "in.mlir", PIPELINE]));
    assert!(scratch.trace().run("canonicalize", "sum")["rewrites"].is_null());
    succeed(&mut scratch.record(&["--profile-detail=all", "--", "mlir-opt-22", "in.mlir", PIPELINE]));
    let trace = scratch.trace();
    let hits: Vec<_> =
        trace.spans("apply-pattern").into_iter().filter(|it| it["args"]["changed"] == true).collect();
    assert_eq!((hits.len(), &hits[0]["args"]["loc"]), (1, &"in.mlir:4:8".into()));
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn the_programs_own_action_handler_keeps_working() {
    let scratch = Scratch::new();
    let skip_patterns = ["mlir-opt-22", "in.mlir", PIPELINE, "--mlir-debug-counter=apply-pattern-count=0"];
    let alone = succeed(&mut scratch.command(skip_patterns[0], &skip_patterns[1..]));
    assert_eq!(succeed(scratch.record(&["--"]).args(skip_patterns)).stdout, alone.stdout);
    assert_eq!(scratch.trace().run("canonicalize", "sum")["changed"], false);
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn a_failed_pass_is_marked_and_closed() {
    let scratch = Scratch::new();
    let pipeline = "--pass-pipeline=builtin.module(func.func(test-pass-failure))";
    let output = scratch.record(&["--", "mlir-opt-22", "in.mlir", pipeline]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(scratch.trace().runs_of("test-pass-failure")[0]["args"]["failed"], true);
    assert!(!scratch.read("trace.json").contains("unfinished"));
}

#[test]
#[ignore = "needs mlir-opt, make and a C++ compiler"]
fn a_parallel_build_with_a_cold_cache_gives_one_trace() {
    let scratch = Scratch::new();
    scratch.write("Makefile", "all: a b c d\na b c d:\n\tmlir-opt-22 in.mlir --cse | cat > $@\n");
    let output =
        succeed(scratch.record(&["--", "make", "-j4"]).env("ISOPASS_CACHE_DIR", scratch.path("cache")));
    assert_eq!(messages(&output).matches("building the shim").count(), 1, "{}", messages(&output));
    let trace = scratch.trace();
    let processes: std::collections::HashSet<_> =
        trace.runs_of("cse").iter().map(|it| it["pid"].as_u64()).collect();
    assert_eq!(processes.len(), 4);
    assert_eq!(scratch.read("a").matches("arith.muli").count(), 1);
}

#[test]
#[ignore = "needs mlir-opt, Python and a C++ compiler"]
fn a_python_harness_is_followed() {
    let scratch = Scratch::new();
    let harness = "import subprocess\nfor _ in 1, 2: subprocess.run(['mlir-opt-22', 'in.mlir', '--cse'])";
    succeed(&mut scratch.record(&["--", "python3", "-c", harness]));
    assert_eq!(scratch.trace().runs_of("cse").len(), 2);
}

#[test]
#[ignore = "needs flang and a C++ compiler"]
fn flang_gives_subroutines() {
    let scratch = Scratch::new();
    scratch.write("in.f90", "subroutine scale(a, n)\n  real :: a(n)\n  a = a * 2\nend subroutine\n");
    succeed(&mut scratch.command("flang-22", &["-O2", "-c", "in.f90", "-o", "alone.o"]));
    succeed(&mut scratch.record(&["--", "flang-22", "-O2", "-c", "in.f90", "-o", "recorded.o"]));
    assert_eq!(fs::read(scratch.path("alone.o")).unwrap(), fs::read(scratch.path("recorded.o")).unwrap());
    assert!(scratch.trace().run("cfg-conversion", "_QPscale")["ops_after"].is_u64());
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn a_signal_names_the_open_pass_and_function() {
    let scratch = Scratch::new();
    // The pass prints more than a pipe holds, so it is stuck once the first byte has come.
    let ops: String = (0..20_000).map(|index| format!("%{index} = arith.constant {index} : i32\n")).collect();
    scratch.write("in.mlir", &format!("func.func @long() {{\n{ops}return\n}}"));
    let pipeline = "--pass-pipeline=builtin.module(func.func(print-ir))";
    let log = "exec mlir-opt-22 in.mlir \"$0\" 2>&1";
    let mut record = scratch.record(&["-q", "--", "sh", "-c", log, pipeline]);
    let mut child = record.stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(scratch.trace().run("print-ir", "long")["unfinished"], true);
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn bench_uses_the_shim() {
    let scratch = Scratch::new();
    succeed(&mut scratch.prof(&[
        "bench",
        "--runs=2",
        "--out=runs",
        "--",
        "mlir-opt-22",
        "in.mlir",
        PIPELINE,
    ]));
    fs::rename(scratch.path("runs/run-002.json"), scratch.path("trace.json")).unwrap();
    assert_eq!(scratch.trace().run("cse", "twice")["ops_after"], 2);
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn a_limit_on_patterns_finds_the_one_that_changes_the_output() {
    let (scratch, recorder) = (Scratch::new(), Recorder::new(|_| {}).unwrap());
    let run = |limit| {
        let mut command =
            scratch.command("mlir-opt-22", &["in.mlir", "--canonicalize", "--mlir-disable-threading"]);
        recorder.set_environment(&mut command, &scratch.path("trace.json"), "passes");
        limit_patterns(&mut command, limit, &scratch.path("report"));
        let is_summed = String::from_utf8(succeed(&mut command).stdout).unwrap().contains("constant 2");
        (is_summed, PatternReport::read(&scratch.path("report")).unwrap())
    };
    let (is_summed, unlimited) = run(u64::MAX);
    assert!(is_summed && unlimited.at_limit.is_none() && !run(0).0);
    let (_, report) = (1..=unlimited.attempts).map(run).find(|(is_summed, _)| *is_summed).unwrap();
    let culprit = report.at_limit.unwrap();
    assert!(culprit.pattern.ends_with("AddIAddConstant"), "{culprit:?}");
    assert_eq!([culprit.op, culprit.symbol, culprit.location], ["arith.addi", "sum", "in.mlir:4:8"]);
}

#[test]
#[ignore = "needs mlir-opt and a C++ compiler"]
fn the_inliners_pipelines_are_its_tasks() {
    let scratch = Scratch::new();
    succeed(&mut scratch.record(&["--", "mlir-opt-22", "in.mlir", "--inline"]));
    let trace = scratch.trace();
    let (inliner, tasks) = (trace.runs_of("inline")[0], trace.spans("pipeline"));
    assert!(tasks.len() >= 3 && inliner["args"]["id"].is_u64());
    assert!(tasks.iter().all(|task| task["args"]["parent"] == inliner["args"]["id"]));
    assert_eq!(trace.run("canonicalize", "sum")["ops_after"], 3);
}
