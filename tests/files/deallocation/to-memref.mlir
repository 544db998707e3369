// RUN: --convert-bufferization-to-memref --canonicalize --split-input-file --verify-diagnostics
// NO-PEER: mlir-opt cannot clone a memref with a static offset or gaps
func.func @plain(%a: memref<?x4xf32>) -> memref<?x4xf32> {
  %b = bufferization.clone %a : memref<?x4xf32> to memref<?x4xf32>
  return %b : memref<?x4xf32>
}

func.func @any_layout(%a: memref<4xf32, strided<[?], offset: ?>>) -> memref<4xf32, strided<[?], offset: ?>> {
  %b = bufferization.clone %a : memref<4xf32, strided<[?], offset: ?>> to memref<4xf32, strided<[?], offset: ?>>
  return %b : memref<4xf32, strided<[?], offset: ?>>
}

!gaps = memref<3x4xf32, strided<[?, 2], offset: 5>>
func.func @gaps(%a: !gaps) -> !gaps {
  %b = bufferization.clone %a : !gaps to !gaps
  return %b : !gaps
}

func.func @unranked(%a: memref<*xf32>) -> memref<*xf32> {
  %b = bufferization.clone %a : memref<*xf32> to memref<*xf32>
  return %b : memref<*xf32>
}

// -----

func.func @backwards(%a: memref<4xf32, strided<[-1], offset: 3>>) {
  // expected-error @+1 {{cannot be lowered: its layout runs backwards}}
  %b = bufferization.clone %a : memref<4xf32, strided<[-1], offset: 3>> to memref<4xf32, strided<[-1], offset: 3>>
  return
}

// -----

func.func @tensors_are_left(%a: memref<4xf32>) {
  // expected-error @+1 {{has no form on memrefs}}
  %t = bufferization.to_tensor %a : memref<4xf32> to tensor<4xf32>
  return
}
