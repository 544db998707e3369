// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are worded differently
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{has 1 indexing maps for 2}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{needs 2 dimensions and no symbol}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{no symbol}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{has 1 indices for operand 0, of rank 2}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4x4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{has no trip count}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (0)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<5xf32>) {
  // expected-error @+1 {{do not fit the size 5}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<5xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{do not fit the size 4}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{do not fit the size 4}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i - 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{either on tensors or on memrefs}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<*xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{operands of known rank}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<*xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{one result for each output}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{one result for each output}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<?xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf64>, %b: tensor<4xf32>) {
  // expected-error @+1 {{a region argument for each operand}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf64>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+4 {{must yield one element}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+4 {{asks for loop 1}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %i = linalg.index 1 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{expected 'iterator_types'}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["window"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{must stand directly in a structured op}}
  %0 = linalg.index 0 : index
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a permutation}}
  %0 = linalg.transpose ins(%a : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) permutation = [0, 0]
  return
}
// -----
func.func @f(%a: tensor<?x4xf32>, %b: tensor<4x4xf32>) {
  // expected-error @+1 {{needs the same size}}
  %0 = linalg.transpose ins(%a : tensor<?x4xf32>) outs(%b : tensor<4x4xf32>) permutation = [1, 0]
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4x4xf32>) {
  // expected-error @+1 {{needs distinct dimensions}}
  %0 = linalg.broadcast ins(%a : tensor<4xf32>) outs(%b : tensor<4x4xf32>) dimensions = [2]
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{needs rising dimensions}}
  %0 = linalg.reduce { arith.addf } ins(%a : tensor<4x4xf32>) outs(%b : tensor<f32>) dimensions = [1, 0]
  return
}
// -----
func.func @f(%a: tensor<?xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{needs the same size}}
  %0 = linalg.map { math.exp } ins(%a : tensor<?xf32>) outs(%b : tensor<4xf32>)
  return
}
// -----
func.func @f(%a: f16, %b: tensor<4xf32>) {
  // expected-error @+1 {{value of its output's element type}}
  %0 = linalg.fill ins(%a : f16) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{needs 2 inputs and one output}}
  %0 = linalg.add ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xi32>, %b: tensor<4xi32>) {
  // expected-error @+1 {{works only on floats}}
  %0 = linalg.exp ins(%a : tensor<4xi32>) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %c: tensor<4x4xf32>) {
  // expected-error @+1 {{cannot index operand 0}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %c: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs a loop that does not index its output}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n, k)>]
      ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4xf32>, %c: tensor<4x4xf32>) {
  // expected-error @+1 {{to index both inputs}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<4x4xf32>, tensor<4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
// -----
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %c: tensor<4x4xf32>) {
  // expected-error @+1 {{whose results are distinct loops}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}
// -----
func.func @f(%a: tensor<1x4x1xf32>, %b: tensor<1x1x1xf32>, %c: tensor<1x4x1xf32>) {
  // expected-error @+1 {{needs 1 numbers in its strides}}
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x1xf32>, tensor<1x1x1xf32>) outs(%c : tensor<1x4x1xf32>) -> tensor<1x4x1xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<5xf32>) {
  // expected-error @+1 {{cannot change the shape}}
  %0 = linalg.softmax dimension(0) ins(%a : tensor<4xf32>) outs(%b : tensor<5xf32>) -> tensor<5xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{needs a dimension that its input has}}
  %0 = linalg.softmax dimension(1) ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf32>, %c: i32) {
  // expected-error @+1 {{tiles of a positive size}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [0] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<1x2x2xf32>, %c: i32) {
  // expected-error @+1 {{a distinct dimension}}
  %0 = linalg.pack %a inner_dims_pos = [0, 0] inner_tiles = [2, 2] into %b : tensor<4xf32> -> tensor<1x2x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf32>, %c: i32) {
  // expected-error @+1 {{as its 'outer_dims_perm'}}
  %0 = linalg.pack %a outer_dims_perm = [1] inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: i32) {
  // expected-error @+1 {{as many dimensions}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>, %c: i32) {
  // expected-error @+1 {{just enough tiles}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<3x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x3xf32>, %c: i32) {
  // expected-error @+1 {{do not divide its source}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x3xf32>, %c: i32) {
  // expected-error @+1 {{padding value of its element type}}
  %0 = linalg.pack %a padding_value(%c : i32) inner_dims_pos = [0] inner_tiles = [3] into %b : tensor<4xf32> -> tensor<2x3xf32>
  return
}
// -----
func.func @f(%a: tensor<2x3x3x5xf32>, %b: tensor<5x5x5x2xf32>) {
  // expected-error @+1 {{do not fit its 'fmr'}}
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%a : tensor<2x3x3x5xf32>) outs(%b : tensor<5x5x5x2xf32>) -> tensor<5x5x5x2xf32>
  return
}
