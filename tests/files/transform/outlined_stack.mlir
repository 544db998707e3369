// RUN: --transform-interpreter --verify-diagnostics -o /dev/null
// NO-PEER: mlir-opt outlines the op, and the load then reads freed memory.

func.func @escapes(%x: i64) -> i64 {
  // expected-note @+1 {{payload op}}
  %m = scf.execute_region -> memref<i64> {
    %buffer = memref.alloca() : memref<i64>
    memref.store %x, %buffer[] : memref<i64>
    scf.yield %buffer : memref<i64>
  }
  %r = memref.load %m[] : memref<i64>
  return %r : i64
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.execute_region"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{stack memory outlives it}}
    %f, %call = transform.loop.outline %op {func_name = "f"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
