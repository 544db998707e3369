//! The custom directives that every dialect has.

use std::fs;
use std::process::Command;

use isopass::ir::def::{AttrConstraint, Dialect, OpDef, Prop, TypeConstraint};
use isopass::ir::{Context, InOrder, text};

use super::loading::{INCLUDE, dump, stdout};
use super::{folder_with, isopass_opt};

/// A file of upstream's definitions, and ops of it that use the directives.
const UPSTREAM: [(&str, &str); 7] = [
    (
        "GPU/IR/GPUOps",
        "%first = gpu.wait async
         %second = gpu.wait async [%first]
         gpu.wait [%first, %second]",
    ),
    (
        "MLProgram/IR/MLProgramOps",
        "ml_program.global private mutable @a(dense<4> : tensor<2xi32>) : tensor<?xi32>
         ml_program.global public mutable @b : tensor<?xi32>",
    ),
    ("Shard/IR/ShardOps", "shard.grid @a(shape = 2x?x40) shard.grid @b(shape = ?)"),
    ("IRDL/IR/IRDLOps", "irdl.dialect @a { irdl.type @b }"),
    (
        "EmitC/IR/EmitC",
        "func.func @f(%x: i32) {
           emitc.switch %x : i32 case 2 { emitc.yield } case -5 { emitc.yield } default { emitc.yield }
           return
         }",
    ),
    (
        "XeGPU/IR/XeGPUOps",
        "func.func @f(%m: memref<32x32xf32>, %i: index) {
           %a = xegpu.create_nd_tdesc %m : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
           %b = xegpu.create_nd_tdesc %m[%i, 4] : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
           return
         }",
    ),
    (
        "Linalg/TransformOps/LinalgTransformOps",
        "func.func @f(%op: !transform.any_op) {
           transform.structured.vectorize %op vector_sizes [2, [4], %op] : !transform.any_op, !transform.any_op
           %same = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
           %a:2 = transform.structured.tile_using_forall %op tile_sizes *(%same)
             : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
           %b:2 = transform.structured.tile_using_forall %op num_threads [2, %same]
             : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
           return
         }",
    ),
];

/// C++ names some values and so lists results one by one. Only what lies between the names counts.
fn without_value_names(text: &str) -> Vec<&str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_#".contains(letter);
    let ops = text.lines().map(|line| match line.split_once(" = ") {
        Some((results, op)) if results.trim_start().starts_with('%') => op,
        _ => line,
    });
    ops.flat_map(|op| op.split('%')).map(|rest| rest.trim_start_matches(is_in_name)).collect()
}

#[test]
#[ignore = "needs mlir-opt"]
fn upstream_ops_are_read_and_printed_as_mlir_opt_does() {
    for (td, input) in UPSTREAM {
        let folder = folder_with(&[("in.mlir", input)]);
        let (path, json) = (folder.path().join("in.mlir"), dump(&format!("{INCLUDE}/mlir/Dialect/{td}.td")));
        fs::write(folder.path().join("d.json"), json).unwrap();
        let ours = stdout(&mut isopass_opt(folder.path(), &["in.mlir", "--load-dialect=d.json"]));
        let theirs = stdout(Command::new("mlir-opt-22").arg(&path));
        assert_eq!(without_value_names(&ours), without_value_names(&theirs), "{td}");
    }
}

fn context_with(directive: &str) -> Context {
    let op = OpDef::new("t.op")
        .optional_operand("packed", TypeConstraint::INDEX)
        .variadic_operand("values", TypeConstraint::INDEX)
        .prop(Prop::new("a", AttrConstraint::ANY).optional())
        .prop(Prop::new("b", AttrConstraint::ANY).optional())
        .format(format!("{directive} attr-dict"));
    let ctx = Context::new();
    ctx.register(Dialect::new("t").op(op)).unwrap();
    ctx
}

#[test]
fn the_other_forms_print_as_they_are_read() {
    const PLAIN: &str = "(`packed` $packed^)?";
    const NO_LIST: &str = "(`packed` $packed^)? (`values` $values^)?";
    for (directive, rest, spelled) in [
        ("DynamicIndexList>($values, $a, type($values))", PLAIN, "[4, %0 : index]"),
        ("DynamicIndexList>($values, $a, $b, type($values))", PLAIN, "[[4], 2, [%0 : index]]"),
        (r#"DynamicIndexList>($values, $a, "{}", "Delimiter::Paren")"#, PLAIN, "(%0, -1)"),
        (r#"DynamicIndexList>($values, $a, $b, "{}", "Delimiter::LessGreater")"#, PLAIN, "<[%0], 1>"),
        (
            "PackedOrDynamicIndexList>($packed, type($packed), $values, type($values), $a)",
            "",
            "*(%0 : index)",
        ),
        ("PackedOrDynamicIndexList>($packed, type($packed), $values, type($values), $a)", "", "[%0 : index]"),
        ("DimensionList>($a)", NO_LIST, "[]"),
        ("TypeOrAttr>($a, $b)", NO_LIST, ": i8"),
        ("TypeOrAttr>($a, $b)", NO_LIST, "= 4 : i8"),
        ("TypeOrAttr>($a, $b)", NO_LIST, ": i16 = 4 : i8"),
    ] {
        let ctx = context_with(&format!("custom<{directive} {rest}"));
        assert_eq!(ctx.definition_problems("t"), [""; 0]);
        let input = format!("%0 = builtin.unrealized_conversion_cast to index\nt.op {spelled}");
        let body = text::read(&ctx, input.as_bytes(), &Default::default(), &InOrder).unwrap().body;
        let printed = body.op_to_string(body.root(), &Default::default());
        assert!(printed.contains(&format!("t.op {spelled}\n")), "{printed}");
    }
}

#[test]
fn a_directive_of_the_same_name_with_other_arguments_is_not_taken_for_one_of_them() {
    let problems = context_with("$packed $values custom<DynamicIndexList>($a, $b)").definition_problems("t");
    assert!(problems[0].contains("needs C++"), "{problems:?}");
}
