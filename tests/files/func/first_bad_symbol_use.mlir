// RUN: --split-input-file --verify-diagnostics -o /dev/null
// Of several bad uses, the one in the last function is reported,
func.func @early() {
  call @other() : () -> ()
  return
}
func.func @late() {
  // expected-error @+1 {{reported}}
  call @reported() : () -> ()
  call @other() : () -> ()
  return
}
// -----
// an outer one before an inner one,
func.func @f(%c: i1) {
  scf.if %c {
    func.call @other() : () -> ()
  }
  // expected-error @+1 {{reported}}
  call @reported() : () -> ()
  return
}
// -----
// one in the last region before one in the first,
func.func @f(%c: i1) {
  scf.if %c {
    func.call @other() : () -> ()
  } else {
    // expected-error @+1 {{reported}}
    func.call @reported() : () -> ()
  }
  return
}
// -----
// and one in the table's own block before all.
func.func @early() {
  call @other() : () -> ()
  return
}
// expected-error @+1 {{reported}}
func.call @reported() : () -> ()
func.func @late() {
  call @other() : () -> ()
  return
}
