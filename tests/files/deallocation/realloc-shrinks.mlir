// RUN: --buffer-deallocation-pipeline
// NO-PEER: mlir-opt makes a subview that does not verify
func.func @shrinks() -> memref<2xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.realloc %a : memref<4xf32> to memref<2xf32>
  return %b : memref<2xf32>
}
