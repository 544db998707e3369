// RUN: --inline=default-pipeline=
// NO-PEER: mlir-opt inlines every call, and the stack then overflows.

func.func private @small() {
  %buffer = memref.alloca() : memref<512xi64>
  return
}

func.func private @large() {
  %buffer = memref.alloca() : memref<500000xi64>
  return
}

func.func private @scoped() {
  memref.alloca_scope {
    %buffer = memref.alloca() : memref<500000xi64>
  }
  return
}

// Only the call in the cycle stays.
func.func @branches(%again: i1) {
  call @small() : () -> ()
  cf.br ^loop
^loop:
  call @small() : () -> ()
  cf.cond_br %again, ^loop, ^done
^done:
  call @small() : () -> ()
  return
}

// Only the first call stays: a scope frees the memory of the others.
func.func @loop(%lower: index, %upper: index, %step: index) {
  scf.for %i = %lower to %upper step %step {
    func.call @small() : () -> ()
    func.call @scoped() : () -> ()
    memref.alloca_scope {
      func.call @small() : () -> ()
    }
  }
  return
}

// Each frame would hold a buffer.
func.func @recursion(%again: i1) {
  call @small() : () -> ()
  scf.if %again {
    func.call @recursion(%again) : (i1) -> ()
  }
  return
}

// The buffers would add up.
func.func @large_twice() {
  call @large() : () -> ()
  call @large() : () -> ()
  return
}

func.func @large_once() {
  call @large() : () -> ()
  return
}
