// RUN: --inline --split-input-file
// NO-PEER: mlir-opt inlines the first three calls, keeps `tail`, and copies 12 bytes of a struct that mostly has 16
llvm.func weak @replaceable() { llvm.return }
llvm.func @vectorized() attributes {target_features = #llvm.target_features<["+avx2"]>} { llvm.return }
llvm.func @plain() { llvm.return }
llvm.func @all_stay() {
  llvm.call @replaceable() : () -> ()
  llvm.call @vectorized() : () -> ()
  llvm.call @plain() ["deopt"()] : () -> ()
  llvm.return
}
// -----
llvm.func @use(!llvm.ptr)
llvm.func @forward(%p: !llvm.ptr) {
  llvm.call tail @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @lends_its_frame(%n: i32) {
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.call @forward(%slot) : (!llvm.ptr) -> ()
  llvm.return
}
// -----
llvm.func @use(!llvm.ptr)
llvm.func @padded(%p: !llvm.ptr {llvm.byval = !llvm.struct<(i32, i64)>}) {
  llvm.call @use(%p) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @knows_no_layout(%p: !llvm.ptr) {
  llvm.call @padded(%p) : (!llvm.ptr) -> ()
  llvm.return
}
// -----
// `@poke` may write to `%p`, whose address it finds in `%box`. mlir-opt says that it does not.
llvm.func @poke()
llvm.func @leaks(%p: !llvm.ptr {llvm.noalias}, %box: !llvm.ptr, %c: i1) -> i8 {
  %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.cond_br %c, ^leak(%box : !llvm.ptr), ^leak(%q : !llvm.ptr)
^leak(%r: !llvm.ptr):
  llvm.store %r, %box : !llvm.ptr, !llvm.ptr
  llvm.call @poke() : () -> ()
  %x = llvm.load %q : !llvm.ptr -> i8
  llvm.return %x : i8
}
llvm.func @calls_leaks(%p: !llvm.ptr, %box: !llvm.ptr, %c: i1) -> i8 {
  %x = llvm.call @leaks(%p, %box, %c) : (!llvm.ptr, !llvm.ptr, i1) -> i8
  llvm.return %x : i8
}
