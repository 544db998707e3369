// RUN: --allow-unregistered-dialect --pass-pipeline='builtin.module(func.func(one-shot-bufferize{allow-unknown-ops}))'
// NO-PEER: mlir-opt runs this pass only on modules

func.func @unknown_ops_keep_their_tensors(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %v = "other.op"(%u) : (tensor<4xf32>) -> tensor<4xf32>
  %w = tensor.insert %x into %v[%i] : tensor<4xf32>
  return %w : tensor<4xf32>
}

func.func @constant_gets_a_global(%i: index) -> f32 {
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %x = tensor.extract %t[%i] : tensor<2xf32>
  return %x : f32
}
