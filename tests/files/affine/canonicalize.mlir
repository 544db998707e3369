// RUN: --canonicalize --split-input-file

func.func @composes(%m: memref<?xf32>, %n: index, %f: f32) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %0 = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%i, %c3)
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 mod 8 + (d0 floordiv 8) * 8 - s0)>(%0)[%n]
    affine.store %f, %m[%1 + %i] : memref<?xf32>
  }
  return
}

// -----

func.func @rounds_down() -> (index, index, index, index, index) {
  %c = arith.constant -7 : index
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%c)
  %1 = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%c)
  %2 = affine.apply affine_map<(d0) -> (d0 mod 4)>(%c)
  %3:2 = affine.delinearize_index %c into (4) : index, index
  return %0, %1, %2, %3#0, %3#1 : index, index, index, index, index
}

// -----

func.func @uses_the_range_of_a_counter(%m: memref<?x?xf32>, %f: f32) {
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to 8 {
      affine.store %f, %m[%j floordiv 8, %j mod 8] : memref<?x?xf32>
      affine.store %f, %m[(%i + %j) floordiv 8, (%i + %j) mod 8] : memref<?x?xf32>
      affine.store %f, %m[%j floordiv 7, %i mod 4] : memref<?x?xf32>
    }
  }
  return
}

// -----

func.func @extremes(%a: index, %b: index) -> (index, index, index, index) {
  %c5 = arith.constant 5 : index
  %0 = affine.min affine_map<(d0) -> (d0, 9, d0 * 2)>(%c5)
  %1 = affine.max affine_map<()[s0] -> (s0 + 1, s0 + 1)>()[%a]
  %inner = affine.min affine_map<()[s0] -> (s0, 16)>()[%a]
  %2 = affine.min affine_map<()[s0, s1] -> (s0, s1 - 2)>()[%inner, %b]
  %3 = affine.max affine_map<()[s0, s1] -> (s0, s1)>()[%inner, %b]
  return %0, %1, %2, %3 : index, index, index, index
}

// -----

func.func private @use(index)

func.func @loops(%n: index, %a: f32, %b: f32) -> (f32, f32, f32, f32) {
  %c2 = arith.constant 2 : index
  %end = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  affine.for %i = max affine_map<()[s0] -> (s0, 1)>()[%c2] to %end {
    func.call @use(%i) : (index) -> ()
  }
  affine.parallel (%i) = (%c2) to (%end) {
    func.call @use(%i) : (index) -> ()
  }
  %never = affine.for %i = 4 to 4 iter_args(%x = %a) -> f32 {
    %sum = arith.addf %x, %x : f32
    affine.yield %sum : f32
  }
  %surely = affine.for %i = 0 to 4 iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %perhaps = affine.for %i = 0 to %n iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %swapped:2 = affine.for %i = 0 to 2 iter_args(%x = %a, %y = %b) -> (f32, f32) {
    affine.yield %y, %x : f32, f32
  }
  return %never, %surely, %perhaps, %swapped#0 : f32, f32, f32, f32
}

// -----

func.func private @use(index)

func.func @conditions(%n: index, %k: index) -> index {
  %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%next) {
    func.call @use(%n) : (index) -> ()
  } else {
  }
  affine.if affine_set<() : (0 == 0)>() {
    func.call @use(%k) : (index) -> ()
  }
  %0 = affine.if affine_set<() : (1 == 0)>() -> index {
    affine.yield %n : index
  } else {
    affine.yield %k : index
  }
  return %0 : index
}

// -----

func.func @looks_through_casts(%m: memref<4xf32>, %n: index) {
  %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
  %0 = affine.load %cast[1] : memref<?xf32>
  affine.store %0, %cast[2] : memref<?xf32>
  affine.dma_wait %cast[0], %n : memref<?xf32>
  return
}

// -----

func.func @delinearize(%a: index, %b: index, %c: index) -> (index, index, index, index, index, index, index, index) {
  %unit:3 = affine.delinearize_index %a into (4, 1, 8) : index, index, index
  %joined = affine.linearize_index disjoint [%a, %b, %c] by (2, 3, 8) : index
  %tail:2 = affine.delinearize_index %joined into (6, 8) : index, index
  %split:3 = affine.delinearize_index %joined into (6, 2, 4) : index, index, index
  return %unit#0, %unit#1, %unit#2, %tail#0, %tail#1, %split#0, %split#1, %split#2
    : index, index, index, index, index, index, index, index
}

// -----

func.func @linearize(%a: index, %b: index) -> (index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %0 = affine.linearize_index [%c0, %a, %b] by (2, 3, 8) : index
  %1 = affine.linearize_index disjoint [%a, %b, %a] by (2, 1, 8) : index
  %2 = affine.linearize_index [%a, %b, %a] by (2, 1, 8) : index
  %all:2 = affine.delinearize_index %a into (4, 8) : index, index
  %3 = affine.linearize_index [%all#0, %all#1] by (4, 8) : index
  %some:3 = affine.delinearize_index %b into (2, 4, 8) : index, index, index
  %4 = affine.linearize_index [%a, %some#1, %some#2] by (5, 4, 8) : index
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}
