//! Signals during a search.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// Starts something that ignores SIGTERM, tells its process id, and waits for it.
const STALL: &str = "trap '' TERM; sleep 600 & echo $! > draft; mv draft pid; wait";

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Sends the signal once the command has stalled, and checks that nothing is left of the command.
fn interrupt(search: &str, signal: Signal) -> tempfile::TempDir {
    let folder = folder_with(&[("in.mlir", &functions(8, 1)), ("out.mlir", "old")]);
    let path = |name| folder.path().join(name);
    fs::create_dir(path("tmp")).unwrap();
    let mut command = isopass_opt(folder.path(), &["in.mlir", "--cse", "--threads=1", "-o=out.mlir", search]);
    let mut child = command.env("TMPDIR", path("tmp")).stderr(Stdio::null()).spawn().unwrap();
    eventually("the command never stalls", || path("pid").exists());
    kill_process(Pid::from_child(&child), signal).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));

    let status = format!("/proc/{}/status", fs::read_to_string(path("pid")).unwrap().trim());
    let has_ended = || fs::read_to_string(&status).ok().is_none_or(|status| status.contains("(zombie)"));
    eventually("the command runs on", has_ended);
    assert_eq!(fs::read_dir(path("tmp")).unwrap().count(), 0);
    folder
}

#[test]
fn a_signal_ends_the_command_of_a_bisection() {
    let folder = interrupt(&format!("--bisect=true {{}}; {STALL}"), Signal::TERM);
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
}

#[test]
fn a_signal_leaves_the_best_reduction_so_far() {
    let stall_at_two = format!("if [ $(grep -c func.func {{}}) = 2 ]; then {STALL}; fi");
    let folder =
        interrupt(&format!("--reduce=grep -q subi {{}} || exit 0; {stall_at_two}; exit 1"), Signal::TERM);
    let best = fs::read_to_string(folder.path().join("out.mlir")).unwrap();
    assert!(best.matches("func.func").count() == 4 && best.contains("arith.subi"), "{best}");
}
