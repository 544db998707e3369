// RUN: --cse --canonicalize --loop-invariant-code-motion
// NO-PEER: mlir-opt 22 rewrites each of these, and changes its meaning
func.func @a_masked_op_is_not_the_unmasked_one(%v: vector<4xi8>, %some: vector<4xi1>) -> (i8, i8) {
  %0 = vector.reduction <add>, %v : vector<4xi8> into i8
  %1 = vector.mask %some { vector.reduction <add>, %v : vector<4xi8> into i8 } : vector<4xi1> -> i8
  return %0, %1 : i8, i8
}

func.func @a_reduction_may_have_several_elements_or_none(%v: vector<[1]xi8>, %one: vector<1xi8>, %maybe: vector<1xi1>) -> (i8, i8) {
  %0 = vector.reduction <add>, %v : vector<[1]xi8> into i8
  %1 = vector.mask %maybe { vector.reduction <add>, %one : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %0, %1 : i8, i8
}

func.func @the_accumulator_counts_with_no_dimension_to_reduce(%v: vector<3xi8>, %acc: vector<3xi8>) -> vector<3xi8> {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<3xi8> to vector<3xi8>
  return %0 : vector<3xi8>
}

func.func @floats_keep_their_order(%v: vector<3xf32>, %x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
    %v, %v, %zero : vector<3xf32>, vector<3xf32> into f32
  %0 = arith.addf %dot, %x : f32
  return %0 : f32
}

func.func @a_masked_copy_is_not_whole(%from: tensor<4xi8>, %to: tensor<4xi8>, %some: vector<4xi1>, %x: i8) -> tensor<4xi8> {
  %zero = arith.constant 0 : index
  %v = vector.transfer_read %from[%zero], %x {in_bounds = [true]} : tensor<4xi8>, vector<4xi8>
  %0 = vector.transfer_write %v, %to[%zero], %some {in_bounds = [true]} : vector<4xi8>, tensor<4xi8>
  return %0 : tensor<4xi8>
}

func.func @a_bound_may_wrap(%n: index) -> vector<2xi1> {
  %mask = vector.create_mask %n : vector<4xi1>
  %0 = vector.extract_strided_slice %mask {offsets = [2], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  return %0 : vector<2xi1>
}

func.func @elements_with_gaps_are_no_neighbours(%m: memref<8xi8, strided<[2]>>, %i: index, %v: vector<4xi8>, %some: vector<4xi1>) -> vector<4xi8> {
  %step = vector.step : vector<4xindex>
  %0 = vector.gather %m[%i][%step], %some, %v : memref<8xi8, strided<[2]>>, vector<4xindex>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  return %0 : vector<4xi8>
}

func.func @a_loop_guards_a_read(%t: tensor<?xi8>, %n: index, %step: index, %x: i8) {
  scf.for %i = %step to %n step %step {
    %v = vector.transfer_read %t[%n], %x {in_bounds = [true]} : tensor<?xi8>, vector<4xi8>
    vector.print %v : vector<4xi8>
  }
  return
}

func.func @a_scalable_read_may_run_over(%m: memref<4xi8>, %x: i8) -> vector<[4]xi8> {
  %zero = arith.constant 0 : index
  %0 = vector.transfer_read %m[%zero], %x : memref<4xi8>, vector<[4]xi8>
  return %0 : vector<[4]xi8>
}

func.func @the_accumulator_stands_for_what_is_masked(%v: vector<3x1xi8>, %acc: vector<3xi8>, %some: vector<3x1xi1>) -> vector<3xi8> {
  %0 = vector.mask %some { vector.multi_reduction <mul>, %v, %acc [1] : vector<3x1xi8> to vector<3xi8> } : vector<3x1xi1> -> vector<3xi8>
  return %0 : vector<3xi8>
}
