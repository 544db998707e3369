// RUN: --allow-unregistered-dialect --canonicalize --cse
// The pointers of the ptr dialect are LLVM types too.
llvm.func @copy(%from: !llvm.ptr, %to: !llvm.ptr, %pair: !llvm.struct<(i8, !ptr.ptr<#llvm.address_space<2>>)>) {
  %pointer = llvm.load %from : !llvm.ptr -> !ptr.ptr<#llvm.address_space<0>>
  llvm.store %pointer, %to : !ptr.ptr<#llvm.address_space<0>>, !llvm.ptr
  llvm.return
}
