// RUN: --fold-memref-alias-ops
// NO-PEER: mlir-opt does not have a write bypass an expand_shape
func.func @subview(%m: memref<8x8x8xf32>, %i: index, %pad: f32) -> (vector<2x4xf32>, vector<4xf32>) {
  %view = memref.subview %m[1, 2, 3] [4, 1, 4] [1, 1, 1] : memref<8x8x8xf32> to memref<4x4xf32, strided<[64, 1], offset: 83>>
  %inside = vector.transfer_read %view[%i, %i], %pad {in_bounds = [true, true]} : memref<4x4xf32, strided<[64, 1], offset: 83>>, vector<2x4xf32>
  %padded = vector.transfer_read %view[%i, %i], %pad : memref<4x4xf32, strided<[64, 1], offset: 83>>, vector<4xf32>
  return %inside, %padded : vector<2x4xf32>, vector<4xf32>
}

func.func @expansion(%m: memref<32xf32>, %i: index, %row: vector<4xf32>, %rows: vector<2x4xf32>) {
  %view = memref.expand_shape %m [[0, 1]] output_shape [4, 8] : memref<32xf32> into memref<4x8xf32>
  vector.transfer_write %row, %view[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<4x8xf32>
  vector.transfer_write %rows, %view[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, memref<4x8xf32>
  return
}
