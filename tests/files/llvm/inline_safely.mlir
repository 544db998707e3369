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
