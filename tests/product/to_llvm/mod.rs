//! Programs that are lowered to the llvm dialect, compiled with LLVM's tools and run.
//!
//! In the programs beside this file, a comment `// PRINTS 1 2` says what the line before it prints.

mod complex;
mod vectors;

use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::process::{Command, Output, Stdio};

use isopass::ir::InOrder;
use isopass::ir::text::{self, PrintOptions, ReadOptions};
use isopass::runtime::{Pipeline, Runtime};

const LIBRARIES: &str = "--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so";
const MEMREFS: &str = include_str!("memrefs.mlir");
const NUMBERS: &str = include_str!("numbers.mlir");
const CALLER: &str = include_str!("caller.mlir");
const CALLEE: &str = include_str!("callee.mlir");
const ONE_BY_ONE: [&str; 7] = [
    "finalize-memref-to-llvm",
    "convert-func-to-llvm",
    "convert-arith-to-llvm",
    "convert-cf-to-llvm",
    "convert-index-to-llvm",
    "convert-math-to-llvm",
    "convert-complex-to-llvm",
];

#[test]
#[ignore = "needs mlir-runner"]
fn programs_print_what_their_comments_say() {
    let backwards: Vec<&str> = ONE_BY_ONE.into_iter().rev().collect();
    let pipelines = [
        "convert-to-llvm".to_owned(),
        ONE_BY_ONE.join(","),
        backwards.join(","),
        "finalize-memref-to-llvm{use-aligned-alloc},convert-math-to-libm,convert-to-llvm".to_owned(),
    ];
    for source in [MEMREFS, NUMBERS] {
        for passes in &pipelines {
            assert_eq!(words(&run_main(&lower(source, passes))), promised(source), "{passes}");
        }
    }
}

#[test]
#[ignore = "needs mlir-runner"]
fn a_narrow_index_gives_the_same_numbers() {
    let passes = ["index", "arith", "cf", "func"]
        .map(|dialect| format!("convert-{dialect}-to-llvm{{index-bitwidth=32}}"));
    let lowered = lower(NUMBERS, &(passes.join(",") + ",convert-to-llvm"));
    assert_eq!(words(&run_main(&lowered)), promised(NUMBERS));
}

#[test]
#[ignore = "needs mlir-opt, llc and cc"]
fn code_links_with_what_mlir_opt_lowered_and_with_c() {
    let ours = |source| lower(source, "convert-to-llvm");
    let peers =
        |source| stdout(tool("mlir-opt-22", &["--convert-to-llvm", "--reconcile-unrealized-casts"], source));
    for modules in [[ours(CALLER), peers(CALLEE)], [peers(CALLER), ours(CALLEE)]] {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        for (module, object) in modules.iter().zip(["caller.o", "callee.o"]) {
            let llvm_ir = stdout(tool("mlir-translate-22", &["--mlir-to-llvmir"], module));
            stdout(tool(
                "llc-22",
                &["-relocation-model=pic", "-filetype=obj", "-o", &path(object)],
                &llvm_ir,
            ));
        }
        fs::write(path("host.c"), include_str!("host.c")).unwrap();
        stdout(tool("cc", &[&path("host.c"), &path("caller.o"), &path("callee.o"), "-o", &path("host")], ""));
        assert_eq!(stdout(tool(&path("host"), &[], "")), "3 x 2, 50 at [2, 0], rank 2, 50 again, sum 210\n");
    }
}

#[test]
#[ignore = "needs mlir-runner"]
fn a_bare_pointer_result_leads_to_the_data() {
    let source = "memref.global @table : memref<2xi64> = dense<[7, 8]>
        func.func private @printI64(i64)
        func.func @table_of() -> memref<2xi64> {
          %table = memref.get_global @table : memref<2xi64>
          return %table : memref<2xi64>
        }
        func.func @second(%of: memref<2xi64>) -> i64 {
          %c1 = arith.constant 1 : index
          %second = memref.load %of[%c1] : memref<2xi64>
          return %second : i64
        }
        func.func @main() {
          %table = call @table_of() : () -> memref<2xi64>
          %second = call @second(%table) : (memref<2xi64>) -> i64
          call @printI64(%second) : (i64) -> ()
          return
        }";
    let lowered = lower(source, "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-to-llvm");
    assert!(lowered.contains("llvm.func @second(%arg0: !llvm.ptr) -> i64"), "{lowered}");
    assert_eq!(run_main(&lowered), "8");
}

#[test]
#[ignore = "needs mlir-runner"]
fn a_failed_assertion_aborts() {
    let with_condition = |holds: bool| {
        let source =
            format!("func.func @main() {{ %c = arith.constant {holds}  cf.assert %c, \"no\"  return }}");
        runner(&lower(&source, "convert-to-llvm")).status.success()
    };
    assert_eq!([true, false].map(with_condition), [true, false]);
}

#[test]
fn functions_share_the_symbols_that_they_need_at_any_thread_count() {
    let function = |number: usize| {
        let asserts = format!("cf.assert %ok, \"message {}\"\n", number % 3).repeat(40);
        format!(
            "func.func @f{number}(%ok: i1) attributes {{llvm.emit_c_interface}} {{
               %buffer = memref.alloc() : memref<4xf32>
               {asserts}
               memref.dealloc %buffer : memref<4xf32>
               return
             }}\n"
        )
    };
    let lowered = lower(&(0..100).map(function).collect::<String>(), "convert-to-llvm");
    let counts = ["llvm.func @malloc(", "llvm.func @abort(", "llvm.mlir.global", "llvm.func @_mlir_ciface_f"];
    assert_eq!(counts.map(|text| lowered.matches(text).count()), [1, 1, 3, 100]);
}

/// The module after these passes, which must be valid and the same on one thread and on four.
pub(crate) fn lower(source: &str, passes: &str) -> String {
    let [one, four] = [1, 4].map(|threads| {
        let ctx = isopass::context();
        let mut body = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
        body.verify(body.root()).unwrap();
        let pipeline = format!("builtin.module({passes},reconcile-unrealized-casts)");
        let pipeline = Pipeline::parse(&pipeline, &isopass::pass_registry(), &ctx).unwrap();
        let (runtime, mut messages) =
            (Runtime::with_threads(NonZeroUsize::new(threads).unwrap()), Vec::new());
        let outcome = runtime.run(&mut messages, |task| pipeline.run(task, &mut body));
        assert!(outcome.is_ok() && messages.is_empty(), "{passes}: {messages:?}");
        body.verify(body.root()).unwrap();
        body.op_to_string(body.root(), &PrintOptions::default())
    });
    assert!(one == four, "threads change the output");
    one
}

/// What `@main` prints.
pub(crate) fn run_main(lowered: &str) -> String {
    stdout(runner(lowered))
}

fn runner(lowered: &str) -> Output {
    tool("mlir-runner-22", &["-e", "main", "--entry-point-result=void", LIBRARIES], lowered)
}

pub(crate) fn tool(program: &str, args: &[&str], input: &str) -> Output {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub(crate) fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn promised(source: &str) -> Vec<&str> {
    source
        .lines()
        .filter_map(|line| line.split_once("// PRINTS "))
        .flat_map(|(_, numbers)| words(numbers))
        .collect()
}
