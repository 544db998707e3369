// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are worded differently
func.func @f() {
  // expected-error @+1 {{has 0 size operands}}
  %0 = bufferization.alloc_tensor() : tensor<?xi8>
  return
}
// -----
func.func @f(%i: index, %d: tensor<?xi8>) {
  // expected-error @+1 {{takes no sizes}}
  %0 = bufferization.alloc_tensor(%i) copy(%d) : tensor<?xi8>
  return
}
// -----
func.func @f(%m: memref<4xi8>) {
  // expected-error @+1 {{of one shape}}
  %0 = bufferization.to_tensor %m : memref<4xi8> to tensor<?xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{cannot change the element type}}
  %0 = bufferization.to_buffer %t : tensor<4xi8> to memref<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %m: memref<4xi8>) {
  // expected-error @+1 {{is 'writable'}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xi8>, memref<4xi8>) -> ()
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %m: memref<4xi8>) {
  // expected-error @+1 {{has no result}}
  %0 = bufferization.materialize_in_destination %t in writable %m : (tensor<4xi8>, memref<4xi8>) -> tensor<4xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{only for a memref}}
  %0 = bufferization.materialize_in_destination %t in restrict %t : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %d: tensor<?xi8>) {
  // expected-error @+1 {{type of its destination}}
  %0 = bufferization.materialize_in_destination %t in %d : (tensor<4xi8>, tensor<?xi8>) -> tensor<4xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %t: tensor<4xi8>) {
  // expected-error @+1 {{different shapes}}
  %0 = bufferization.materialize_in_destination %g in %t : (tensor<4x6xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}
// -----
func.func @f(%m: memref<4xi8>, %p: i1) {
  // expected-error @+1 {{a condition for each memref}}
  bufferization.dealloc (%m : memref<4xi8>) if (%p, %p)
  return
}
