// RUN: --allow-unregistered-dialect --canonicalize
func.func @constant_choice(%x: i8) -> i8 {
  %no = arith.constant false
  %two = arith.constant 2 : index
  scf.if %no { "toy.never"() : () -> () }
  %r = scf.index_switch %two -> i8
  case 2 {
    %y = "toy.two"() : () -> i8
    scf.yield %y : i8
  }
  default { scf.yield %x : i8 }
  return %r : i8
}

func.func @negated_and_known(%c: i1) {
  %yes = arith.constant true
  %not = arith.xori %c, %yes : i1
  scf.if %not { "toy.a"(%c) : (i1) -> () } else { "toy.b"(%c) : (i1) -> () }
  return
}

func.func @selects(%c: i1, %x: i8, %y: i8) -> (i8, i8, i8, i8) {
  %r:5 = scf.if %c -> (i8, i8, i8, i8, i8) {
    %z = "toy.a"() : () -> i8
    scf.yield %x, %z, %x, %z, %z : i8, i8, i8, i8, i8
  } else {
    scf.yield %y, %y, %x, %y, %x : i8, i8, i8, i8, i8
  }
  return %r#0, %r#1, %r#2, %r#3 : i8, i8, i8, i8
}

func.func @adjacent(%c: i1, %x: i8) -> i8 {
  %r = scf.if %c -> i8 {
    %z = "toy.a"() : () -> i8
    scf.yield %z : i8
  } else {
    scf.yield %x : i8
  }
  scf.if %c { "toy.b"(%r) : (i8) -> () } else { "toy.c"(%r) : (i8) -> () }
  return %r : i8
}

func.func @nested(%x: i8, %y: i8) -> (i8, i8) {
  %c = arith.cmpi slt, %x, %y : i8
  %d = arith.cmpi ult, %x, %y : i8
  %r:2 = scf.if %c -> (i8, i8) {
    %s = scf.if %d -> i8 {
      %z = "toy.a"() : () -> i8
      scf.yield %z : i8
    } else {
      scf.yield %x : i8
    }
    scf.yield %s, %y : i8, i8
  } else {
    scf.yield %x, %x : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

func.func @several_blocks(%c: i1, %x: i8) -> i8 {
  %r = scf.execute_region -> i8 {
    cf.cond_br %c, ^work, ^skip
  ^work:
    %z = "toy.a"() : () -> i8
    scf.yield %z : i8
  ^skip:
    scf.yield %x : i8
  }
  %s = scf.execute_region -> i8 no_inline {
    "toy.b"() : () -> ()
    scf.yield %r : i8
  }
  return %s : i8
}
