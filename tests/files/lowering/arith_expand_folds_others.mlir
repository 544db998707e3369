// RUN: --arith-expand
// Ops of other dialects than arith and vector are folded, and `arith.addi` is not.
func.func @f(%m: memref<4xf32>, %i: index, %v: vector<4xf32>) -> (index, index, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<4xf32>
  %same = arith.addi %i, %c0 : index
  %most = arith.maxsi %i, %size : index
  %whole = vector.broadcast %v : vector<4xf32> to vector<4xf32>
  return %most, %same, %whole : index, index, vector<4xf32>
}
