// RUN: --canonicalize --split-input-file
func.func @casts(%t: tensor<3x?xi8>, %x: i8, %i: index)
    -> (tensor<3x5xi8>, tensor<?x?xi8>, tensor<3x?xi8>, tensor<3x?xsi8>, tensor<?x?xi8>) {
  %vague = tensor.cast %t : tensor<3x?xi8> to tensor<*xi8>
  %0 = tensor.cast %vague : tensor<*xi8> to tensor<3x5xi8>
  %asserted = tensor.cast %t : tensor<3x?xi8> to tensor<3x7xi8>
  %1 = tensor.cast %asserted : tensor<3x7xi8> to tensor<?x?xi8>
  %2 = tensor.cast %vague : tensor<*xi8> to tensor<3x?xi8>
  %unsigned = tensor.bitcast %t : tensor<3x?xi8> to tensor<3x?xui8>
  %3 = tensor.bitcast %unsigned : tensor<3x?xui8> to tensor<3x?xsi8>
  %ranked = tensor.cast %t : tensor<3x?xi8> to tensor<?x?xi8>
  %4 = tensor.insert %x into %ranked[%i, %i] : tensor<?x?xi8>
  return %0, %1, %2, %3, %4 : tensor<3x5xi8>, tensor<?x?xi8>, tensor<3x?xi8>, tensor<3x?xsi8>, tensor<?x?xi8>
}
// -----
func.func @constant_sizes(%n: index, %x: i8) -> (tensor<?x?xi8>, tensor<?xi8>, tensor<2x?xi8>, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %negative = arith.constant -2 : index
  %0 = tensor.empty(%c0, %n) : tensor<?x?xi8>
  %1 = tensor.empty(%negative) : tensor<?xi8>
  %square = tensor.empty(%n, %n) : tensor<?x?xi8>
  %2 = tensor.cast %square : tensor<?x?xi8> to tensor<2x?xi8>
  %3 = tensor.generate %c0 {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<?xi8>
  return %0, %1, %2, %3 : tensor<?x?xi8>, tensor<?xi8>, tensor<2x?xi8>, tensor<?xi8>
}
// -----
func.func @dims(%t: tensor<3x?xi8>, %shape: tensor<2xi32>, %m: index, %n: index, %x: i8)
    -> (index, index, index, index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %t, %c0 : tensor<3x?xi8>
  %1 = tensor.dim %t, %c2 : tensor<3x?xi8>
  %empty = tensor.empty(%m, %n) : tensor<?x2x?xi8>
  %2 = tensor.dim %empty, %c2 : tensor<?x2x?xi8>
  %part = tensor.extract_slice %t[0, 0] [1, %m] [1, 1] : tensor<3x?xi8> to tensor<1x?xi8>
  %3 = tensor.dim %part, %c1 : tensor<1x?xi8>
  %changed = tensor.insert %x into %t[%m, %n] : tensor<3x?xi8>
  %4 = tensor.dim %changed, %c1 : tensor<3x?xi8>
  %reshaped = tensor.reshape %t(%shape) : (tensor<3x?xi8>, tensor<2xi32>) -> tensor<?x?xi8>
  %5 = tensor.dim %reshaped, %n : tensor<?x?xi8>
  %vague = tensor.cast %t : tensor<3x?xi8> to tensor<*xi8>
  %6 = tensor.dim %vague, %n : tensor<*xi8>
  %7 = tensor.rank %t : tensor<3x?xi8>
  %filled = tensor.generate %m {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } : tensor<4x?xi8>
  %8 = tensor.dim %filled, %c1 : tensor<4x?xi8>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : index, index, index, index, index, index, index, index, index
}
// -----
func.func @concats(%a: tensor<2x?xi8>, %b: tensor<3x4xi8>) -> (tensor<?x?xi8>, tensor<3x4xi8>, tensor<?x4xi8>) {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x?xi8>, tensor<3x4xi8>) -> tensor<?x?xi8>
  %1 = tensor.concat dim(1) %b : (tensor<3x4xi8>) -> tensor<3x4xi8>
  %2 = tensor.concat dim(1) %b : (tensor<3x4xi8>) -> tensor<?x4xi8>
  return %0, %1, %2 : tensor<?x?xi8>, tensor<3x4xi8>, tensor<?x4xi8>
}
// -----
func.func @loops(%t: tensor<8xi8>, %one: tensor<1xi8>, %n: index, %x: i8) -> (tensor<?xi8>, tensor<?xi8>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<8xi8> to tensor<?xi8>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %vague) -> tensor<?xi8> {
    %next = tensor.insert %x into %so_far[%i] : tensor<?xi8>
    scf.yield %next : tensor<?xi8>
  }
  %1 = scf.forall (%i) in (%n) shared_outs(%shared = %vague) -> tensor<?xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %shared[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  %2 = tensor.dim %1, %c0 : tensor<?xi8>
  return %0, %1, %2 : tensor<?xi8>, tensor<?xi8>, index
}
