//! The prompt under a script, and `--explain`.

use super::*;

fn debug(args: &[&str], script: &str, input: &str) -> (u8, String, String) {
    let folder = folder_with(&[("script", script)]);
    let flag = format!("--debug-script={}", folder.path().join("script").display());
    on_any_threads(&[args, &[&flag]].concat(), input)
}

#[test]
fn steps_go_into_a_pass_and_out_of_it() {
    let script = "\u{feff}step\r\n# A comment\r\nprint\r\nnext\r\ndiff\r\nfinish\r\nbt\r\n";
    let (code, output, dialogue) = debug(&[SIMPLIFY, "--break=address:4.0.1.0"], script, &functions(2, 0));
    assert_eq!((code, output), (0, opt(&[SIMPLIFY], &functions(2, 0)).1));
    let stops: Vec<_> = dialogue.lines().filter_map(|line| line.strip_prefix("Stopped ")).collect();
    assert_eq!(
        stops,
        [
            "before `pass-execution` cse on 'func.func' @f1 at <stdin>:10:1",
            "before `cse` on 'arith.xori' @f1 at <stdin>:14:8",
            "after `cse` on 'arith.xori' @f1 at <stdin>:14:8",
            "after `pass-execution` cse on 'func.func' @f1 at <stdin>:10:1",
        ]
    );
    for part in [
        "(isopass) print\n%2 = arith.xori %0, %arg1 : i32\n",
        "\n-  %3 = arith.andi %1, %2 : i32\n+  %3 = arith.andi %1, %1 : i32\n",
        "(isopass) bt\nActionActiveStack depth 2\n",
    ] {
        assert!(dialogue.contains(part), "{dialogue}");
    }
}

#[test]
fn skip_leaves_one_action_out_and_a_deleted_breakpoint_stops_no_more() {
    let script =
        "break tag:cse\ncontinue\ndisable 1\nenable 1\nskip\ndelete 1\ndelete 1\nnonsense\ncontinue\nquit";
    let (code, output, dialogue) = debug(&[SIMPLIFY], script, &functions(MANY, 0));
    assert_eq!((code, output.matches("arith.xori").count()), (0, MANY + 1));
    assert!(
        dialogue.contains("no breakpoint '1'") && dialogue.contains("no command 'nonsense'"),
        "{dialogue}"
    );
}

#[test]
fn a_watchpoint_stops_after_each_action_that_edits_its_op() {
    let script = "watch\ndelete 1\ncontinue\ncontinue\nquit";
    let (code, output, dialogue) = debug(&[SIMPLIFY, "--break=<stdin>:14:8"], script, &functions(2, 0));
    assert_eq!((code, &*output), (1, ""));
    let edits: Vec<_> = dialogue.lines().filter(|line| line.contains("' was ")).collect();
    assert_eq!(
        edits,
        ["  'arith.xori' was replaced by %1 = arith.xori %0, %arg1 : i32", "  'arith.xori' was erased"]
    );
}

#[test]
fn explain_tells_what_each_action_made_of_a_line() {
    let flag = format!("--explain=<stdin>:{}", 100 * LINES + 6);
    let (_, _, history) = on_any_threads(&["--cse", "--canonicalize", &flag], &functions(MANY, 0));
    let lines = history.lines().map(|line| line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            "Ops from <stdin>:906:",
            "  @f100: %3 = arith.andi %1, %2 : i32",
            " `cse` on 'arith.xori' @f100 at <stdin>:905:8, in cse",
            "  'arith.andi' was changed: %3 = arith.andi %1, %1 : i32",
            " `fold` arith.andi on 'arith.andi' @f100 at <stdin>:906:8, in canonicalize",
            "  'arith.andi' was replaced by %0 = arith.xori %arg0, %arg1 : i32",
            "  'arith.andi' was erased",
            "Left in the end:",
            "  (none)",
        ]
    );
}

#[test]
fn a_symbol_stops_the_run_at_its_passes_and_not_at_its_parsing() {
    let script = "print function\nstep\nprint parent\ndelete\ncontinue";
    let (code, _, dialogue) =
        debug(&[SIMPLIFY, "--break=symbol:f1", "--break=pass:cs"], script, &functions(2, 0));
    assert!(code == 0 && dialogue.starts_with("warning: there is no pass 'cs'"), "{dialogue}");
    assert!(dialogue.contains("\nStopped before `pipeline`") && !dialogue.contains("error"), "{dialogue}");
    assert!(
        dialogue.contains("func.func @f1(") && dialogue.contains("parent\nbuiltin.module {"),
        "{dialogue}"
    );
}

#[test]
fn a_script_means_the_same_with_any_line_ends() {
    let dialogue = |line_end| {
        let script = ["# First a comment", "break pass:cse", "continue", "skip", ""].join(line_end);
        let folder = folder_with(&[("script", &script)]);
        opt(
            &["--cse", &format!("--debug-script={}", folder.path().join("script").display())],
            &functions(1, 0),
        )
    };
    let expected = dialogue("\n");
    assert_eq!(expected.1.matches("arith.xori").count(), 2, "cse is skipped");
    assert_eq!([dialogue("\r"), dialogue("\r\n")], [expected.clone(), expected]);
}
