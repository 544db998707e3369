// RUN: --convert-vector-to-scf=lower-tensors
// NO-PEER: mlir-opt has a buffer in the loop, and computes indices with affine maps
func.func @the_buffer_is_made_once(%m: memref<?x?xf32>, %n: index, %pad: f32) {
  affine.for %i = 0 to %n {
    %v = vector.transfer_read %m[%i, %n], %pad : memref<?x?xf32>, vector<3x4xf32>
    vector.transfer_write %v, %m[%n, %i] {in_bounds = [true, true]} : vector<3x4xf32>, memref<?x?xf32>
  }
  return
}

func.func @a_parallel_loop_has_no_buffer(%m: memref<8x4xf32>, %v: vector<2x4xf32>, %j: index) {
  scf.forall (%i) in (4) {
    vector.transfer_write %v, %m[%i, %j] {in_bounds = [true, true]} : vector<2x4xf32>, memref<8x4xf32>
  }
  return
}

func.func @a_column(%m: memref<?x4xf32>, %i: index, %pad: f32, %mask: vector<[4]xi1>) -> vector<[4]xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad, %mask {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<?x4xf32>, vector<[4]xf32>
  return %v : vector<[4]xf32>
}

func.func @a_tensor_is_carried(%t: tensor<?x4xf32>, %v: vector<2x4xf32>, %i: index) -> tensor<?x4xf32> {
  %new = vector.transfer_write %v, %t[%i, %i] : vector<2x4xf32>, tensor<?x4xf32>
  return %new : tensor<?x4xf32>
}

func.func @these_stay(%m: memref<?x?xf32>, %i: index, %v: vector<[2]x4xf32>, %w: vector<2x4xf32>, %mask: vector<2x4xi1>) {
  vector.transfer_write %v, %m[%i, %i] : vector<[2]x4xf32>, memref<?x?xf32>
  vector.mask %mask { vector.transfer_write %w, %m[%i, %i] : vector<2x4xf32>, memref<?x?xf32> } : vector<2x4xi1>
  vector.print %v : vector<[2]x4xf32>
  return
}
