// RUN: --buffer-deallocation-simplification
// NO-PEER: mlir-opt also folds, and erases what is dead
func.func @split(%p: i1, %q: i1, %x: memref<4xf32>, %y: memref<4xf32>) -> (i1, i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %view = memref.cast %b : memref<4xf32> to memref<?xf32>
  // Only the two arguments may be one buffer.
  %owns:2 = bufferization.dealloc (%a, %b, %x : memref<4xf32>, memref<4xf32>, memref<4xf32>) if (%p, %q, %p)
    retain (%view, %y : memref<?xf32>, memref<4xf32>)
  return %owns#0, %owns#1 : i1, i1
}
