// RUN: --canonicalize
// NO-PEER: mlir-opt rewrites all of these, and the programs then crash.

func.func private @use(memref<8xi64>)
func.func private @use_any(memref<?xi64>)

func.func @scope_in_for(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.alloca_scope {
      %buffer = memref.alloca() : memref<8xi64>
      func.call @use(%buffer) : (memref<8xi64>) -> ()
    }
  }
  return
}

func.func @scope_under_if_in_parallel(%n: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.if %c {
      memref.alloca_scope {
        %buffer = memref.alloca() : memref<8xi64>
        func.call @use(%buffer) : (memref<8xi64>) -> ()
      }
    }
  }
  return
}

// Only the scope frees what the loop allocates.
func.func @for_in_scope(%n: index, %m: memref<8xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.alloca_scope {
    scf.for %i = %c0 to %n step %c1 {
      %buffer = memref.alloca() : memref<8xi64>
      memref.copy %buffer, %m : memref<8xi64> to memref<8xi64>
    }
  }
  call @use(%m) : (memref<8xi64>) -> ()
  return
}

func.func @guarded_size(%n: index, %is_small: i1) {
  scf.if %is_small {
    memref.alloca_scope {
      %buffer = memref.alloca(%n) : memref<?xi64>
      func.call @use_any(%buffer) : (memref<?xi64>) -> ()
    }
  }
  return
}

func.func @only_the_last_frame_allocates(%is_last: i1) {
  scf.if %is_last {
    memref.alloca_scope {
      %buffer = memref.alloca() : memref<8xi64>
      func.call @use(%buffer) : (memref<8xi64>) -> ()
    }
  } else {
    func.call @only_the_last_frame_allocates(%is_last) : (i1) -> ()
  }
  return
}

func.func @guarded_dim(%m: memref<*xi64>, %shape: memref<?xindex>, %i: index, %in_range: i1) -> index {
  %reshaped = memref.reshape %m(%shape) : (memref<*xi64>, memref<?xindex>) -> memref<*xi64>
  %size = scf.if %in_range -> index {
    %dim = memref.dim %reshaped, %i : memref<*xi64>
    scf.yield %dim : index
  } else {
    scf.yield %i : index
  }
  return %size : index
}

func.func @asserted_dim(%m: memref<*xi64>, %shape: memref<?xindex>, %i: index, %in_range: i1) -> index {
  %reshaped = memref.reshape %m(%shape) : (memref<*xi64>, memref<?xindex>) -> memref<*xi64>
  cf.assert %in_range, "no such dimension"
  %dim = memref.dim %reshaped, %i : memref<*xi64>
  return %dim : index
}
