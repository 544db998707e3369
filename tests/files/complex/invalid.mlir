// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are worded differently
func.func @f() {
  // expected-error @+1 {{array of two numbers}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{array of two numbers}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}
// -----
func.func @f(%zi: complex<i8>) {
  // expected-error @+1 {{a complex number of floats}}
  %0 = complex.neg %zi : complex<i8>
  return
}
// -----
func.func @f(%z: complex<f32>) {
  // expected-error @+1 {{number of bits}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}
// -----
func.func @f(%f: f32) {
  // expected-error @+1 {{on just one side}}
  %0 = complex.bitcast %f : f32 to i32
  return
}
// -----
func.func @f(%z: complex<f32>) {
  // expected-error @+1 {{only integers, floats and complex}}
  %0 = complex.bitcast %z : complex<f32> to index
  return
}
