// RUN:
#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#none = affine_map<(i, j) -> ()>
func.func @generic(%t: tensor<2x?xf32>, %s: f32, %r: tensor<2xf32>, %n: tensor<2xindex>) -> (tensor<2xf32>, tensor<2xindex>) {
  %0:2 = linalg.generic {doc = "sums", library_call = "row_sums", indexing_maps = [#same, #none, #row, #row],
                         iterator_types = ["parallel", "reduction"]}
      ins(%t, %s : tensor<2x?xf32>, f32) outs(%r, %n : tensor<2xf32>, tensor<2xindex>) attrs = {note} {
  ^bb0(%x: f32, %scale: f32, %sum: f32, %last: index):
    %j = linalg.index 1 : index
    %new = math.fma %x, %scale, %sum : f32
    linalg.yield %new, %j : f32, index
  } -> (tensor<2xf32>, tensor<2xindex>)
  return %0#0, %0#1 : tensor<2xf32>, tensor<2xindex>
}
func.func @short_and_long_payloads(%a: tensor<2x3xi32>, %r: tensor<2xi32>, %m: memref<2x3xi32>) {
  %0 = linalg.map { arith.subi } ins(%a, %a : tensor<2x3xi32>, tensor<2x3xi32>) outs(%a : tensor<2x3xi32>)
  linalg.map ins(%m : memref<2x3xi32>) outs(%m : memref<2x3xi32>) (%x: i32, %old: i32) {
    %square = arith.muli %x, %x : i32
    linalg.yield %square : i32
  }
  %1 = linalg.reduce { arith.maxsi } ins(%a : tensor<2x3xi32>) outs(%r : tensor<2xi32>) dimensions = [1]
  %2:2 = linalg.reduce ins(%a, %a : tensor<2x3xi32>, tensor<2x3xi32>) outs(%r, %r : tensor<2xi32>, tensor<2xi32>)
      dimensions = [1] (%x: i32, %y: i32, %p: i32, %q: i32) {
    linalg.yield %y, %p : i32, i32
  }
  return
}
func.func @moves(%a: tensor<2x3xi8>, %b: tensor<3x2xi8>, %c: tensor<2x5x3xi8>, %wide: tensor<2x3xi32>, %s: i8) {
  %0 = linalg.transpose ins(%a : tensor<2x3xi8>) outs(%b : tensor<3x2xi8>) permutation = [1, 0] {note}
  %1 = linalg.broadcast ins(%a : tensor<2x3xi8>) outs(%c : tensor<2x5x3xi8>) dimensions = [1]
  %2 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2x3xi8>) outs(%wide : tensor<2x3xi32>) -> tensor<2x3xi32>
  %3 = linalg.fill ins(%s : i8) outs(%a : tensor<2x3xi8>) -> tensor<2x3xi8>
  return
}
#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#k = affine_map<(m, n, k) -> (k)>
func.func @products(%m: memref<4x4xf32>, %v: memref<4xf32>, %b: memref<2x4x4xf32>) {
  linalg.matmul ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.matmul indexing_maps = [#mk, #nk, #mn] ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.batch_matmul ins(%b, %b : memref<2x4x4xf32>, memref<2x4x4xf32>) outs(%b : memref<2x4x4xf32>)
  linalg.batch_reduce_matmul ins(%b, %b : memref<2x4x4xf32>, memref<2x4x4xf32>) outs(%m : memref<4x4xf32>)
  // Only the output has `m`.
  linalg.contract indexing_maps = [#k, #nk, #mn] ins(%v, %m : memref<4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#same, #row, #same]
      ins(%m, %v : memref<4x4xf32>, memref<4xf32>) outs(%m : memref<4x4xf32>)
  linalg.softmax dimension(1) ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
func.func @tiles(%t: tensor<7x8xf32>, %p: tensor<2x4x2x4xf32>, %d: tensor<?x8x?xf32>, %zero: f32, %n: index) {
  %0 = linalg.pack %t padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 4]
      into %p : tensor<7x8xf32> -> tensor<2x4x2x4xf32>
  %1 = linalg.unpack %d inner_dims_pos = [0] inner_tiles = [%n] into %t : tensor<?x8x?xf32> -> tensor<7x8xf32>
  return
}
func.func @winograd(%f: tensor<2x3x3x5xf32>, %tf: tensor<6x6x5x2xf32>, %i: tensor<2x6x6x5xf32>,
                    %ti: tensor<6x6x1x1x2x5xf32>, %o: tensor<2x4x4x5xf32>) {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%tf : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %1 = linalg.winograd_input_transform fmr(F_4_3) ins(%i : tensor<2x6x6x5xf32>) outs(%ti : tensor<6x6x1x1x2x5xf32>) -> tensor<6x6x1x1x2x5xf32>
  %2 = linalg.winograd_output_transform fmr(F_4_3) ins(%ti : tensor<6x6x1x1x2x5xf32>) outs(%o : tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32>
  return
}
// A map that only an argument has gets no alias.
func.func @layout(%t: tensor<4xf32> {bufferization.buffer_layout = affine_map<(i) -> (i * 3)>}) {
  return
}
