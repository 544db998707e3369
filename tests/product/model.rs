//! The generated model, from tensors to a program that runs.

#[path = "../../examples/model/generate.rs"]
mod generate;

use std::fs;
use std::num::NonZeroUsize;
use std::process::Output;

use generate::Layout;
use isopass::ir::text::{self, PrintOptions, ReadOptions};
use isopass::ir::{Body, InOrder};
use isopass::runtime::{Pipeline, Runtime};

use crate::to_llvm::{stdout, tool};

const PIPELINE: &str = include_str!("../../examples/model/pipeline.txt");
const LAYOUTS: [Layout; 2] = [Layout::FunctionForEachLayer, Layout::OneFunction];
const LAYERS: usize = 2;
const HOST: &str =
    "#include <stdio.h>\nfloat checksum(void);\nint main(void) { printf(\"%e\", checksum()); }";

#[test]
fn the_example_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/model.mlir");
    let model = generate::model(LAYERS, Layout::FunctionForEachLayer);
    if std::env::var_os("ISOPASS_BLESS").is_some() {
        fs::write(path, &model).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == model, "run this test with ISOPASS_BLESS=1");
}

#[test]
fn threads_do_not_change_the_llvm_ir() {
    let model = generate::model(LAYERS, Layout::FunctionForEachLayer);
    let [one, four] = [1, 4].map(|threads| llvm_ir(&compile(&model, PIPELINE, threads)));
    assert!(one.contains("call void @free") && one == four);
}

#[test]
#[ignore = "needs mlir-opt, mlir-runner and clang with AddressSanitizer"]
fn it_gives_the_peers_checksum_and_uses_memory_rightly() {
    for layout in LAYOUTS {
        let model = generate::model(LAYERS, layout);
        let lowered = stdout(tool("mlir-opt-22", &[&format!("--pass-pipeline={}", PIPELINE.trim())], &model));
        let wanted = stdout(tool("mlir-runner-22", &["-e", "main", "--entry-point-result=f32"], &lowered));
        let got = stdout(run_sanitized(&compile(&model, PIPELINE, 2)));
        let [got, wanted] = [got, wanted].map(|number| number.trim().parse::<f64>().unwrap());
        assert!(wanted != 0.0 && (got / wanted - 1.0).abs() < 1e-4, "{layout:?}: {got}, not {wanted}");
    }
}

/// Without this, the test above might pass because nothing is checked.
#[test]
#[ignore = "needs clang with AddressSanitizer"]
fn the_sanitizer_sees_an_early_free_and_a_leak() {
    let (first_half, second_half) = PIPELINE.split_once("buffer-deallocation-pipeline,").unwrap();
    let freed = compile(
        &generate::model(1, Layout::OneFunction),
        &format!("{first_half}buffer-deallocation-pipeline)"),
        1,
    );
    let freed = freed.op_to_string(freed.root(), &PrintOptions::default());
    let mut lines: Vec<&str> = freed.lines().collect();
    let complaint = |lines: &[&str]| {
        let output = run_sanitized(&compile(&lines.join("\n"), &format!("builtin.module({second_half}"), 1));
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };

    let dealloc =
        lines.remove(lines.iter().position(|line| line.contains("memref.dealloc %alloc :")).unwrap());
    assert!(complaint(&lines).contains("detected memory leaks"));
    lines.insert(lines.iter().position(|line| line.contains("%alloc = ")).unwrap() + 1, dealloc);
    assert!(complaint(&lines).contains("heap-use-after-free"));
}

fn compile(source: &str, pipeline: &str, threads: usize) -> Body {
    let ctx = isopass::context();
    let mut body = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
    body.verify(body.root()).unwrap();
    let pipeline = Pipeline::parse(pipeline, &isopass::pass_registry(), &ctx).unwrap();
    let (runtime, mut messages) = (Runtime::with_threads(NonZeroUsize::new(threads).unwrap()), Vec::new());
    let outcome = runtime.run(&mut messages, |task| pipeline.run(task, &mut body));
    assert!(outcome.is_ok() && messages.is_empty(), "{messages:?}");
    body
}

fn llvm_ir(module: &Body) -> String {
    let (runtime, mut messages, mut text) =
        (Runtime::with_threads(NonZeroUsize::MIN), Vec::new(), Vec::new());
    let outcome =
        runtime.run(&mut messages, |task| isopass::lowering::export_llvm_ir(task, module, None, &mut text));
    assert!(matches!(outcome, Ok(Ok(()))), "{messages:?}");
    String::from_utf8(text).unwrap()
}

/// AddressSanitizer checks only the functions that are marked for it.
fn run_sanitized(module: &Body) -> Output {
    let marked = |line: &str| match line.strip_suffix('{').filter(|_| line.starts_with("define ")) {
        Some(head) => format!("{}sanitize_address {{\n", head.replace("@main(", "@checksum(")),
        None => format!("{line}\n"),
    };
    let folder = tempfile::tempdir().unwrap();
    let [code, host, program] =
        ["model.ll", "host.c", "model"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&code, llvm_ir(module).lines().map(marked).collect::<String>()).unwrap();
    fs::write(&host, HOST).unwrap();
    stdout(tool("clang-22", &["-fsanitize=address", &code, &host, "-lm", "-o", &program], ""));
    // A stale copy of an address on the stack would hide a leak.
    tool("env", &["LSAN_OPTIONS=use_stacks=0:use_registers=0", &program], "")
}
