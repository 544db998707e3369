// RUN: --resolve-shaped-type-result-dims
func.func @sizes_from_operands(%t: tensor<?x?xi8>, %row: tensor<?xi8>, %m: index, %n: index, %x: i8)
    -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%m, %n) : tensor<?x?xi8>
  %0 = tensor.dim %empty, %c1 : tensor<?x?xi8>
  %part = tensor.extract_slice %t[0, 0] [1, %n] [1, 1] : tensor<?x?xi8> to tensor<?xi8>
  %1 = tensor.dim %part, %c0 : tensor<?xi8>
  %grid = tensor.expand_shape %row [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  %2 = tensor.dim %grid, %c0 : tensor<?x?xi8>
  %same = tensor.splat %x[%m] : tensor<?xi8>
  %3 = tensor.dim %same, %c0 : tensor<?xi8>
  %changed = tensor.insert_slice %row into %t[0, 0] [1, %n] [1, 1] : tensor<?xi8> into tensor<?x?xi8>
  %4 = tensor.dim %changed, %c1 : tensor<?x?xi8>
  %5 = tensor.dim %empty, %n : tensor<?x?xi8>
  return %0, %1, %2, %3, %4, %5 : index, index, index, index, index, index
}
