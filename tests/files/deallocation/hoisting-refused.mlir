// RUN: --buffer-loop-hoisting
// NO-PEER: mlir-opt hoists all of these
func.func @f(%n: index, %step: index, %given: memref<?xf32>, %box: memref<memref<4xf32>>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %given, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %step {
    %hoisted = memref.alloc(%size) : memref<?xf32>
    %may_be_negative = memref.alloc(%n) : memref<?xf32>
    %large = memref.alloca() : memref<1000000xf32>
    %stored = memref.alloc() : memref<4xf32>
    memref.store %stored, %box[] : memref<memref<4xf32>>
    %freed = memref.alloc() : memref<8xf32>
    memref.dealloc %freed : memref<8xf32>
  }
  return
}
