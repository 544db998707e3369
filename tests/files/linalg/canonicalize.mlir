// RUN: --canonicalize
#i = affine_map<(i) -> (i)>
func.func @identity(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @no_elements(%s: f32, %m: memref<0x4xf32>) {
  linalg.fill ins(%s : f32) outs(%m : memref<0x4xf32>)
  return
}
func.func @sizes_spread(%a: tensor<4xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<?xf32>) {
  ^bb0(%x: f32, %old: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @cast_of_the_result(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) {
  ^bb0(%x: f32, %old: f32):
    %r = arith.negf %x : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func @cast_of_a_memref(%s: f32, %m: memref<4xf32>) {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  linalg.fill ins(%s : f32) outs(%0 : memref<?xf32>)
  return
}
func.func @uses_of_a_fill(%s: f32, %a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %c: tensor<2x3xf32>, %i: index) -> (f32, tensor<3x2xf32>, tensor<2x3xf32>) {
  %0 = linalg.fill ins(%s : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tensor.extract %0[%i, %i] : tensor<2x3xf32>
  %2 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %3 = linalg.copy ins(%0 : tensor<2x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1, %2, %3 : f32, tensor<3x2xf32>, tensor<2x3xf32>
}
func.func @reshaped_fill(%s: f32, %a: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%s : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}
func.func @padded_fill(%s: f32, %a: tensor<4xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%s : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %s : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %1 : tensor<6xf32>
}
func.func @joined_fills(%s: f32, %a: tensor<4xf32>) -> tensor<8xf32> {
  %0 = linalg.fill ins(%s : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.concat dim(0) %0, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
func.func @padding_into_a_fill(%s: f32, %a: tensor<4xf32>, %b: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.fill ins(%s : f32) outs(%b : tensor<9xf32>) -> tensor<9xf32>
  %1 = tensor.pad %a low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %s : f32
  } : tensor<4xf32> to tensor<6xf32>
  %2 = tensor.insert_slice %1 into %0[2] [6] [1] : tensor<6xf32> into tensor<9xf32>
  return %2 : tensor<9xf32>
}
func.func @two_transposes(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>, %c: tensor<4x3x2xf32>) -> tensor<4x3x2xf32> {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xf32>) outs(%c : tensor<4x3x2xf32>) permutation = [1, 0, 2]
  return %1 : tensor<4x3x2xf32>
}
func.func @two_broadcasts(%a: tensor<3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = linalg.broadcast ins(%a : tensor<3xf32>) outs(%b : tensor<3x4xf32>) dimensions = [1]
  %1 = linalg.broadcast ins(%0 : tensor<3x4xf32>) outs(%c : tensor<2x3x4xf32>) dimensions = [0]
  return %1 : tensor<2x3x4xf32>
}
func.func @transposed_broadcast(%a: tensor<2x3xf32>, %b: tensor<2x3x4xf32>, %c: tensor<4x3x2xf32>) -> tensor<4x3x2xf32> {
  %0 = linalg.broadcast ins(%a : tensor<2x3xf32>) outs(%b : tensor<2x3x4xf32>) dimensions = [2]
  %1 = linalg.transpose ins(%0 : tensor<2x3x4xf32>) outs(%c : tensor<4x3x2xf32>) permutation = [2, 1, 0]
  return %1 : tensor<4x3x2xf32>
}
func.func @round_trip(%a: tensor<4xf32>, %p: tensor<2x2xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x2xf32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func @needless_padding(%s: f32, %a: tensor<4xf32>, %p: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.pack %a padding_value(%s : f32) inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
