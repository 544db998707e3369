// RUN: --convert-elementwise-to-linalg
func.func @reuses_an_input(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %a fastmath<nnan> : tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @other_elements(%a: tensor<?x3xf32>) -> tensor<?x3xi1> {
  %0 = arith.cmpf olt, %a, %a : tensor<?x3xf32>
  return %0 : tensor<?x3xi1>
}
func.func @scalar_condition(%c: i1, %a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.select %c, %a, %b : tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @scalars_and_vectors_stay(%s: f32, %v: vector<4xf32>) -> (f32, vector<4xf32>) {
  %0 = math.exp %s : f32
  %1 = math.exp %v : vector<4xf32>
  return %0, %1 : f32, vector<4xf32>
}
