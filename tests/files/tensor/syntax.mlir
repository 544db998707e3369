// RUN:
func.func @create(%n: index, %x: i8) {
  %0 = tensor.empty(%n) {note} : tensor<?x3xi8, "packed">
  %1 = tensor.splat %x : tensor<3xi8>
  %2 = tensor.splat %x[%n, %n] : tensor<?x3x?xi8>
  %3 = tensor.from_elements %x, %x : tensor<2x1xi8>
  %4 = tensor.from_elements : tensor<0xi8>
  %5 = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %j : index
  } {note} : tensor<?x3xindex>
  %6 = tensor.generate {
    tensor.yield %x : i8
  } : tensor<i8>
  return
}

func.func @ask(%t: tensor<6x?xi8>, %any: tensor<*xi8>, %i: index, %x: i8) {
  %0 = tensor.dim {note} %any, %i : tensor<*xi8>
  %1 = tensor.rank %any : tensor<*xi8>
  %2 = tensor.extract %t[%i, %i] : tensor<6x?xi8>
  %3 = tensor.insert %x into %t[%i, %i] : tensor<6x?xi8>
  %4 = tensor.cast %t : tensor<6x?xi8> to tensor<*xi8>
  %5 = tensor.bitcast %t : tensor<6x?xi8> to tensor<?x?xui8>
  return
}

func.func @shapes(%t: tensor<6x?xi8>, %unit: tensor<i8>, %sizes: tensor<3xi16>, %n: index, %x: i8) {
  %0 = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, %n] : tensor<6x?xi8> into tensor<2x3x?xi8>
  %1 = tensor.collapse_shape %t [[0, 1]] : tensor<6x?xi8> into tensor<?xi8>
  %2 = tensor.expand_shape %unit [] output_shape [1, 1] : tensor<i8> into tensor<1x1xi8>
  %3 = tensor.reshape %t(%sizes) : (tensor<6x?xi8>, tensor<3xi16>) -> tensor<?x?x?xi8>
  %4 = tensor.concat dim(0) %t, %t : (tensor<6x?xi8>, tensor<6x?xi8>) -> tensor<12x?xi8>
  %5 = tensor.pad %t nofold low[1, %n] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i8
  } {note} : tensor<6x?xi8> to tensor<9x?xi8>
  return
}

func.func @parts(%t: tensor<6x?xi8>, %rows: tensor<5x1xi32>, %n: index) {
  %0 = tensor.extract_slice %t[2, %n] [1, %n] [1, 3] : tensor<6x?xi8> to tensor<?xi8>
  %1 = tensor.insert_slice %0 into %t[%n, 0] [1, %n] [1, %n] : tensor<?xi8> into tensor<6x?xi8>
  %2 = scf.forall (%i) in (6) shared_outs(%shared = %t) -> (tensor<6x?xi8>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %0 into %shared[%i, 0] [1, %n] [1, 1] : tensor<?xi8> into tensor<6x?xi8>
    }
  }
  %3 = tensor.gather %t[%rows] gather_dims([0]) : (tensor<6x?xi8>, tensor<5x1xi32>) -> tensor<5x?xi8>
  %4 = tensor.scatter %3 into %t[%rows] scatter_dims([0]) unique
    : (tensor<5x?xi8>, tensor<6x?xi8>, tensor<5x1xi32>) -> tensor<6x?xi8>
  return
}
