// RUN: --transform-interpreter --split-input-file
// NO-PEER: it miscompiles some of these

// The fill moves into the tiles.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<8x6xf32>, %b: tensor<6x8xf32>, %c: tensor<8x8xf32>, %x: f32) -> tensor<8x8xf32> {
    %z = linalg.fill ins(%x : f32) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
    %p = linalg.matmul ins(%a, %b : tensor<8x6xf32>, tensor<6x8xf32>) outs(%z : tensor<8x8xf32>) -> tensor<8x8xf32>
    return %p : tensor<8x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.fuse %op tile_sizes [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// But not into those of a reduction, where it would wipe out the sum.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<8x6xf32>, %b: tensor<6x8xf32>, %c: tensor<8x8xf32>, %x: f32) -> tensor<8x8xf32> {
    %z = linalg.fill ins(%x : f32) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
    %p = linalg.matmul ins(%a, %b : tensor<8x6xf32>, tensor<6x8xf32>) outs(%z : tensor<8x8xf32>) -> tensor<8x8xf32>
    return %p : tensor<8x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:3 = transform.structured.fuse %op tile_sizes [4, 0, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// The loop of a tiled op covers its output, whatever the sizes.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<?x6xf32>, %b: tensor<6x8xf32>, %c: tensor<?x8xf32>, %x: f32) -> tensor<?x8xf32> {
    %z = linalg.fill ins(%x : f32) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
    %p = linalg.matmul ins(%a, %b : tensor<?x6xf32>, tensor<6x8xf32>) outs(%z : tensor<?x8xf32>) -> tensor<?x8xf32>
    return %p : tensor<?x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %tiled:2 = transform.structured.tile_using_forall %op tile_sizes [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.fuse_into_containing_op %fill into %loop
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// So does this loop.
module attributes {transform.with_named_sequence} {
  func.func @some(%a: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
    %full = linalg.fill ins(%x : f32) outs(%a : tensor<8xf32>) -> tensor<8xf32>
    %r = scf.forall (%i) in (4) shared_outs(%o = %full) -> tensor<8xf32> {
      %at = affine.apply affine_map<(i) -> (2 * i)>(%i)
      %part = tensor.extract_slice %o[%at] [2] [1] : tensor<8xf32> to tensor<2xf32>
      %e = linalg.exp ins(%part : tensor<2xf32>) outs(%part : tensor<2xf32>) -> tensor<2xf32>
      scf.forall.in_parallel { tensor.parallel_insert_slice %e into %o[%at] [2] [1] : tensor<2xf32> into tensor<8xf32> }
    }
    return %r : tensor<8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.fuse_into_containing_op %fill into %loop
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// This one does not, so it still starts from the fill.
module attributes {transform.with_named_sequence} {
  func.func @some(%a: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
    %full = linalg.fill ins(%x : f32) outs(%a : tensor<8xf32>) -> tensor<8xf32>
    %r = scf.forall (%i) in (3) shared_outs(%o = %full) -> tensor<8xf32> {
      %at = affine.apply affine_map<(i) -> (2 * i)>(%i)
      %part = tensor.extract_slice %o[%at] [2] [1] : tensor<8xf32> to tensor<2xf32>
      %e = linalg.exp ins(%part : tensor<2xf32>) outs(%part : tensor<2xf32>) -> tensor<2xf32>
      scf.forall.in_parallel { tensor.parallel_insert_slice %e into %o[%at] [2] [1] : tensor<2xf32> into tensor<8xf32> }
    }
    return %r : tensor<8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %loop = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.fuse_into_containing_op %fill into %loop
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// A slice of an empty tensor shrinks.
module attributes {transform.with_named_sequence} {
  func.func @scratch(%n: index) -> tensor<?xf32> {
    %all = tensor.empty() : tensor<8x9xf32>
    %rows = tensor.extract_slice %all[1, 0] [4, 9] [2, 1] : tensor<8x9xf32> to tensor<4x9xf32>
    %row = tensor.extract_slice %rows[2, 0] [1, %n] [1, 1] : tensor<4x9xf32> to tensor<?xf32>
    return %row : tensor<?xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.tiling_canonicalization
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !transform.any_op
    transform.yield
  }
}
