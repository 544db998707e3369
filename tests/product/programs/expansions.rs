//! What `arith-expand` makes of an op computes what the op's own fold does, at the edges of its types.

use std::fmt::Write;

use isopass::ir::InOrder;
use isopass::ir::text::{self, ReadOptions};
use isopass::runtime::Pipeline;

use super::{printed, run};

const EXPAND: &str = "arith-expand{include-bf16 include-f4e2m1 include-f8e8m0}";

/// Calls a function that holds the op with each list of constants, and folds the calls.
fn check(op: &str, (input, output): (&str, &str), calls: &[Vec<String>]) {
    let arity = calls[0].len();
    let list = |item: &dyn Fn(usize) -> String| (0..arity).map(item).collect::<Vec<_>>().join(", ");
    let (parameters, operands) = (list(&|at| format!("%a{at}: {input}")), list(&|at| format!("%a{at}")));
    let types = if arity == 1 { format!("{input} to {output}") } else { input.to_owned() };
    let mut source = format!(
        "func.func private @op({parameters}) -> {output} {{\n%r = {op} {operands} : {types}\nreturn %r : {output}\n}}\n"
    );
    for (number, call) in calls.iter().enumerate() {
        writeln!(source, "func.func @call{number}() -> {output} {{").unwrap();
        for (at, constant) in call.iter().enumerate() {
            writeln!(source, "%a{at} = arith.constant {constant} : {input}").unwrap();
        }
        let inputs = list(&|_| input.to_owned());
        writeln!(source, "%r = call @op({operands}) : ({inputs}) -> {output}\nreturn %r : {output}\n}}")
            .unwrap();
    }
    let ctx = isopass::context();
    let module = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
    let after = |passes: &str| {
        let pipeline = Pipeline::parse(&format!("any({passes})"), &isopass::pass_registry(), &ctx).unwrap();
        printed(&run(&pipeline, &module, 1, None))
    };
    assert!(!after(EXPAND).contains(op), "{op} is not expanded");
    let (got, wanted) = (after(&format!("{EXPAND},inline")), after("inline"));
    assert!(!wanted.contains(op), "{op} does not fold:\n{wanted}");
    assert_eq!(got, wanted, "{op} on {input}");
}

fn pairs(left: &[&str], right: &[&str]) -> Vec<Vec<String>> {
    left.iter().flat_map(|a| right.iter().map(move |b| vec![a.to_string(), b.to_string()])).collect()
}

fn singles(constants: impl IntoIterator<Item = impl ToString>) -> Vec<Vec<String>> {
    constants.into_iter().map(|constant| vec![constant.to_string()]).collect()
}

#[test]
fn integers() {
    let calls = pairs(&["-127", "-7", "-6", "-1", "0", "1", "7", "127"], &["-3", "-1", "1", "2", "127"]);
    for op in ["ceildivsi", "floordivsi", "ceildivui", "maxsi", "maxui", "minsi", "minui"] {
        check(&format!("arith.{op}"), ("i8", "i8"), &calls);
    }
}

#[test]
fn float_extremes() {
    let numbers = ["-0.0", "0.0", "-2.5", "1.0", "0x7F800000", "0x7FC00000"];
    for op in ["arith.maximumf", "arith.minimumf"] {
        check(op, ("f32", "f32"), &pairs(&numbers, &numbers));
    }
    // These may give either zero.
    for op in ["arith.maxnumf", "arith.minnumf"] {
        check(op, ("f32", "f32"), &pairs(&numbers[1..], &numbers[1..]));
    }
}

#[test]
fn small_floats() {
    let codes = |codes: &[u32]| singles(codes.iter().map(|code| format!("{code:#x}")));
    check("arith.extf", ("f4E2M1FN", "f32"), &codes(&Vec::from_iter(0..16)));
    check("arith.extf", ("f8E8M0FNU", "f32"), &codes(&[0, 1, 127, 254]));
    check("arith.extf", ("bf16", "f32"), &codes(&[0, 1, 0x3f81, 0x8000, 0xff80]));
    check(
        "arith.truncf",
        ("f32", "f4E2M1FN"),
        &singles(["0.0", "0.5", "-1.0", "1.5", "2.0", "3.0", "-4.0", "6.0"]),
    );
    check("arith.truncf", ("f32", "f8E8M0FNU"), &singles(["0.25", "1.0", "1024.0"]));
    check("arith.truncf", ("f32", "bf16"), &singles(["-0.0", "1.5", "0xFF800000"]));
}
