//! Lowered to the llvm dialect and compiled, the programs give what the interpreter gives.

use std::fmt::Write;

use isopass::ir::InOrder;
use isopass::ir::text::{self, ReadOptions};

use super::interpret::{self, BUFFER, INPUTS, Run};
use super::{generate, hash};
use crate::to_llvm::{lower, run_main};

/// A loop cannot become blocks while it is in an `alloca_scope`, so those go first.
const PASSES: &str = "finalize-memref-to-llvm,convert-scf-to-cf,convert-to-llvm";

#[test]
#[ignore = "needs mlir-runner"]
fn compiled_programs_give_what_the_interpreter_gives() {
    let seeds = std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse().unwrap());
    for seed in (0..seeds).map(|number: u64| hash((PASSES, number))) {
        // LLVM has no power of integers, and a real stack has no room for a megabyte in each turn of a loop.
        let source = generate::module(seed).replace("math.ipowi", "arith.muli");
        let (ctx, source) = (isopass::context(), source.replace("memref<131072x", "memref<1024x"));
        let module = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
        let runs = interpret::public_functions(&module);

        let printed = run_main(&lower(&(source + &main_function(&runs)), PASSES));
        let mut numbers = printed.lines().map(|line| line.parse::<u64>().unwrap());
        for run in &runs {
            for (place, wanted) in run.results.iter().enumerate() {
                let got = numbers.next().unwrap();
                assert!(
                    wanted.is_none_or(|bits| bits == got),
                    "seed {seed}, @{}, number {place}",
                    run.function
                );
            }
        }
    }
}

/// Makes the same calls as the interpreter, and prints the same numbers.
fn main_function(runs: &[Run]) -> String {
    let mut text = String::from(
        "func.func private @printU64(i64)
        func.func private @printNewline()
        func.func private @show(%number: i64) {
          call @printU64(%number) : (i64) -> ()
          call @printNewline() : () -> ()
          return
        }
        func.func private @show_outcome(%integer: i64, %float: f64, %memory: memref<4xi64>) {
          call @show(%integer) : (i64) -> ()
          %is_nan = arith.cmpf uno, %float, %float : f64
          %bits = arith.bitcast %float : f64 to i64
          %ones = arith.constant -1 : i64
          %shown = arith.select %is_nan, %ones, %bits : i64
          call @show(%shown) : (i64) -> ()
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c4 = arith.constant 4 : index
          scf.for %i = %c0 to %c4 step %c1 {
            %element = memref.load %memory[%i] : memref<4xi64>
            func.call @show(%element) : (i64) -> ()
          }
          return
        }\n",
    );
    writeln!(text, "memref.global constant @start : memref<4xi64> = dense<{BUFFER:?}>").unwrap();
    text += "func.func @main() {
        %start = memref.get_global @start : memref<4xi64>
        %memory = memref.alloca() : memref<4xi64>\n";
    for (n, (run, [fuel, a, b, x])) in runs.iter().zip(INPUTS.iter().cycle()).enumerate() {
        writeln!(
            text,
            "memref.copy %start, %memory : memref<4xi64> to memref<4xi64>
            %fuel{n} = arith.constant {fuel} : i64
            %a{n} = arith.constant {a} : i64
            %b{n} = arith.constant {b} : i8
            %x{n} = arith.constant {x:#018x} : f64
            %r{n}:2 = call @{function}(%fuel{n}, %a{n}, %b{n}, %x{n}, %memory)
              : (i64, i64, i8, f64, memref<4xi64>) -> (i64, f64)
            call @show_outcome(%r{n}#0, %r{n}#1, %memory) : (i64, f64, memref<4xi64>) -> ()",
            function = run.function,
        )
        .unwrap();
    }
    text + "return\n}"
}
