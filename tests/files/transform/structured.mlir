// RUN: --transform-interpreter --split-input-file

// A named op is spelled out, and its reduction becomes the outermost loop.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %g = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    %h = transform.structured.interchange %g iterator_interchange = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// A module is bufferized with its signatures.
module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>, %x: f32) -> tensor<10x8xf32> {
    %p = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
    return %p : tensor<10x8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %m = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true} : (!transform.any_op) -> (!transform.any_op)
    transform.yield
  }
}
