// RUN: --convert-complex-to-standard --convert-arith-to-llvm --convert-complex-to-llvm
// NO-PEER: mlir-opt converts the payloads too, and then refuses the products
func.func @products(%a: memref<2x2xf32>, %z: memref<2xcomplex<f32>>, %sum: memref<complex<f32>>, %x: f32) -> f32 {
  linalg.matmul ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  linalg.dot ins(%z, %z : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%sum : memref<complex<f32>>)
  %y = arith.mulf %x, %x : f32
  return %y : f32
}
