// RUN: --ownership-based-buffer-deallocation --allow-unregistered-dialect --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are our own
func.func @freed_already() {
  %a = memref.alloc() : memref<4xf32>
  // expected-error @+1 {{frees a buffer already}}
  memref.dealloc %a : memref<4xf32>
  return
}

// -----

func.func @half_manual(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  scf.if %c {
    // expected-error @+1 {{frees a buffer whose allocation lacks 'bufferization.manual_deallocation'}}
    memref.dealloc %a {bufferization.manual_deallocation} : memref<4xf32>
  }
  return
}

// -----

func.func @unknown_op(%a: memref<4xf32>) {
  // expected-error @+1 {{has unknown effects on a memref}}
  "other.op"(%a) : (memref<4xf32>) -> ()
  return
}

// -----

func.func @unknown_branch() {
  // expected-error @+1 {{does not say what it passes to its successors}}
  "other.branch"()[^next] : () -> ()
^next(%b: memref<4xf32>):
  memref.copy %b, %b : memref<4xf32> to memref<4xf32>
  return
}

// -----

func.func @reduction(%n: index, %given: memref<4xf32>) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%given) -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    // expected-error @+1 {{needs a buffer of its region, and 'scf.parallel' cannot take that over}}
    scf.reduce(%a : memref<4xf32>) {
    ^bb0(%x: memref<4xf32>, %y: memref<4xf32>):
      scf.reduce.return %x : memref<4xf32>
    }
  }
  return
}

// -----

func.func @shifted_view(%c: i1, %shift: index, %given: memref<f32>) -> memref<f32> {
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<f32>
  %r = arith.select %c, %view, %given : memref<f32>
  // expected-error @+1 {{one may be a 'memref.view' with a shift}}
  return %r : memref<f32>
}
