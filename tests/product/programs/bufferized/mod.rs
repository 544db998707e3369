//! Random programs on tensors, with aliasing slices, loops and calls, compute the same on buffers.

mod generate;
mod interpret;

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use isopass::ir::text::{self, ReadOptions};
use isopass::ir::{Body, Context, InOrder};
use isopass::runtime::Pipeline;

use super::{SkipSome, hash, printed, run};

const OPTIONS: &str = "bufferize-function-boundaries allow-return-allocs-from-loops";
const IDENTITY: &str = "function-boundary-type-conversion=identity-layout-map";

#[test]
fn with_inferred_layouts() {
    check("", "");
}

#[test]
fn with_identity_layouts() {
    check("cse,", IDENTITY);
}

#[test]
fn with_branches() {
    check("convert-scf-to-cf,", "function-boundary-type-conversion=fully-dynamic-layout-map");
}

#[test]
fn without_empty_tensors() {
    check("eliminate-empty-tensors,cse,empty-tensor-to-alloc-tensor,", "");
}

#[test]
fn with_a_copy_before_each_write() {
    check("", "copy-before-write");
}

fn seeds(case: &str) -> impl Iterator<Item = u64> {
    let count = 20 * std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse::<u64>().unwrap());
    (0..count).map(move |number| hash((case, number)))
}

fn read(ctx: &Context, source: &str) -> Body {
    let read = text::read(ctx, source.as_bytes(), &ReadOptions::default(), &InOrder);
    read.unwrap_or_else(|error| panic!("{error:?}\n{source}")).body
}

fn check(earlier_passes: &str, options: &str) {
    let ctx = isopass::context();
    let passes = format!("builtin.module({earlier_passes}one-shot-bufferize{{{OPTIONS} {options}}})");
    let pipeline = Pipeline::parse(&passes, &isopass::pass_registry(), &ctx).unwrap();
    for seed in seeds(&passes) {
        let source = generate::module(seed, !earlier_passes.contains("to-cf"));
        let before = read(&ctx, &source);
        let wanted = interpret::main(&before).unwrap_or_else(|fault| panic!("{fault}\n{source}"));
        // Whatever `--bisect` skips, the program stays right.
        let gate = (seed % 4 == 0).then(|| Arc::new(SkipSome { seed, skipped: AtomicUsize::new(0) }));
        let after = run(&pipeline, &before, 1, gate.clone());
        let output = printed(&after);
        assert!(!output.contains("tensor"), "seed {seed} leaves tensors\n{output}");
        assert_eq!(interpret::main(&after).as_ref(), Ok(&wanted), "seed {seed}\n{source}\n{output}");
        if seed % 8 < 2 {
            assert!(printed(&run(&pipeline, &before, 4, gate)) == output, "threads change the output");
        }
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn there_are_no_more_buffers_and_copies_than_with_mlir_opt() {
    let ctx = isopass::context();
    let passes = format!("builtin.module(cse,one-shot-bufferize{{{OPTIONS}}},canonicalize,cse,canonicalize)");
    let pipeline = Pipeline::parse(&passes, &isopass::pass_registry(), &ctx).unwrap();
    let (mut ours, mut theirs) = (String::new(), String::new());
    for seed in seeds(&passes) {
        let source = generate::module(seed, true);
        let mut peer = Command::new("mlir-opt-22");
        peer.arg(format!("--pass-pipeline={passes}"));
        let mut peer =
            peer.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        peer.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        let output = peer.wait_with_output().unwrap();
        if output.status.success() {
            theirs += &String::from_utf8(output.stdout).unwrap();
            ours += &printed(&run(&pipeline, &read(&ctx, &source), 1, None));
        }
    }
    for op in ["memref.alloc", "memref.copy"] {
        let [ours, theirs] = [&ours, &theirs].map(|text| text.matches(op).count());
        println!("{op}: {ours} against {theirs}");
        assert!(0 < ours && ours <= theirs);
    }
}
