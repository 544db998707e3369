//! `--load-dialect`.

use std::fs;
use std::path::Path;
use std::process::Command;

use isopass::ods::{self, Syntax};
use serde_json::Value;

use super::{folder_with, isopass_opt, status};

pub(super) const INCLUDE: &str = "/usr/lib/llvm-22/include";
const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/dialect");
const UPSTREAM: [&str; 3] = ["Index/IR/IndexOps", "Complex/IR/ComplexOps", "Tensor/IR/TensorOps"];

pub(super) fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub(super) fn dump(td: &str) -> String {
    stdout(Command::new("llvm-tblgen-22").args(["--dump-json", "-I", INCLUDE, td]))
}

fn stack_dialect() -> String {
    dump(&format!("{EXAMPLE}/Stack.td"))
}

#[test]
fn a_file_that_is_no_dump_is_refused_with_the_cause() {
    let damaged = r#"{"!tablegen_json_version":1,"X":{"!superclasses":["Op"],"opDialect":{"def":"gone"}}}"#;
    for (json, cause) in [
        ("", "cut short"),
        (r#"{"!tablegen_json_version":1,"a":{"#, "cut short"),
        ("def X : Op;", "not JSON"),
        ("[1]", "holds no records"),
        ("{}", "no '!tablegen_json_version'"),
        (r#"{"!tablegen_json_version":2}"#, "version 2"),
        ("\u{feff}{\"!tablegen_json_version\":1}", "defines no op"),
        (damaged, "'opDialect' of the record 'X'"),
    ] {
        let folder = folder_with(&[("d.json", json), ("in.mlir", "")]);
        let (code, errors) = status(&mut isopass_opt(folder.path(), &["in.mlir", "--load-dialect=d.json"]));
        assert!(code == Some(1) && errors.contains("'d.json'") && errors.contains(cause), "{json}: {errors}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn cse_follows_the_effects_and_keeps_what_cpp_defines() {
    let folder = folder_with(&[("d.json", &stack_dialect())]);
    let input = format!("{EXAMPLE}/stack.mlir");
    let printed = stdout(&mut isopass_opt(folder.path(), &[&input, "--load-dialect=d.json", "--cse"]));
    let expected = [
        "%0 = stack.new capacity 4 : <i32>",
        "stack.push %arg0 onto %0 : <i32>",
        "%1 = stack.peek top of %0 : <i32>",
        "stack.push %1 onto %0 : <i32>",
        "%2 = stack.peek top of %0 : <i32>",
        r#"%3 = "stack.depth"(%0) : (!stack.of<i32>) -> index"#,
        "%4 = stack.mix %1, %2 : i32",
    ];
    assert_eq!(printed.lines().skip(2).take(7).map(str::trim).collect::<Vec<_>>(), expected);
}

#[test]
#[ignore = "needs mlir-opt"]
fn an_effect_names_the_operand_or_result_that_it_touches() {
    use isopass::ir::def::{Effect, Effects};
    use isopass::ir::{InOrder, WalkOrder, text};

    let ctx = isopass::context();
    ods::load(&ctx, stack_dialect().as_bytes()).unwrap();
    let input = "%s = stack.new capacity 4 : <i32>\n%top = stack.peek top of %s : <i32>";
    let body = text::read(&ctx, input.as_bytes(), &Default::default(), &InOrder).unwrap().body;
    let ops: Vec<_> = body.walk(body.root(), WalkOrder::Pre).filter(|&op| op != body.root()).collect();
    let mut effects = Vec::new();
    for &op in &ops {
        assert!(body.each_own_effect(op, &mut |effect| effects.push(effect)));
    }
    let stack = body.result(ops[0], 0);
    assert_eq!(effects, [Effect::on(stack, Effects::ALLOCATE), Effect::on(stack, Effects::READ)]);
}

#[test]
#[ignore = "needs mlir-opt"]
fn loaded_constraints_are_verified() {
    let folder = folder_with(&[("d.json", &stack_dialect())]);
    for (op, fault) in [
        ("stack.new capacity 0 : <i32>", "'capacity' must be"),
        ("stack.new : i32", "result 'stack' must be"),
        ("stack.mix %f, %f : f32", "operand 'lhs' must be"),
        ("stack.peek middle of %s : <i32>", "expected one of top, bottom"),
        (r#""stack.push"(%s, %f) : (!stack.of<i32>, f32) -> ()"#, "does not go with 'stack'"),
        (r#""stack.pop"() : () -> ()"#, "has no op 'stack.pop'"),
    ] {
        let input = format!("func.func @f(%s: !stack.of<i32>, %f: f32) {{\n{op}\nreturn\n}}");
        fs::write(folder.path().join("in.mlir"), input).unwrap();
        let (code, errors) = status(&mut isopass_opt(folder.path(), &["in.mlir", "--load-dialect=d.json"]));
        assert!(code == Some(1) && errors.contains(fault), "{op}: {errors}");
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn no_damaged_field_causes_a_panic() {
    let whole: Value = serde_json::from_str(&stack_dialect()).unwrap();
    let fields = whole.as_object().unwrap().values().filter_map(Value::as_object).flat_map(|it| it.keys());
    let read =
        ["arguments", "traits", "children", "predExpr", "kind", "enumerants", "bitwidth", "decorators"];
    let mut refused = 0;
    for field in
        fields.filter(|field| read.contains(&field.as_str())).collect::<std::collections::BTreeSet<_>>()
    {
        for junk in [Value::from(-7), "((é<".into(), serde_json::json!([{"def": "Pure"}])] {
            let mut damaged = whole.clone();
            let records = damaged.as_object_mut().unwrap().values_mut();
            records.filter_map(|record| record.get_mut(field)).for_each(|value| *value = junk.clone());
            refused += usize::from(ods::load(&isopass::context(), damaged.to_string().as_bytes()).is_err());
        }
    }
    assert!(refused >= 3);
}

#[test]
#[ignore = "needs mlir-opt"]
fn every_op_of_index_complex_and_tensor_agrees_with_mlir_opt() {
    let (folder, ctx) = (folder_with(&[]), isopass::context());
    let input = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/upstream.mlir");
    let mut ours = isopass_opt(folder.path(), &[input]);
    let mut names = Vec::new();
    for (number, td) in UPSTREAM.iter().enumerate() {
        let json = dump(&format!("{INCLUDE}/mlir/Dialect/{td}.td"));
        for op in ods::load(&ctx, json.as_bytes()).unwrap().into_iter().flat_map(|dialect| dialect.ops) {
            assert_eq!(op.syntax, Syntax::Custom, "{}", op.name);
            names.push(op.name);
        }
        fs::write(folder.path().join(format!("{number}.json")), json).unwrap();
        ours.arg(format!("--load-dialect={number}.json"));
    }
    let mlir_opt = |path: &Path, pass: &[&str]| stdout(Command::new("mlir-opt-22").arg(path).args(pass));
    for pass in [&[][..], &["--cse"]] {
        let (printed, path) = (stdout(ours.args(pass)), folder.path().join("out.mlir"));
        if pass.is_empty() {
            let is_custom = |name: &String| printed.split([' ', '(', '\n']).any(|word| word == name);
            assert_eq!(names.iter().find(|name| !is_custom(name)), None);
        }
        fs::write(&path, printed).unwrap();
        assert_eq!(mlir_opt(&path, &[]), mlir_opt(Path::new(input), pass));
    }
}

#[test]
#[ignore = "needs mlir-opt"]
fn loaded_types_and_attributes_are_spelled_as_mlir_opt_spells_them() {
    let ctx = isopass::ir::Context::new();
    for td in ["GPU/IR/GPUOps", "Async/IR/AsyncOps", "EmitC/IR/EmitC", "Ptr/IR/PtrOps"] {
        ods::load(&ctx, dump(&format!("{INCLUDE}/mlir/Dialect/{td}.td")).as_bytes()).unwrap();
    }
    let values = [
        "!async<token>",
        "!emitc.ptr< !emitc.ptr<i8 > >",
        "#emitc.opaque< \"\\41\" >",
        "#gpu.thread< x >",
        "#ptr.spec<preferred = 64, abi = 0x20, size = 32>",
        "!ptr.ptr< #ptr.generic_space >",
    ];
    let folder = folder_with(&[]);
    for text in values {
        let (value, path) = (ctx.parse_attr(text).unwrap(), folder.path().join("in.mlir"));
        fs::write(&path, format!("module attributes {{t.a = {text}}} {{}}")).unwrap();
        let expected = format!("module attributes {{t.a = {}}} {{", ctx.attr_to_string(value));
        assert_eq!(stdout(Command::new("mlir-opt-22").arg(&path)).lines().next(), Some(&*expected));
    }
    assert!(
        ctx.parse_attr("#ptr.spec<size = 32>").unwrap_err().message().contains("lacks the parameter 'abi'")
    );
}
