// RUN: --inline
// NO-PEER: mlir-opt also inlines the call that passes the counter, and mends the load afterwards

func.func private @read(%m: memref<?xf32>, %i: index) -> f32 {
  %0 = affine.load %m[symbol(%i)] : memref<?xf32>
  return %0 : f32
}

func.func private @twice(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

// The counter is no symbol, so that call stays. So does one with affine ops in another kind of loop.
func.func @caller(%m: memref<?xf32>, %n: index) {
  %0 = func.call @read(%m, %n) : (memref<?xf32>, index) -> f32
  affine.for %i = 0 to 4 {
    %1 = func.call @read(%m, %i) : (memref<?xf32>, index) -> f32
    %2 = func.call @twice(%1) : (f32) -> f32
    %3 = func.call @read(%m, %n) : (memref<?xf32>, index) -> f32
    affine.store %2, %m[%i] : memref<?xf32>
    affine.store %3, %m[%i + 4] : memref<?xf32>
  }
  scf.forall (%i) in (%n) {
    %4 = func.call @read(%m, %i) : (memref<?xf32>, index) -> f32
    memref.store %0, %m[%i] : memref<?xf32>
  }
  return
}
