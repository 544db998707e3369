// RUN:
func.func @all(%t: tensor<?xi8>, %m: memref<?xi8>, %any: memref<*xi8>, %n: index, %owned: i1) {
  %0 = bufferization.alloc_tensor(%n) size_hint=%n {memory_space = 2} : tensor<?xi8>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?xi8>
  bufferization.dealloc_tensor %1 : tensor<?xi8>
  %2 = bufferization.to_tensor %m restrict writable : memref<?xi8> to tensor<?xi8>
  %3 = bufferization.to_buffer %t read_only : tensor<?xi8> to memref<?xi8, strided<[?]>, 1>
  %4 = bufferization.clone %any : memref<*xi8> to memref<*xi8>
  %5 = bufferization.materialize_in_destination %t in %0 : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xi8>, memref<?xi8>) -> ()
  %6:2 = bufferization.dealloc (%m : memref<?xi8>) if (%owned) retain (%any, %m : memref<*xi8>, memref<?xi8>)
  bufferization.dealloc (%m, %any : memref<?xi8>, memref<*xi8>) if (%owned, %owned) {note}
  %7 = bufferization.dealloc retain (%m : memref<?xi8>)
  bufferization.dealloc
  return
}
