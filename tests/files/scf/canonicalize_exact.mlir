// RUN: --allow-unregistered-dialect --canonicalize
// NO-PEER: mlir-opt 22 erases these loops, or passes the wrong value
func.func @distance_needs_all_bits() {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %one = arith.constant 1 : i8
  scf.for %i = %low to %high step %one : i8 { "toy.often"(%i) : (i8) -> () }
  return
}

func.func @unsigned_step_with_top_bit() {
  %zero = arith.constant 0 : i8
  %five = arith.constant 5 : i8
  %step = arith.constant 200 : i8
  scf.for unsigned %i = %zero to %five step %step : i8 { "toy.once"(%i) : (i8) -> () }
  return
}

func.func @guarded_value_forwarded_twice(%x: i8) {
  %r:2 = scf.while (%a = %x) : (i8) -> (i8, i8) {
    %go = "toy.test"(%a) : (i8) -> i1
    %b = scf.if %go -> i8 {
      %z = "toy.step"() : () -> i8
      scf.yield %z : i8
    } else {
      scf.yield %a : i8
    }
    scf.condition(%go) %b, %b : i8, i8
  } do {
  ^next(%first: i8, %second: i8):
    %sum = arith.addi %first, %second : i8
    scf.yield %sum : i8
  }
  return
}

func.func @two_updates_of_one_output(%t: tensor<4xf32>, %a: tensor<1xf32>, %b: tensor<2xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %o[0] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %b into %o[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}

module @result_that_is_itself {
  %zero = arith.constant 0 : index
  %r = scf.for %i = %zero to %zero step %zero iter_args(%a = %r) -> i8 {
    %b = "toy.step"(%a) : (i8) -> i8
    scf.yield %b : i8
  }
  "toy.use"(%r) : (i8) -> ()
}
