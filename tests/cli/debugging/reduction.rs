//! `--reduce`.

use super::*;

const HAS_NO_SUBTRACTION: &str = "--reduce=! grep -q arith.subi {}";

/// The reduced text, which must be valid and the same at any thread count.
#[track_caller]
fn reduced(args: &[&str], input: &str) -> String {
    let (code, output, progress) = on_any_threads(args, input);
    assert_eq!(code, 0, "{progress}");
    let (code, _, errors) = opt(&["--allow-unregistered-dialect"], &output);
    assert_eq!(code, 0, "{errors}{output}");
    output
}

fn op_names(text: &str) -> Vec<String> {
    let generic = opt(&["--allow-unregistered-dialect", "--mlir-print-op-generic"], text).1;
    let name = |line: &str| Some(line.split_once("\"(")?.0.rsplit_once('"')?.1.to_owned());
    generic.lines().filter_map(name).collect()
}

const ONE_SUBTRACTION: [&str; 4] = ["builtin.module", "func.func", "arith.subi", "func.return"];

#[test]
fn one_op_among_many_functions_is_left_with_one_argument() {
    let expected = "module {
  func.func @f97(%arg0: i32) {
    %0 = arith.subi %arg0, %arg0 : i32
    return
  }
}";
    let input = functions(MANY, 97).replace("arith.subi %z, %b", "arith.subi %z, %z");
    assert_eq!(reduced(&[HAS_NO_SUBTRACTION], &input).trim_end(), expected);
}

#[test]
#[cfg(feature = "lowering")]
fn the_command_gets_llvm_ir_if_that_is_the_output() {
    let input = "func.func @f(%x: i32) -> i32 {
      %square = arith.muli %x, %x : i32
      %y = arith.subi %square, %x : i32
      return %y : i32
    }";
    let flags = ["--mlir-to-llvmir", "--reduce=! grep -q '= sub i32' {}"];
    let output = reduced(&[&flags[..], &["--convert-to-llvm"]].concat(), input);
    assert_eq!(op_names(&output), ONE_SUBTRACTION, "{output}");

    let output = reduced(&flags, &opt(&["--convert-to-llvm"], input).1);
    assert!(output.contains("llvm.sub") && !output.contains("llvm.mul"), "{output}");
}

#[test]
#[ignore = "needs mlir-opt"]
fn a_delegate_reads_the_syntax_of_its_own_dialects() {
    let input = "func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
      %a = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
      %e = tosa.exp %a : (tensor<4xf32>) -> tensor<4xf32>
      return %e : tensor<4xf32>
    }";
    let flags = ["--delegate-to=mlir-opt-22", "--reduce=! mlir-opt-22 {} | grep -q tosa.exp"];
    for passes in [&[][..], &["--symbol-dce"]] {
        let output = reduced(&[&flags[..], passes].concat(), input);
        assert_eq!(op_names(&output), ["builtin.module", "func.func", "tosa.exp", "func.return"], "{output}");
    }
}

#[test]
fn loops_branches_calls_and_inner_modules_around_the_op_go() {
    let input = "module @inner attributes {a.b} {
func.func @caller(%a: i32, %n: index, %c: i1) -> i32 {
  %r = call @f(%a, %n, %c) : (i32, index, i1) -> i32
  return %r : i32
}
func.func private @f(%a: i32 {a.b}, %n: index, %c: i1) -> (i32 {a.b}) attributes {a.c} {
  cf.br ^head(%a : i32)
^head(%x: i32):
  cf.cond_br %c, ^body, ^exit(%x : i32)
^body:
  %sum = scf.for %i = %n to %n step %n iter_args(%s = %x) -> i32 {
    %t = scf.if %c -> i32 {
      scf.yield %s : i32
    } else {
      %m = arith.muli %s, %a : i32
      %d = arith.subi %m, %s overflow<nsw> {a.d} : i32
      scf.yield %d : i32
    }
    scf.yield %t : i32
  }
  cf.cond_br %c, ^head(%sum : i32), ^exit(%sum : i32)
^exit(%r: i32):
  return %r : i32
}}";
    let output = reduced(&[HAS_NO_SUBTRACTION], input);
    assert_eq!(op_names(&output), ONE_SUBTRACTION, "{output}");
    assert!(["a.", "nsw", "index", "i1", "->"].iter().all(|it| !output.contains(it)), "{output}");

    let output = reduced(&["--reduce=! { grep -q scf.for {} && grep -q 'call @f' {}; }"], input);
    assert!(output.contains("call @f(%arg0) : (index) -> ()") && !output.contains("iter_args"), "{output}");
    assert_eq!(op_names(&output).len(), 8, "{output}");
}

#[test]
fn unregistered_ops_lose_operands_results_regions_blocks_and_attributes() {
    let input = r#""x.func"() <{function_type = (i8, f32) -> i8, sym_name = "f", inline}> ({
^bb0(%a: i8, %b: f32):
  %t = "x.make"(%b) : (f32) -> !x.t<3>
  "x.jump"(%t)[^bb1, ^bb2] : (!x.t<3>) -> ()
^bb1(%u: !x.t<3>):
  %r = "x.loop"(%a) ({
  ^bb0(%i: index):
    %p:2 = "x.crash"(%i, %u, %a) <{mode = 1, size = 2}> ({ "x.end"() : () -> () }) {note} : (index, !x.t<3>, i8) -> (i8, i8)
    "x.yield"(%p#1) : (i8) -> ()
  }) : (i8) -> i8
  "x.return"(%r) : (i8) -> ()
^bb2:
  "x.return"(%a) : (i8) -> ()
}) : () -> ()
"x.global"() {sym_name = "g"} : () -> ()"#;
    let output = reduced(&["--allow-unregistered-dialect", "--reduce=! grep -q 'x.crash.*mode' {}"], input);
    assert!(output.contains(r#" "x.crash"() <{mode = 1 : i64}> : () -> ()"#), "{output}");
    assert!(op_names(&output).len() <= 3 && !output.contains('%'), "{output}");
}

#[test]
fn a_failing_pipeline_shrinks_too_and_is_stored_in_the_result() {
    let pipeline = "--pass-pipeline=builtin.module(symbol-dce,func.func(cse,fail,sccp),func.func(cse))";
    for (passes, left) in [(&[pipeline][..], "func.func(fail)"), (&["--cse", "--fail", "--sccp"], "fail")] {
        let output = reduced(&[passes, &["--reduce=true {}"]].concat(), &functions(8, 5));
        assert!(output.contains(&format!(r#"pipeline: "builtin.module({left})""#)), "{output}");
        assert_eq!(op_names(&output), ONE_SUBTRACTION);
        assert!(opt(&["--run-reproducer"], &output).2.contains("is refused"));
        assert_eq!(reduced(&["--run-reproducer", "--reduce=true {}"], &output), output);
    }
}

#[test]
fn the_command_judges_the_output_of_the_passes_that_are_left() {
    // Without `lower`, `emit` fails, which is another failure.
    let output = reduced(&["--cse", "--lower", "--emit", "--reduce=! grep -q lowered {}"], &functions(4, 0));
    assert!(
        output.contains(r#"pipeline: "builtin.module(lower)""#) && !output.contains("lowered"),
        "{output}"
    );
    assert_eq!(op_names(&output), ["builtin.module", "func.func", "func.return"]);
}

#[test]
fn a_crash_is_not_traded_for_a_refusal() {
    let output = reduced(&["--reduce=grep -q arith.subi {} && exit 70; exit 1"], &functions(4, 2));
    assert_eq!(op_names(&output), ONE_SUBTRACTION);
}

#[test]
fn an_input_that_does_not_fail_is_an_error_and_leaves_the_output() {
    let folder = folder_with(&[("out.mlir", "old")]);
    let output = format!("-o={}", folder.path().join("out.mlir").display());
    for (command, input, message) in [
        ("--reduce=true {}", VALID, "the input does not fail"),
        ("--reduce=no-such-program {}", VALID, "the command cannot be run"),
        ("--reduce=false {}", INVALID, "<stdin>:2:3: error:"),
    ] {
        let (code, _, errors) = opt(&[command, &output], input);
        assert!(code == 1 && errors.contains(message), "{errors}");
        assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "old");
    }
}
