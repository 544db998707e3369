// RUN: --canonicalize
// NO-PEER: mlir-opt joins all these conditions with andi.

func.func private @use()

// The shift is poison just where the outer condition is false.
func.func @shift_in_range(%bit: i64) {
  %one = arith.constant 1 : i64
  %width = arith.constant 64 : i64
  %fits = arith.cmpi ult, %bit, %width : i64
  %mask = arith.shli %one, %bit : i64
  %is_high = arith.cmpi ugt, %mask, %width : i64
  scf.if %fits {
    scf.if %is_high {
      func.call @use() : () -> ()
    }
  }
  return
}

func.func @arguments(%outer: i1, %inner: i1) {
  scf.if %outer {
    scf.if %inner {
      func.call @use() : () -> ()
    }
  }
  return
}

// If the inner condition is poison then so is the outer one, and andi is right.
func.func @same_sources(%x: i64, %limit: i64) {
  %one = arith.constant 1 : i64
  %below = arith.cmpi slt, %x, %limit : i64
  %next = arith.addi %x, %one : i64
  %above = arith.cmpi sgt, %next, %one : i64
  scf.if %below {
    scf.if %above {
      func.call @use() : () -> ()
    }
  }
  return
}
