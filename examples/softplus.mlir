// log(1 + exp(x)), one step at a time.
func.func @softplus(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %one = arith.constant dense<1.0> : tensor<4x8xf32>
  %exp = math.exp %x : tensor<4x8xf32>
  %sum = arith.addf %exp, %one : tensor<4x8xf32>
  %log = math.log %sum : tensor<4x8xf32>
  return %log : tensor<4x8xf32>
}
