// RUN: --canonicalize --split-input-file
func.func @chains(%t: tensor<2x3x4xi8>, %flat: tensor<24xi8>)
    -> (tensor<24xi8>, tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<6x4xi8>, tensor<2x12xi8>, tensor<4x6xi8>) {
  %rows = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>
  %0 = tensor.collapse_shape %rows [[0, 1]] : tensor<6x4xi8> into tensor<24xi8>
  %1 = tensor.expand_shape %rows [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi8> into tensor<2x3x4xi8>
  %grid = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xi8> into tensor<6x4xi8>
  %2 = tensor.expand_shape %grid [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi8> into tensor<2x3x4xi8>
  %3 = tensor.collapse_shape %2 [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>
  %4 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 12] : tensor<24xi8> into tensor<2x12xi8>
  %5 = tensor.expand_shape %0 [[0, 1]] output_shape [4, 6] : tensor<24xi8> into tensor<4x6xi8>
  return %0, %1, %2, %3, %4, %5 : tensor<24xi8>, tensor<2x3x4xi8>, tensor<2x3x4xi8>, tensor<6x4xi8>, tensor<2x12xi8>, tensor<4x6xi8>
}
// -----
func.func @dynamic_sizes(%t: tensor<?x?xi8>, %flat: tensor<?xi8>, %m: index, %n: index) -> (tensor<?x?xi8>, tensor<?x?xi8>) {
  %all = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %0 = tensor.expand_shape %all [[0, 1]] output_shape [%m, %n] : tensor<?xi8> into tensor<?x?xi8>
  %cube = tensor.expand_shape %flat [[0, 1, 2]] output_shape [%m, 3, %n] : tensor<?xi8> into tensor<?x3x?xi8>
  %1 = tensor.collapse_shape %cube [[0, 1], [2]] : tensor<?x3x?xi8> into tensor<?x?xi8>
  return %0, %1 : tensor<?x?xi8>, tensor<?x?xi8>
}
// -----
func.func @casts(%t: tensor<6x4xi8>, %n: index) -> (tensor<?xi8>, tensor<?x3x?xi8>) {
  %c2 = arith.constant 2 : index
  %vague = tensor.cast %t : tensor<6x4xi8> to tensor<?x?xi8>
  %0 = tensor.collapse_shape %vague [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %1 = tensor.expand_shape %vague [[0, 1], [2]] output_shape [%c2, 3, %n] : tensor<?x?xi8> into tensor<?x3x?xi8>
  return %0, %1 : tensor<?xi8>, tensor<?x3x?xi8>
}
// -----
func.func @known_elements(%x: i8, %y: i8) -> (tensor<2x2xi8>, tensor<2x2xi8>, tensor<i8>) {
  %listed = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %0 = tensor.expand_shape %listed [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  %same = tensor.splat %x : tensor<4xi8>
  %1 = tensor.expand_shape %same [[0, 1]] output_shape [2, 2] : tensor<4xi8> into tensor<2x2xi8>
  %one = tensor.from_elements %y : tensor<1xi8>
  %2 = tensor.collapse_shape %one [] : tensor<1xi8> into tensor<i8>
  return %0, %1, %2 : tensor<2x2xi8>, tensor<2x2xi8>, tensor<i8>
}
// -----
func.func @shape_operands(%t: tensor<5x?xi8>, %flat: tensor<1xindex>, %cube: tensor<3xindex>)
    -> (tensor<?x?x?xi8>, tensor<5x?xi8>, tensor<?xi8>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %line = tensor.reshape %t(%flat) : (tensor<5x?xi8>, tensor<1xindex>) -> tensor<?xi8>
  %0 = tensor.reshape %line(%cube) : (tensor<?xi8>, tensor<3xindex>) -> tensor<?x?x?xi8>
  %width = tensor.dim %t, %c1 : tensor<5x?xi8>
  %own = tensor.from_elements %c5, %width : tensor<2xindex>
  %1 = tensor.reshape %t(%own) : (tensor<5x?xi8>, tensor<2xindex>) -> tensor<5x?xi8>
  %2 = tensor.reshape %line(%flat) : (tensor<?xi8>, tensor<1xindex>) -> tensor<?xi8>
  return %0, %1, %2 : tensor<?x?x?xi8>, tensor<5x?xi8>, tensor<?xi8>
}
