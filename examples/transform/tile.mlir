module attributes {transform.with_named_sequence} {
  func.func @product(%a: tensor<100x64xf32>, %b: tensor<64x48xf32>) -> tensor<100x48xf32> {
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty() : tensor<100x48xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<100x48xf32>) -> tensor<100x48xf32>
    %c = linalg.matmul ins(%a, %b : tensor<100x64xf32>, tensor<64x48xf32>)
                       outs(%zeros : tensor<100x48xf32>) -> tensor<100x48xf32>
    return %c : tensor<100x48xf32>
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %product = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %threads = transform.structured.tile_using_forall %product tile_sizes [32, 16]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fused, %loop = transform.structured.fuse_into_containing_op %fill into %threads
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %step, %sum = transform.structured.tile_using_for %tile tile_sizes [0, 0, 8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %function = transform.get_parent_op %loop {isolated_from_above} : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function { transform.apply_patterns.canonicalization } {apply_cse} : !transform.any_op
    %buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
