// RUN: --lower-affine
// Ops of other dialects than those that the pass makes are folded, and `arith.addi` is not.
func.func @f(%t: tensor<4xf32>, %i: index) -> (index, index, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<4xf32>
  %same = arith.addi %i, %c0 : index
  %whole = tensor.extract_slice %t[0] [4] [1] : tensor<4xf32> to tensor<4xf32>
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%same)
  return %size, %next, %whole : index, index, tensor<4xf32>
}
