// RUN: --sroa --mem2reg
// NO-PEER: it forgets the variables of a slot that it splits, and describes no block argument

#file = #llvm.di_file<"a.c" in "">
#scope = #llvm.di_subprogram<scope = #file, name = "f">
#type = #llvm.di_composite_type<tag = DW_TAG_structure_type, name = "pair", sizeInBits = 64>
#pair = #llvm.di_local_variable<scope = #scope, name = "pair", type = #type>
#pointer = #llvm.di_local_variable<scope = #scope, name = "pointer">

llvm.func @f(%x: i32, %c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i32, i32)> : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #pair = %slot : !llvm.ptr
  llvm.intr.dbg.value #pointer = %slot : !llvm.ptr
  %second = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i32)>
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.store %x, %second : i32, !llvm.ptr
  llvm.cond_br %c, ^write, ^join
^write:
  llvm.store %one, %second : i32, !llvm.ptr
  llvm.br ^join
^join:
  %y = llvm.load %second : !llvm.ptr -> i32
  llvm.return %y : i32
}
