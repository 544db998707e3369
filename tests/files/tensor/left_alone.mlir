// RUN: --canonicalize --loop-invariant-code-motion
// NO-PEER: mlir-opt 22 rewrites each of these, and changes its meaning or makes it invalid
func.func @memory_changes_after_generate(%m: memref<4xi8>, %i: index, %x: i8) -> i8 {
  %before = tensor.generate {
  ^bb0(%k: index):
    %element = memref.load %m[%k] : memref<4xi8>
    tensor.yield %element : i8
  } : tensor<4xi8>
  memref.store %x, %m[%i] : memref<4xi8>
  %0 = tensor.extract %before[%i] : tensor<4xi8>
  return %0 : i8
}

func.func private @grow(tensor<?xi8>) -> tensor<?xi8>

func.func @loop_changes_the_size(%t: tensor<2xi8>, %n: index, %step: index) -> tensor<?xi8> {
  %vague = tensor.cast %t : tensor<2xi8> to tensor<?xi8>
  %0 = scf.for %i = %step to %n step %step iter_args(%so_far = %vague) -> tensor<?xi8> {
    %longer = func.call @grow(%so_far) : (tensor<?xi8>) -> tensor<?xi8>
    scf.yield %longer : tensor<?xi8>
  }
  return %0 : tensor<?xi8>
}

func.func @pad_shifts(%t: tensor<4xi8>, %x: i8) -> tensor<4xi8> {
  %0 = tensor.pad %t low[-1] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  return %0 : tensor<4xi8>
}

func.func @cast_is_guarded(%t: tensor<?xi8>, %x: i8, %is_eight: i1, %other: tensor<9xi8>) -> tensor<9xi8> {
  %longer = tensor.pad %t low[0] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
  %0 = scf.if %is_eight -> tensor<9xi8> {
    %nine = tensor.cast %longer : tensor<?xi8> to tensor<9xi8>
    scf.yield %nine : tensor<9xi8>
  } else {
    scf.yield %other : tensor<9xi8>
  }
  return %0 : tensor<9xi8>
}

func.func @no_elements_leave_a_size_open(%t: tensor<0x?xi8>, %n: index) -> tensor<0x?xi8> {
  %none = tensor.collapse_shape %t [[0, 1]] : tensor<0x?xi8> into tensor<?xi8>
  %0 = tensor.expand_shape %none [[0, 1]] output_shape [0, %n] : tensor<?xi8> into tensor<0x?xi8>
  return %0 : tensor<0x?xi8>
}

func.func @loop_guards_the_read(%t: tensor<?xi8>, %n: index, %m: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %first = tensor.extract %t[%c0] : tensor<?xi8>
    memref.store %first, %m[%i] : memref<?xi8>
  }
  return
}
