// RUN: --canonicalize --split-input-file
func.func @parts(%z: complex<f32>, %x: f32, %y: f32) -> (complex<f32>, f32, f32, f32, complex<f32>, complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %0 = complex.create %re, %im : complex<f32>
  %known = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %1 = complex.im %known : complex<f32>
  %made = complex.create %x, %y : complex<f32>
  %2 = complex.re %made : complex<f32>
  %negated = complex.neg %made : complex<f32>
  %3 = complex.im %negated : complex<f32>
  %4 = complex.neg %negated : complex<f32>
  %mirrored = complex.conj %z : complex<f32>
  %5 = complex.conj %mirrored : complex<f32>
  return %0, %1, %2, %3, %4, %5 : complex<f32>, f32, f32, f32, complex<f32>, complex<f32>
}
// -----
!C = complex<f32>
func.func @identities(%a: !C, %b: !C) -> (!C, !C, !C, !C, !C, !C, !C, !C) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !C
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !C
  %difference = complex.sub %a, %b fastmath<reassoc> : !C
  %0 = complex.add %difference, %b fastmath<reassoc> : !C
  %1 = complex.add %b, %difference fastmath<reassoc> : !C
  %sum = complex.add %a, %b fastmath<fast> : !C
  %2 = complex.sub %sum, %b fastmath<fast> : !C
  %3 = complex.sub %a, %zero : !C
  %4 = complex.add %a, %zero fastmath<nsz> : !C
  %5 = complex.mul %a, %one fastmath<nnan,nsz> : !C
  %6 = complex.div %a, %one fastmath<nnan,nsz> : !C
  %logarithm = complex.log %a fastmath<afn> : !C
  %7 = complex.exp %logarithm fastmath<afn> : !C
  return %0, %1, %2, %3, %4, %5, %6, %7 : !C, !C, !C, !C, !C, !C, !C, !C
}
// -----
func.func @bitcasts(%z: complex<f32>, %bits: i64) -> (f64, complex<f32>, f64, complex<f32>) {
  %pair = complex.bitcast %bits : i64 to complex<f32>
  %0 = complex.bitcast %pair : complex<f32> to f64
  %double = arith.bitcast %bits : i64 to f64
  %1 = complex.bitcast %double : f64 to complex<f32>
  %word = complex.bitcast %z : complex<f32> to i64
  %2 = arith.bitcast %word : i64 to f64
  %3 = complex.bitcast %word : i64 to complex<f32>
  return %0, %1, %2, %3 : f64, complex<f32>, f64, complex<f32>
}
