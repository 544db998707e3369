// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the wording differs

func.func @f(%n: index) {
  // expected-error @below {{has 1 operands for 2 dimensions}}
  %0 = "affine.apply"(%n) <{map = affine_map<(d0, d1) -> (d0)>}> : (index) -> index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs a map with one result}}
  %0 = affine.apply affine_map<(d0) -> (d0, d0)>(%n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{expected 1 dimensions and 0 symbols}}
  %0 = affine.apply affine_map<(d0) -> (d0)>()[%n]
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{symbol s0 that varies}}
    %0 = affine.apply affine_map<()[s0] -> (s0)>()[%i]
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{at least one result}}
  %0 = affine.min affine_map<() -> ()>()
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  // expected-error @below {{has 2 indices for a memref of rank 1}}
  %0 = affine.load %m[%n, %n] : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @below {{as its symbol s0}}
    %0 = affine.load %m[symbol(%i)] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %f: f32) {
  affine.for %i = 0 to 4 {
    // expected-note @below {{defined here}}
    %square = arith.muli %i, %i : index
    // expected-error @below {{as its dimension d0}}
    affine.store %f, %m[%square] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  // expected-error @below {{this is not affine}}
  %0 = affine.load %m[%n * %n] : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-error @below {{one element type}}
  %0 = affine.vector_load %m[0] : memref<?xf32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-error @below {{an i32 from 0 to 3}}
  affine.prefetch %m[0], read, locality<4>, data : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  // expected-error @below {{wrong number of operands}}
  affine.dma_start %m[0], %m[1], %m[2], %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%n: index, %f: f32) {
  // expected-error @below {{needs a ranked memref}}
  affine.dma_wait %f[0], %n : f32
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected 'min' before}}
  affine.for %j = 0 to affine_map<() -> (1, 2)>() {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{negative step}}
  affine.for %j = 0 to 4 step -1 {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a lower and an upper bound}}
  affine.for %j = affine_map<() -> ()>() to 4 {}
  return
}

// -----

func.func @f() {
  // expected-note @below {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @below {{as its symbol s0}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%n: index, %f: f32) {
  // expected-error @below {{must hand over the result types}}
  %0 = affine.for %j = 0 to 4 iter_args(%x = %f) -> f32 { affine.yield %n : index }
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @below {{needs an else block}}
  %0 = affine.if affine_set<() : (0 == 0)>() -> f32 { affine.yield %f : f32 }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-note @below {{defined here}}
    %square = arith.muli %i, %i : index
    // expected-error @below {{as its dimension d0}}
    affine.if affine_set<(d0) : (d0 == 0)>(%square) {}
  }
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a step for each counter}}
  affine.parallel (%j) = (0) to (4) step (1, 1) {}
  return
}

// -----

func.func @f() {
  // expected-error @below {{share out its bounds}}
  affine.parallel (%j) = (0, 0) to (4) {}
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @below {{needs a reduction for each result}}
  %0 = affine.parallel (%j) = (0) to (4) -> f32 { affine.yield %f : f32 }
  return
}

// -----

func.func @f(%f: f32) {
  // expected-error @below {{does not suit 'addi'}}
  %0 = affine.parallel (%j) = (0) to (4) reduce ("addi") -> f32 { affine.yield %f : f32 }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has 3 sizes for 2 indices}}
  %0:2 = affine.delinearize_index %n into (2, 3, 4) : index, index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs positive sizes}}
  %0:2 = affine.delinearize_index %n into (2, 0) : index, index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{has 0 sizes for 2 indices}}
  %0 = affine.linearize_index [%n, %n] by () : index
  return
}
