//! `--bisect` and `--apply-until`.

use super::*;

const STILL_SUBTRACTS: &str = "--bisect=echo noise; grep -q arith.subi {}";

#[test]
fn the_one_wrong_rewrite_among_500_functions_is_named_at_any_thread_count() {
    let (input, pipeline) =
        (functions(500, 317), "--pass-pipeline=builtin.module(func.func(cse,miscompile))");
    let runs =
        ["--threads=1", "--threads=2", "--threads=8"].map(|it| opt(&[pipeline, STILL_SUBTRACTS, it], &input));
    assert!(runs[0] == runs[1] && runs[0] == runs[2]);
    let (code, answer, progress) = &runs[0];
    let (first_line, rest) = answer.split_once('\n').unwrap();
    let expected = format!(
        "pass:     miscompile\npattern:  DropSubtrahend\nop:       arith.subi\nfunction: @f317\nlocation: <stdin>:{}:8\n",
        317 * LINES + 7
    );
    assert!(*code == 0 && rest.starts_with(&expected), "{answer}");
    assert!(rest.contains("\n-  %1 = arith.subi %0, %arg1 : i32\n") && !rest.contains("noise"), "{answer}");
    // There are between 2048 and 4096 changes, and one trial shows that `miscompile` cannot be kept.
    assert!((14..=15).contains(&progress.matches(" changes: ").count()), "{progress}");

    let address = first_line.trim_start_matches("address:").trim();
    let (task, number) = address.rsplit_once('.').unwrap();
    let until = |address: &str| on_any_threads(&[pipeline, &format!("--apply-until={address}")], &input).1;
    assert!(until(&format!("{task}.{}", number.parse::<u32>().unwrap() - 1)).contains("arith.subi"));
    let replayed = until(address);
    assert!(!replayed.contains("arith.subi"));
    assert_eq!(replayed.matches("arith.addi").count(), 500 - 318);
}

#[test]
fn an_address_that_no_action_has_gives_a_warning() {
    let input = functions(2, 0);
    let answer = opt(&[SIMPLIFY, "--bisect=grep -q addi {}"], &input).1;
    let found = answer.lines().next().unwrap().trim_start_matches("address:").trim();
    let until = |address: &str, input| opt(&[SIMPLIFY, &format!("--apply-until={address}")], input);
    assert_eq!(until(found, &input).2, "");
    for address in [&format!("{found}.999"), "999"] {
        let (code, _, stderr) = until(address, &input);
        let warning = format!("warning: --apply-until: no action has the address {address};");
        assert!(code == 0 && stderr.contains(&warning), "{stderr}");
    }
    assert!(!until("999", INVALID).2.contains("warning"));
}

#[test]
fn a_command_that_never_changes_its_mind_is_an_error() {
    for (command, message) in
        [("--bisect=false {}", "fails even with no change"), ("--bisect=true {}", "passes with all changes")]
    {
        let (code, stdout, stderr) = opt(&[SIMPLIFY, command], &functions(2, 0));
        assert!(code == 1 && stdout.is_empty() && stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_pass_that_breaks_the_ir_outside_any_rewrite_is_the_culprit() {
    let (code, answer, _) = on_any_threads(&["--cse", "--corrupt", "--bisect=true {}"], &functions(MANY, 70));
    assert!(
        code == 0 && answer.contains("pass:     corrupt\n") && answer.contains("function: @f70\n"),
        "{answer}"
    );
}

#[test]
fn the_path_is_quoted_and_the_output_file_is_left_alone() {
    let folder = folder_with(&[("in.mlir", &functions(1, 0)), ("out.mlir", "old")]);
    let temporary = folder.path().join("it's $HOME");
    fs::create_dir(&temporary).unwrap();
    let mut command =
        isopass_opt(folder.path(), &["in.mlir", SIMPLIFY, "--bisect=grep -q addi {}", "-o=out.mlir"]);
    let answer = String::from_utf8(command.env("TMPDIR", &temporary).output().unwrap().stdout).unwrap();
    assert!(answer.contains("fold:     arith.addi\n"), "{answer}");
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
}

#[test]
fn a_change_after_a_failed_alternative_is_named_with_its_script_line() {
    let script = r#"module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.alternatives %f : !transform.any_op { ^bb0(%scope: !transform.any_op):
    transform.match.operation_name %scope ["no.such"] : !transform.any_op
  }, { ^bb0(%scope: !transform.any_op):
    transform.annotate %scope "fine" : !transform.any_op
    transform.annotate %scope "wrong" : !transform.any_op
  }
  transform.yield
}}"#;
    let flags = ["--transform-interpreter", "--bisect=! grep -q 'func.*wrong' {}"];
    let (code, answer, _) = on_any_threads(&flags, &(functions(1, 0) + script));
    assert!(code == 0 && answer.contains(&format!("script:   <stdin>:{}:5\n", LINES + 8)), "{answer}");
    assert!(answer.lines().any(|line| line.starts_with('+') && line.contains("{fine, wrong}")), "{answer}");
}

/// What a compiler's back end would say: it takes only lowered IR.
const LOWERED_AND: &str = "--bisect=! grep -q 'return %' {} &&";

#[test]
fn a_lowering_that_the_command_needs_runs_in_every_trial() {
    let (input, command) = (functions(3, 1), format!("{LOWERED_AND} grep -q arith.subi {{}}"));
    for pipeline in [
        "func.func(cse,miscompile),lower,emit",
        "func.func(lower,cse,miscompile),emit",
        "lower,func.func(miscompile,emit)",
    ] {
        let pipeline = format!("--pass-pipeline=builtin.module({pipeline})");
        let (code, answer, _) = on_any_threads(&[&pipeline, &command], &input);
        assert!(code == 0 && answer.contains("pattern:  DropSubtrahend\n"), "{pipeline}: {answer}");
        assert!(answer.contains("function: @f1\n") && answer.contains("kept:     lower,emit\n"), "{answer}");

        let address = answer.lines().next().unwrap().trim_start_matches("address:").trim();
        let replayed =
            opt(&[&pipeline, &format!("--apply-until={address}"), "--always-run=lower,emit"], &input).1;
        assert!(replayed.matches("{lowered}").count() == 3 && !replayed.contains("arith.subi"), "{replayed}");
    }
}

#[test]
fn a_half_lowered_trial_does_not_take_the_blame_from_a_later_pass() {
    // This command takes IR that is lowered or not, but no mixture.
    let command =
        "--bisect=! { grep -q lowered {} && grep -q 'return %' {}; } && test $(grep -c xori {}) = 6";
    let (code, answer, _) = on_any_threads(&["--lower", "--cse", command], &functions(3, 1));
    assert!(
        code == 0 && answer.contains("pass:     cse\n") && answer.contains("function: @f0\n"),
        "{answer}"
    );
}

#[test]
fn an_optional_pass_that_the_command_needs_is_kept_too() {
    let command = "--bisect=test $(grep -c xori {}) = 3 && grep -q addi {}";
    let (code, answer, _) = on_any_threads(&["--cse", "--canonicalize", command], &functions(3, 1));
    assert!(
        code == 0 && answer.contains("fold:     arith.addi\n") && answer.contains("kept:     cse\n"),
        "{answer}"
    );
}

#[test]
fn a_faulty_pass_that_cannot_run_in_part_is_named_as_a_whole() {
    let pipeline = "--pass-pipeline=builtin.module(cse,func.func(lower))";
    let (code, answer, _) = on_any_threads(&[pipeline, "--bisect=! grep -q lowered {}"], &functions(1, 0));
    assert!(code == 0 && answer.starts_with("pass:     lower\nchanges:  2, which only"), "{answer}");
    assert!(answer.contains("\n+    return {lowered}"), "{answer}");
}

#[test]
fn no_pass_is_blamed_if_no_trial_is_good() {
    let command = format!("{LOWERED_AND} ! grep -q lowered {{}}");
    let (code, answer, errors) = opt(&["--cse", "--lower", &command], &functions(1, 0));
    assert!(
        code == 1 && answer.is_empty() && errors.contains("in a pass that the command needs"),
        "{errors}"
    );
}

#[test]
#[ignore = "needs mlir-opt"]
fn delegated_lowerings_run_in_every_trial() {
    let input = "func.func @f(%m: memref<i32>) -> i32 {
  %a = memref.load %m[] : memref<i32>
  %b = memref.load %m[] : memref<i32>
  %difference = arith.subi %a, %b : i32
  return %difference : i32
}";
    let command = "--bisect=grep -q spirv {} && test $(grep -c memref.load {}) = 2";
    let flags =
        ["--delegate-to=mlir-opt-22", "--allow-unregistered-dialect", "--cse", "--convert-arith-to-spirv"];
    let (code, answer, errors) = opt(&[&flags[..], &[command]].concat(), input);
    assert!(code == 0 && answer.contains("pass:     cse\n"), "{answer}{errors}");
    assert!(answer.contains("kept:     convert-arith-to-spirv\n"), "{answer}");
}
