//! Writing and replaying reproducers.

use super::*;

const LOCAL: &str = "--mlir-pass-pipeline-local-reproducer";

/// The reproducer that a failing run leaves, which must be the same on one thread and on four.
fn reproducer(args: &[&str], input: &str) -> String {
    let (code, text, stderr) =
        on_any_threads(&[args, &["--mlir-pass-pipeline-crash-reproducer=-"]].concat(), input);
    assert!(code == 1 && stderr.contains("reproducer generated at `-`"), "{stderr}");
    text
}

#[test]
fn a_failure_on_any_worker_leaves_the_input_or_its_one_function() {
    let input = functions(MANY, 120) + &functions(1, 0).replace("@f0", "@later");
    for (pass, error) in [("fail", "is refused"), ("panic", "panic: no subtraction"), ("corrupt", "dominate")]
    {
        let pipeline = format!("--pass-pipeline=builtin.module(func.func(cse,{pass}))");
        let (whole, local) = (reproducer(&[&pipeline], &input), reproducer(&[&pipeline, LOCAL], &input));
        assert_eq!(whole.matches("arith.xori").count(), 2 * (MANY + 1));
        assert_eq!(
            ["func.func @", "@f120", "arith.xori"].map(|it| local.matches(it).count()),
            [1; 3],
            "{local}"
        );
        assert!(local.contains(&format!("pipeline: \"builtin.module(func.func({pass}))\"")), "{local}");
        for text in [whole, local] {
            let (code, _, stderr) = opt(&["--run-reproducer"], &text);
            assert!(code == 1 && stderr.contains(error), "{stderr}");
            assert_eq!(opt(&[], &text).0, 0);
        }
    }
}

#[test]
fn a_local_reproducer_keeps_the_symbols_that_its_function_needs() {
    let input = "func.func @outside() { return }
module @inner {
  memref.global @used : memref<i32> = dense<1>
  memref.global @unused : memref<i32> = dense<2>
  func.func @indirect() { return }
  func.func @callee() { call @indirect() : () -> () return }
  func.func @bad(%a: i32) -> i32 {
    call @callee() : () -> ()
    %g = memref.get_global @used : memref<i32>
    %r = arith.subi %a, %a : i32
    return %r : i32
  }
}";
    let text = reproducer(&["--fail", LOCAL], input);
    let kept =
        ["@inner", "global @used", "private @callee()\n", "@bad", "\"builtin.module(builtin.module(fail))\""];
    assert!(kept.iter().all(|part| text.contains(part)), "{text}");
    assert!(!["@outside", "@unused", "@indirect"].iter().any(|part| text.contains(part)), "{text}");
    assert!(opt(&["--run-reproducer"], &text).2.contains("is refused"));
}

#[test]
fn a_local_reproducer_keeps_the_pass_that_loaded_its_script() {
    let script = r#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.match.operation_name %root ["no.such"] : !transform.any_op
    transform.yield
  }
}"#;
    let folder = folder_with(&[("script.mlir", script)]);
    let library = folder.path().join("script.mlir");
    let preload = format!("--transform-preload-library=transform-library-paths={}", library.display());
    let flags = [&preload, "--cse", "--transform-interpreter"];
    let text = reproducer(&[&flags[..], &[LOCAL]].concat(), VALID);
    assert!(text.contains("(transform-preload-library{") && !text.contains(",cse,"), "{text}");
    let (first, replayed) = (opt(&flags, VALID), opt(&["--run-reproducer"], &text));
    assert!(first.2.contains("script.mlir:3:"), "{}", first.2);
    assert_eq!((replayed.0, replayed.2.lines().next()), (1, first.2.lines().next()));
}

#[test]
fn a_generated_reproducer_replays_the_run_and_takes_more_passes() {
    let folder = folder_with(&[("in.mlir", &functions(2, 0))]);
    let flags = ["in.mlir", "--cse", "--mlir-generate-reproducer=r.mlir"];
    assert_eq!(status(&mut isopass_opt(folder.path(), &flags)).0, Some(0));
    let text = fs::read_to_string(folder.path().join("r.mlir")).unwrap();
    assert_eq!(text.matches("arith.xori").count(), 4);
    assert_eq!(opt(&["--run-reproducer", "--canonicalize"], &text), opt(&[SIMPLIFY], &functions(2, 0)));
    assert_eq!(opt(&["--run-reproducer"], VALID).1, PRINTED);
    let (code, _, stderr) = opt(&["--run-reproducer"], &text.replace("(cse)", "(gone)"));
    assert!(code == 1 && stderr.contains("in the stored pipeline: "), "{stderr}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn each_program_replays_the_reproducers_of_the_other() {
    let pipeline =
        "--pass-pipeline=builtin.module(func.func(cse,canonicalize{max-iterations=1 test-convergence}))";
    let programs = [isopass_opt, mlir_opt];
    for (writer, form) in [(0, LOCAL), (0, "--verify-each"), (1, LOCAL), (1, "--verify-each")] {
        let folder = folder_with(&[("in.mlir", &functions(2, 0))]);
        let flags = ["in.mlir", pipeline, "--mlir-pass-pipeline-crash-reproducer=r.mlir", form];
        assert_eq!(status(&mut programs[writer](folder.path(), &flags)).0, Some(1));
        let flags = ["r.mlir", "--run-reproducer", "--mlir-print-ir-after-failure"];
        let (code, stderr) = status(&mut programs[1 - writer](folder.path(), &flags));
        assert!(code == Some(1) && stderr.contains("After Canonicalizer Failed"), "{stderr}");
    }
}
