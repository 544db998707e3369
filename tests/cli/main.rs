//! `isopass-opt` as a program: its flags, files and signals.

mod bytecode;
mod debugging;
#[cfg(unix)]
mod delegating;
#[cfg(unix)]
mod docs;
mod flags;
#[cfg(target_os = "linux")]
mod keeping_files;
mod llvm_ir;
mod loaded_directives;
mod loaded_traits;
mod loading;
#[cfg(target_os = "linux")]
mod system;

use std::fs;
use std::path::Path;
use std::process::Command;

use isopass::opt::Tool;
use isopass::runtime::{Failure, Message, PassCx, PassDef, PassOption};
use serde_json::Value;

const VALID: &str = "module @m {}";
const PRINTED: &str = "module @m {\n}\n\n";
const INVALID: &str = "module {\n  oops\n}";

/// Runs a tool whose passes are `say` and `fail` on `input`. Gives the exit code, the output and the errors.
fn my_opt(args: &[&str], input: &str) -> (u8, String, String) {
    const WORD: PassOption<String> = PassOption::new("word", "hi", "What to say");
    let mut passes = isopass::runtime::PassRegistry::new();
    let say = PassDef::new("say", "Says a word", |setup| {
        let word = setup.get(&WORD)?;
        Ok(move |cx: &mut PassCx<'_>| {
            cx.emit(Message::Stdout(format!("{word}\n")));
            Ok(())
        })
    });
    passes.register(say.with_option(&WORD));
    passes.register(PassDef::from_fn("fail", "Fails", |cx| {
        Err(Failure::from(cx.body().op_error(cx.anchor(), "failed")))
    }));
    run_tool(&Tool::with_parts("my-opt", isopass::ir::Context::new(), passes), args, input)
}

fn run_tool(tool: &Tool, args: &[&str], input: &str) -> (u8, String, String) {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let code = tool.run(args, &mut input.as_bytes(), &mut stdout, &mut stderr);
    (code, String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

/// The real program, in a folder.
fn isopass_opt(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isopass-opt"));
    command.current_dir(folder).args(args);
    command
}

/// A program that no signal is hidden from. Tests that run in the background or under `nohup` would pass on the signals
/// that they ignore.
#[cfg(target_os = "linux")]
fn with_default_signals(program: &str, folder: &Path) -> Command {
    let mut command = Command::new("env");
    command.current_dir(folder).args(["--default-signal", program]);
    command
}

fn status(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn trace_spans(path: &Path) -> Vec<Value> {
    let events: Vec<Value> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    events.into_iter().filter(|event| event["ph"] == "X").collect()
}

#[test]
fn the_log_shows_the_actions_that_its_filter_names() {
    let folder = folder_with(&[("in.mlir", VALID)]);
    let log = |filter| status(isopass_opt(folder.path(), &["in.mlir", "--cse"]).env("ISOPASS_LOG", filter));
    let (code, passes) = log("isopass::pass-execution=info");
    assert!(code == Some(0) && passes.lines().count() == 1, "{passes}");
    assert!(passes.contains(r#"pass-execution{name="cse" op="builtin.module" symbol="m" loc=in.mlir:1:1}"#));
    assert!(log("debug").1.contains("verify{"));
    assert_eq!(log(""), (Some(0), String::new()));
    let (code, error) = log("isopass=loud");
    assert!(code == Some(1) && error.contains("ISOPASS_LOG is not a filter"), "{error}");
}

#[test]
fn passes_run_in_the_order_of_their_flags_with_one_dash_or_two() {
    let (code, stdout, stderr) =
        my_opt(&["-say=word=one", "-dump-pass-pipeline", "--say", "-threads", "2", "-"], VALID);
    assert_eq!((code, stdout), (0, format!("one\nhi\n{PRINTED}")));
    assert_eq!(
        stderr,
        "Pass Manager with 2 passes:\nbuiltin.module(\n  say{word=one},\n  say{word=hi}\n)\n\n"
    );
}

#[test]
fn bad_command_lines_say_what_is_wrong() {
    for (args, message) in [
        (&["--sai"][..], "there is no pass or flag named 'sai'; did you mean 'say'?"),
        (&["--split-input-files"], "did you mean 'split-input-file'?"),
        (&["--say", "--pass-pipeline=any()"], "--say cannot be given beside --pass-pipeline"),
        (&["--say=words=1"], "pass 'say' has no option 'words'"),
        (&["--threads=0"], "expected a number from 1 to 4096"),
        (&["--profile-detail=most"], "expected passes, rewrites or all"),
        (&["no-such-file.mlir"], "cannot read 'no-such-file.mlir'"),
        (&["-o", "no/such/folder.mlir"], "cannot write 'no/such/folder.mlir'"),
    ] {
        let (code, stdout, stderr) = my_opt(args, VALID);
        assert_eq!((code, &*stdout), (1, ""));
        assert!(stderr.starts_with("my-opt: error: ") && stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_failed_pass_prints_its_error_and_no_ir() {
    let error = "<stdin>:1:1: error: 'builtin.module' op failed\nmodule @m {}\n^\n";
    assert_eq!(my_opt(&["--fail", "--say"], VALID), (1, String::new(), error.into()));
}

#[test]
fn listings_read_no_input() {
    let passes = "Passes:\n  --fail            - Fails\n  --say             - Says a word\n    --word=<string> - What to say [default: hi]\n";
    assert_eq!(my_opt(&["--list-passes"], INVALID), (0, passes.into(), String::new()));
    assert_eq!(my_opt(&["-show-dialects"], INVALID).1, "Available Dialects: builtin\n");
    assert_eq!(my_opt(&["-version"], INVALID).1, format!("my-opt {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_output_is_replaced_only_on_success_and_may_be_the_input() {
    let folder = folder_with(&[("good.mlir", VALID), ("bad.mlir", INVALID)]);
    let (code, stderr) = status(&mut isopass_opt(folder.path(), &["bad.mlir", "-o", "good.mlir"]));
    assert!(
        code == Some(1) && stderr.starts_with("bad.mlir:2:3: error: ") && stderr.contains("\n  oops\n  ^\n"),
        "{stderr}"
    );
    assert_eq!(fs::read_to_string(folder.path().join("good.mlir")).unwrap(), VALID);
    assert_eq!(
        status(&mut isopass_opt(folder.path(), &["good.mlir", "-o=good.mlir"])),
        (Some(0), String::new())
    );
    assert_eq!(fs::read_to_string(folder.path().join("good.mlir")).unwrap(), PRINTED);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_panic_in_a_pass_is_an_error_and_leaves_the_old_output_and_a_whole_trace() {
    let mut passes = isopass::pass_registry();
    passes.register(PassDef::from_fn("crash", "Panics", |_| panic!("broken")));
    let (folder, mut stderr) = (folder_with(&[("out.mlir", "old")]), Vec::new());
    let [output, trace] = ["out.mlir", "t.json"].map(|name| folder.path().join(name));
    let args = [
        "--crash".as_ref(),
        "-o".as_ref(),
        output.as_os_str(),
        "--profile-actions-to".as_ref(),
        trace.as_os_str(),
    ];
    let tool = Tool::with_parts("my-opt", isopass::context(), passes);
    let code = tool.run(args, &mut VALID.as_bytes(), &mut Vec::new(), &mut stderr);
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(code == 1 && stderr.contains("error: panic: broken") && stderr.contains("crash"), "{stderr}");
    assert_eq!(fs::read_to_string(output).unwrap(), "old");
    assert!(trace_spans(&trace).iter().any(|span| span["name"] == "crash" && span["args"]["failed"] == true));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_trace_covers_each_step_and_never_replaces_the_input() {
    let folder = folder_with(&[("in.mlir", VALID), ("t.json", &"a longer trace\n".repeat(10_000))]);
    let (code, summary) = status(&mut isopass_opt(
        folder.path(),
        &["in.mlir", "--profile-actions-to=t.json", "--profile-summary"],
    ));
    assert!(code == Some(0) && summary.contains("parse"), "{summary}");
    let mut steps = trace_spans(&folder.path().join("t.json"));
    steps.retain(|span| span["args"]["parent"].is_null());
    assert_eq!(
        steps.iter().map(|span| &span["cat"]).collect::<Vec<_>>(),
        ["read", "parse", "drop", "verify", "print"]
    );

    assert_eq!(
        status(&mut isopass_opt(folder.path(), &["in.mlir", "--profile-actions-to=t.json.gz"])).0,
        Some(0)
    );
    let zipped = fs::read(folder.path().join("t.json.gz")).unwrap();
    assert!(
        zipped.starts_with(b"\x1f\x8b")
            && isopass::profile::Profile::from_reader(&zipped[..]).unwrap().warnings().is_empty()
    );

    assert_eq!(
        status(&mut isopass_opt(folder.path(), &["in.mlir", "--profile-actions-to=./in.mlir"])).0,
        Some(1)
    );
    assert_eq!(fs::read_to_string(folder.path().join("in.mlir")).unwrap(), VALID);
}

#[test]
fn every_pass_span_has_its_op_counts() {
    let calls = "func.func @f() { call @g() : () -> () return } func.func private @g() { call @f() : () -> () return }";
    let folder = folder_with(&[("in.mlir", calls), ("t.json", &"an older and longer trace".repeat(9999))]);
    let args =
        ["in.mlir", "--inline", "--sccp", "--canonicalize", "--symbol-dce", "--profile-actions-to=t.json"];
    assert_eq!(status(&mut isopass_opt(folder.path(), &args)).0, Some(0));
    let mut passes = trace_spans(&folder.path().join("t.json"));
    passes.retain(|span| span["cat"] == "pass-execution");
    assert!(passes.iter().filter(|span| span["name"] == "inline").count() > 2);
    assert!(passes.iter().all(|span| span["args"]["ops_after"].is_u64()), "{passes:?}");
}
