//! The flags that watch and steer a run.

#[cfg(unix)]
mod bisection;
mod dumps;
mod prompt;
#[cfg(unix)]
mod reduction;
mod reports;
mod reproducers;
#[cfg(target_os = "linux")]
mod signals;
mod tags;
#[cfg(target_os = "linux")]
mod terminal;

use isopass::ir::{Attr, Body, Op, Pattern, WalkOrder, ensure};
use isopass::passes::{GreedyConfig, PatternSet, apply_greedily};
use isopass::runtime::{Rewrite, Tag};

use super::*;

const SIMPLIFY: &str = "--pass-pipeline=builtin.module(func.func(cse,canonicalize))";

/// Functions `@f0`, `@f1` and so on, of `LINES` lines each. The one numbered `odd` subtracts where others multiply.
fn functions(count: usize, odd: usize) -> String {
    let function = |index| {
        let op = if index == odd { "subi" } else { "muli" };
        format!(
            "func.func @f{index}(%a: i32, %b: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %same = arith.addi %a, %zero : i32
  %x = arith.xori %same, %b : i32
  %y = arith.xori %same, %b : i32
  %z = arith.andi %x, %y : i32
  %r = arith.{op} %z, %b : i32
  return %r : i32
}}\n"
        )
    };
    (0..count).map(function).collect()
}

const LINES: usize = 9;
/// Enough functions for a fan-out to use threads.
const MANY: usize = 160;

fn subtraction(body: &Body) -> Option<Op> {
    body.walk(body.root(), WalkOrder::Pre).find(|&op| body.op_name(op) == "arith.subi")
}

fn returns(body: &Body) -> Vec<Op> {
    body.walk(body.root(), WalkOrder::Pre).filter(|&op| body.op_name(op) == "func.return").collect()
}

/// Marks each return, and fails if it was kept from that.
fn lower(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    static MARK: Rewrite = Rewrite::new(Tag::new("mark"), "mark");
    for op in returns(cx.body()) {
        cx.rewrite(&MARK, op, |body| body.set_attr(op, "lowered", Some(Attr::UNIT)));
    }
    emit(cx)
}

fn emit(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    let unlowered = returns(cx.body()).into_iter().find(|&op| cx.body().attr(op, "lowered").is_none());
    unlowered.map_or(Ok(()), |op| Err(cx.body().op_error(op, "is not lowered").into()))
}

/// The built-in passes, and some that go wrong in a function that subtracts.
fn faulty_tool() -> Tool {
    let mut passes = isopass::pass_registry();
    passes.register(PassDef::new("miscompile", "", |setup| {
        let wrong = Pattern::new("DropSubtrahend", |rewriter, op| {
            ensure(rewriter.op_name(op) == "arith.subi", "it does not subtract")?;
            let minuend = rewriter.operand(op, 0);
            rewriter.replace_op(op, &[minuend]);
            Ok(())
        });
        let patterns = PatternSet::new(setup.ctx(), [wrong]);
        Ok(move |cx: &mut PassCx<'_>| {
            let (task, body) = cx.split();
            apply_greedily(task, body, body.root(), &patterns, &GreedyConfig::default()).map(drop)
        })
    }));
    // Stand-ins for a lowering, and for a pass that needs all of it.
    passes.register(PassDef::from_fn("lower", "", lower).body_local());
    passes.register(PassDef::from_fn("emit", "", emit).body_local());
    let mut on_subtraction = |name, act: fn(&mut PassCx<'_>, Op) -> Result<(), Failure>| {
        let run = move |cx: &mut PassCx<'_>| subtraction(cx.body()).map_or(Ok(()), |op| act(cx, op));
        passes.register(PassDef::from_fn(name, "", run).body_local());
    };
    on_subtraction("fail", |cx, op| {
        cx.body_mut().set_attr(op, "touched", None);
        Err(cx.body().op_error(op, "is refused").into())
    });
    on_subtraction("panic", |_, _| panic!("no subtraction"));
    on_subtraction("corrupt", |cx, op| {
        let own = cx.body().result(op, 0);
        cx.body_mut().set_operand(op, 0, own);
        Ok(())
    });
    on_subtraction("hang", |cx, _| {
        loop {
            cx.split().0.check_cancelled()?;
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    });
    Tool::with_parts("opt", isopass::context(), passes)
}

fn opt(args: &[&str], input: &str) -> (u8, String, String) {
    run_tool(&faulty_tool(), args, input)
}

/// What `opt` gives on one thread, which must be what it gives on four.
#[track_caller]
fn on_any_threads(args: &[&str], input: &str) -> (u8, String, String) {
    let [one, four] = ["--threads=1", "--threads=4"].map(|threads| opt(&[args, &[threads]].concat(), input));
    assert_eq!(one, four);
    one
}

fn mlir_opt(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("mlir-opt-22");
    command.current_dir(folder).args(args).arg("--mlir-disable-threading");
    command
}

#[test]
fn malformed_flags_say_what_is_wrong() {
    for (flag, message) in [
        ("--mlir-debug-counter=fold=1", "write TAG-skip=NUMBER or TAG-count=NUMBER"),
        ("--mlir-debug-counter=fold-skip=x", "'fold-skip=x' does not set a debug counter"),
        ("--log-mlir-actions-filter=a.mlir:1,a.mlir:x", "'a.mlir:x' is not a breakpoint"),
        ("--mlir-print-ir-after=csee", "did you mean 'cse'?"),
        ("--mlir-timin", "did you mean 'mlir-timing'"),
        ("--bisect=true", "needs {}"),
        ("--reduce=true", "needs {}"),
        ("--always-run=cse", "--apply-until"),
        ("--apply-until=1.x", "is not an action address"),
        ("--explain=a.mlir", "expected FILE:LINE"),
        ("--time-limit=0", "above 0"),
        ("--debug-script=no/such/file", "cannot read 'no/such/file'"),
        ("--debug", "give --debug-script=FILE"),
        ("--mlir-pass-pipeline-local-reproducer", "needs a file"),
        ("--mlir-generate-reproducer=no/such/folder.mlir", "cannot write 'no/such/folder.mlir'"),
    ] {
        let (code, stdout, stderr) = opt(&[flag], VALID);
        assert!(code == 1 && stdout.is_empty() && stderr.contains(message), "{flag}: {stderr}");
    }
}

#[test]
fn completions_and_help_have_every_flag() {
    for shell in ["bash", "zsh", "fish"] {
        let script = opt(&[&format!("--completions={shell}")], "").1;
        assert!(
            ["miscompile", "bisect", "pass-pipeline"].iter().all(|flag| script.contains(flag)),
            "{shell}"
        );
    }
    assert!(["-h", "--help"].iter().all(|flag| opt(&[flag], "").1.contains("--time-limit")));
}

#[test]
fn the_time_limit_names_the_pass_and_the_function_that_hang() {
    let (code, stdout, stderr) = opt(&["--hang", "--time-limit=2"], &functions(2, 1));
    assert_eq!((code, &*stdout), (1, ""));
    assert!(stderr.contains("#  0: `pass-execution` hang on 'func.func' @f1 at <stdin>:10:1\n"), "{stderr}");
    assert_eq!(opt(&["--time-limit=1000"], VALID), (0, PRINTED.into(), String::new()));
}

#[test]
fn the_time_limit_ends_the_process_with_a_whole_trace() {
    let folder = folder_with(&[("out.mlir", "old")]);
    let mut command =
        isopass_opt(folder.path(), &["--time-limit=1", "--profile-actions-to=t.json", "-o=out.mlir"]);
    let (never_written, _writer) = std::io::pipe().unwrap();
    let report =
        "isopass-opt: error: the run passed its time limit of 1 seconds\nthread main:\n#  0: `read`\n";
    assert_eq!(status(command.stdin(never_written)), (Some(1), report.into()));
    assert_eq!(trace_spans(&folder.path().join("t.json"))[0]["args"]["unfinished"], true);
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
}

#[test]
fn a_list_option_that_is_given_twice_keeps_both_values() {
    let input = "func.func @a() { return } func.func @b() { return } func.func @c() { return }";
    let as_flags = ["--symbol-privatize=exclude=a exclude=b", "--symbol-dce"];
    let as_pipeline = ["--pass-pipeline=builtin.module(symbol-privatize{exclude=a exclude=b},symbol-dce)"];
    for args in [&as_flags[..], &as_pipeline] {
        let output = opt(args, input).1;
        assert_eq!(["@a(", "@b(", "@c("].map(|name| output.contains(name)), [true, true, false]);
    }
}
