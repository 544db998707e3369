//! `--delegate-to`.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

use super::{folder_with, isopass_opt, status, trace_spans};

const SUM: &str = include_str!("../../examples/sum.mlir");
const MLIR_OPT: &str = "--delegate-to=mlir-opt-22";
const HELP: &str = r"  --level=<int> - An option\n    Passes:\n      --aa - A pass\n      --bb - A pass\n";
const TOSA: &str = r#"func.func private @twice(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tosa.add %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @f(%a: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %dead = tosa.abs %a : (tensor<4xf32>) -> tensor<4xf32>
  %same = tosa.cast %a : (tensor<4xf32>) -> tensor<4xf32>
  %0 = call @twice(%same) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @twice(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}"#;
const GENERIC_TOSA: &str = r#"func.func @f(%a: tensor<4xf32>) {
  %dead = "tosa.abs"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return
}"#;
const LOOSE: &str = "--allow-unregistered-dialect";
const LOWERING: [&str; 5] =
    ["--canonicalize", "--convert-scf-to-cf", "--cse", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// A folder whose `tool` notes its arguments, copies its input to its output and then runs `script`.
fn with_tool(script: &str) -> TempDir {
    let tool = format!(
        "#!/bin/sh\ncase \"$*\" in *--help-hidden) printf '{HELP}'; exit;; esac\n\
         echo \"$*\" >> calls\ncat \"$1\" > \"$3\"\n{script}\n"
    );
    let folder = folder_with(&[("in.mlir", SUM), ("tool.txt", &tool)]);
    // A file that this process has open for writing could not be run while another test forks.
    Command::new("cp").current_dir(&folder).args(["tool.txt", "tool"]).status().unwrap();
    fs::set_permissions(folder.path().join("tool"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

fn run(folder: &TempDir, args: &[&str]) -> (Option<i32>, String) {
    let mut command = isopass_opt(folder.path(), &["in.mlir", "-o", "out.mlir"]);
    status(command.args(args).env("TMPDIR", folder.path()))
}

/// The arguments of each process.
fn commands(folder: &TempDir) -> Vec<String> {
    fs::read_to_string(folder.path().join("calls")).unwrap_or_default().lines().map(Into::into).collect()
}

/// The pass flags of each process.
fn calls(folder: &TempDir) -> Vec<String> {
    commands(folder)
        .iter()
        .map(|line| line.split_once("--dump-pass-pipeline").unwrap().1.trim().into())
        .collect()
}

fn set_input(folder: &TempDir, input: impl AsRef<[u8]>) {
    fs::write(folder.path().join("in.mlir"), input).unwrap();
}

fn output(folder: &TempDir) -> Vec<u8> {
    fs::read(folder.path().join("out.mlir")).unwrap()
}

fn mlir_opt(path: &Path, args: &[&str]) -> String {
    let output = Command::new("mlir-opt-22").arg(path).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_unknown_pass_suggests_names_and_the_flag() {
    for flag in ["--canonicalise", "--pass-pipeline=builtin.module(canonicalise)"] {
        let (code, errors) = run(&with_tool(""), &[flag]);
        assert!(
            code == Some(1) && errors.contains("'canonicalize'") && errors.contains("--delegate-to"),
            "{errors}"
        );
    }
}

#[test]
fn adjacent_passes_share_a_process_and_meet_no_shell() {
    let folder = with_tool("");
    let (code, errors) = run(&folder, &["--delegate-to=./tool", "--aa=x=$(id);y", "--bb", "--cse", "--cc"]);
    assert_eq!((code, &*errors), (Some(0), ""));
    assert_eq!(calls(&folder), ["--aa=x=$(id);y --bb", "--cc"]);
}

#[test]
fn nested_passes_are_lifted_to_the_whole_module() {
    let folder = with_tool("");
    let pipeline = "--pass-pipeline=builtin.module(func.func(cse,aa{n=1}),bb,my.func(cse),func.func(cse))";
    assert_eq!(run(&folder, &["--delegate-to=./tool", pipeline]).0, Some(0));
    assert_eq!(calls(&folder), ["--pass-pipeline=builtin.module(func.func(aa{n=1}),bb,my.func(cse))"]);
}

#[test]
fn passes_on_unknown_ops_are_one_process_on_the_users_file() {
    for input in [TOSA.as_bytes(), GENERIC_TOSA.as_bytes(), b"ML\xEFR\x00\xFF"] {
        let folder = with_tool("");
        set_input(&folder, input);
        let args = ["--delegate-to=./tool", LOOSE, "--canonicalize=top-down=0", "--aa", "--cse"];
        assert_eq!(run(&folder, &args), (Some(0), String::new()));
        assert_eq!(calls(&folder), ["--canonicalize=top-down=0 --aa --cse"]);
        assert!(commands(&folder)[0].starts_with("in.mlir "));
        assert_eq!(output(&folder), input);
    }
}

#[test]
fn only_the_ops_in_a_passs_scope_count_and_the_trace_says_why() {
    let folder = with_tool("");
    set_input(&folder, format!("{SUM}\n\"my.global\"() : () -> ()"));
    let pipeline = "--pass-pipeline=builtin.module(func.func(cse),canonicalize)";
    assert_eq!(
        run(&folder, &["--delegate-to=./tool", LOOSE, pipeline, "--profile-actions-to=t.json"]).0,
        Some(0)
    );
    assert_eq!(calls(&folder), ["--pass-pipeline=builtin.module(canonicalize)"]);
    let spans = trace_spans(&folder.path().join("t.json"));
    let placements = spans.iter().filter(|span| span["cat"] == "placement");
    let fields = placements.map(|it| [&it["name"], &it["args"]["ran_in"], &it["args"]["why"]]);
    assert_eq!(
        fields.collect::<Vec<_>>(),
        [
            ["cse", "isopass-opt", "every op in its scope is known"],
            ["canonicalize", "./tool", "'my.global' has no definition here"]
        ]
    );
}

#[test]
fn the_program_gets_what_cannot_run_here_and_no_more() {
    for (flags, expected) in [
        (&["--cse"][..], &[][..]),
        (&["--cse", "--delegate-all"], &["--cse"]),
        (&["--inline=default-pipeline=aa"], &["--inline=default-pipeline=aa"]),
        (&["--cse", "--convert-to-llvm=dynamic"], &["--convert-to-llvm=dynamic"]),
        (&["--canonicalize=region-simplify=theirs"], &["--canonicalize=region-simplify=theirs"]),
        (&["--cse", "--emit-bytecode"], &[]),
    ] {
        let folder = with_tool("");
        assert_eq!(run(&folder, &[&["--delegate-to=./tool"], flags].concat()), (Some(0), String::new()));
        assert_eq!(calls(&folder), expected, "{flags:?}");
    }
}

#[test]
fn a_module_with_weights_goes_to_the_program_as_bytecode() {
    let folder = with_tool("head -c 2 \"$1\" > start");
    let constant =
        "%w = arith.constant dense_resource<w> : tensor<?xi8>".replace('?', &(1 << 20).to_string());
    let blob = format!(
        "{{-# dialect_resources: {{ builtin: {{ w: \"0x01000000{}\" }} }} #-}}",
        "2A".repeat(1 << 20)
    );
    set_input(&folder, format!("{constant}\n{blob}"));
    assert_eq!(
        run(&folder, &["--delegate-to=./tool", "--symbol-dce", "--aa", "--symbol-dce"]),
        (Some(0), String::new())
    );
    assert_eq!(fs::read(folder.path().join("start")).unwrap(), b"ML");
    assert!(String::from_utf8(output(&folder)).unwrap().contains(&"2A".repeat(1 << 20)));
}

#[test]
fn a_pass_that_the_program_lacks_runs_here() {
    let folder = with_tool(r#"case "$*" in *--strip-debuginfo*) echo no strip-debuginfo >&2; exit 1;; esac"#);
    set_input(&folder, GENERIC_TOSA);
    let args = ["--delegate-to=./tool", LOOSE, "--strip-debuginfo", "--mlir-print-debuginfo"];
    assert_eq!(run(&folder, &args), (Some(0), String::new()));
    // The second process only prints.
    assert_eq!(calls(&folder), ["--strip-debuginfo", ""]);
    let printed = String::from_utf8(output(&folder)).unwrap();
    assert!(printed.contains("loc(unknown)") && !printed.contains("in.mlir"), "{printed}");
}

#[test]
fn an_option_that_neither_program_has_is_named() {
    let folder = with_tool(r#"case "$*" in *--strip-debuginfo*) echo no strip-debuginfo >&2; exit 1;; esac"#);
    let (code, errors) = run(&folder, &["--delegate-to=./tool", "--strip-debuginfo=deep"]);
    assert!(code == Some(1) && errors.contains("has no option 'deep'"), "{errors}");
}

#[test]
fn setup_flags_reach_each_process_and_output_flags_the_last() {
    let passes = [&["--aa", "--cse", "--bb"][..], &["--pass-pipeline=builtin.module(aa,cse,bb)"]];
    for passes in passes {
        let folder = with_tool("");
        let flags = ["--irdl-file", "d.irdl", "--emit-bytecode", "--level=3", "--load-dialect-plugin=p.so"];
        assert_eq!(
            run(&folder, &[&["--delegate-to=./tool"], passes, &flags].concat()),
            (Some(0), String::new())
        );
        let having = |flag| commands(&folder).iter().map(|it| it.matches(flag).count()).collect::<Vec<_>>();
        for flag in ["--irdl-file=d.irdl", "--level=3", "--load-dialect-plugin=p.so"] {
            assert_eq!(having(flag), [1, 1], "{flag}");
        }
        assert_eq!(having("--emit-bytecode"), [0, 1]);
    }
    let (code, errors) = run(&with_tool(""), &["--delegate-to=./tool", "--aa", "-p", "builtin.module(cse)"]);
    assert!(code == Some(1) && errors.contains("--aa is no option of ./tool"), "{errors}");
}

#[test]
fn a_program_that_fails_leaves_the_old_output() {
    for script in ["exit 1", "rm \"$3\"; exit 1", "rm \"$3\""] {
        let folder = with_tool(script);
        fs::write(folder.path().join("out.mlir"), "old").unwrap();
        assert_eq!(run(&folder, &["--delegate-to=./tool", "--aa"]).0, Some(1));
        assert_eq!(output(&folder), b"old");
    }
}

#[test]
fn passes_on_upstream_ops_that_pass_through_warn_once() {
    let folder = with_tool("");
    set_input(&folder, format!("{GENERIC_TOSA}\n// -----\n{GENERIC_TOSA}"));
    let (code, errors) = run(&folder, &[LOOSE, "--split-input-file", "--cse", "--canonicalize"]);
    assert!(code == Some(0) && errors.lines().count() == 1, "{errors}");
    assert!(errors.contains("warning: 'tosa.abs'") && errors.contains("--delegate-to"), "{errors}");
    assert_eq!(run(&folder, &[LOOSE, "--split-input-file"]), (Some(0), String::new()));
    set_input(&folder, GENERIC_TOSA.replace("tosa", "mine"));
    assert_eq!(run(&folder, &[LOOSE, "--cse"]), (Some(0), String::new()));
}

#[test]
#[ignore = "needs mlir-opt"]
fn foreign_input_in_any_form_gives_mlir_opts_bytes() {
    let folder = folder_with(&[("in.mlir", TOSA)]);
    let peer =
        |args: &[&str]| Command::new("mlir-opt-22").current_dir(&folder).args(args).output().unwrap().stdout;
    let forms = [&[][..], &["--mlir-print-op-generic"], &["--emit-bytecode"]];
    for input in forms.map(|form| peer(&[&["in.mlir"], form].concat())) {
        set_input(&folder, input);
        let flags = [&[][..], &["--mlir-print-debuginfo"], &["--emit-bytecode"]];
        for (flags, ours) in
            flags.into_iter().map(|it| (it, &[][..])).chain([(&[][..], &["--mlir-timing"][..])])
        {
            let args = [&["--inline", "--canonicalize", "--cse"], flags].concat();
            assert_eq!(run(&folder, &[&args[..], &[MLIR_OPT], ours].concat()).0, Some(0));
            assert_eq!(output(&folder), peer(&[&["in.mlir"], &args[..]].concat()), "{flags:?} {ours:?}");
        }
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn parts_keep_their_lines_and_a_failed_one_stops_no_other() {
    let folder = folder_with(&[("in.mlir", &format!("{SUM}\n// -----\noops\n// -----\n{TOSA}"))]);
    let args = ["in.mlir", "--split-input-file", "--canonicalize"];
    let expected = Command::new("mlir-opt-22").current_dir(&folder).args(args).output().unwrap();
    let place = format!("in.mlir:{}:1: error", SUM.split('\n').count() + 2);
    // With timing, each part is taken by itself.
    for extra in [&[MLIR_OPT][..], &[MLIR_OPT, "--mlir-timing"]] {
        let ours = isopass_opt(folder.path(), &args).args(extra).output().unwrap();
        assert_eq!((ours.status.code(), &ours.stdout), (Some(1), &expected.stdout), "{extra:?}");
        assert!(String::from_utf8_lossy(&ours.stderr).contains(&place), "{ours:?}");
    }
}

#[test]
fn printing_the_ir_parts_the_passes() {
    let folder = with_tool("");
    let (code, errors) = run(&folder, &["--delegate-to=./tool", "--aa", "--bb", "--mlir-print-ir-after=bb"]);
    assert!(code == Some(0) && errors.matches("IR Dump After").count() == 1, "{errors}");
    assert_eq!(calls(&folder), ["--aa", "--bb"]);
}

#[test]
fn bisection_finds_the_delegated_pass() {
    let folder = with_tool(r#"case "$*" in *--bb) sed s/arith.addi/arith.subi/ "$1" > "$3";; esac"#);
    let args =
        ["in.mlir", "--delegate-to=./tool", "--aa", "--bb", "--cc", "--bisect=! grep -q arith.subi {}"];
    let output = isopass_opt(folder.path(), &args).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && said.contains("bb") && !said.contains("`cc`"), "{said}");
}

#[test]
fn a_failure_comes_through_and_a_crash_or_hang_leaves_a_reproducer() {
    for (script, limit, code, message, reproducers) in [
        ("echo 'it broke' >&2; exit 1", "60", 1, "it broke", 0),
        ("exit 7", "60", 7, "exited with status 7", 1),
        ("kill -KILL $$", "60", 137, "killed by signal 9", 1),
        ("exec sleep 600", "2", 1, "--run-reproducer", 1),
    ] {
        let folder = with_tool(script);
        let args = ["--delegate-to=./tool", "--aa", "--profile-actions-to=t.json", "--time-limit", limit];
        let (status, errors) = run(&folder, &args);
        assert!(status == Some(code) && errors.contains(message), "{script}: {errors}");
        assert!(!folder.path().join("out.mlir").exists());
        assert!(trace_spans(&folder.path().join("t.json")).iter().any(|span| span["name"] == "delegate(aa)"));
        let files =
            fs::read_dir(folder.path()).unwrap().filter_map(|it| fs::read_to_string(it.unwrap().path()).ok());
        assert_eq!(
            files.filter(|text| text.contains(r#"pipeline: "builtin.module(aa)""#)).count(),
            reproducers
        );
    }
}

#[test]
fn stopping_a_wrapper_stops_what_it_has_started() {
    // The pipe has a writer for as long as the wrapper's child lives.
    let folder = with_tool("(echo started; exec sleep 60) > pipe &\nwait");
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let (sender, closed) = mpsc::channel();
    thread::spawn(move || sender.send(fs::read_to_string(pipe).unwrap()));
    let (code, errors) = run(&folder, &["--delegate-to=./tool", "--aa", "--time-limit=2"]);
    assert!(code == Some(1) && errors.contains("was stopped"), "{errors}");
    assert_eq!(closed.recv_timeout(Duration::from_secs(30)).as_deref(), Ok("started\n"));
}

#[test]
fn a_missing_program_is_named() {
    let (code, errors) = run(&with_tool(""), &["--delegate-to=./absent", "--aa"]);
    assert!(code == Some(1) && errors.contains("./absent") && errors.contains("cannot be run"), "{errors}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn a_mixed_pipeline_gives_mlir_opts_result_and_traces_every_pass() {
    let folder = folder_with(&[("in.mlir", SUM)]);
    let (code, errors) = run(&folder, &[&LOWERING[..], &[MLIR_OPT, "--profile-actions-to=t.json"]].concat());
    assert_eq!((code, &*errors), (Some(0), ""));
    let path = |name| folder.path().join(name);
    assert_eq!(mlir_opt(&path("out.mlir"), &[]), mlir_opt(&path("in.mlir"), &LOWERING));
    let spans = trace_spans(&path("t.json"));
    for pass in LOWERING {
        assert!(
            spans.iter().any(|span| span["cat"] == "pass-execution" && span["name"] == pass[2..]),
            "{pass}"
        );
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn resources_and_locations_survive_a_pass_that_the_program_nests() {
    let input = r#"func.func @f() -> tensor<1xi32> {
          %0 = arith.constant dense_resource<blob> : tensor<1xi32> loc("origin":3:4)
          return %0 : tensor<1xi32>
        }
        {-# dialect_resources: { builtin: { blob: "0x040000002A000000" } } #-}"#;
    let folder = folder_with(&[("in.mlir", input)]);
    let (code, errors) =
        run(&folder, &[MLIR_OPT, "--affine-loop-tile=tile-size=4", "--mlir-print-debuginfo"]);
    assert_eq!((code, &*errors), (Some(0), ""));
    let printed = fs::read_to_string(folder.path().join("out.mlir")).unwrap();
    assert!(printed.contains("0x040000002A000000") && printed.contains(r#""origin":3:4"#), "{printed}");
}

#[test]
#[ignore = "needs mlir-opt, its headers and a C++ compiler"]
fn delegated_passes_have_functions_op_counts_and_patterns() {
    // `tosa.select` has patterns to try.
    let select =
        "%kept = tosa.select %c, %a, %1 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>";
    let input = TOSA
        .replace("@f(", "@f(%c: tensor<4xi1>, ")
        .replace("return %0, %1", &format!("{select}\nreturn %0, %kept"));
    let folder = folder_with(&[("in.mlir", &input)]);
    let pipeline = "--pass-pipeline=builtin.module(func.func(canonicalize))";
    assert_eq!(run(&folder, &[MLIR_OPT, pipeline, "--profile-actions-to=t.json"]), (Some(0), String::new()));
    let spans = trace_spans(&folder.path().join("t.json"));
    let on_f = spans.iter().find(|span| span["name"] == "canonicalize" && span["args"]["symbol"] == "f");
    let args = &on_f.unwrap_or_else(|| panic!("{spans:#?}"))["args"];
    // The dead op and the idle cast go.
    assert_eq!(args["ops_before"].as_u64().unwrap() - args["ops_after"].as_u64().unwrap(), 2);
    assert!(args["rewrites"].as_str().is_some_and(|totals| !totals.is_empty()), "{args}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "a temporary file is left");
}

#[test]
#[ignore = "needs mlir-opt, its headers and a C++ compiler"]
fn bisection_finds_the_pattern_inside_a_delegated_pass() {
    let function = |name: &str, ty: &str| {
        format!(
            "func.func @{name}(%a: {ty}) -> {ty} {{\n  %c = arith.constant 3 : {ty}\n  \
             %0 = arith.addi %a, %c : {ty}\n  %1 = arith.addi %0, %c : {ty}\n  return %1 : {ty}\n}}\n"
        )
    };
    let input = [function("first", "i8"), function("second", "i16"), function("third", "i32")].concat();
    let folder = folder_with(&[("in.mlir", &input)]);
    let args = ["in.mlir", MLIR_OPT, "--delegate-all", "--canonicalize", "--bisect=! grep -q c6_i16 {}"];
    let ended = isopass_opt(folder.path(), &args).output().unwrap();
    let answer = String::from_utf8_lossy(&ended.stdout);
    for expected in ["AddIAddConstant", "function: @second", "location: in.mlir:10:8", "+    %c6_i16"] {
        assert!(ended.status.success() && answer.contains(expected), "{expected}: {ended:?}");
    }
    assert!(!answer.contains("+    %c6_i8") && !answer.contains("c6_i32"), "{answer}");
}
