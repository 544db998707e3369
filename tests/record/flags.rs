//! Programs that give only what MLIR's flags do.

use crate::*;

#[test]
#[ignore = "needs mlir-opt-19"]
fn a_static_program_is_recorded_through_its_trace_flag() {
    let scratch = Scratch::new();
    let alone = succeed(&mut scratch.command("mlir-opt-19", &["in.mlir", PIPELINE]));
    let output = succeed(&mut scratch.record(&["--", "mlir-opt-19", "in.mlir", PIPELINE]));
    assert_eq!(output.stdout, alone.stdout);
    assert_says(&output, "through --profile-actions-to");
    assert_says(&output, "lacks functions");
    assert_eq!(
        messages(&succeed(&mut scratch.record(&["-q", "--", "mlir-opt-19", "in.mlir", PIPELINE]))),
        ""
    );
    let trace = scratch.trace();
    let runs = trace.runs_of("Canonicalizer");
    assert_eq!(runs.len(), 3);
    assert!(runs[0]["args"]["ops_before"].is_null());
    assert!(scratch.read("trace.json").contains("AddIAddConstant"));
}

#[test]
#[ignore = "needs mlir-opt-19"]
fn the_timing_report_is_shown_only_to_those_who_ask() {
    let scratch = Scratch::new();
    let command = ["mlir-opt-19", "in.mlir", "--cse", "--mlir-print-ir-after-all"];
    let alone = succeed(&mut scratch.command(command[0], &command[1..]));
    let output = succeed(scratch.record(&["-q", "--way=timing", "--"]).args(command));
    assert_eq!((messages(&output), output.stdout), (messages(&alone), alone.stdout));
    assert_eq!(scratch.trace().runs_of("CSE").len(), 1);

    fs::remove_file(scratch.path("trace.json")).unwrap();
    let output = succeed(scratch.record(&["--way=timing", "--"]).args(command).arg("--mlir-timing"));
    assert_says(&output, "Execution time report");
    assert_eq!(scratch.trace().runs_of("CSE").len(), 1);
}

#[test]
#[ignore = "needs mlir-opt"]
fn without_a_compiler_or_headers_it_names_the_package_and_takes_the_next_way() {
    for (variable, package) in [("CXX", "g++"), ("ISOPASS_MLIR_INCLUDE", "libmlir-22-dev")] {
        let scratch = Scratch::new();
        let mut record = scratch.record(&["--", "mlir-opt-22", "in.mlir", PIPELINE]);
        let output = succeed(record.env(variable, "missing").env("ISOPASS_CACHE_DIR", scratch.path("cache")));
        assert_says(&output, package);
        assert_says(&output, "through --profile-actions-to");
        assert_eq!(scratch.trace().spans("pass-execution").len(), 7);
    }
}
