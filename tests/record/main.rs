//! `isopass-prof record` and `sdk`, and the header for MLIR, on real compilers.

#![cfg(target_os = "linux")]

mod flags;
mod header;
mod process;
mod shim;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// `sum` has a pattern to hit, `twice` a common subexpression, and `clean` nothing to do.
const INPUT: &str = "\
func.func @sum(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}
func.func @twice(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.muli %x, %y : i32
  %b = arith.muli %x, %y : i32
  return %a, %b : i32, i32
}
func.func @clean(%x: i32, %y: i32) -> i32 {
  %a = arith.addi %x, %y : i32
  return %a : i32
}
";
const PIPELINE: &str = "--pass-pipeline=builtin.module(func.func(canonicalize,cse))";

/// A folder that holds `in.mlir`, and in which commands run.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("a földer").tempdir().unwrap());
        scratch.write("in.mlir", INPUT);
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env("ISOPASS_CACHE_DIR", shared_cache());
        command
    }

    fn prof(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_isopass-prof"), arguments)
    }

    /// `arguments` are options, `--` and the command. The trace is `trace.json`.
    fn record(&self, arguments: &[&str]) -> Command {
        let mut command = self.prof(&["record", "-o", "trace.json"]);
        command.args(arguments);
        command
    }

    fn trace(&self) -> Trace {
        Trace(serde_json::from_str(&self.read("trace.json")).unwrap())
    }
}

/// Each shim takes seconds to build, so the tests share them.
fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("shims")
}

struct Trace(Vec<Value>);

impl Trace {
    fn spans(&self, tag: &str) -> Vec<&Value> {
        self.0.iter().filter(|event| event["ph"] == "X" && event["cat"] == tag).collect()
    }

    fn runs_of(&self, pass: &str) -> Vec<&Value> {
        self.spans("pass-execution").into_iter().filter(|span| span["name"] == pass).collect()
    }

    /// The `args` of a pass's first run on a function.
    fn run(&self, pass: &str, symbol: &str) -> &Value {
        let runs = self.runs_of(pass);
        let run = runs.into_iter().find(|span| span["args"]["symbol"] == symbol);
        &run.unwrap_or_else(|| panic!("{pass} did not run on {symbol}"))["args"]
    }

    /// The attempts and hits of a pattern in a pass run, as they are written.
    fn totals<'a>(&self, run: &'a Value, pattern: &str) -> (&'a str, &'a str) {
        let is_named = |event: &&Value| {
            event["name"] == "isopass_rewrite" && event["args"]["name"].as_str().unwrap().ends_with(pattern)
        };
        let id = self.0.iter().find(is_named).expect("the pattern is named")["args"]["id"].to_string();
        let mut entries =
            run["rewrites"].as_str().unwrap().split(',').map(|it| it.split(':').collect::<Vec<_>>());
        let fields = entries.find(|fields| fields[0] == id).expect("the run tried the pattern");
        (fields[1], fields[2])
    }

    /// Each task lies in a nested pipeline's span, which it names as its parent.
    fn check_tasks(&self, pipeline: &str, count: usize) {
        let parent = self.runs_of(pipeline)[0];
        assert_eq!(parent["args"]["nested"], true);
        let tasks = self.spans("pipeline");
        assert_eq!(tasks.len(), count);
        for task in tasks {
            assert_eq!((&task["name"], &task["args"]["parent"]), (&parent["name"], &parent["args"]["id"]));
            assert!(task["args"]["parent"].is_u64() && task["args"]["cpu"].is_number(), "{task}");
        }
    }
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", messages(&output));
    output
}

#[track_caller]
fn assert_says(output: &Output, text: &str) {
    assert!(messages(output).contains(text), "no {text:?} in:\n{}", messages(output));
}
