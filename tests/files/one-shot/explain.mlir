// RUN: --one-shot-bufferize=bufferize-function-boundaries '--explain=<stdin>:5' -o /dev/null
// NO-PEER: mlir-opt has no --explain

func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %u, %old : tensor<4xf32>, f32
}
