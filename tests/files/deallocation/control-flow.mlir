// RUN: --buffer-deallocation-pipeline
// NO-PEER: fewer addresses are compared, and an edge that frees gets a block of its own
func.func private @use(memref<4xf32>)
func.func private @pair() -> (memref<4xf32>, memref<4xf32>)
func.func private @unranked() -> memref<*xf32>

func.func @maybe_new(%c: i1, %given: memref<4xf32>) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  return %r : memref<4xf32>
}

// Whichever is chosen is the function's own, so nothing is cloned.
func.func @one_of_two(%c: i1) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %r = arith.select %c, %a, %b : memref<4xf32>
  return %r : memref<4xf32>
}

func.func @each_iteration_frees_the_last(%given: memref<4xf32>) {
  %r = affine.for %i = 0 to 10 iter_args(%old = %given) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    affine.yield %new : memref<4xf32>
  }
  call @use(%r) : (memref<4xf32>) -> ()
  return
}

func.func @results_of_a_call_may_be_one_buffer() {
  %a, %b = call @pair() : () -> (memref<4xf32>, memref<4xf32>)
  %u = call @unranked() : () -> memref<*xf32>
  return
}

func.func @switch(%key: i32, %c: i1, %given: memref<4xf32>) {
  cf.cond_br %c, ^choose, ^join(%given : memref<4xf32>)
^choose:
  %a = memref.alloc() : memref<4xf32>
  %short_lived = memref.alloc() : memref<4xf32>
  memref.copy %short_lived, %a : memref<4xf32> to memref<4xf32>
  cf.switch %key : i32, [default: ^join(%a : memref<4xf32>), 1: ^join(%given : memref<4xf32>)]
^join(%r: memref<4xf32>):
  call @use(%r) : (memref<4xf32>) -> ()
  return
}

func.func @index_switch(%key: index, %given: memref<4xf32>) {
  %r = scf.index_switch %key -> memref<4xf32>
  case 0 {
    scf.yield %given : memref<4xf32>
  }
  default {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  }
  call @use(%r) : (memref<4xf32>) -> ()
  return
}

func.func @through_memory(%box: memref<memref<4xf32>>) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  memref.store %a, %box[] : memref<memref<4xf32>>
  %r = memref.load %box[] : memref<memref<4xf32>>
  return %r : memref<4xf32>
}
