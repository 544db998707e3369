//! What passes and the verifier make of the traits of loaded ops.

use std::process::Command;

use super::{folder_with, isopass_opt};

const DIALECT: &str = r#"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def T : Dialect { let name = "t"; let cppNamespace = "::t"; }
class Named<string name, Trait symbol> : Op<T, name, [symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, OptionalAttr<StrAttr>:$sym_visibility);
}
def PlainOp : Named<"plain", Symbol>;
def KeptOp : Named<"kept", DeclareOpInterfaceMethods<Symbol, ["canDiscardOnUseEmpty"]>>;
def PinnedOp : Named<"pinned", Symbol> {
  let extraClassDeclaration = [{ bool canDiscardOnUseEmpty() { return false; } }];
}
def GraphOp : Op<T, "graph", [DeclareOpInterfaceMethods<RegionKindInterface>]> {
  let regions = (region AnyRegion:$body);
}
def EndOp : Op<T, "end", [Terminator]>;
def SlotOp : Op<T, "slot"> {
  let results = (outs Res<AnyType, "", [MemAlloc<AutomaticAllocationScopeResource>]>:$slot);
}
def FillOp : Op<T, "fill"> { let arguments = (ins Arg<AnyType, "", [MemWrite]>:$slot); }
def AddOp : Op<T, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyTensor:$lhs, AnyTensor:$rhs);
  let results = (outs AnyTensor:$sum);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($sum)";
}
"#;

/// What a run that must succeed prints.
fn printed(input: &str, flags: &[&str]) -> String {
    let folder = folder_with(&[("t.td", DIALECT), ("in.mlir", input)]);
    let mut tblgen = Command::new("llvm-tblgen-22");
    tblgen.current_dir(folder.path()).args([
        "--dump-json",
        "-I/usr/lib/llvm-22/include",
        "t.td",
        "-o=t.json",
    ]);
    assert!(tblgen.status().unwrap().success());
    let output =
        isopass_opt(folder.path(), &["in.mlir", "--load-dialect=t.json"]).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn a_symbol_that_decides_its_own_liveness_stays() {
    let symbol =
        |op| format!("\"t.{op}\"() <{{sym_name = \"{op}\", sym_visibility = \"private\"}}> : () -> ()\n");
    let output = printed(&["plain", "kept", "pinned"].map(symbol).concat(), &["--inline", "--symbol-dce"]);
    assert_eq!(["t.plain", "t.kept", "t.pinned"].map(|op| output.contains(op)), [false, true, true]);
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn a_region_of_unknown_kind_may_be_a_graph_or_have_several_blocks() {
    let input = r#"
        "t.graph"() ({
          %sum = arith.addi %later, %later : i8
          %later = arith.muli %sum, %sum : i8
          "t.end"() : () -> ()
        }) : () -> ()
        "t.graph"() ({
          cf.br ^next
        ^next:
          "t.end"() : () -> ()
        }) : () -> ()"#;
    let output = printed(input, &[]);
    assert!(output.contains("%0 = arith.addi %1, %1") && output.contains("cf.br ^bb1"), "{output}");
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn a_scope_stays_around_a_loaded_stack_allocation() {
    let input = r#"func.func @f(%x: memref<i8>, %y: memref<i8>) {
        memref.alloca_scope {
          %slot = "t.slot"() : () -> i64
          "t.fill"(%slot) : (i64) -> ()
        }
        memref.copy %x, %y : memref<i8> to memref<i8>
        return
    }"#;
    assert!(printed(input, &["--canonicalize"]).contains("memref.alloca_scope"));
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn compatible_operands_are_accepted_and_read_back() {
    let input = r#"func.func @f(%a: tensor<?xf32>, %b: tensor<2xf32>) {
        %sum = "t.add"(%a, %b) : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
        return
    }"#;
    let output = printed(input, &[]);
    assert!(output.contains("(tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>"), "{output}");
    assert_eq!(printed(&output, &[]), output);
}
