// RUN: --canonicalize --split-input-file
func.func @allocations(%t: tensor<?xi8>, %four: tensor<4xi8>, %n: index) -> (tensor<?x?xi8>, index, index, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = bufferization.alloc_tensor(%c1, %n) : tensor<?x?xi8>
  %1 = tensor.dim %0, %c1 : tensor<?x?xi8>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xi8>
  %2 = tensor.dim %copy, %c0 : tensor<?xi8>
  %vague = tensor.cast %four : tensor<4xi8> to tensor<?xi8>
  %3 = bufferization.materialize_in_destination %t in %vague : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  return %0, %1, %2, %3 : tensor<?x?xi8>, index, index, tensor<?xi8>
}
// -----
!Strided = memref<?xi8, strided<[?], offset: ?>>
func.func @round_trips(%t: tensor<?xi8>, %m: memref<?xi8>, %view: !Strided) -> (tensor<?xi8>, memref<?xi8>, !Strided, memref<?xi8>) {
  %buffer = bufferization.to_buffer %t : tensor<?xi8> to memref<?xi8>
  %0 = bufferization.to_tensor %buffer : memref<?xi8> to tensor<?xi8>
  %of_buffer = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  %1 = bufferization.to_buffer %of_buffer : tensor<?xi8> to memref<?xi8>
  %2 = bufferization.to_buffer %of_buffer : tensor<?xi8> to !Strided
  %of_view = bufferization.to_tensor %view : !Strided to tensor<?xi8>
  %3 = bufferization.to_buffer %of_view : tensor<?xi8> to memref<?xi8>
  return %0, %1, %2, %3 : tensor<?xi8>, memref<?xi8>, !Strided, memref<?xi8>
}
// -----
func.func @across_the_boundary(%t: tensor<?xi8>, %four: tensor<4xi8>, %m: memref<?xi8>, %i: index) -> (i8, index, index, memref<?xi8, 1>) {
  %buffer = bufferization.to_buffer %t : tensor<?xi8> to memref<?xi8>
  %0 = memref.load %buffer[%i] : memref<?xi8>
  %1 = memref.dim %buffer, %i : memref<?xi8>
  %tensor = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  %2 = tensor.dim %tensor, %i : tensor<?xi8>
  %vague = tensor.cast %four : tensor<4xi8> to tensor<?xi8>
  %3 = bufferization.to_buffer %vague read_only : tensor<?xi8> to memref<?xi8, 1>
  return %0, %1, %2, %3 : i8, index, index, memref<?xi8, 1>
}
// -----
func.func @clones(%m: memref<4xi8>, %owned: memref<4xi8>, %i: index) -> (i8, memref<?xi8>, memref<4xi8>) {
  %unused = bufferization.clone %m : memref<4xi8> to memref<4xi8>
  %brief = bufferization.clone %m : memref<4xi8> to memref<4xi8>
  %0 = memref.load %brief[%i] : memref<4xi8>
  memref.dealloc %brief : memref<4xi8>
  %vague = memref.cast %owned : memref<4xi8> to memref<?xi8>
  %1 = bufferization.clone %vague : memref<?xi8> to memref<?xi8>
  memref.dealloc %owned : memref<4xi8>
  %needed = bufferization.clone %m : memref<4xi8> to memref<4xi8>
  return %0, %1, %needed : i8, memref<?xi8>, memref<4xi8>
}
// -----
func.func @deallocs(%a: memref<i8>, %b: memref<i8>, %p: i1, %q: i1) -> (i1, i1, i1) {
  %false = arith.constant false
  %0:2 = bufferization.dealloc (%a, %b, %a : memref<i8>, memref<i8>, memref<i8>) if (%p, %false, %q)
    retain (%b, %b : memref<i8>, memref<i8>)
  %idle = memref.alloc() : memref<3xi8>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %idle : memref<3xi8> -> memref<i8>, index, index, index
  %1 = bufferization.dealloc (%base : memref<i8>) if (%p) retain (%a : memref<i8>)
  return %0#0, %0#1, %1 : i1, i1, i1
}
