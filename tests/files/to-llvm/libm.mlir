// RUN: --convert-math-to-libm
func.func @f(%half: f16, %single: f32) -> (f16, f32) {
  %0 = math.erf %half : f16
  %1 = math.erf %single : f32
  return %0, %1 : f16, f32
}
