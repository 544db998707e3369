// RUN: --convert-arith-to-llvm
// NO-PEER: it shows that a constant whose attribute has another type is not folded
func.func @f() -> i32 {
  %three = llvm.mlir.constant(3 : index) : i32
  %four = arith.constant 4 : i32
  %sum = arith.addi %three, %four : i32
  return %sum : i32
}
