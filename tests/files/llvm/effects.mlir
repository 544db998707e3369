// RUN: --cse
// Only plain and unordered loads are shared or dropped, and none is shared across an ordered one.
llvm.func @loads(%p: !llvm.ptr, %q: !llvm.ptr) -> i8 {
  %first = llvm.load %p : !llvm.ptr -> i8
  %unused = llvm.load %q atomic unordered {alignment = 1} : !llvm.ptr -> i8
  %shared = llvm.load %p : !llvm.ptr -> i8
  %acquired = llvm.load %q atomic acquire {alignment = 1} : !llvm.ptr -> i8
  %again = llvm.load %p : !llvm.ptr -> i8
  %device = llvm.load volatile %q : !llvm.ptr -> i8
  %device_again = llvm.load volatile %q : !llvm.ptr -> i8
  %0 = llvm.add %first, %shared : i8
  %1 = llvm.add %0, %again : i8
  llvm.return %1 : i8
}
