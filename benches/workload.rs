//! A seeded module of many functions, with the repeats, constants, loops and branches that front ends leave behind.

use std::fmt::Write;

/// The pipeline that the benchmarks run.
pub(crate) const PIPELINE: &str =
    "builtin.module(func.func(canonicalize,cse,loop-invariant-code-motion,canonicalize),symbol-dce)";

const BINARY: [&str; 8] = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui"];
const OPS_IN_FUNCTION: usize = 250;

/// The text of a module with this many functions.
pub(crate) fn module(functions: usize) -> String {
    let mut writer =
        Writer { text: String::new(), random: fastrand::Rng::with_seed(1), visible: Vec::new(), names: 0 };
    (0..functions).for_each(|number| writer.function(number));
    writer.text
}

struct Writer {
    text: String,
    random: fastrand::Rng,
    /// The numbers of the `i64` values in scope.
    visible: Vec<usize>,
    names: usize,
}

impl Writer {
    fn function(&mut self, number: usize) {
        (self.visible, self.names) = (vec![0, 1], 2);
        self.line(format_args!(
            "func.func @f{number}(%0: i64, %1: i64, %n: index, %m: memref<?xi64>) -> i64 {{"
        ));
        self.line(format_args!("%zero = arith.constant 0 : index\n  %one = arith.constant 1 : index"));
        let result = self.statements(OPS_IN_FUNCTION, 2);
        self.line(format_args!("return %{result} : i64\n}}"));
    }

    /// Writes about `ops` ops, with regions nested up to `depth`, and gives the last value.
    fn statements(&mut self, ops: usize, depth: usize) -> usize {
        let (outer, end) = (self.visible.len(), self.names + ops);
        while self.names < end {
            let (a, b, new) = (self.operand(), self.operand(), self.fresh());
            let (op, small) = (BINARY[self.random.usize(..BINARY.len())], self.random.i64(-1..8));
            match self.random.usize(..40) {
                0 if depth > 0 => self.counted_loop(new, a, depth),
                1 if depth > 0 => self.conditional(new, a, b, depth),
                2..10 => self.line(format_args!("%{new} = arith.constant {small} : i64")),
                10..12 => self.line(format_args!("%{new} = memref.load %m[%n] : memref<?xi64>")),
                12..16 => self.line(format_args!(
                    "%{new} = arith.{op} %{a}, %{b} : i64\n  memref.store %{new}, %m[%one] : memref<?xi64>"
                )),
                _ => self.line(format_args!("%{new} = arith.{op} %{a}, %{b} : i64")),
            }
            self.visible.push(new);
        }
        self.visible.drain(outer..).next_back().unwrap_or(0)
    }

    fn counted_loop(&mut self, result: usize, init: usize, depth: usize) {
        let carried = self.fresh();
        self.line(format_args!(
            "%{result} = scf.for %i{result} = %zero to %n step %one iter_args(%{carried} = %{init}) -> i64 {{"
        ));
        self.visible.push(carried);
        self.region(depth, "}");
        self.visible.pop();
    }

    fn conditional(&mut self, result: usize, a: usize, b: usize, depth: usize) {
        self.line(format_args!(
            "%c{result} = arith.cmpi slt, %{a}, %{b} : i64\n  %{result} = scf.if %c{result} -> i64 {{"
        ));
        self.region(depth, "} else {");
        self.region(depth, "}");
    }

    fn region(&mut self, depth: usize, close: &str) {
        let last = self.statements(10, depth - 1);
        self.line(format_args!("scf.yield %{last} : i64\n  {close}"));
    }

    /// Mostly a recent value.
    fn operand(&mut self) -> usize {
        let reach = if self.random.bool() { self.visible.len().min(3) } else { self.visible.len() };
        self.visible[self.visible.len() - 1 - self.random.usize(..reach)]
    }

    fn fresh(&mut self) -> usize {
        self.names += 1;
        self.names - 1
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        writeln!(self.text, "  {text}").expect("a string takes any text");
    }
}
