// RUN: --linalg-fuse-elementwise-ops
#i = affine_map<(i) -> (i)>
func.func @collapse_moves_down(%a: tensor<2x3xindex>) -> tensor<6xindex> {
  %e = tensor.empty() : tensor<6xindex>
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xindex> into tensor<6xindex>
  %1 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%0 : tensor<6xindex>) outs(%e : tensor<6xindex>) {
  ^bb0(%x: index, %old: index):
    %i = linalg.index 0 : index
    %r = arith.addi %x, %i : index
    linalg.yield %r : index
  } -> tensor<6xindex>
  return %1 : tensor<6xindex>
}
func.func @expansion_moves_up(%a: tensor<6x4xf32>, %b: tensor<4x5xf32>, %c: tensor<6x5xf32>) -> tensor<2x3x5xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<6x4xf32>, tensor<4x5xf32>) outs(%c : tensor<6x5xf32>) -> tensor<6x5xf32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  return %1 : tensor<2x3x5xf32>
}
func.func @transpose_stays_one(%a: tensor<6x4xf32>, %b: tensor<4x6xf32>) -> tensor<4x2x3xf32> {
  %0 = linalg.transpose ins(%a : tensor<6x4xf32>) outs(%b : tensor<4x6xf32>) permutation = [1, 0]
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  return %1 : tensor<4x2x3xf32>
}
func.func @reshapes_swap(%a: tensor<2x3x20xf32>) -> tensor<6x4x5xf32> {
  %0 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x20xf32> into tensor<6x20xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [6, 4, 5] : tensor<6x20xf32> into tensor<6x4x5xf32>
  return %1 : tensor<6x4x5xf32>
}
func.func @collapse_passes_a_pad(%a: tensor<2x3x4xf32>, %s: f32) -> tensor<6x7xf32> {
  %0 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %1 = tensor.pad %0 low[0, 1] high[0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %s : f32
  } : tensor<6x4xf32> to tensor<6x7xf32>
  return %1 : tensor<6x7xf32>
}
func.func @expansion_passes_a_pad(%a: tensor<6x4xf32>, %s: f32) -> tensor<2x3x7xf32> {
  %0 = tensor.pad %a low[0, 1] high[0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %s : f32
  } : tensor<6x4xf32> to tensor<6x7xf32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 3, 7] : tensor<6x7xf32> into tensor<2x3x7xf32>
  return %1 : tensor<2x3x7xf32>
}
func.func @joined_dimension_is_padded(%a: tensor<2x3xf32>, %s: f32) -> tensor<7xf32> {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = tensor.pad %0 low[1] high[0] {
  ^bb0(%i0: index):
    tensor.yield %s : f32
  } : tensor<6xf32> to tensor<7xf32>
  return %1 : tensor<7xf32>
}
