// RUN: --optimize-allocation-liveness
func.func private @use(memref<?xf32>)

func.func @f(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  %view = memref.cast %b : memref<4xf32> to memref<?xf32>
  scf.if %c {
    func.call @use(%view) : (memref<?xf32>) -> ()
  }
  %last = memref.alloc() : memref<4xf32>
  memref.copy %last, %last : memref<4xf32> to memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  memref.dealloc %last : memref<4xf32>
  return
}
