// RUN: --canonicalize --split-input-file
func.func @extractions(%t: tensor<4x6xi8>, %n: index) -> (tensor<4x6xi8>, tensor<?xi8>, tensor<?x2xi8>, tensor<3xi8>, tensor<?x1xi8>) {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %0 = tensor.extract_slice %t[0, 0] [4, 6] [1, 1] : tensor<4x6xi8> to tensor<4x6xi8>
  %1 = tensor.extract_slice %t[%c2, %n] [1, %c2] [1, %c2] : tensor<4x6xi8> to tensor<?xi8>
  %vague = tensor.cast %t : tensor<4x6xi8> to tensor<?x?xi8>
  %2 = tensor.extract_slice %vague[0, 1] [%n, 2] [1, 1] : tensor<?x?xi8> to tensor<?x2xi8>
  %row = tensor.extract_slice %t[1, 0] [1, %n] [1, 1] : tensor<4x6xi8> to tensor<?xi8>
  %3 = tensor.cast %row : tensor<?xi8> to tensor<3xi8>
  %too_long = tensor.extract_slice %t[0, 0] [%c9, 1] [1, 1] : tensor<4x6xi8> to tensor<?x1xi8>
  return %0, %1, %2, %3, %too_long : tensor<4x6xi8>, tensor<?xi8>, tensor<?x2xi8>, tensor<3xi8>, tensor<?x1xi8>
}
// -----
func.func @pairs(%t: tensor<8xi8>, %whole: tensor<8xi8>, %a: tensor<2xi8>, %b: tensor<2xi8>, %none: tensor<0xi8>, %i: index)
    -> (tensor<2xi8>, tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<2xi8>) {
  %first = tensor.insert_slice %a into %t[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %0 = tensor.extract_slice %first[%i] [2] [1] : tensor<8xi8> to tensor<2xi8>
  %1 = tensor.insert_slice %b into %first[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %part = tensor.extract_slice %t[%i] [2] [3] : tensor<8xi8> to tensor<2xi8>
  %2 = tensor.insert_slice %part into %t[%i] [2] [3] : tensor<2xi8> into tensor<8xi8>
  %3 = tensor.insert_slice %whole into %t[0] [8] [1] : tensor<8xi8> into tensor<8xi8>
  %4 = tensor.insert_slice %none into %t[%i] [0] [1] : tensor<0xi8> into tensor<8xi8>
  %other_stride = tensor.extract_slice %first[%i] [2] [2] : tensor<8xi8> to tensor<2xi8>
  return %0, %1, %2, %3, %4, %other_stride : tensor<2xi8>, tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<2xi8>
}
// -----
func.func @insertions(%t: tensor<4x6xi8>, %row: tensor<?xi8>, %three: tensor<3xi8>, %n: index)
    -> (tensor<4x6xi8>, tensor<?x?xi8>, tensor<4x6xi8>) {
  %c3 = arith.constant 3 : index
  %0 = tensor.insert_slice %row into %t[%c3, 0] [1, %c3] [1, 1] : tensor<?xi8> into tensor<4x6xi8>
  %vague = tensor.cast %t : tensor<4x6xi8> to tensor<?x?xi8>
  %some = tensor.cast %three : tensor<3xi8> to tensor<?xi8>
  %1 = tensor.insert_slice %some into %vague[0, 0] [1, %n] [1, 1] : tensor<?xi8> into tensor<?x?xi8>
  %2 = scf.forall (%i) in (4) shared_outs(%shared = %t) -> tensor<4x6xi8> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %shared[%i, 0] [1, %c3] [1, 1] : tensor<?xi8> into tensor<4x6xi8>
    }
  }
  return %0, %1, %2 : tensor<4x6xi8>, tensor<?x?xi8>, tensor<4x6xi8>
}
