// RUN: --loop-invariant-code-motion
// NO-PEER: mlir-opt hoists all of these.

func.func private @use(i64)

// Each of these may be undefined where the loop does not run.
func.func @may_not_run(%n: index, %c: i1, %a: i64, %b: i64, %m: memref<4xi64>, %u: memref<*xi64>, %k: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %either = scf.if %c -> i64 { scf.yield %a : i64 } else { scf.yield %b : i64 }
    %last = scf.for %j = %c0 to %k step %c1 iter_args(%x = %a) -> i64 { scf.yield %b : i64 }
    %power = math.ipowi %a, %b : i64
    %aligned = memref.assume_alignment %m, 64 : memref<4xi64>
    %distinct = memref.distinct_objects %m : memref<4xi64>
    %ranked = memref.cast %u : memref<*xi64> to memref<?x?xi64>
  }
  return
}

// These are defined anyway: the loop tests `%n` itself, and the exponent is not negative.
func.func @needs_no_guard(%n: index, %a: i64, %b: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i64
  scf.for %i = %c0 to %n step %c1 {
    %c = arith.cmpi eq, %n, %c1 : index
    %either = scf.if %c -> i64 { scf.yield %a : i64 } else { scf.yield %b : i64 }
    %last = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a) -> i64 { scf.yield %b : i64 }
    %square = math.ipowi %a, %two : i64
  }
  return
}

// The loop is sure to get to the first power, but not past the assertion.
func.func @sure_to_run(%ok: i1, %a: i64, %b: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %first = math.ipowi %a, %b : i64
    cf.assert %ok, "the base is zero"
    %second = math.ipowi %b, %a : i64
  }
  return
}
