// RUN: --linalg-fold-unit-extent-dims=use-rank-reducing-slices
#ij = affine_map<(i, j) -> (i, j)>
#ijk = affine_map<(i, j, k) -> (i, j, k)>
func.func @elementwise(%a: tensor<1x4x1xindex>) -> tensor<1x4x1xindex> {
  %e = tensor.empty() : tensor<1x4x1xindex>
  %0 = linalg.generic {indexing_maps = [#ijk, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<1x4x1xindex>) outs(%e : tensor<1x4x1xindex>) {
  ^bb0(%x: index, %old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %p = arith.muli %x, %j : index
    %r = arith.addi %p, %i : index
    linalg.yield %r : index
  } -> tensor<1x4x1xindex>
  return %0 : tensor<1x4x1xindex>
}
func.func @memrefs(%a: memref<1x4xf32>, %b: memref<1x4xf32>) {
  linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<1x4xf32>) outs(%b : memref<1x4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  }
  return
}
func.func @pad(%a: tensor<1x4x1xf32>, %s: f32) -> tensor<1x6x2xf32> {
  %0 = tensor.pad %a low[0, 1, 0] high[0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index):
    tensor.yield %s : f32
  } : tensor<1x4x1xf32> to tensor<1x6x2xf32>
  return %0 : tensor<1x6x2xf32>
}
