#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, producer = "", isOptimized = true, emissionKind = Full>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #int, dwarfAddressSpace = 0>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, flags = Vector, elements = #llvm.di_subrange<count = 4 : i64>>
#main = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "main", file = #file, line = 3, subprogramFlags = "Definition|Optimized", type = #llvm.di_subroutine_type<types = #int, #pointer, #array>>
#block = #llvm.di_lexical_block<scope = #main, file = #file, line = 4, column = 2>
#global = #llvm.di_global_variable<name = "g", file = #file, line = 1, type = #int, isDefined = true>

"t.numbers"() {a = -2 : i8, b = -2 : i16, c = 18446744073709551615 : ui64, d = -2 : i128, e = 5 : si200, f = 0 : i0, g = -1 : index, h = true,
               i = -0.0 : f16, j = 1.5 : bf16, k = 0x7FC00001 : f32, l = -2.5 : f80, m = 0.5 : f128, n = 1.0 : f8E4M3FN, o = 2.0 : tf32} : () -> ()
"t.elements"() {a = dense<[true, false, true, true, false, false, false, true, true]> : tensor<9xi1>, b = dense<true> : vector<3xi1>,
                c = dense<> : tensor<0xi1>, d = dense<[[1, -2], [3, 4]]> : tensor<2x2xi5>, e = dense<(1.0, 2.0)> : tensor<4xcomplex<f32>>,
                f = dense<["x", ""]> : tensor<2x!t.string>, g = dense<"y"> : tensor<3x!t.string>, h = sparse<[[0, 1]], [7]> : tensor<2x2xi32>,
                i = array<i1: true, false>, j = array<f64: 1.0>, k = array<i16>, l = dense_resource<weights> : tensor<2xi16>,
                m = dense_resource<absent> : tensor<1xi8>} : () -> ()
"t.others"() {a, b = "s\00\FF", c = "typed" : i8, d = @a::@b::@c, e = [[], {x = @a}], f = affine_map<(d0)[s0] -> (d0 + s0)>, g = #t.attr<"x"> : i32,
              h = distinct[2]<[1]>, i = distinct[3]<[1]>, j = loc("f":1:2 to :9), k = loc("f":1:2 to 3:4), l = loc("f":1:70000)} : () -> ()
"t.types"() {a = (si7, none) -> tuple<ui1, complex<f64>>, b = tensor<?x2xf32, "sparse">, c = tensor<*xindex>, d = vector<2x[4]xi8>, e = vector<f32>,
             f = memref<?xf32, strided<[2], offset: ?>, 3>, g = memref<f32>, h = memref<*xi8, 1>, i = memref<*xi8>,
             j = !llvm.struct<"pair", (i32, ptr<1>)>} : () -> () loc(callsite("name"("f":1:1) at fused["g":2:2, "h"]))
"t.debug"() {a = #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>, b = #llvm.di_global_variable_expression<var = #global, expr = <>>,
             c = #llvm.di_local_variable<scope = #block, name = "x", arg = 1, type = #int>, d = #llvm.di_label<scope = #main, name = "l">,
             e = #llvm.di_namespace<name = "n", exportSymbols = true>, f = #llvm.di_lexical_block_file<scope = #block, discriminator = 3>,
             g = #llvm.di_imported_entity<tag = DW_TAG_imported_declaration, scope = #file, entity = #global>,
             h = #llvm.loop_annotation<mustProgress = true, unroll = <disable = true>>} : () -> () loc(fused<#block>["a.c":4:2])

func.func private @declared(i32) -> (i32, i32)

func.func @loops(%n: index loc(unknown), %m: memref<?x?xf32>) -> index {
  %one = arith.constant 1 : index
  %sum = scf.for %i = %one to %n step %one iter_args(%partial = %n) -> index {
    %next = arith.addi %partial, %one overflow<nsw> : index
    scf.yield %next : index
  }
  %part = memref.subview %m[0, %n] [%sum, 1] [1, 1] : memref<?x?xf32> to memref<?x1xf32, strided<[?, 1], offset: ?>>
  %fixed = memref.alloca() : memref<2xf32>
  %closed = scf.execute_region -> index {
    %two = arith.constant 2 : index
    scf.yield %two : index
  }
  %flat = affine.linearize_index disjoint [%n, %closed] by (4, 8) : index
  return %flat : index
}

func.func @backwards(%x: i32, %c: i1) -> i32 {
  cf.br ^definition
^use(%y: i32, %unused: i32):
  %a = arith.addi %late#1, %y : i32
  %b = arith.muli %late#1, %late#1 : i32
  cf.cond_br %c, ^use(%a, %y : i32, i32), ^end
^definition:
  %late:2 = func.call @declared(%x) : (i32) -> (i32, i32)
  cf.br ^use(%late#1, %late#0 : i32, i32)
^end:
  return %late#1 : i32
}

module @inner {
  llvm.func @native(%p: !llvm.ptr, %i: i64) {
    %j = llvm.add %i, %i overflow<nuw> : i64
    %k = llvm.sub %j, %i : i64
    %q = llvm.getelementptr inbounds %p[%k] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    llvm.store volatile %j, %q {alignment = 8 : i64} : i64, !llvm.ptr
    llvm.call @native(%q, %k) : (!llvm.ptr, i64) -> ()
    llvm.return
  }
}

{-#
  dialect_resources: { builtin: { weights: "0x1000000001000200" } },
  external_resources: { tool: { flag: true, text: "words", data: "0x02000000ABCD" } }
#-}
