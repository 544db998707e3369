// RUN: --canonicalize --loop-invariant-code-motion
// NO-PEER: mlir-opt drops the assembly, hoists the remainder, and misreads constants of another width
llvm.func @assembly_that_writes(%p: !llvm.ptr) {
  llvm.inline_asm "movl $$1, $0", "=*m" %p : (!llvm.ptr) -> ()
  llvm.inline_asm "", "~{memory}" : () -> ()
  llvm.inline_asm "nop", "" : () -> ()
  llvm.return
}

llvm.func @attribute_of_another_width() -> i64 {
  %0 = llvm.mlir.constant(-1 : i64) : i8
  %1 = llvm.zext %0 : i8 to i64
  llvm.return %1 : i64
}

llvm.func @stack_at_zero(%n: i32) -> i1 {
  %null = llvm.mlir.zero : !llvm.ptr<5>
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr<5>
  %0 = llvm.icmp "eq" %slot, %null : !llvm.ptr<5>
  llvm.return %0 : i1
}

func.func @remainder_may_trap(%n: index, %x: i8, %y: i8, %p: !llvm.ptr) {
  %two = llvm.mlir.constant(2 : i8) : i8
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %safe = llvm.srem %x, %two : i8
    %unsafe = llvm.srem %safe, %y : i8
    llvm.store %unsafe, %p : i8, !llvm.ptr
  }
  return
}
