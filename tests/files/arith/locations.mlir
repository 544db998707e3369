// RUN: --canonicalize --mlir-print-debuginfo --mlir-print-local-scope
// An op that stands for several has all their locations.

func.func @add_add(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.addi %x, %a : i32 loc("i")
  %r = arith.addi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @add_sub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %x, %a : i32 loc("i")
  %r = arith.addi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @add_rsub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %a, %x : i32 loc("i")
  %r = arith.addi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @sub_add(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.addi %x, %a : i32 loc("i")
  %r = arith.subi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @rsub_add(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.addi %x, %a : i32 loc("i")
  %r = arith.subi %b, %i : i32 loc("r")
  return %r : i32
}

func.func @sub_sub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %x, %a : i32 loc("i")
  %r = arith.subi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @sub_rsub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %a, %x : i32 loc("i")
  %r = arith.subi %i, %b : i32 loc("r")
  return %r : i32
}

func.func @rsub_sub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %x, %a : i32 loc("i")
  %r = arith.subi %b, %i : i32 loc("r")
  return %r : i32
}

func.func @rsub_rsub(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.subi %a, %x : i32 loc("i")
  %r = arith.subi %b, %i : i32 loc("r")
  return %r : i32
}

func.func @mul_mul(%x: i32) -> (i32) {
  %a = arith.constant 3 : i32 loc("a")
  %b = arith.constant 7 : i32 loc("b")
  %i = arith.muli %x, %a : i32 loc("i")
  %r = arith.muli %i, %b : i32 loc("r")
  return %r : i32
}

func.func @add_negated(%x: i32, %y: i32) -> (i32) {
  %a = arith.constant -1 : i32 loc("a")
  %i = arith.muli %y, %a : i32 loc("i")
  %r = arith.addi %x, %i : i32 loc("r")
  return %r : i32
}

func.func @negated_add(%x: i32, %y: i32) -> (i32) {
  %a = arith.constant -1 : i32 loc("a")
  %i = arith.muli %y, %a : i32 loc("i")
  %r = arith.addi %i, %x : i32 loc("r")
  return %r : i32
}

func.func @minuend(%x: i32, %y: i32) -> (i32) {
  %i = arith.subi %x, %y : i32 loc("i")
  %r = arith.subi %i, %x : i32 loc("r")
  return %r : i32
}

func.func @times_one(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.constant 1 : i32 loc("a")
  %r, %h = arith.mulsi_extended %x, %a : i32 loc("r")
  return %r, %h : i32, i32
}

func.func @not_cmp(%x: i32, %y: i32) -> (i1) {
  %a = arith.constant true loc("a")
  %i = arith.cmpi slt, %x, %y : i32 loc("i")
  %r = arith.xori %i, %a : i1 loc("r")
  return %r : i1
}

func.func @andi_extended(%x: i32, %y: i32) -> (i64) {
  %i = arith.extui %x : i32 to i64 loc("i")
  %j = arith.extui %y : i32 to i64 loc("j")
  %r = arith.andi %i, %j : i64 loc("r")
  return %r : i64
}

func.func @ori_extended(%x: i32, %y: i32) -> (i64) {
  %i = arith.extui %x : i32 to i64 loc("i")
  %j = arith.extui %y : i32 to i64 loc("j")
  %r = arith.ori %i, %j : i64 loc("r")
  return %r : i64
}

func.func @xori_extended(%x: i32, %y: i32) -> (i64) {
  %i = arith.extui %x : i32 to i64 loc("i")
  %j = arith.extui %y : i32 to i64 loc("j")
  %r = arith.xori %i, %j : i64 loc("r")
  return %r : i64
}

func.func @cmp_extended(%x: i32, %y: i32) -> (i1) {
  %i = arith.extsi %x : i32 to i64 loc("i")
  %j = arith.extsi %y : i32 to i64 loc("j")
  %r = arith.cmpi eq, %i, %j : i64 loc("r")
  return %r : i1
}

func.func @select_not(%x: i32, %y: i32, %c: i1) -> (i32) {
  %a = arith.constant true loc("a")
  %i = arith.xori %c, %a : i1 loc("i")
  %r = arith.select %i, %x, %y : i32 loc("r")
  return %r : i32
}

func.func @select_true(%x: i32, %y: i32, %c: i1, %z: i32) -> (i32) {
  %i = arith.select %c, %x, %y : i32 loc("i")
  %r = arith.select %c, %i, %z : i32 loc("r")
  return %r : i32
}

func.func @select_false(%x: i32, %y: i32, %c: i1, %z: i32) -> (i32) {
  %i = arith.select %c, %x, %y : i32 loc("i")
  %r = arith.select %c, %z, %i : i32 loc("r")
  return %r : i32
}

func.func @select_bits(%c: i1) -> (i1) {
  %a = arith.constant false loc("a")
  %b = arith.constant true loc("b")
  %r = arith.select %c, %a, %b : i1 loc("r")
  return %r : i1
}

func.func @select_extends(%c: i1) -> (i32) {
  %a = arith.constant 0 : i32 loc("a")
  %b = arith.constant 1 : i32 loc("b")
  %r = arith.select %c, %a, %b : i32 loc("r")
  return %r : i32
}

func.func @ext_ext(%x: i8) -> (i32) {
  %i = arith.extui %x : i8 to i16 loc("i")
  %r = arith.extsi %i : i16 to i32 loc("r")
  return %r : i32
}

func.func @index_ext(%x: i8) -> (index) {
  %i = arith.extsi %x : i8 to i16 loc("i")
  %r = arith.index_cast %i : i16 to index loc("r")
  return %r : index
}

func.func @indexui_ext(%x: i8) -> (index) {
  %i = arith.extui %x : i8 to i16 loc("i")
  %r = arith.index_castui %i : i16 to index loc("r")
  return %r : index
}

func.func @bitcasts(%x: f16) -> (bf16) {
  %i = arith.bitcast %x : f16 to i16 loc("i")
  %r = arith.bitcast %i : i16 to bf16 loc("r")
  return %r : bf16
}

func.func @trunc_ext(%x: i8) -> (i32) {
  %i = arith.extsi %x : i8 to i64 loc("i")
  %r = arith.trunci %i : i64 to i32 loc("r")
  return %r : i32
}

func.func @trunc_sitofp(%x: i8) -> (f32) {
  %i = arith.sitofp %x : i8 to f64 loc("i")
  %r = arith.truncf %i : f64 to f32 loc("r")
  return %r : f32
}

func.func @high_bits(%x: i32) -> (i8) {
  %a = arith.constant 24 : i32 loc("a")
  %i = arith.shrsi %x, %a : i32 loc("i")
  %r = arith.trunci %i : i32 to i8 loc("r")
  return %r : i8
}

func.func @mulf_negated(%x: f32, %y: f32) -> (f32) {
  %i = arith.negf %x : f32 loc("i")
  %j = arith.negf %y : f32 loc("j")
  %r = arith.mulf %i, %j : f32 loc("r")
  return %r : f32
}

func.func @divf_negated(%x: f32, %y: f32) -> (f32) {
  %i = arith.negf %x : f32 loc("i")
  %j = arith.negf %y : f32 loc("j")
  %r = arith.divf %i, %j : f32 loc("r")
  return %r : f32
}

func.func @cmpf_of_integer(%x: i8) -> (i1) {
  %a = arith.constant 2.0 : f32 loc("a")
  %i = arith.sitofp %x : i8 to f32 loc("i")
  %r = arith.cmpf olt, %i, %a : f32 loc("r")
  return %r : i1
}
