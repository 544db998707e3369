// RUN: --canonicalize
func.func @known_bounds() -> (vector<3x4xi1>, vector<3x4xi1>, vector<3x[4]xi1>, vector<[4]xi1>, vector<[4]xi1>) {
  %negative = arith.constant -3 : index
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  %scale = vector.vscale
  %all = arith.muli %scale, %four : index
  %half = arith.muli %scale, %two : index
  %0 = vector.create_mask %four, %two : vector<3x4xi1>
  %1 = vector.create_mask %two, %negative : vector<3x4xi1>
  %2 = vector.create_mask %two, %all : vector<3x[4]xi1>
  %3 = vector.create_mask %four : vector<[4]xi1>
  %4 = vector.create_mask %half : vector<[4]xi1>
  return %0, %1, %2, %3, %4 : vector<3x4xi1>, vector<3x4xi1>, vector<3x[4]xi1>, vector<[4]xi1>, vector<[4]xi1>
}

func.func @rows_of_a_mask(%n: index, %i: index) -> (vector<4xi1>, vector<4xi1>, vector<4xi1>) {
  %two = arith.constant 2 : index
  %mask = vector.create_mask %two, %n : vector<3x4xi1>
  %0 = vector.extract %mask[1] : vector<4xi1> from vector<3x4xi1>
  %1 = vector.extract %mask[2] : vector<4xi1> from vector<3x4xi1>
  %2 = vector.extract %mask[%i] : vector<4xi1> from vector<3x4xi1>
  return %0, %1, %2 : vector<4xi1>, vector<4xi1>, vector<4xi1>
}

func.func @rearranged_masks(%n: index, %k: index) -> (vector<[4]x3xi1>, vector<3xi1>, vector<3xi1>, vector<2x2xi1>) {
  %one = arith.constant 1 : index
  %grid = vector.create_mask %n, %k : vector<3x[4]xi1>
  %0 = vector.transpose %grid, [1, 0] : vector<3x[4]xi1> to vector<[4]x3xi1>
  %set = vector.create_mask %n, %one : vector<3x1xi1>
  %1 = vector.shape_cast %set : vector<3x1xi1> to vector<3xi1>
  %maybe = vector.create_mask %n, %k : vector<3x1xi1>
  %2 = vector.shape_cast %maybe : vector<3x1xi1> to vector<3xi1>
  %fixed = vector.constant_mask [2, 3] : vector<4x4xi1>
  %3 = vector.extract_strided_slice %fixed {offsets = [1, 0], sizes = [2, 2], strides = [1, 1]} : vector<4x4xi1> to vector<2x2xi1>
  return %0, %1, %2, %3 : vector<[4]x3xi1>, vector<3xi1>, vector<3xi1>, vector<2x2xi1>
}

func.func @regions(%a: vector<4xi8>, %b: vector<4xi8>, %some: vector<4xi1>) -> (i8, vector<4xi8>, vector<4xi8>) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %0 = vector.mask %all { vector.reduction <xor>, %a : vector<4xi8> into i8 } : vector<4xi1> -> i8
  %1 = vector.mask %some { vector.yield %a : vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  %2 = vector.mask %some, %b { vector.yield %a : vector<4xi8> } : vector<4xi1> -> vector<4xi8>
  return %0, %1, %2 : i8, vector<4xi8>, vector<4xi8>
}

func.func @comparisons_of_steps() -> (vector<3xi1>, vector<3xi1>) {
  %step = vector.step : vector<3xindex>
  %two = arith.constant dense<2> : vector<3xindex>
  %0 = arith.cmpi ule, %step, %two : vector<3xindex>
  %1 = arith.cmpi ult, %step, %two : vector<3xindex>
  return %0, %1 : vector<3xi1>, vector<3xi1>
}
