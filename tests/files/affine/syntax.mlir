// RUN: --split-input-file

func.func @arithmetic(%n: index, %k: index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 4 - s0)>(%n)[%k] {note}
  %1 = affine.min affine_map<()[s0] -> (s0, 3)>()[%k] {note}
  %2 = affine.max affine_map<() -> (3)>()
  %3:3 = affine.delinearize_index %n into (%k, 4) {note} : index, index, index
  %4:2 = affine.delinearize_index %n into (2, 4) : index, index
  %5 = affine.linearize_index disjoint [%n, %k] by (%k, 4) {note} : index
  %6 = affine.linearize_index [%n] by () : index
  return
}

// -----

func.func @accesses(%m: memref<?x8xf32>, %n: index, %tag: memref<1xi32>, %cell: memref<f32>) {
  affine.for %i = -2 to 8 {
    %0 = affine.load %m[%i + symbol(%n) * 2 + %i, %n] {note} : memref<?x8xf32>
    affine.store %0, %m[0, -%i floordiv 2] {note} : memref<?x8xf32>
    affine.store %0, %cell[] : memref<f32>
    %1 = affine.vector_load %m[%i mod 3, %i ceildiv symbol(%n)] : memref<?x8xf32>, vector<2xf32>
    affine.vector_store %1, %m[%i, %i] : memref<?x8xf32>, vector<2xf32>
    affine.prefetch %m[%i, 1], write, locality<2>, instr {note} : memref<?x8xf32>
    affine.dma_start %m[%i, %i], %m[0, %n], %tag[0], %n : memref<?x8xf32>, memref<?x8xf32>, memref<1xi32>
    affine.dma_start %m[%i, 1], %cell[], %tag[0], %n, %n, %i : memref<?x8xf32>, memref<f32>, memref<1xi32>
    affine.dma_wait %tag[%i - 1], %n : memref<1xi32>
  }
  return
}

// -----

func.func @control(%n: index, %k: index, %f: f32) {
  %0 = affine.for %i = max affine_map<(d0) -> (d0, 1)>(%n) to %k step 2 iter_args(%x = %f) -> f32 {
    %1 = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>(%i)[%n] -> f32 {
      affine.yield %f : f32
    } else {
      affine.yield %x : f32
    } {note}
    affine.if affine_set<() : (1 >= 0)>() {
    } else {
    }
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%i)[%n] {
    }
    affine.yield {note} %1 : f32
  } {note}
  %2:2 = affine.parallel (%i, %j) = (max(%n, 0, symbol(%k)), %n) to (min(%k + 1, %n), symbol(%n) + symbol(%k))
      step (2, 1) reduce ("addf", "assign") -> (f32, f32) {
    affine.yield %f, %f : f32, f32
  } {note}
  affine.parallel () = () to () {
  }
  return
}

// -----

// Inside a loop, a pure op of symbols is a symbol, and so is the size of a memref from outside.
func.func @roles(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %c0 = arith.constant 0 : index
    %twice = arith.addi %n, %n : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %joined = affine.linearize_index [%i, %next] by (4) : index
    %0 = affine.load %m[%joined + symbol(%twice) + symbol(%size)] : memref<?xf32>
    %square = arith.muli %i, %i : index
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%square)[%square]
  }
  return
}
