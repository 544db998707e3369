// RUN: --memref-expand
// NO-PEER: mlir-opt builds the same ops in another order, and some that it does not use

func.func @reshape(%m: memref<?xf32>, %shape: memref<3xi32>, %any: memref<?xindex>) -> (memref<?x?x4xf32>, memref<*xf32>) {
  %0 = memref.reshape %m(%shape) : (memref<?xf32>, memref<3xi32>) -> memref<?x?x4xf32>
  %1 = memref.reshape %m(%any) : (memref<?xf32>, memref<?xindex>) -> memref<*xf32>
  return %0, %1 : memref<?x?x4xf32>, memref<*xf32>
}
