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
const LOWERING: [&str; 5] =
    ["--canonicalize", "--convert-scf-to-cf", "--cse", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// A folder whose `tool` notes its arguments, copies its input to its output and then runs `script`.
fn with_tool(script: &str) -> TempDir {
    let tool = format!("#!/bin/sh\necho \"$*\" >> calls\ncp \"$1\" \"$3\"\n{script}\n");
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

/// The pass flags of each process.
fn calls(folder: &TempDir) -> Vec<String> {
    let calls = fs::read_to_string(folder.path().join("calls")).unwrap();
    calls.lines().map(|line| line.split_once("--dump-pass-pipeline ").unwrap().1.into()).collect()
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
