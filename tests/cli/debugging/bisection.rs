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
    // There are between 2048 and 4096 changes.
    assert!((13..=14).contains(&progress.matches(" changes: ").count()), "{progress}");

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
