// RUN: --convert-linalg-to-affine-loops
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#col = affine_map<(i, j) -> (j)>
#window = affine_map<(i, j) -> (i + j)>
func.func @window(%a: memref<6xf32>, %w: memref<3xf32>, %b: memref<4xf32>) {
  linalg.generic {indexing_maps = [#window, #col, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a, %w : memref<6xf32>, memref<3xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.mulf %x, %y : f32
    %r = arith.addf %old, %p : f32
    linalg.yield %r : f32
  }
  return
}
func.func @counters(%m: memref<?x?xindex>) {
  linalg.generic {indexing_maps = [#ji], iterator_types = ["parallel", "parallel"]}
      outs(%m : memref<?x?xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  return
}
func.func @rank_0(%s: f32, %m: memref<f32>) {
  linalg.fill ins(%s : f32) outs(%m : memref<f32>)
  return
}
