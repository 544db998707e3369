// RUN: --transform-interpreter --split-input-file
// NO-PEER: it leaves other dead ops and orders index arithmetic differently

// Only a size that does not divide its loop needs a minimum. Each function is a target.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  func.func @tall(%a: tensor<?x6xf32>, %b: tensor<6x8xf32>, %c: tensor<?x8xf32>, %x: f32) -> tensor<?x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<?x6xf32>, tensor<6x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
    return %p : tensor<?x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:3 = transform.structured.tile_using_for %op tile_sizes [4, 0, 3] interchange = [2, 1, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.annotate %t#1 "outer" : !transform.any_op
    transform.yield
  }
}

// -----

// A strided index with an offset, and a counter in the payload.
module attributes {transform.with_named_sequence} {
  func.func @gather(%a: memref<16xindex>, %b: memref<7xindex>) {
    linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        ins(%a : memref<16xindex>) outs(%b : memref<7xindex>) {
    ^bb0(%in: index, %out: index):
      %i = linalg.index 0 : index
      %sum = arith.addi %in, %i : index
      linalg.yield %sum : index
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.tile_using_for %op tile_sizes [3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Sizes from the payload and from a parameter.
module attributes {transform.with_named_sequence} {
  func.func private @size() -> index
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %n = func.call @size() : () -> index
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %n = transform.structured.match ops{["func.call"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %four = transform.param.constant 4 : i64 -> !transform.param<i64>
    %t:2 = transform.structured.tile_using_forall %op tile_sizes [%n, %four]
      : (!transform.any_op, !transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The last threads get nothing, and one thread may have a reduction.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.tile_using_forall %op num_threads [7, 0, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A softmax is tiled across its sums.
module attributes {transform.with_named_sequence} {
  func.func @weights(%a: tensor<6x10xf32>) -> tensor<6x10xf32> {
    %w = linalg.softmax dimension(1) ins(%a : tensor<6x10xf32>) outs(%a : tensor<6x10xf32>) -> tensor<6x10xf32>
    return %w : tensor<6x10xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{TilingInterface} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.tile_using_for %op tile_sizes [2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A Winograd transform reads overlapping pixels.
module attributes {transform.with_named_sequence} {
  func.func @image(%a: tensor<1x8x8x3xf32>, %b: tensor<4x4x3x3x1x3xf32>) -> tensor<4x4x3x3x1x3xf32> {
    %w = linalg.winograd_input_transform fmr(F_2_3) ins(%a : tensor<1x8x8x3xf32>) outs(%b : tensor<4x4x3x3x1x3xf32>) -> tensor<4x4x3x3x1x3xf32>
    return %w : tensor<4x4x3x3x1x3xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.winograd_input_transform"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %t:2 = transform.structured.tile_using_for %op tile_sizes [0, 0, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
