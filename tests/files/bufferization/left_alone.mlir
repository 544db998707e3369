// RUN: --canonicalize
// NO-PEER: mlir-opt 22 reads the old element, forgets the memory space, and uses a buffer that may be freed
func.func @buffer_is_written(%t: tensor<4xi8>, %i: index, %x: i8) -> i8 {
  %buffer = bufferization.to_buffer %t : tensor<4xi8> to memref<4xi8>
  memref.store %x, %buffer[%i] : memref<4xi8>
  %0 = memref.load %buffer[%i] : memref<4xi8>
  return %0 : i8
}

func.func @memory_space_stays() -> tensor<?xi8> {
  %c4 = arith.constant 4 : index
  %0 = bufferization.alloc_tensor(%c4) {memory_space = 1} : tensor<?xi8>
  return %0 : tensor<?xi8>
}

func.func private @consume(memref<i8>)

func.func @callee_may_free(%m: memref<i8>) -> i8 {
  %copy = bufferization.clone %m : memref<i8> to memref<i8>
  call @consume(%m) : (memref<i8>) -> ()
  %0 = memref.load %copy[] : memref<i8>
  memref.dealloc %copy : memref<i8>
  return %0 : i8
}
