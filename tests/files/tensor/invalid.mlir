// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are worded differently
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{cannot change the element type}}
  %0 = tensor.cast %t : tensor<4xi8> to tensor<4xi16>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{shapes that contradict}}
  %0 = tensor.cast %t : tensor<4xi8> to tensor<5xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{cannot change the width}}
  %0 = tensor.bitcast %t : tensor<4xi8> to tensor<4xf32>
  return
}
// -----
func.func @f(%i: index) {
  // expected-error @+1 {{has 1 size operands for a type with 0}}
  %0 = tensor.empty(%i) : tensor<4xi8>
  return
}
// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{has 0 size operands for a type with 1}}
  %0 = tensor.splat %x : tensor<?xi8>
  return
}
// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{an operand for each element}}
  %0 = tensor.from_elements %x, %x : tensor<3xi8>
  return
}
// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{a tensor of static shape}}
  %0 = tensor.from_elements %x : tensor<?xi8>
  return
}
// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{takes 2 arguments}}
  %0 = tensor.generate { ^bb0(%k: index): tensor.yield %x : i8 } : tensor<2x2xi8>
  return
}
// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{must yield a value}}
  %0 = tensor.generate { ^bb0(%k: index): tensor.yield %x : i8 } : tensor<2xf32>
  return
}
// -----
func.func @f(%u: tensor<i8>, %i: index) {
  // expected-error @+1 {{whose rank is not 0}}
  %0 = tensor.dim %u, %i : tensor<i8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %i: index) {
  // expected-error @+1 {{has 2 indices for a tensor of rank 1}}
  %0 = tensor.extract %t[%i, %i] : tensor<4xi8>
  return
}
// -----
func.func @f(%x: i8, %t: tensor<4xi8>) {
  // expected-error @+1 {{has 0 indices for a tensor of rank 1}}
  %0 = tensor.insert %x into %t[] : tensor<4xi8>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{at least one input}}
  %0 = tensor.concat dim(0) : () -> tensor<0xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %g: tensor<4x6xi8>) {
  // expected-error @+1 {{inputs of its result's rank}}
  %0 = tensor.concat dim(0) %t, %g : (tensor<4xi8>, tensor<4x6xi8>) -> tensor<8xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{joins a dimension}}
  %0 = tensor.concat dim(1) %t, %t : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %part: tensor<3x6xi8>) {
  // expected-error @+1 {{differ in a dimension}}
  %0 = tensor.concat dim(1) %g, %part : (tensor<4x6xi8>, tensor<3x6xi8>) -> tensor<?x12xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{does not follow from its inputs}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<4xi8>, tensor<4xi8>) -> tensor<9xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %s: tensor<2xindex>) {
  // expected-error @+1 {{number of elements}}
  %0 = tensor.reshape %t(%s) : (tensor<4xi8>, tensor<2xindex>) -> tensor<2x3xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %ds: tensor<?xindex>) {
  // expected-error @+1 {{whose length is static}}
  %0 = tensor.reshape %t(%ds) : (tensor<4xi8>, tensor<?xindex>) -> tensor<?xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>) {
  // expected-error @+1 {{product of its group}}
  %0 = tensor.collapse_shape %g [[0, 1]] : tensor<4x6xi8> into tensor<?xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>) {
  // expected-error @+1 {{count up from 0}}
  %0 = tensor.collapse_shape %g [[1, 0]] : tensor<4x6xi8> into tensor<24xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{needs 2 entries in its output_shape}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2] : tensor<4xi8> into tensor<2x2xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{cannot change the element type}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xf32>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %i: index) {
  // expected-error @+1 {{needs a slice of type 'tensor<?xi8>'}}
  %0 = tensor.extract_slice %t[0] [%i] [1] : tensor<4xi8> to tensor<2xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{past the end of dimension #0}}
  %0 = tensor.extract_slice %t[1] [2] [3] : tensor<4xi8> to tensor<2xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>) {
  // expected-error @+1 {{negative offset}}
  %0 = tensor.extract_slice %t[-1] [2] [1] : tensor<4xi8> to tensor<2xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %g: tensor<4x6xi8>) {
  // expected-error @+1 {{needs 2 entries in its offsets}}
  %0 = tensor.insert_slice %t into %g[0] [4] [1] : tensor<4xi8> into tensor<4x6xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %d: tensor<?xi8>) {
  // expected-error @+1 {{scf.forall.in_parallel}}
  tensor.parallel_insert_slice %t into %d[0] [4] [1] : tensor<4xi8> into tensor<?xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %x: i8) {
  // expected-error @+1 {{needs 1 low and 1 high}}
  %0 = tensor.pad %t low[1, 1] high[1] { ^bb0(%k: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<6xi8>
  return
}
// -----
func.func @f(%t: tensor<4xi8>, %x: i8) {
  // expected-error @+1 {{has the sizes of 'tensor<6xi8>'}}
  %0 = tensor.pad %t low[1] high[1] { ^bb0(%k: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %r: tensor<3x1xindex>) {
  // expected-error @+1 {{that the tensor lacks}}
  %0 = tensor.gather %g[%r] gather_dims([2]) : (tensor<4x6xi8>, tensor<3x1xindex>) -> tensor<3x6xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %rr: tensor<3x2xindex>) {
  // expected-error @+1 {{increasing order}}
  %0 = tensor.gather %g[%rr] gather_dims([1, 0]) : (tensor<4x6xi8>, tensor<3x2xindex>) -> tensor<3xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %rr: tensor<3x2xindex>) {
  // expected-error @+1 {{whose last size}}
  %0 = tensor.gather %g[%rr] gather_dims([0]) : (tensor<4x6xi8>, tensor<3x2xindex>) -> tensor<3x6xi8>
  return
}
// -----
func.func @f(%g: tensor<4x6xi8>, %r: tensor<3x1xindex>) {
  // expected-error @+1 {{'tensor<3x1x6xi8>' or 'tensor<3x6xi8>'}}
  %0 = tensor.gather %g[%r] gather_dims([0]) : (tensor<4x6xi8>, tensor<3x1xindex>) -> tensor<3x4xi8>
  return
}
// -----
func.func @f(%part: tensor<3x6xi8>, %g: tensor<4x6xi8>, %r: tensor<3x1xindex>) {
  // expected-error @+1 {{are 'unique'}}
  %0 = tensor.scatter %part into %g[%r] scatter_dims([0]) : (tensor<3x6xi8>, tensor<4x6xi8>, tensor<3x1xindex>) -> tensor<4x6xi8>
  return
}
