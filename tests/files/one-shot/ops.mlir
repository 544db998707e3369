// RUN: --one-shot-bufferize='bufferize-function-boundaries buffer-alignment=16'
// NO-PEER: the order of ops and the place of some copies differ

func.func @pad(%t: tensor<?x2xf32>, %n: index, %x: f32) -> tensor<?x4xf32> {
  %r = tensor.pad %t low[%n, 1] high[3, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x2xf32> to tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

func.func @concat(%n: index, %x: index) -> tensor<?x2xindex> {
  %a = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %j : index
  } : tensor<?x2xindex>
  %b = tensor.from_elements %n, %x : tensor<1x2xindex>
  %c = tensor.splat %x : tensor<3x2xindex>
  %r = tensor.concat dim(0) %a, %b, %c : (tensor<?x2xindex>, tensor<1x2xindex>, tensor<3x2xindex>) -> tensor<?x2xindex>
  return %r : tensor<?x2xindex>
}

func.func @collapsing_gaps_needs_a_copy(%t: tensor<4x4xf32>, %shape: tensor<1xi32>) -> (tensor<16xf32>, tensor<?xf32>) {
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  %b = tensor.reshape %a(%shape) : (tensor<16xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %a, %b : tensor<16xf32>, tensor<?xf32>
}

func.func @masked(%t: tensor<4xf32>, %m: vector<4xi1>, %i: index, %x: f32) -> (tensor<4xf32>, vector<4xf32>) {
  %v = vector.broadcast %x : f32 to vector<4xf32>
  %u = vector.mask %m { vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>
  %old = vector.mask %m { vector.transfer_read %t[%i], %x : tensor<4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %u, %old : tensor<4xf32>, vector<4xf32>
}

func.func @buffers(%in: memref<4xf32>, %out: memref<4xf32>) {
  %t = bufferization.to_tensor %in restrict : memref<4xf32> to tensor<4xf32>
  %copy = bufferization.alloc_tensor() copy(%t) {memory_space = 1 : i64} : tensor<4xf32>
  bufferization.materialize_in_destination %copy in writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  bufferization.dealloc_tensor %copy : tensor<4xf32>
  return
}
