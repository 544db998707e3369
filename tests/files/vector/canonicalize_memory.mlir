// RUN: --canonicalize
func.func @uniform_masks(%m: memref<8xi8>, %i: index, %v: vector<4xi8>, %at: vector<4xi32>) -> (vector<4xi8>, vector<4xi8>, vector<4xi8>, vector<4xi8>) {
  %all = arith.constant dense<true> : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %0 = vector.maskedload %m[%i], %all, %v : memref<8xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %1 = vector.maskedload %m[%i], %none, %v : memref<8xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %2 = vector.expandload %m[%i], %all, %v : memref<8xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  %3 = vector.gather %m[%i][%at], %none, %v : memref<8xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  vector.maskedstore %m[%i], %all, %v : memref<8xi8>, vector<4xi1>, vector<4xi8>
  vector.compressstore %m[%i], %none, %v : memref<8xi8>, vector<4xi1>, vector<4xi8>
  vector.scatter %m[%i][%at], %none, %v : memref<8xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  return %0, %1, %2, %3 : vector<4xi8>, vector<4xi8>, vector<4xi8>, vector<4xi8>
}

func.func @neighbours(%m: memref<8xi8>, %i: index, %v: vector<4xi8>, %some: vector<4xi1>) -> vector<4xi8> {
  %step = vector.step : vector<4xindex>
  %listed = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %0 = vector.gather %m[%i][%step], %some, %v : memref<8xi8>, vector<4xindex>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  vector.scatter %m[%i][%listed], %some, %v : memref<8xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  return %0 : vector<4xi8>
}

func.func @casts(%m: memref<8xi8>, %t: tensor<8xi8>, %i: index, %x: i8) -> tensor<?xi8> {
  %vague = memref.cast %m : memref<8xi8> to memref<?xi8>
  %0 = vector.load %vague[%i] : memref<?xi8>, vector<4xi8>
  vector.transfer_write %0, %vague[%i] : vector<4xi8>, memref<?xi8>
  %any = tensor.cast %t : tensor<8xi8> to tensor<?xi8>
  %1 = vector.transfer_read %any[%i], %x : tensor<?xi8>, vector<4xi8>
  vector.store %1, %vague[%i] : memref<?xi8>, vector<4xi8>
  %2 = vector.transfer_write %0, %any[%i] : vector<4xi8>, tensor<?xi8>
  return %2 : tensor<?xi8>
}

func.func @bounds(%m: memref<4x6xi8>, %x: i8) -> (vector<2x5xi8>, vector<3x2xi8>) {
  %two = arith.constant 2 : index
  %all = arith.constant dense<true> : vector<2x5xi1>
  %0 = vector.transfer_read %m[%two, %two], %x, %all : memref<4x6xi8>, vector<2x5xi8>
  %1 = vector.transfer_read %m[%two, %two], %x {permutation_map = affine_map<(a, b) -> (0, b)>} : memref<4x6xi8>, vector<3x2xi8>
  return %0, %1 : vector<2x5xi8>, vector<3x2xi8>
}

func.func @read_after_write(%t: tensor<8xi8>, %a: vector<4xi8>, %b: vector<4xi8>, %x: i8) -> (vector<4xi8>, vector<4xi8>) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  %low = vector.transfer_write %a, %t[%zero] : vector<4xi8>, tensor<8xi8>
  %both = vector.transfer_write %b, %low[%four] : vector<4xi8>, tensor<8xi8>
  %0 = vector.transfer_read %both[%zero], %x : tensor<8xi8>, vector<4xi8>
  %1 = vector.transfer_read %both[%two], %x : tensor<8xi8>, vector<4xi8>
  return %0, %1 : vector<4xi8>, vector<4xi8>
}

func.func @read_in_another_shape(%t: tensor<1x2x3xi8>, %v: vector<2x3xi8>, %x: i8) -> (vector<3x5x2xi8>, vector<1x2x3xi8>) {
  %o = arith.constant 0 : index
  %written = vector.transfer_write %v, %t[%o, %o, %o] : vector<2x3xi8>, tensor<1x2x3xi8>
  %0 = vector.transfer_read %written[%o, %o, %o], %x {permutation_map = affine_map<(a, b, c) -> (c, 0, b)>} : tensor<1x2x3xi8>, vector<3x5x2xi8>
  %1 = vector.transfer_read %written[%o, %o, %o], %x : tensor<1x2x3xi8>, vector<1x2x3xi8>
  return %0, %1 : vector<3x5x2xi8>, vector<1x2x3xi8>
}

func.func @needless_writes(%t: tensor<4xi8>, %other: tensor<4xi8>, %a: vector<2xi8>, %b: vector<2xi8>, %i: index, %x: i8) -> (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) {
  %zero = arith.constant 0 : index
  %part = vector.transfer_read %t[%i], %x : tensor<4xi8>, vector<2xi8>
  %0 = vector.transfer_write %part, %t[%i] : vector<2xi8>, tensor<4xi8>
  %whole = vector.transfer_read %t[%zero], %x : tensor<4xi8>, vector<4xi8>
  %1 = vector.transfer_write %whole, %other[%zero] : vector<4xi8>, tensor<4xi8>
  %lost = vector.transfer_write %a, %t[%i] : vector<2xi8>, tensor<4xi8>
  %2 = vector.transfer_write %b, %lost[%i] : vector<2xi8>, tensor<4xi8>
  return %0, %1, %2 : tensor<4xi8>, tensor<4xi8>, tensor<4xi8>
}

func.func @write_into_a_slice(%scratch: tensor<4xi8>, %t: tensor<?xi8>, %v: vector<4xi8>, %i: index, %n: index) -> tensor<?xi8> {
  %zero = arith.constant 0 : index
  %filled = vector.transfer_write %v, %scratch[%zero] {in_bounds = [true]} : vector<4xi8>, tensor<4xi8>
  %start = tensor.extract_slice %filled[0] [%n] [1] : tensor<4xi8> to tensor<?xi8>
  %0 = tensor.insert_slice %start into %t[%i] [%n] [1] : tensor<?xi8> into tensor<?xi8>
  return %0 : tensor<?xi8>
}
