// RUN: --linalg-fold-unit-extent-dims
// NO-PEER: an empty tensor and a collapse are in another order
#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#ijk = affine_map<(i, j, k) -> (i, j, k)>
#first = affine_map<(i) -> (i, 0)>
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
func.func @reduction_of_one(%a: tensor<4x1xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#ij, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x1xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %r = arith.addf %old, %x : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @constant_index(%a: tensor<4x1xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [#first, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<4x1xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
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
func.func @slices(%a: tensor<4x4xf32>, %b: tensor<1x4xf32>) -> (tensor<4x1xf32>, tensor<4x4xf32>) {
  %0 = tensor.extract_slice %a[0, 2] [4, 1] [1, 1] : tensor<4x4xf32> to tensor<4x1xf32>
  %1 = tensor.insert_slice %b into %a[3, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<4x4xf32>
  return %0, %1 : tensor<4x1xf32>, tensor<4x4xf32>
}
