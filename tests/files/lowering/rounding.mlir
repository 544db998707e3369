// RUN: --arith-expand="include-bf16 include-f4e2m1" --inline
// NO-PEER: its expansion for f4E2M1FN differs

func.func private @to_bf16(%x: f32) -> bf16 {
  %0 = arith.truncf %x : f32 to bf16
  return %0 : bf16
}

func.func private @to_f4(%x: vector<8xf32>) -> vector<8xf4E2M1FN> {
  %0 = arith.truncf %x : vector<8xf32> to vector<8xf4E2M1FN>
  return %0 : vector<8xf4E2M1FN>
}

// Ties go to the even neighbour: 1, 1.015625, 1.0078125 and NaN; then 0, 1, 1, 2, 2, 4, -4 and 6.
func.func @ties() -> (bf16, bf16, bf16, bf16, vector<8xf4E2M1FN>) {
  %a0 = arith.constant 0x3F808000 : f32
  %a1 = arith.constant 0x3F818000 : f32
  %a2 = arith.constant 0x3F808001 : f32
  %a3 = arith.constant 0x7F800001 : f32
  %b = arith.constant dense<[0.25, 0.75, 1.25, 1.75, 2.5, 3.5, -5.0, 100.0]> : vector<8xf32>
  %0 = call @to_bf16(%a0) : (f32) -> bf16
  %1 = call @to_bf16(%a1) : (f32) -> bf16
  %2 = call @to_bf16(%a2) : (f32) -> bf16
  %3 = call @to_bf16(%a3) : (f32) -> bf16
  %4 = call @to_f4(%b) : (vector<8xf32>) -> vector<8xf4E2M1FN>
  return %0, %1, %2, %3, %4 : bf16, bf16, bf16, bf16, vector<8xf4E2M1FN>
}
