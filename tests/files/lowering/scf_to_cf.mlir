// RUN: --convert-scf-to-cf --split-input-file --allow-unregistered-dialect
// NO-PEER: results are arguments of the block that follows, a switch compares 64 bits, and narrow counters do not wrap

func.func @loops(%n: index, %w: i8, %x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %n to %n step %c1 iter_args(%so_far = %x) -> f32 {
    scf.for unsigned %j = %w to %w step %w : i8 {
      "test.use"(%j) : (i8) -> ()
    }
    %next = arith.addf %so_far, %x : f32
    scf.yield %next : f32
  } {llvm.loop_annotation = "hint", other}
  return %sum : f32
}

// -----

func.func @while(%x: i32) -> i32 {
  %0 = scf.while (%a = %x) : (i32) -> i32 {
    %more = "test.more"(%a) : (i32) -> i1
    scf.condition(%more) %a : i32
  } do {
  ^bb0(%b: i32):
    %next = arith.addi %b, %x : i32
    scf.yield %next : i32
  }
  %1 = scf.while (%a = %0) : (i32) -> i32 {
    %more, %next = "test.step"(%a) : (i32) -> (i1, i32)
    scf.condition(%more) %next : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %b : i32
  }
  return %1 : i32
}

// -----

func.func @choices(%c: i1, %n: index, %x: i32, %y: i32) -> i32 {
  %0 = scf.index_switch %n -> i32
  case 4294967297 {
    %1 = scf.execute_region -> i32 {
      cf.cond_br %c, ^left, ^right
    ^left:
      scf.yield %x : i32
    ^right:
      scf.yield %y : i32
    }
    scf.yield %1 : i32
  }
  default {
    scf.if %c {
      "test.use"(%x) : (i32) -> ()
    }
    scf.yield %y : i32
  }
  return %0 : i32
}

// -----

func.func @nests(%n: index, %x: f32) -> f32 {
  scf.forall (%i, %j) in (%n, 4) {
    "test.use"(%i, %j) : (index, index) -> ()
  }
  %0 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> f32 {
    %term = "test.term"(%i, %j) : (index, index) -> f32
    scf.reduce(%term : f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }
  }
  return %0 : f32
}
