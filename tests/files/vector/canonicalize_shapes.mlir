// RUN: --canonicalize
func.func @broadcasts(%x: f32, %row: vector<3xf32>) -> (vector<3xf32>, vector<2x[3]xf32>, vector<2x3xf32>, vector<1000000x[8]xf32>) {
  %0 = vector.broadcast %row : vector<3xf32> to vector<3xf32>
  %splat = vector.broadcast %x : f32 to vector<[3]xf32>
  %1 = vector.broadcast %splat : vector<[3]xf32> to vector<2x[3]xf32>
  %deep = vector.shape_cast %row : vector<3xf32> to vector<1x3xf32>
  %2 = vector.broadcast %deep : vector<1x3xf32> to vector<2x3xf32>
  %half = arith.constant 0.5 : f32
  %3 = vector.broadcast %half : f32 to vector<1000000x[8]xf32>
  return %0, %1, %2, %3 : vector<3xf32>, vector<2x[3]xf32>, vector<2x3xf32>, vector<1000000x[8]xf32>
}

func.func @shape_casts(%x: i8, %m: vector<2x3xi8>, %column: vector<3x1xi8>) -> (vector<2x3xi8>, vector<3xi8>, vector<6xi8>, vector<2x2xi8>) {
  %flat = vector.shape_cast %m : vector<2x3xi8> to vector<6xi8>
  %0 = vector.shape_cast %flat : vector<6xi8> to vector<2x3xi8>
  %turned = vector.transpose %column, [1, 0] : vector<3x1xi8> to vector<1x3xi8>
  %1 = vector.shape_cast %turned : vector<1x3xi8> to vector<3xi8>
  %splat = vector.broadcast %x : i8 to vector<2x3xi8>
  %2 = vector.shape_cast %splat : vector<2x3xi8> to vector<6xi8>
  %table = arith.constant dense<[1, 2, 3, 4]> : vector<4xi8>
  %3 = vector.shape_cast %table : vector<4xi8> to vector<2x2xi8>
  return %0, %1, %2, %3 : vector<2x3xi8>, vector<3xi8>, vector<6xi8>, vector<2x2xi8>
}

func.func @transposes(%x: i8, %y: i8, %cube: vector<2x3x4xi8>, %row: vector<4xi8>) -> (vector<3x4x2xi8>, vector<3x2xi8>, vector<3x2x4xi8>, vector<2x2xi8>, vector<1x4xi8>) {
  %once = vector.transpose %cube, [1, 0, 2] : vector<2x3x4xi8> to vector<3x2x4xi8>
  %0 = vector.transpose %once, [0, 2, 1] : vector<3x2x4xi8> to vector<3x4x2xi8>
  %splat = vector.broadcast %x : i8 to vector<2x3xi8>
  %1 = vector.transpose %splat, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %rows = vector.broadcast %row : vector<4xi8> to vector<2x3x4xi8>
  %2 = vector.transpose %rows, [1, 0, 2] : vector<2x3x4xi8> to vector<3x2x4xi8>
  %listed = vector.from_elements %x, %y, %x, %x : vector<2x2xi8>
  %3 = vector.transpose %listed, [1, 0] : vector<2x2xi8> to vector<2x2xi8>
  %column = vector.shape_cast %row : vector<4xi8> to vector<4x1xi8>
  %4 = vector.transpose %column, [1, 0] : vector<4x1xi8> to vector<1x4xi8>
  return %0, %1, %2, %3, %4 : vector<3x4x2xi8>, vector<3x2xi8>, vector<3x2x4xi8>, vector<2x2xi8>, vector<1x4xi8>
}

func.func @a_scalable_unit_dimension_moves_elements(%m: vector<[1]x4xi8>) -> vector<[4]xi8> {
  %turned = vector.transpose %m, [1, 0] : vector<[1]x4xi8> to vector<4x[1]xi8>
  %0 = vector.shape_cast %turned : vector<4x[1]xi8> to vector<[4]xi8>
  return %0 : vector<[4]xi8>
}

func.func @bitcasts(%row: vector<4xi8>) -> (vector<4xi8>, vector<1xf32>, vector<2xi16>) {
  %wide = vector.bitcast %row : vector<4xi8> to vector<2xi16>
  %0 = vector.bitcast %wide : vector<2xi16> to vector<4xi8>
  %1 = vector.bitcast %wide : vector<2xi16> to vector<1xf32>
  %ones = arith.constant dense<1> : vector<4xi8>
  %2 = vector.bitcast %ones : vector<4xi8> to vector<2xi16>
  return %0, %1, %2 : vector<4xi8>, vector<1xf32>, vector<2xi16>
}

func.func @shuffles(%x: i8, %a: vector<2xi8>, %b: vector<2xi8>, %one: vector<i8>, %two: vector<i8>) -> (vector<2xi8>, vector<4xi8>, vector<3xi8>, vector<3xi8>, vector<1xi8>) {
  %0 = vector.shuffle %a, %b [2, 3] : vector<2xi8>, vector<2xi8>
  %1 = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xi8>, vector<2xi8>
  %low = arith.constant dense<[1, 2]> : vector<2xi8>
  %high = arith.constant dense<9> : vector<2xi8>
  %2 = vector.shuffle %low, %high [3, 1, 0] : vector<2xi8>, vector<2xi8>
  %splat = vector.broadcast %x : i8 to vector<2xi8>
  %3 = vector.shuffle %splat, %splat [3, 1, 0] : vector<2xi8>, vector<2xi8>
  %4 = vector.shuffle %one, %two [1] : vector<i8>, vector<i8>
  return %0, %1, %2, %3, %4 : vector<2xi8>, vector<4xi8>, vector<3xi8>, vector<3xi8>, vector<1xi8>
}

func.func @reductions_of_one_element(%x: f32, %one: vector<1xf32>, %column: vector<3x1xi8>, %acc: vector<3xi8>) -> (f32, f32, vector<3xi8>) {
  %0 = vector.reduction <add>, %one : vector<1xf32> into f32
  %1 = vector.reduction <mul>, %one, %x fastmath<nnan> : vector<1xf32> into f32
  %2 = vector.multi_reduction <maxui>, %column, %acc [1] : vector<3x1xi8> to vector<3xi8>
  return %0, %1, %2 : f32, f32, vector<3xi8>
}

#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}

func.func @a_contraction_starts_from_its_addend(%a: vector<3xf32>, %b: vector<3xi8>, %x: f32, %n: i8) -> (f32, i8) {
  %float = arith.constant 0.0 : f32
  %p = vector.contract #dot %a, %a, %float : vector<3xf32>, vector<3xf32> into f32
  %0 = arith.addf %x, %p fastmath<reassoc> : f32
  %integer = arith.constant 0 : i8
  %q = vector.contract #dot %b, %b, %integer : vector<3xi8>, vector<3xi8> into i8
  %1 = arith.addi %q, %n : i8
  return %0, %1 : f32, i8
}
