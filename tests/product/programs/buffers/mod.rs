//! After deallocation, random programs compute the same, leak nothing, and free nothing twice or too early.

mod generate;
pub(super) mod heap;

use isopass::ir::text::{self, ReadOptions};
use isopass::ir::{Body, InOrder};
use isopass::runtime::Pipeline;

use super::{hash, interpret, printed, run};

const OWNERSHIP: &str = "ownership-based-buffer-deallocation";
const LOWERING: &str = "convert-bufferization-to-memref";

#[test]
fn each_part_of_the_pipeline() {
    check(&[
        OWNERSHIP,
        "buffer-deallocation-simplification",
        LOWERING,
        "func.func(optimize-allocation-liveness)",
    ]);
}

#[test]
fn the_pipeline() {
    check(&["buffer-deallocation-pipeline", LOWERING]);
}

#[test]
fn branches_only() {
    check(&[&format!("convert-scf-to-cf,{OWNERSHIP}"), LOWERING]);
}

#[test]
fn hoisted() {
    check(&[&format!("func.func(buffer-hoisting,buffer-loop-hoisting),{OWNERSHIP}")]);
}

/// One `dealloc` of many buffers, as mlir-opt makes them, means the same when it is split.
#[test]
fn a_wide_dealloc() {
    let source = "func.func @f(%p: i1, %x: i64, %y: i64, %z: f64, %given: memref<4xi64>) -> (i64, f64) {
          %true = arith.constant true
          %a = memref.alloc() : memref<4xi64>
          %b = memref.alloc() : memref<4xi64>
          %c = memref.alloc() : memref<4xi64>
          %d = memref.alloc() : memref<4xi64>
          %s = arith.select %p, %c, %given : memref<4xi64>
          %owns:3 = bufferization.dealloc (%a, %b, %c, %d, %d : memref<4xi64>, memref<4xi64>, memref<4xi64>,
            memref<4xi64>, memref<4xi64>) if (%true, %true, %true, %p, %true)
            retain (%given, %b, %s : memref<4xi64>, memref<4xi64>, memref<4xi64>)
          bufferization.dealloc (%given, %b, %s : memref<4xi64>, memref<4xi64>, memref<4xi64>)
            if (%owns#0, %owns#1, %owns#2)
          return %x, %z : i64, f64
        }";
    check_stages(source, &["buffer-deallocation-simplification", LOWERING], source);
}

#[test]
fn the_interpreter_sees_faults() {
    let leaks = |ops: &str| {
        let source = format!(
            "func.func @f(%p: i1, %x: i64, %y: i64, %z: f64, %given: memref<4xi64>) -> (i64, f64) {{
              %a = memref.alloc() : memref<4xi64>
              {ops}
              return %x, %z : i64, f64
            }}"
        );
        std::panic::catch_unwind(|| interpret::public_functions(&read(&source))[0].leaks).ok()
    };
    let free = "memref.dealloc %a : memref<4xi64>\n";
    assert_eq!([leaks(""), leaks(free)], [Some(1), Some(0)]);
    assert_eq!(leaks(&free.repeat(2)), None);
    assert_eq!(leaks(&format!("{free} memref.copy %a, %given : memref<4xi64> to memref<4xi64>")), None);
    assert_eq!(leaks("memref.dealloc %given : memref<4xi64>"), None);
}

fn check(stages: &[&str]) {
    let seeds = std::env::var("ISOPASS_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in (0..seeds).map(|number: u64| hash((stages, number))) {
        check_stages(&generate::module(seed), stages, &format!("seed {seed}"));
    }
}

/// Runs the program after each stage, of which the first must free all buffers.
fn check_stages(source: &str, stages: &[&str], case: &str) {
    let mut body = read(source);
    let wanted = interpret::public_functions(&body);
    for passes in stages {
        let pipeline = format!("builtin.module({passes})");
        let pipeline = Pipeline::parse(&pipeline, &isopass::pass_registry(), body.ctx()).unwrap();
        let [one, four] = [1, 4].map(|threads| run(&pipeline, &body, threads, None));
        assert!(printed(&one) == printed(&four), "{case}, {passes}: threads change the output");
        body = one;
        for (got, wanted) in interpret::public_functions(&body).iter().zip(&wanted) {
            assert_eq!(got.results, wanted.results, "{case}, {passes}: @{} is miscompiled", got.function);
            assert_eq!(got.leaks, 0, "{case}, {passes}: @{} leaks", got.function);
        }
    }
}

fn read(source: &str) -> Body {
    let read = text::read(&isopass::context(), source.as_bytes(), &ReadOptions::default(), &InOrder);
    let body = read.unwrap_or_else(|error| panic!("{error:?}\n{source}")).body;
    body.verify(body.root()).unwrap();
    body
}
