// RUN: --buffer-hoisting --buffer-loop-hoisting
func.func private @use(memref<4xf32>)

func.func @yielded(%c: i1, %given: memref<4xf32>) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    %stays = memref.alloc() : memref<4xf32>
    %a = memref.alloc() : memref<4xf32>
    memref.copy %stays, %a : memref<4xf32> to memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  return %r : memref<4xf32>
}

func.func @branches(%c: i1, %given: memref<4xf32>) {
  cf.cond_br %c, ^new, ^join(%given : memref<4xf32>)
^new:
  %a = memref.alloc() : memref<4xf32>
  cf.br ^join(%a : memref<4xf32>)
^join(%r: memref<4xf32>):
  call @use(%r) : (memref<4xf32>) -> ()
  return
}

func.func @loops(%n: index, %step: index, %given: memref<4xf32>) {
  scf.for %i = %step to %n step %step {
    %r = scf.for %j = %step to %n step %step iter_args(%old = %given) -> memref<4xf32> {
      %scratch = memref.alloc() : memref<4xf32>
      %sized_by_the_loop = memref.alloc(%j) : memref<?xf32>
      %carried = memref.alloc() : memref<4xf32>
      memref.copy %old, %scratch : memref<4xf32> to memref<4xf32>
      memref.copy %scratch, %carried : memref<4xf32> to memref<4xf32>
      scf.yield %carried : memref<4xf32>
    }
  }
  scf.forall (%i) in (%n) {
    %for_each_thread = memref.alloc() : memref<4xf32>
    func.call @use(%for_each_thread) : (memref<4xf32>) -> ()
  }
  return
}
