//! Compilers that are built against the SDK. `ISOPASS_MLIR_19` names the prefix of MLIR 19, as `.ci/run` sets it.

use std::os::unix::process::ExitStatusExt;

use crate::*;

const MLIR_22: &str = "/usr/lib/llvm-22";

/// Builds `host.cpp` as `host`.
fn build_host(scratch: &Scratch, mlir: &Path, flags: &[&str]) {
    succeed(&mut scratch.prof(&["sdk", "--prefix=sdk"]));
    scratch.write("host.cpp", include_str!("host.cpp"));
    let mut compiler =
        scratch.command("c++", &["-std=c++17", "-DNDEBUG", "-Isdk/include", "host.cpp", "-ohost"]);
    compiler.args(flags).arg("-isystem").arg(mlir.join("include")).arg("-L").arg(mlir.join("lib"));
    let version = mlir.to_str().unwrap().rsplit('-').next().unwrap();
    compiler.args(["-lMLIR", &format!("-l:libLLVM.so.{version}.1")]);
    succeed(compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(mlir.join("lib")));
}

fn check_whole_run(trace: &Trace) {
    let before =
        |pass| trace.runs_of(pass).iter().map(|run| run["args"]["ops_before"].clone()).collect::<Vec<_>>();
    assert_eq!(before("builtin.module(rewrite)"), [4, 2]);
    assert_eq!(trace.runs_of("rewrite").len(), 5);
    assert_eq!(trace.spans("pipeline").len(), 3);
    assert!(trace.spans("pipeline").iter().all(|task| task["args"]["parent"].is_u64()));
    assert!(trace.0.iter().all(|event| event["args"]["unfinished"].is_null()));
}

fn check_open_pattern(trace: &Trace) {
    let attempt = trace.spans("apply-pattern")[0];
    assert_eq!((&attempt["name"], &attempt["args"]["symbol"]), (&"host::Misbehave".into(), &"second".into()));
    assert_eq!(attempt["args"]["unfinished"], true);
    assert!(trace.runs_of("rewrite").iter().any(|run| run["args"]["unfinished"] == true));
}

fn check_header(mlir: &Path) {
    let scratch = Scratch::new();
    build_host(&scratch, mlir, &["sdk/lib/libisopass_trace.a", "-pthread", "-ldl"]);
    let files = || fs::read_dir(scratch.path("")).unwrap().count();
    let files_before = files();
    assert_eq!(succeed(&mut scratch.command("./host", &[])).stdout, b"7 passes\n");
    assert_eq!(files(), files_before);

    assert_eq!(
        succeed(scratch.command("./host", &[]).env("ISOPASS_TRACE", "trace.json")).stdout,
        b"7 passes\n"
    );
    let trace = scratch.trace();
    check_whole_run(&trace);
    assert_eq!(trace.totals(trace.run("rewrite", "first"), "Misbehave"), ("1", ""));

    // It has libMLIR too, yet the shim must stay out.
    assert_says(&succeed(&mut scratch.record(&["--", "./host"])), "through the isopass header");
    check_whole_run(&scratch.trace());

    let output = scratch.record(&["--", "sh", "-c", "ulimit -c 0; exec ./host crash"]).output().unwrap();
    assert_eq!(output.status.signal(), Some(rustix::process::Signal::ABORT.as_raw()));
    check_open_pattern(&scratch.trace());
    assert_says(&output, "Misbehave");
}

#[test]
#[ignore = "needs MLIR 22 and a C++ compiler"]
fn the_header_works_with_mlir_22() {
    check_header(Path::new(MLIR_22));
}

#[test]
#[ignore = "needs MLIR 19 and a C++ compiler"]
fn the_header_works_with_mlir_19() {
    check_header(Path::new(
        &std::env::var_os("ISOPASS_MLIR_19").unwrap_or_else(|| "/usr/lib/llvm-19".into()),
    ));
}

#[test]
#[ignore = "needs MLIR 22, Python and a C++ compiler"]
fn the_shim_finds_an_mlir_that_python_loads_and_names_a_hang() {
    let scratch = Scratch::new();
    build_host(&scratch, Path::new(MLIR_22), &["-DNO_HEADER", "-shared", "-fPIC"]);
    let script = "import ctypes, sys
ctypes.CDLL('./host').main(2, (ctypes.c_char_p * 2)(b'host', sys.argv[1].encode()))";
    assert_eq!(succeed(&mut scratch.record(&["--", "python3", "-c", script, "miss"])).stdout, b"7 passes\n");
    check_whole_run(&scratch.trace());

    let output = scratch.record(&["--time-limit=5", "--", "python3", "-c", script, "hang"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    check_open_pattern(&scratch.trace());
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_header_refuses_other_versions() {
    let scratch = Scratch::new();
    succeed(&mut scratch.prof(&["sdk", "--prefix=sdk"]));
    fs::create_dir_all(scratch.path("llvm/Config")).unwrap();
    for version in [18, 23] {
        scratch.write("llvm/Config/llvm-config.h", &format!("#define LLVM_VERSION_MAJOR {version}\n"));
        let output = scratch.command("c++", &["-E", "-I.", "sdk/include/isopass/mlir.h"]).output().unwrap();
        assert!(!output.status.success());
        assert_says(&output, "supports MLIR 19 to 22");
    }
}
