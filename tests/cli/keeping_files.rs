//! No run loses a file: by two names for it, by where it lies, or by a signal.

use std::fs::File;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::*;

const NOBODY: u32 = 65534;

fn text(folder: &tempfile::TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// The program, started by a shell that first runs `setup`.
fn after(setup: &str, folder: &Path, args: &[&str]) -> Command {
    let (script, mut shell) = (format!(r#"{setup}; exec "$0" "$@""#), with_default_signals("sh", folder));
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_isopass-opt")]).args(args);
    shell
}

#[test]
fn no_side_file_is_written_over_another_file_of_the_run() {
    let writers = [
        "--profile-actions-to",
        "--log-actions-to",
        "--mlir-generate-reproducer",
        "--mlir-pass-pipeline-crash-reproducer",
    ];
    let files = [("in.mlir", VALID), ("out.mlir", "old"), ("script", "continue"), ("flags", "--cse")];
    let folder = folder_with(&files);
    fs::hard_link(folder.path().join("in.mlir"), folder.path().join("hard")).unwrap();
    symlink("out.mlir", folder.path().join("soft")).unwrap();
    symlink("new", folder.path().join("dangling")).unwrap();
    let refuses = |command: &mut Command| {
        let (code, stderr) = status(command);
        assert!(code == Some(1) && stderr.contains("would overwrite"), "{command:?}: {stderr}");
        assert!(files.iter().all(|(name, content)| text(&folder, name) == *content), "{command:?}");
        assert!(!folder.path().join("new").exists());
    };
    for (index, writer) in writers.into_iter().enumerate() {
        let other = writers[(index + 1) % writers.len()];
        for args in [
            &["in.mlir", writer, "./in.mlir"][..],
            &["in.mlir", writer, "hard"],
            &["in.mlir", "-o", "out.mlir", writer, "soft"],
            &["in.mlir", "-o", "new", writer, "./new"],
            &["in.mlir", other, "new", writer, "dangling"],
            &["in.mlir", "--debug-script=script", writer, "./script"],
            &["in.mlir", "@flags", writer, "./flags"],
        ] {
            refuses(&mut isopass_opt(folder.path(), args));
        }
        let open = |name| File::options().read(true).append(true).open(folder.path().join(name)).unwrap();
        refuses(isopass_opt(folder.path(), &[writer, "in.mlir"]).stdin(open("in.mlir")));
        refuses(isopass_opt(folder.path(), &["in.mlir", writer, "out.mlir"]).stdout(open("out.mlir")));
    }
    let shared =
        ["in.mlir", "-o", "/dev/null", "--profile-actions-to=/dev/null", "--log-actions-to=/dev/null"];
    assert_eq!(status(&mut isopass_opt(folder.path(), &shared)).0, Some(0));
}

#[test]
fn a_dump_is_not_written_over_the_input() {
    let folder = folder_with(&[("in.mlir", VALID)]);
    let run = |input| {
        let args = [input, "--cse", "--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=tree"];
        status(&mut isopass_opt(folder.path(), &args))
    };
    assert_eq!((run("in.mlir").0, run("in.mlir").0), (Some(0), Some(0)));
    let (code, stderr) = run("tree/builtin_module_m/0_cse.mlir");
    assert!(code == Some(1) && stderr.contains("would overwrite the input"), "{stderr}");
}

#[test]
fn a_missing_input_leaves_the_old_trace_and_log() {
    let folder = folder_with(&[("t.json", "trace"), ("log", "log")]);
    for input in ["absent.mlir", "."] {
        let args = [input, "--profile-actions-to=t.json", "--log-actions-to=log"];
        let (code, stderr) = status(&mut isopass_opt(folder.path(), &args));
        assert!(code == Some(1) && stderr.contains("cannot read"), "{stderr}");
        assert_eq!([text(&folder, "t.json"), text(&folder, "log")], ["trace", "log"]);
    }
}

#[test]
fn the_owner_is_kept_and_other_hard_links_keep_the_old_text() {
    let folder = folder_with(&[("in.mlir", VALID), ("out.mlir", "old")]);
    let output = folder.path().join("out.mlir");
    fs::hard_link(&output, folder.path().join("twin")).unwrap();
    if geteuid().is_root() {
        chown(&output, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    let owner = || fs::metadata(&output).map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    assert_eq!(status(&mut isopass_opt(folder.path(), &["in.mlir", "-o", "out.mlir"])).0, Some(0));
    assert_eq!((owner(), &*text(&folder, "out.mlir"), &*text(&folder, "twin")), (before, PRINTED, "old"));
}

#[test]
fn a_writable_file_in_a_read_only_folder_is_replaced_only_on_success() {
    let folder = folder_with(&[("good.mlir", VALID), ("bad.mlir", INVALID), ("out.mlir", "old")]);
    let set_mode = |name, mode| {
        fs::set_permissions(folder.path().join(name), fs::Permissions::from_mode(mode)).unwrap();
    };
    // The build folder may be closed to another user.
    let mut copy = Command::new("cp");
    assert!(copy.arg(env!("CARGO_BIN_EXE_isopass-opt")).arg(folder.path()).status().unwrap().success());
    set_mode("out.mlir", 0o666);
    set_mode(".", 0o555);
    let results = ["bad.mlir", "good.mlir"].map(|input| {
        let mut command = Command::new(folder.path().join("isopass-opt"));
        // No folder is read-only to root.
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY).env("TMPDIR", "/tmp");
        }
        (status(command.current_dir(&folder).args([input, "-o", "out.mlir"])).0, text(&folder, "out.mlir"))
    });
    set_mode(".", 0o700);
    assert_eq!(results, [(Some(1), "old".into()), (Some(0), PRINTED.into())]);
}

/// Starts a run that waits at the debugger's prompt, and gives it once its draft is there.
fn paused(setup: &str, folder: &Path) -> Child {
    let mut command = after(setup, folder, &["in.mlir", "--cse", "--debug", "-o", "out.mlir"]);
    command.arg("--profile-actions-to=t.json").stdin(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while drafts(folder) == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

fn drafts(folder: &Path) -> usize {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".isopass-")).count()
}

#[test]
fn each_fatal_signal_leaves_no_draft_and_a_whole_trace() {
    for signal in [Signal::HUP, Signal::QUIT, Signal::XCPU, Signal::USR1] {
        let folder = folder_with(&[("in.mlir", VALID), ("out.mlir", "old")]);
        let mut child = paused("ulimit -c 0", folder.path());
        let _prompt = child.stdin.take();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!((drafts(folder.path()), &*text(&folder, "out.mlir")), (0, "old"));
        assert!(!trace_spans(&folder.path().join("t.json")).is_empty());
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = folder_with(&[("in.mlir", VALID)]);
    let mut child = paused("trap '' HUP INT", folder.path());
    for signal in [Signal::HUP, Signal::INT] {
        kill_process(Pid::from_child(&child), signal).unwrap();
    }
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), b"continue\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(text(&folder, "out.mlir"), PRINTED);
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_and_leaves_no_draft() {
    let folder = folder_with(&[("in.mlir", &"module {}\n".repeat(1000)), ("out.mlir", "old")]);
    let (code, stderr) = status(&mut after("ulimit -f 1", folder.path(), &["in.mlir", "-o", "out.mlir"]));
    assert!(code == Some(1) && stderr.contains("cannot write 'out.mlir'"), "{stderr}");
    assert_eq!((drafts(folder.path()), &*text(&folder, "out.mlir")), (0, "old"));
}

#[test]
fn an_input_that_is_truncated_while_it_is_read_is_an_error() {
    let folder = folder_with(&[("in.mlir", &"module {}\n".repeat(300_000))]);
    let (input, pipe) = (folder.path().join("in.mlir"), folder.path().join("pipe"));
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The program waits for the pipe's reader after it has mapped its input, and before it parses.
    let mut command = isopass_opt(folder.path(), &["in.mlir", "-o", "pipe"]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    while !fs::read_to_string(format!("/proc/{}/maps", child.id())).unwrap().contains("in.mlir") {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    File::options().write(true).open(input).unwrap().set_len(100).unwrap();
    assert_eq!(fs::read_to_string(pipe).unwrap(), "");
    let ended = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.code() == Some(1) && stderr.contains("was truncated"), "{ended:?}");
}
