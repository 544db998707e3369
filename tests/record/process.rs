//! What the recorded program and the caller see of each other. None of this needs MLIR.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::*;

#[test]
fn input_output_and_exit_status_pass_through() {
    let scratch = Scratch::new();
    scratch.write("trace.json", "earlier");
    let mut record = scratch.record(&["-q", "--", "sh", "-c", "cat; echo oops >&2; exit 7"]);
    let output = record.stdin(fs::File::open(scratch.path("in.mlir")).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), INPUT.as_bytes()));
    let warning = "isopass-prof: warning: no pass manager was seen to run, so trace.json is not written";
    assert_eq!(messages(&output), format!("oops\n{warning}\n"));
    assert_eq!(scratch.read("trace.json"), "earlier");
}

#[test]
fn it_dies_of_the_programs_signal() {
    for (name, signal) in [("SEGV", Signal::SEGV), ("KILL", Signal::KILL), ("TERM", Signal::TERM)] {
        let script = format!("ulimit -c 0; kill -{name} $$");
        let status = Scratch::new().record(&["--", "sh", "-c", &script]).output().unwrap().status;
        assert_eq!(status.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn a_signal_to_the_recorder_reaches_the_program() {
    let scratch = Scratch::new();
    let script = "trap 'exit 5' TERM; echo ready; while :; do sleep 0.05; done";
    let mut child = scratch.record(&["-q", "--", "sh", "-c", script]).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(5));
}

#[test]
fn the_time_limit_ends_children_too() {
    // The output ends only when `sleep` has gone.
    let output =
        Scratch::new().record(&["--time-limit=0.3", "--", "sh", "-c", "sleep 9999; true"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&output, "the time limit of 0.3 s was reached");
}

#[test]
fn a_script_runs_once_and_gets_no_flags() {
    let scratch = Scratch::new();
    scratch.write("my-mlir-opt", "#!/bin/sh\n# --mlir-timing\necho \"run $*\" >> log\n");
    fs::set_permissions(scratch.path("my-mlir-opt"), fs::Permissions::from_mode(0o755)).unwrap();
    succeed(&mut scratch.record(&["--", "./my-mlir-opt", "a"]));
    assert_eq!(scratch.read("log"), "run a\n");
}

#[test]
fn a_compiler_from_pip_is_known_behind_pyenv() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("lib/python3.11/site-packages/tool/compiler/_mlir_libs")).unwrap();
    fs::create_dir(scratch.path("bin")).unwrap();
    let write_script = |name: &str, text: &str| {
        scratch.write(name, &format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    };
    let as_pip_writes = "from tool.main import main\nsys.argv[0] = name\nsys.exit(main())";
    write_script("bin/compile", &format!("echo ' --mlir-timing' \"$@\"\nexit\n{as_pip_writes}"));
    write_script(
        "pyenv",
        r#"if [ "$1" = which ]; then echo bin/compile; else shift 2; bin/compile "$@"; fi"#,
    );
    write_script("compile", "program=compile\nexec \"./pyenv\" exec \"$program\" \"$@\"");
    let output = succeed(&mut scratch.record(&["--", "./compile", "in.mlir"]));
    assert_eq!(output.stdout, b" --mlir-timing in.mlir --mlir-timing\n");
}

#[test]
fn mistakes_are_refused_before_the_program_runs() {
    let scratch = Scratch::new();
    for (arguments, message) in [
        (&["-o", "no/folder.json", "--", "touch", "ran"][..], "cannot write no/folder.json"),
        (&["-o", ".", "--", "touch", "ran"], "it is a folder"),
        (&["-o", "./in.mlir", "--", "touch", "ran", "in.mlir"], "in.mlir"),
        (&["-o", "./ran", "--", "touch", "ran"], "the command uses that file too"),
        (&["--time-limit=0", "--", "touch", "ran"], "expected a number of seconds above 0"),
        (&["--", "no-such-compiler"], "cannot run no-such-compiler"),
    ] {
        let output = scratch.prof(&["record"]).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_says(&output, message);
    }
    assert!(!scratch.path("ran").exists());
    assert_eq!(scratch.read("in.mlir"), INPUT);
}

#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    let scratch = Scratch::new();
    let cache = scratch.path("cache");
    fs::create_dir(&cache).unwrap();
    fs::set_permissions(&cache, fs::Permissions::from_mode(0o777)).unwrap();
    succeed(scratch.record(&["--", "true"]).env("ISOPASS_CACHE_DIR", &cache));
    assert_eq!(fs::read_dir(cache).unwrap().count(), 0);
}

#[test]
fn isopass_opt_writes_its_own_trace() {
    let scratch = Scratch::new();
    let output =
        succeed(&mut scratch.record(&["--", env!("CARGO_BIN_EXE_isopass-opt"), "in.mlir", PIPELINE]));
    assert_says(&output, "through its own trace");
    assert_eq!(scratch.trace().run("cse", "twice")["ops_after"], 2);
}
