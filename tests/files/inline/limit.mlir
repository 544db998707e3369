// RUN: --inline -o /dev/null
// NO-PEER: mlir-opt has no limit.
// Unrolling this cycle grows exponentially. Many calls stay, and there is one warning.

func.func @a() {
  call @b() : () -> ()
  call @b() : () -> ()
  call @b() : () -> ()
  call @b() : () -> ()
  return
}

func.func @b() {
  call @c() : () -> ()
  call @c() : () -> ()
  call @c() : () -> ()
  call @c() : () -> ()
  return
}

func.func @c() {
  call @d() : () -> ()
  call @d() : () -> ()
  call @d() : () -> ()
  call @d() : () -> ()
  return
}

func.func @d() {
  call @e() : () -> ()
  call @e() : () -> ()
  call @e() : () -> ()
  call @e() : () -> ()
  return
}

func.func @e() {
  call @f() : () -> ()
  call @f() : () -> ()
  call @f() : () -> ()
  call @f() : () -> ()
  return
}

func.func @f() {
  call @a() : () -> ()
  call @a() : () -> ()
  call @a() : () -> ()
  call @a() : () -> ()
  return
}
