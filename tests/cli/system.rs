//! Links, devices, pipes, signals and caps on memory.

use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::*;

#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    let folder = folder_with(&[("in.mlir", VALID), ("old.mlir", "old")]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("old.mlir"), fs::Permissions::from_mode(0o640)).unwrap();
    for (link, file) in [("to-old", "old.mlir"), ("to-new", "new.mlir")] {
        symlink(file, path(link)).unwrap();
        assert_eq!(status(&mut isopass_opt(folder.path(), &["in.mlir", "-o", link])).0, Some(0));
        assert!(path(link).is_symlink());
        assert_eq!(fs::read_to_string(path(file)).unwrap(), PRINTED);
    }
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("old.mlir"), mode("new.mlir")), (0o640, mode("in.mlir")));
}

#[test]
fn a_full_disk_is_an_error_and_leaves_the_old_output() {
    let folder = folder_with(&[("in.mlir", VALID)]);
    for args in
        [&["in.mlir", "-o", "/dev/full"][..], &["in.mlir", "-o", "in.mlir", "--profile-actions-to=/dev/full"]]
    {
        let (code, stderr) = status(&mut isopass_opt(folder.path(), args));
        assert!(
            code == Some(1) && stderr.starts_with("isopass-opt: error: cannot write '/dev/full'"),
            "{stderr}"
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("in.mlir")).unwrap(), VALID);
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_output_and_no_draft() {
    let folder = folder_with(&[("in.mlir", &"module {}\n".repeat(1000)), ("out.mlir", "old")]);
    // A limit on the size of files stands in for a disk that fills up.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" in.mlir -o out.mlir"#;
    let mut shell = Command::new("sh");
    let (code, stderr) =
        status(shell.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_isopass-opt")]));
    assert!(code == Some(1) && stderr.starts_with("isopass-opt: error: cannot write 'out.mlir'"), "{stderr}");
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

/// The program with this many MiB of addresses.
fn capped(folder: &Path, mebibytes: u32, args: &[&str]) -> Command {
    let script = format!(r#"ulimit -v {}; exec "$0" "$@""#, mebibytes << 10);
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_isopass-opt")]).args(args);
    shell
}

#[test]
fn running_out_of_memory_is_an_error_and_leaves_the_old_output() {
    let folder = folder_with(&[("out.mlir", "old")]);
    let (code, stderr) = status(&mut capped(folder.path(), 256, &["/dev/zero", "-o", "out.mlir"]));
    assert_eq!((code, &*stderr), (Some(1), "isopass-opt: error: out of memory\n"));
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
}

#[test]
fn sixty_four_threads_fit_in_two_gigabytes() {
    let folder = folder_with(&[("in.mlir", &many_functions())]);
    let mut command = capped(folder.path(), 2048, &["in.mlir", "--threads=64", "--mlir-print-op-generic"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    // The program cannot end before the rest of its output is read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count();
    assert!(child.wait_with_output().unwrap().status.success());
    assert!(threads >= 64, "{threads}");
}

#[test]
fn an_unwritable_path_is_named() {
    let folder = folder_with(&[("in.mlir", VALID)]);
    symlink("loop", folder.path().join("loop")).unwrap();
    for flag in ["-o", "--profile-actions-to"] {
        for path in [".", "in.mlir/out", "missing/out", "loop"] {
            let (code, stderr) = status(&mut isopass_opt(folder.path(), &["in.mlir", flag, path]));
            let message = format!("isopass-opt: error: cannot write '{path}': ");
            assert!(code == Some(1) && stderr.starts_with(&message), "{stderr}");
        }
    }
}

#[test]
fn a_closed_error_stream_changes_no_exit_code() {
    let folder = folder_with(&[("good.mlir", VALID), ("bad.mlir", INVALID)]);
    for (input, code) in [("good.mlir", 0), ("bad.mlir", 1)] {
        let mut command = isopass_opt(folder.path(), &[input, "--profile-summary"]);
        assert_eq!(status(command.stderr(std::io::pipe().unwrap().1)).0, Some(code));
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    // More than a pipe holds, in case another test's child has the reading end for a moment.
    let folder = folder_with(&[("in.mlir", &"module {}\n".repeat(10_000))]);
    let (_, writer) = std::io::pipe().unwrap();
    let (code, stderr) = status(isopass_opt(folder.path(), &["in.mlir"]).stdout(writer));
    assert!(
        code == Some(1) && stderr.starts_with("isopass-opt: error: cannot write the standard output"),
        "{stderr}"
    );
}

#[test]
fn a_signal_leaves_a_whole_trace_with_the_open_span() {
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let folder = folder_with(&[("out.mlir", "old")]);
        let mut command = with_default_signals(env!("CARGO_BIN_EXE_isopass-opt"), folder.path());
        command.args(["--profile-actions-to=t.json", "-o", "out.mlir"]);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // More than a pipe holds, so the program is reading by the time that this returns.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(&vec![b' '; 2 << 20]).unwrap();
        send(signal, &child);
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.signal(), output.stderr),
            (Some(number), format!("stopped by SIG{signal}\n").into())
        );
        let spans = trace_spans(&folder.path().join("t.json"));
        assert!(
            spans.len() == 1 && spans[0]["cat"] == "read" && spans[0]["args"]["unfinished"] == true,
            "{spans:?}"
        );
        assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
    }
}

#[test]
fn a_signal_at_any_point_leaves_a_whole_output_and_trace() {
    const POINTS: u32 = 16;
    let input = many_functions();
    let start = || {
        let folder = folder_with(&[("in.mlir", &input), ("out.mlir", "old")]);
        let args = ["in.mlir", "--cse", "--threads=3", "--profile-actions-to=t.json", "-o", "out.mlir"];
        let mut command = with_default_signals(env!("CARGO_BIN_EXE_isopass-opt"), folder.path());
        (command.args(args).stderr(Stdio::piped()).spawn().unwrap(), folder)
    };
    let output_in = |folder: &Path| fs::read_to_string(folder.join("out.mlir")).unwrap();
    let (started, (mut child, folder)) = (Instant::now(), start());
    assert!(child.wait().unwrap().success());
    let (duration, finished) = (started.elapsed(), output_in(folder.path()));

    for (point, (signal, number)) in (0..POINTS).zip([("INT", 2), ("TERM", 15)].into_iter().cycle()) {
        let (child, folder) = start();
        std::thread::sleep(duration * point / POINTS);
        send(signal, &child);
        let (ended, output) = (child.wait_with_output().unwrap(), output_in(folder.path()));
        let was_stopped = ended.status.signal() == Some(number);
        assert!(was_stopped || ended.status.success(), "{ended:?}");
        assert!(output == finished || (was_stopped && output == "old"), "{ended:?}");
        assert!(format!("stopped by SIG{signal}\n").as_bytes().starts_with(&ended.stderr), "{ended:?}");
        let trace = Some(folder.path().join("t.json")).filter(|trace| trace.exists());
        assert!(trace.iter().flat_map(|trace| trace_spans(trace)).all(|span| span["dur"].is_number()));
        assert_eq!(
            fs::read_dir(&folder).unwrap().count(),
            2 + usize::from(trace.is_some()),
            "a draft is left"
        );
    }
}

#[test]
fn what_was_traced_before_sigkill_is_read() {
    for trace in ["t.json", "t.json.gz"] {
        let folder = folder_with(&[("in.mlir", &many_functions())]);
        // Nobody reads the output, so the program hangs in printing.
        let mut command = isopass_opt(
            folder.path(),
            &["in.mlir", "--cse", "--mlir-print-op-generic", "--profile-actions-to", trace],
        );
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let reports_the_pass = || {
            let mut prof = Command::new(env!("CARGO_BIN_EXE_isopass-prof"));
            let report = prof.current_dir(&folder).args(["folded", trace]).output().unwrap();
            report.status.success() && String::from_utf8_lossy(&report.stdout).contains("cse")
        };
        let was_flushed = (0..600).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            reports_the_pass()
        });
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(9));
        assert!(was_flushed && reports_the_pass());
        let (code, warning) = status(
            Command::new(env!("CARGO_BIN_EXE_isopass-prof")).current_dir(&folder).args(["report", trace]),
        );
        assert_eq!(code, Some(0));
        // Only a plain file can be kept whole at every moment.
        if trace.ends_with(".gz") {
            assert!(warning.starts_with("isopass-prof: warning: "), "{warning}");
        } else {
            assert!(trace_spans(&folder.path().join(trace)).iter().any(|span| span["name"] == "cse"));
        }
    }
}

/// Enough text for threads, and more than a pipe holds.
fn many_functions() -> String {
    let ops: String = (0..40).map(|op| format!("%v{} = arith.muli %v{op}, %v0 : i64\n", op + 1)).collect();
    (0..50)
        .map(|name| format!("func.func @f{name}(%v0: i64) -> i64 {{\n{ops}return %v40 : i64\n}}\n"))
        .collect()
}

fn send(signal: &str, child: &Child) {
    Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status().unwrap();
}

#[test]
fn a_signal_while_the_output_is_opened_leaves_no_draft() {
    use rustix::process::{Pid, Signal, kill_process};
    for _ in 0..40 {
        let folder = folder_with(&[("in.mlir", VALID)]);
        let args = ["in.mlir", "--profile-actions-to=t.json", "-o", "out.mlir"];
        let mut child = isopass_opt(folder.path(), &args).stderr(Stdio::null()).spawn().unwrap();
        // The trace is opened just before the output.
        while !folder.path().join("t.json").exists() && child.try_wait().unwrap().is_none() {}
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        }
        child.wait().unwrap();
        let names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert!(names.contains(&"t.json".into()));
        assert!(!names.iter().any(|name| name.to_string_lossy().starts_with(".isopass-")), "{names:?}");
    }
}
