// RUN: --canonicalize
// NO-PEER: mlir-opt 22 folds each of these to its first argument
!C = complex<f32>
func.func @exact_floats(%a: !C, %b: !C) -> (!C, !C, !C, !C) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !C
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !C
  %difference = complex.sub %a, %b : !C
  %rounds = complex.add %difference, %b : !C
  %loses_negative_zero = complex.add %a, %zero : !C
  %spreads_infinity = complex.mul %a, %one : !C
  %power = complex.exp %a fastmath<fast> : !C
  %wraps_the_angle = complex.log %power fastmath<fast> : !C
  return %rounds, %loses_negative_zero, %spreads_infinity, %wraps_the_angle : !C, !C, !C, !C
}
