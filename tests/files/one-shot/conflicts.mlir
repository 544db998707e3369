// RUN: --one-shot-bufferize=bufferize-function-boundaries
// NO-PEER: the order of ops and the place of some copies differ

func.func @read_later_is_copied(%t: tensor<?xf32>, %x: f32, %i: index) -> (tensor<?xf32>, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<?xf32>
  %old = tensor.extract %t[%i] : tensor<?xf32>
  return %u, %old : tensor<?xf32>, f32
}

func.func @read_in_other_branch_is_not(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %u : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

func.func @slice_is_updated_where_it_lies(%t: tensor<8x8xf32>, %x: f32, %i: index) -> tensor<8x8xf32> {
  %row = tensor.extract_slice %t[%i, 0] [1, 8] [1, 1] : tensor<8x8xf32> to tensor<8xf32>
  %new = linalg.fill ins(%x : f32) outs(%row : tensor<8xf32>) -> tensor<8xf32>
  %u = tensor.insert_slice %new into %t[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<8x8xf32>
  return %u : tensor<8x8xf32>
}

func.func @moved_slice_is_copied_and_not_its_tensor(%t: tensor<99xf32>) -> tensor<99xf32> {
  %s = tensor.extract_slice %t[0] [4] [1] : tensor<99xf32> to tensor<4xf32>
  %u = tensor.insert_slice %s into %t[2] [4] [1] : tensor<4xf32> into tensor<99xf32>
  return %u : tensor<99xf32>
}

func.func @lockstep_is_in_place_and_transposing_is_not(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %e = linalg.exp ins(%t : tensor<4x4xf32>) outs(%t : tensor<4x4xf32>) -> tensor<4x4xf32>
  %r = linalg.transpose ins(%e : tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) permutation = [1, 0]
  return %r : tensor<4x4xf32>
}

func.func @diagonal_keeps_the_other_elements(%x: f32) -> tensor<2x2xf32> {
  %ones = arith.constant dense<1.0> : tensor<2x2xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%ones : tensor<2x2xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

func.func @one_empty_tensor_needs_two_buffers(%t: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %e = tensor.empty() : tensor<2x2xf32>
  %a = linalg.transpose ins(%t : tensor<2x2xf32>) outs(%e : tensor<2x2xf32>) permutation = [1, 0]
  %b = linalg.transpose ins(%a : tensor<2x2xf32>) outs(%e : tensor<2x2xf32>) permutation = [1, 0]
  %c = linalg.transpose ins(%b : tensor<2x2xf32>) outs(%e : tensor<2x2xf32>) permutation = [1, 0]
  %d = linalg.transpose ins(%c : tensor<2x2xf32>) outs(%e : tensor<2x2xf32>) permutation = [1, 0]
  return %d : tensor<2x2xf32>
}
