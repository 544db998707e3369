// RUN: --canonicalize --sccp
// NO-PEER: it adds numbers of two widths
// A lowering with 32-bit indices leaves such constants beside arith ops. Their folds and patterns pass over them.
func.func @f(%x: i32) -> (i32, i32, i64) {
  %four = llvm.mlir.constant(4 : index) : i32
  %three = arith.constant 3 : i32
  %sum = arith.addi %four, %three : i32
  %more = arith.addi %x, %three : i32
  %most = arith.addi %more, %four : i32
  %wide = arith.extui %four : i32 to i64
  return %sum, %most, %wide : i32, i32, i64
}
