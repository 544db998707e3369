// RUN: --transform-interpreter --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: it carries out schedules that change the program

// Threads would race for the sum.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{the tiles of loop 2 update the same elements}}
    %t:2 = transform.structured.tile_using_forall %op tile_sizes [2, 2, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// An index runs backward.
module attributes {transform.with_named_sequence} {
  func.func @gather(%a: memref<16xindex>, %b: memref<7xindex>) {
    // expected-note @+1 {{the payload op is here}}
    linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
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
    // expected-error @+1 {{does not grow steadily}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// An index repeats.
module attributes {transform.with_named_sequence} {
  func.func @gather(%a: memref<16xindex>, %b: memref<7xindex>) {
    // expected-note @+1 {{the payload op is here}}
    linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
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
    // expected-error @+1 {{does not grow steadily}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Each tile would sum to 1.
module attributes {transform.with_named_sequence} {
  func.func @weights(%a: tensor<6x10xf32>) -> tensor<6x10xf32> {
    // expected-note @+1 {{the payload op is here}}
    %w = linalg.softmax dimension(1) ins(%a : tensor<6x10xf32>) outs(%a : tensor<6x10xf32>) -> tensor<6x10xf32>
    return %w : tensor<6x10xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{must sum to 1}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [0, 5]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Too many sizes.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{it has 3 loops, but there are 4 sizes}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [0, 0, 0, 5]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A negative size.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{a size is negative}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [-5]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A loop is named twice.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{no permutation}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [5] interchange = [1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The size comes too late.
module attributes {transform.with_named_sequence} {
  func.func private @size() -> index
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    %n = func.call @size() : () -> index
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %n = transform.structured.match ops{["func.call"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{a size is not computed before it}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [%n]
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A function has no loops.
module attributes {transform.with_named_sequence} {
    // expected-note @+1 {{the payload op is here}}
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{no tiling interface}}
    %t:2 = transform.structured.tile_using_for %op tile_sizes [5]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The producer is not used in the loop.
module attributes {transform.with_named_sequence} {
  func.func @some(%a: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %full = linalg.fill ins(%x : f32) outs(%a : tensor<8xf32>) -> tensor<8xf32>
    %r = scf.forall (%i) in (4) shared_outs(%o = %a) -> tensor<8xf32> {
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
    // expected-error @+1 {{does not use it}}
    %t:2 = transform.structured.fuse_into_containing_op %fill into %loop
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Only a generic has loops to reorder.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    // expected-note @+1 {{the payload op is here}}
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    // expected-error @+1 {{no 'linalg.generic'}}
    %t = transform.structured.interchange %op iterator_interchange = [1, 0]
      : (!transform.any_op) -> (!transform.any_op)
    transform.yield
  }
}

// -----

// Each loop has a result.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @+1 {{makes 2 loops, but has results for 1}}
    %t:2 = transform.structured.tile_using_for %root tile_sizes [2, 0, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A forall needs sizes.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @+1 {{needs num_threads or tile_sizes}}
    %t:2 = transform.structured.tile_using_forall %root
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A forall is one loop.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @+1 {{makes 1 loops, but has results for 2}}
    %t:3 = transform.structured.fuse %root tile_sizes [2, 2] {use_forall}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// An interchange repeats a loop.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @+1 {{distinct loops}}
    %t:3 = transform.structured.fuse %root tile_sizes [2, 2] interchange [1, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// An interchange skips a loop.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @+1 {{needs a permutation}}
    %t = transform.structured.interchange %root iterator_interchange = [0, 2]
      : (!transform.any_op) -> (!transform.any_op)
    transform.yield
  }
}
