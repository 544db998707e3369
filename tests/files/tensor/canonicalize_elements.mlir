// RUN: --canonicalize --split-input-file
func.func @constant_elements(%i: index) -> (i8, f16, complex<f32>, i1, i8, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %listed = arith.constant dense<[[1, 2], [-3, 4]]> : tensor<2x2xi8>
  %huge = arith.constant dense<1.5> : tensor<1000000x1000000xf16>
  %pairs = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>
  %bits = arith.constant dense<[false, true]> : tensor<2xi1>
  %few = arith.constant sparse<[[1, 0], [0, 0]], [7, 9]> : tensor<2x2xi8>
  %0 = tensor.extract %listed[%c1, %c0] : tensor<2x2xi8>
  %1 = tensor.extract %huge[%i, %i] : tensor<1000000x1000000xf16>
  %2 = tensor.extract %pairs[%c1] : tensor<2xcomplex<f32>>
  %3 = tensor.extract %bits[%c1] : tensor<2xi1>
  %4 = tensor.extract %few[%c1, %c0] : tensor<2x2xi8>
  %5 = tensor.extract %few[%c1, %c1] : tensor<2x2xi8>
  return %0, %1, %2, %3, %4, %5 : i8, f16, complex<f32>, i1, i8, i8
}
// -----
func.func @constant_tensors(%n: index) -> (tensor<2xi8>, tensor<1xcomplex<f32>>, tensor<4xi8>, tensor<?xi8>, tensor<4xi8>) {
  %c3 = arith.constant 3 : i8
  %c5 = arith.constant 5 : i8
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %0 = tensor.from_elements %c3, %c5 : tensor<2xi8>
  %1 = tensor.from_elements %unit : tensor<1xcomplex<f32>>
  %2 = tensor.splat %c3 : tensor<4xi8>
  %3 = tensor.splat %c3[%n] : tensor<?xi8>
  %4 = tensor.insert %c3 into %2[%n] : tensor<4xi8>
  return %0, %1, %2, %3, %4 : tensor<2xi8>, tensor<1xcomplex<f32>>, tensor<4xi8>, tensor<?xi8>, tensor<4xi8>
}
// -----
func.func @splats_stay_splats(%shape: tensor<1xindex>, %rows: tensor<3x1xindex>)
    -> (tensor<1000000000000xi8>, tensor<9x9xi8>, tensor<1000000000000xi8>, tensor<3x1000000xi8>) {
  %huge = arith.constant dense<7> : tensor<1000000x1000000xi8>
  %0 = tensor.collapse_shape %huge [[0, 1]] : tensor<1000000x1000000xi8> into tensor<1000000000000xi8>
  %1 = tensor.extract_slice %huge[5, 5] [9, 9] [2, 2] : tensor<1000000x1000000xi8> to tensor<9x9xi8>
  %2 = tensor.reshape %huge(%shape) : (tensor<1000000x1000000xi8>, tensor<1xindex>) -> tensor<1000000000000xi8>
  %3 = tensor.gather %huge[%rows] gather_dims([0]) : (tensor<1000000x1000000xi8>, tensor<3x1xindex>) -> tensor<3x1000000xi8>
  return %0, %1, %2, %3 : tensor<1000000000000xi8>, tensor<9x9xi8>, tensor<1000000000000xi8>, tensor<3x1000000xi8>
}
// -----
func.func @reads(%t: tensor<4xi8>, %x: i8, %y: i8, %i: index) -> (i8, i8, i8, i8, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = tensor.from_elements %x, %y : tensor<2xi8>
  %0 = tensor.extract %pair[%c1] : tensor<2xi8>
  %changed = tensor.insert %x into %t[%c1] : tensor<4xi8>
  %1 = tensor.extract %changed[%c1] : tensor<4xi8>
  %2 = tensor.extract %changed[%c0] : tensor<4xi8>
  %vague = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
  %3 = tensor.extract %vague[%i] : tensor<?xi8>
  %wide = arith.index_cast %t : tensor<4xi8> to tensor<4xindex>
  %4 = tensor.extract %wide[%i] : tensor<4xindex>
  %squares = tensor.generate %i {
  ^bb0(%k: index):
    %square = arith.muli %k, %k : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %5 = tensor.extract %squares[%4] : tensor<?xindex>
  return %0, %1, %2, %3, %4, %5 : i8, i8, i8, i8, index, index
}
