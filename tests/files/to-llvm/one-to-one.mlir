// RUN: --convert-to-llvm --split-input-file
func.func @flags(%i: i32, %x: f32, %n: index) -> i1 {
  %0 = arith.addi %i, %i overflow<nsw, nuw> {note} : i32
  %1 = arith.divsi %0, %i exact : i32
  %2 = arith.trunci %1 overflow<nuw> : i32 to i8
  %3 = arith.mulf %x, %x fastmath<reassoc, nnan> : f32
  %4 = math.sqrt %3 fastmath<afn> : f32
  %5 = arith.truncf %4 downward : f32 to f16
  %6 = math.cttz %i : i32
  %7 = math.isnan %x : f32
  %8 = arith.index_castui %2 : i8 to index
  %9 = index.cmp uge(%8, %n)
  %10 = arith.cmpf ult, %x, %4 fastmath<ninf> : f32
  return %10 : i1
}

// -----

func.func @rows(%a: vector<2x3xf32>, %b: vector<2x3xf32>, %c: i1, %z: vector<f32>) -> vector<2x3xf32> {
  %0 = arith.addf %a, %b fastmath<fast> : vector<2x3xf32>
  %1 = arith.select %c, %a, %0 : vector<2x3xf32>
  %2 = math.rsqrt %z : vector<f32>
  return %1 : vector<2x3xf32>
}

// -----

func.func @branches(%c: i1, %k: i32, %n: index) -> (index, i32) {
  cf.cond_br %c weights([1, 9]), ^first(%n : index), ^second
^first(%m: index):
  return %m, %k : index, i32
^second:
  %p = ub.poison : index
  cf.switch %k : i32, [default: ^never, 4: ^first(%p : index)]
^never:
  ub.unreachable
}

// -----

func.func @small_floats_are_only_held(%x: f8E5M2, %y: f8E5M2, %c: i1) -> f8E5M2 {
  %0 = arith.addf %y, %y : f8E5M2
  %1 = arith.select %c, %0, %x : f8E5M2
  return %1 : f8E5M2
}

// -----

func.func private @printf(!llvm.ptr {llvm.noalias}) -> (i32 {llvm.signext}) attributes {func.varargs = true}
func.func private @pure(complex<f32>, si8) attributes {llvm.readnone, llvm.linkage = #llvm.linkage<extern_weak>}
func.func private @bare(memref<4xf32> {llvm.noalias}) -> memref<2xf32> attributes {llvm.bareptr}
func.func private @spread(memref<?x4xf32, 3>, memref<*xi8>, memref<f32>)
func.func private @stays(tensor<4xf32>)

memref.global constant @numbers : memref<2x2xindex, 3> = dense<[[1, 2], [3, 4]]> {alignment = 32}
memref.global "private" @number : memref<f32> = dense<1.5>
memref.global @blank : memref<3xi8> = uninitialized
