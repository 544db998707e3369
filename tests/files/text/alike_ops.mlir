// RUN: --split-input-file --verify-diagnostics
// What the parser and the printer have learnt from one op must not put another's names in the wrong places.
func.func @operands(%a: i32, %b: i32, %m: memref<4x4xi32>, %i: index, %j: index) {
  %0 = arith.subi %a, %a : i32
  %1 = arith.subi %a, %b : i32
  %2 = arith.subi %b, %a : i32
  %3 = arith.subi %b, %b : i32
  memref.store %0, %m[%i, %i] : memref<4x4xi32>
  memref.store %1, %m[%i, %j] : memref<4x4xi32>
  memref.store %2, %m[%j, %i] : memref<4x4xi32>
  memref.store %3, %m[%j, %i] {note = "%j"} : memref<4x4xi32>
  memref.store %3, %m[%i, %j] {note = "%i"} : memref<4x4xi32>
  return
}
// -----
func.func @successors(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^one(%a : i32), ^one(%b : i32)
^one(%x: i32):
  cf.cond_br %c, ^two(%a : i32), ^three(%x : i32)
^two(%y: i32):
  cf.cond_br %c, ^three(%y : i32), ^one(%b : i32)
^three(%z: i32):
  return %z : i32
}
// -----
// Constant indices stand between the operands.
llvm.func @order(%p: !llvm.ptr, %q: !llvm.ptr, %n: i64, %m: i64) {
  %0 = llvm.getelementptr %p[%n, 1, %m] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<2 x array<2 x i8>>
  %1 = llvm.getelementptr %q[%m, 1, %n] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<2 x array<2 x i8>>
  llvm.store %0, %1 : !llvm.ptr, !llvm.ptr
  llvm.store %1, %0 : !llvm.ptr, !llvm.ptr
  llvm.return
}
// -----
// A sound op does not vouch for one like it whose successor takes other arguments.
func.func @arguments(%a: i32) {
  cf.br ^fits(%a : i32)
^fits(%x: i32):
  // expected-error @below {{}}
  cf.br ^differs(%x : i32)
^differs(%y: i64):
  return
}
// -----
// Nor for one that stands in another place.
func.func @gives(%a: i32) -> i32 {
  return %a : i32
}
func.func @promises_more(%a: i32) -> i64 {
  // expected-error @below {{}}
  return %a : i32
}
// -----
func.func @ends_early() {
  cf.br ^next
^next:
  // expected-error @below {{}}
  cf.br ^next
  return
}
// -----
// Nor for one whose operand comes too late.
func.func @too_late(%m: memref<index>) {
  %0 = memref.alloc() : memref<index>
  %1 = memref.load %0[] : memref<index>
  // expected-error @below {{does not dominate}}
  %2 = memref.load %3[] : memref<index>
  // expected-note @below {{}}
  %3 = memref.alloc() : memref<index>
  return
}
