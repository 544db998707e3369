// RUN:
func.func @all(%z: complex<f32>, %x: f32, %n: i8) attributes {unit = #complex.number<:f64 0.0, -1.5>} {
  %0 = complex.constant [1.5 : f32, -2.0 : f32] : complex<f32>
  %1 = complex.constant [1 : i8, 2 : i8] : complex<i8>
  %2 = complex.create %x, %x : complex<f32>
  %3 = complex.bitcast %z : complex<f32> to f64
  %4 = complex.powi %z, %n fastmath<none> : complex<f32>, i8
  %5 = complex.eq %z, %z : complex<f32>
  %6 = complex.neq %z, %z {note} : complex<f32>
  %7 = complex.add %z, %z : complex<f32>
  %8 = complex.sub %z, %z : complex<f32>
  %9 = complex.mul %z, %z fastmath<nnan,contract> : complex<f32>
  %10 = complex.div %z, %z : complex<f32>
  %11 = complex.pow %z, %z : complex<f32>
  %12 = complex.atan2 %z, %z : complex<f32>
  %13 = complex.re %z : complex<f32>
  %14 = complex.im %z : complex<f32>
  %15 = complex.abs %z fastmath<fast> : complex<f32>
  %16 = complex.angle %z : complex<f32>
  %17 = complex.neg %z : complex<f32>
  %18 = complex.conj %z : complex<f32>
  %19 = complex.sign %z : complex<f32>
  %20 = complex.exp %z : complex<f32>
  %21 = complex.expm1 %z : complex<f32>
  %22 = complex.log %z : complex<f32>
  %23 = complex.log1p %z : complex<f32>
  %24 = complex.sqrt %z : complex<f32>
  %25 = complex.rsqrt %z : complex<f32>
  %26 = complex.sin %z : complex<f32>
  %27 = complex.cos %z : complex<f32>
  %28 = complex.tan %z : complex<f32>
  %29 = complex.tanh %z : complex<f32>
  return
}
