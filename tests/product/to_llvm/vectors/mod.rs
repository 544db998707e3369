//! Random vector ops, lowered and run, against what their definitions give element by element.
//!
//! Each case is a function whose inputs are arguments, so that no fold does the work of a lowering.

mod array;
mod memory;
mod values;

use std::fmt::Write;

use array::Array;
use fastrand::Rng;

use super::{lower, promised, run_main, words};

const PIPELINES: [&str; 3] = [
    "convert-vector-to-scf,convert-vector-to-llvm",
    "convert-vector-to-scf{full-unroll},lower-vector-multi-reduction{lowering-strategy=inner-reduction},\
     convert-vector-to-llvm{vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d \
     force-32bit-vector-indices=false}",
    "fold-memref-alias-ops,convert-vector-to-scf{target-rank=0},convert-vector-to-llvm",
];

/// A function that prints vectors.
#[derive(Default)]
struct Case {
    /// The name, type and value of each argument.
    arguments: Vec<(&'static str, String, String)>,
    body: String,
    prints: Vec<i64>,
}

impl Case {
    fn vector(&mut self, name: &'static str, array: &Array, element: &str) -> String {
        let ty = array.vector_type(element);
        self.arguments.push((name, ty.clone(), array.literal(element)));
        ty
    }

    /// Makes `%mask`. LLVM cannot pass some arrays of `i1` vectors to a function on machines with AVX-512.
    fn mask(&mut self, array: &Array) -> String {
        let (wide, ty) = (self.vector("wide_mask", array, "i32"), array.vector_type("i1"));
        self.line(format!("%mask = arith.trunci %wide_mask : {wide} to {ty}"));
        ty
    }

    fn index(&mut self, name: &'static str, number: i64) {
        self.arguments.push((name, "index".to_owned(), number.to_string()));
    }

    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.body, "{}", text.as_ref()).unwrap();
    }

    fn print(&mut self, value: &str, ty: &str, wanted: &Array) {
        self.line(format!("vector.print {value} : {ty}"));
        self.prints.extend(&wanted.data);
    }
}

type Generator = fn(&mut Rng, &mut Case);

fn program(cases: &[Case]) -> String {
    let (mut functions, mut main) = (String::new(), String::new());
    for (number, case) in cases.iter().enumerate() {
        let list = |entry: &dyn Fn(&str, &str) -> String| {
            case.arguments.iter().map(|(name, ty, _)| entry(name, ty)).collect::<Vec<_>>().join(", ")
        };
        let parameters = list(&|name, ty| format!("%{name}: {ty}"));
        writeln!(functions, "func.func @case{number}({parameters}) {{\n{}return\n}}", case.body).unwrap();
        for (name, ty, value) in &case.arguments {
            writeln!(main, "%{name}_{number} = arith.constant {value} : {ty}").unwrap();
        }
        let (values, types) = (list(&|name, _| format!("%{name}_{number}")), list(&|_, ty| ty.to_owned()));
        writeln!(main, "call @case{number}({values}) : ({types}) -> ()\nvector.print str \";\"").unwrap();
    }
    format!("{functions}func.func @main() {{\n{main}return\n}}")
}

fn lowered(source: &str, passes: &str) -> String {
    let rest = "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm";
    lower(source, &format!("lower-vector-mask,{passes},{rest}"))
}

fn check(generators: &[Generator], each: usize) {
    for (passes, seed) in PIPELINES.iter().zip(0..) {
        let mut rng = Rng::with_seed(seed);
        let generate = |generator: &Generator| {
            let mut case = Case::default();
            generator(&mut rng, &mut case);
            case
        };
        let cases: Vec<Case> =
            generators.iter().cycle().take(each * generators.len()).map(generate).collect();
        let printed = run_main(&lowered(&program(&cases), passes)).replace(['(', ')', ','], " ");
        assert_eq!(printed.matches(';').count(), cases.len());
        for (case, printed) in cases.iter().zip(printed.split(';')) {
            let numbers: Vec<f64> = words(printed).iter().map(|word| word.parse().unwrap()).collect();
            let wanted: Vec<f64> = case.prints.iter().map(|&number| number as f64).collect();
            assert_eq!(numbers, wanted, "{passes}\n{:?}\n{}", case.arguments, case.body);
        }
    }
}

#[test]
#[ignore = "needs mlir-runner"]
fn transfers_move_the_elements_that_they_name() {
    check(&[memory::read, memory::write], 20);
}

#[test]
#[ignore = "needs mlir-runner"]
fn rearrangements_and_reductions_give_their_values() {
    check(&values::GENERATORS, 5);
}

#[test]
#[ignore = "needs mlir-runner"]
fn the_other_ops_print_what_their_comments_say() {
    let source = include_str!("others.mlir");
    for passes in PIPELINES {
        assert_eq!(words(&run_main(&lowered(source, passes))), promised(source), "{passes}");
    }
}
