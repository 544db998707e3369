// RUN: --lower-affine

func.func @transfers(%a: memref<8xf32>, %b: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  affine.prefetch %a[%i + 1], read, locality<3>, data : memref<8xf32>
  affine.dma_start %a[%i + 2], %b[%i], %tag[0], %n, %i, %n : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
