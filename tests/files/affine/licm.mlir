// RUN: --loop-invariant-code-motion
// NO-PEER: mlir-opt also hoists the divisions, which trap if %k is 0 and the loop never runs

func.func @only_what_cannot_trap(%m: memref<?xindex>, %n: index, %k: index) {
  affine.for %i = 0 to %n {
    %0 = affine.apply affine_map<()[s0] -> (s0 floordiv 4)>()[%n]
    %1 = affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%n, %k]
    %2:2 = affine.delinearize_index %n into (%k) : index, index
    affine.store %2#1, %m[%i + %0 + %1] : memref<?xindex>
  }
  return
}
