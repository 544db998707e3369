// The old element is read after the insertion, so bufferization has to copy the tensor.

func.func @exchange(%t: tensor<8xf32>, %i: index, %new: f32) -> (tensor<8xf32>, f32) {
  %updated = tensor.insert %new into %t[%i] : tensor<8xf32>
  %old = tensor.extract %t[%i] : tensor<8xf32>
  return %updated, %old : tensor<8xf32>, f32
}
