// RUN: --canonicalize
func.func @extract_from_constants(%i: index) -> (i8, vector<2xi8>, i8, i8, vector<1000000xi8>) {
  %table = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  %splat = arith.constant dense<7> : vector<1000000x1000000xi8>
  %one = arith.constant 1 : index
  %0 = vector.extract %table[%one, 0] : i8 from vector<2x2xi8>
  %1 = vector.extract %table[1] : vector<2xi8> from vector<2x2xi8>
  %2 = vector.extract %splat[%i, %i] : i8 from vector<1000000x1000000xi8>
  %3 = vector.extract %table[-1, 0] : i8 from vector<2x2xi8>
  %4 = vector.extract %splat[5] : vector<1000000xi8> from vector<1000000x1000000xi8>
  return %0, %1, %2, %3, %4 : i8, vector<2xi8>, i8, i8, vector<1000000xi8>
}

func.func @extract_through_rearrangements(%m: vector<2x3xi8>, %row: vector<3xi8>, %other: vector<3xi8>) -> (i8, i8, i8, i8, i8) {
  %second = vector.extract %m[1] : vector<3xi8> from vector<2x3xi8>
  %0 = vector.extract %second[2] : i8 from vector<3xi8>
  %turned = vector.transpose %m, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %1 = vector.extract %turned[2, 0] : i8 from vector<3x2xi8>
  %flat = vector.shape_cast %m : vector<2x3xi8> to vector<6xi8>
  %2 = vector.extract %flat[4] : i8 from vector<6xi8>
  %picked = vector.shuffle %row, %other [0, 4] : vector<3xi8>, vector<3xi8>
  %3 = vector.extract %picked[1] : i8 from vector<2xi8>
  %tail = vector.extract_strided_slice %row {offsets = [1], sizes = [2], strides = [1]} : vector<3xi8> to vector<2xi8>
  %4 = vector.extract %tail[1] : i8 from vector<2xi8>
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, i8
}

func.func @extract_what_was_inserted(%m: vector<2x3xi8>, %row: vector<3xi8>, %pair: vector<2xi8>, %i: index) -> (i8, i8, i8, i8) {
  %known = vector.insert %row, %m[0] : vector<3xi8> into vector<2x3xi8>
  %0 = vector.extract %known[0, 1] : i8 from vector<2x3xi8>
  %1 = vector.extract %known[1, 1] : i8 from vector<2x3xi8>
  %somewhere = vector.insert %row, %m[%i] : vector<3xi8> into vector<2x3xi8>
  %2 = vector.extract %somewhere[1, 1] : i8 from vector<2x3xi8>
  %patched = vector.insert_strided_slice %pair, %row {offsets = [1], strides = [1]} : vector<2xi8> into vector<3xi8>
  %3 = vector.extract %patched[2] : i8 from vector<3xi8>
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

func.func @extract_a_smaller_source(%x: i8, %y: i8, %column: vector<3x1xi8>, %flat: vector<4xi8>) -> (i8, vector<3x4xi8>, vector<2xi8>, vector<2x2xi8>) {
  %wide = vector.broadcast %column : vector<3x1xi8> to vector<2x3x4xi8>
  %0 = vector.extract %wide[1, 2, 3] : i8 from vector<2x3x4xi8>
  %1 = vector.extract %wide[1] : vector<3x4xi8> from vector<2x3x4xi8>
  %listed = vector.from_elements %x, %x, %y, %x : vector<2x2xi8>
  %2 = vector.extract %listed[1] : vector<2xi8> from vector<2x2xi8>
  %deep = vector.shape_cast %flat : vector<4xi8> to vector<1x2x2xi8>
  %3 = vector.extract %deep[0] : vector<2x2xi8> from vector<1x2x2xi8>
  return %0, %1, %2, %3 : i8, vector<3x4xi8>, vector<2xi8>, vector<2x2xi8>
}

func.func @insert_into_constants() -> (vector<3xi64>, vector<3xi64>, vector<3xi64>) {
  %zeros = arith.constant dense<0> : vector<3xi64>
  %pair = arith.constant dense<[5, 6]> : vector<2xi64>
  %nine = llvm.mlir.constant(9 : index) : i64
  %0 = vector.insert %nine, %zeros[1] : i64 into vector<3xi64>
  %1 = vector.insert_strided_slice %pair, %zeros {offsets = [1], strides = [1]} : vector<2xi64> into vector<3xi64>
  %2 = vector.insert %nine, %zeros[-1] : i64 into vector<3xi64>
  return %0, %1, %2 : vector<3xi64>, vector<3xi64>, vector<3xi64>
}

func.func @insert_over_what_is_there(%x: i8, %y: i8, %row: vector<2xi8>, %m: vector<1x2xi8>, %i: index) -> (vector<2xi8>, vector<2xi8>, vector<1x2xi8>, vector<3x2xi8>) {
  %lost = vector.insert %x, %row[%i] : i8 into vector<2xi8>
  %0 = vector.insert %y, %lost[%i] : i8 into vector<2xi8>
  %half = vector.insert %x, %row[1] : i8 into vector<2xi8>
  %1 = vector.insert %y, %half[0] : i8 into vector<2xi8>
  %2 = vector.insert %row, %m[0] : vector<2xi8> into vector<1x2xi8>
  %small = vector.broadcast %x : i8 to vector<2xi8>
  %large = vector.broadcast %x : i8 to vector<3x2xi8>
  %3 = vector.insert %small, %large[%i] : vector<2xi8> into vector<3x2xi8>
  return %0, %1, %2, %3 : vector<2xi8>, vector<2xi8>, vector<1x2xi8>, vector<3x2xi8>
}

func.func @from_elements(%x: i16, %row: vector<2xi16>, %m: vector<3x2xi16>) -> (vector<2xi16>, vector<2xi16>, vector<2xi16>, vector<2x1xi16>) {
  %a, %b = vector.to_elements %row : vector<2xi16>
  %0 = vector.from_elements %a, %b : vector<2xi16>
  %1 = vector.from_elements %x, %x : vector<2xi16>
  %three = arith.constant 3 : i16
  %bits = llvm.mlir.constant(2.0 : f16) : i16
  %2 = vector.from_elements %three, %bits : vector<2xi16>
  %c = vector.extract %m[2, 0] : i16 from vector<3x2xi16>
  %d = vector.extract %m[2, 1] : i16 from vector<3x2xi16>
  %3 = vector.from_elements %c, %d : vector<2x1xi16>
  return %0, %1, %2, %3 : vector<2xi16>, vector<2xi16>, vector<2xi16>, vector<2x1xi16>
}

func.func @to_elements(%x: i8, %y: i8, %row: vector<2xi8>) -> (i8, i8, i8) {
  %listed = vector.from_elements %x, %y : vector<2xi8>
  %0:2 = vector.to_elements %listed : vector<2xi8>
  %splat = vector.broadcast %x : i8 to vector<2xi8>
  %1:2 = vector.to_elements %splat : vector<2xi8>
  %rows = vector.broadcast %row : vector<2xi8> to vector<2x2xi8>
  %2:4 = vector.to_elements %rows : vector<2x2xi8>
  return %0#1, %1#1, %2#3 : i8, i8, i8
}

func.func @extract_slices(%m: vector<4x3xi8>, %patch: vector<2x3xi8>, %row: vector<3xi8>) -> (vector<2xi8>, vector<2x2xi8>, vector<2x2xi8>, vector<1x3xi8>) {
  %table = arith.constant dense<[1, 2, 3]> : vector<3xi8>
  %0 = vector.extract_strided_slice %table {offsets = [1], sizes = [2], strides = [1]} : vector<3xi8> to vector<2xi8>
  %patched = vector.insert_strided_slice %patch, %m {offsets = [2, 0], strides = [1, 1]} : vector<2x3xi8> into vector<4x3xi8>
  %1 = vector.extract_strided_slice %patched {offsets = [2, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x3xi8> to vector<2x2xi8>
  %rows = vector.broadcast %row : vector<3xi8> to vector<4x3xi8>
  %2 = vector.extract_strided_slice %rows {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<4x3xi8> to vector<2x2xi8>
  %3 = vector.extract_strided_slice %m {offsets = [3, 0], sizes = [1, 3], strides = [1, 1]} : vector<4x3xi8> to vector<1x3xi8>
  return %0, %1, %2, %3 : vector<2xi8>, vector<2x2xi8>, vector<2x2xi8>, vector<1x3xi8>
}

func.func @insert_slices(%x: i8, %row: vector<3xi8>, %other: vector<3xi8>) -> (vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>) {
  %0 = vector.insert_strided_slice %other, %row {offsets = [0], strides = [1]} : vector<3xi8> into vector<3xi8>
  %tail = vector.extract_strided_slice %row {offsets = [1], sizes = [2], strides = [1]} : vector<3xi8> to vector<2xi8>
  %1 = vector.insert_strided_slice %tail, %row {offsets = [1], strides = [1]} : vector<2xi8> into vector<3xi8>
  %2 = vector.insert_strided_slice %tail, %row {offsets = [0], strides = [1]} : vector<2xi8> into vector<3xi8>
  %small = vector.broadcast %x : i8 to vector<2xi8>
  %large = vector.broadcast %x : i8 to vector<3xi8>
  %3 = vector.insert_strided_slice %small, %large {offsets = [1], strides = [1]} : vector<2xi8> into vector<3xi8>
  return %0, %1, %2, %3 : vector<3xi8>, vector<3xi8>, vector<3xi8>, vector<3xi8>
}
