// RUN: --canonicalize
llvm.func @use(...)
llvm.mlir.global @g() : i8

llvm.func @numbers(%x: i8) {
  %one = llvm.mlir.constant(1 : i8) : i8
  %top = llvm.mlir.constant(-128 : i8) : i8
  %shifted = llvm.shl %one, %one : i8
  %too_far = llvm.shl %one, %top : i8
  %both = llvm.or %one, %top : i8
  %wide = llvm.zext %top : i8 to i32
  %sum = llvm.add %one, %x : i8
  llvm.call @use(%shifted, %too_far, %both, %wide, %sum) vararg(!llvm.func<void (...)>) : (i8, i8, i8, i32, i8) -> ()
  llvm.return
}

llvm.func @pointers(%p: !llvm.ptr, %v: vector<2xi8>, %n: i32) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %huge = llvm.mlir.constant(268435456 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %same = llvm.getelementptr %p[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %far = llvm.getelementptr %p[%huge, %zero] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<2 x i8>
  %there = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  %back = llvm.addrspacecast %there : !llvm.ptr<1> to !llvm.ptr
  %number = llvm.bitcast %v : vector<2xi8> to i16
  %float = llvm.bitcast %number : i16 to f16
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  %is_null = llvm.icmp "eq" %null, %slot : !llvm.ptr
  %differ = llvm.icmp "ne" %v, %v : vector<2xi8>
  llvm.call @use(%same, %far, %back, %float, %is_null, %differ) vararg(!llvm.func<void (...)>)
    : (!llvm.ptr, !llvm.ptr, !llvm.ptr, f16, i1, vector<2xi1>) -> ()
  llvm.return
}

!pair = !llvm.struct<(i8, array<2 x i8>)>
llvm.func @members(%s: !pair, %x: i8, %y: i8, %v: vector<1xi8>) {
  %0 = llvm.insertvalue %x, %s[0] : !pair
  %1 = llvm.insertvalue %y, %0[1, 0] : !pair
  %inserted = llvm.extractvalue %1[0] : !pair
  %changed = llvm.extractvalue %1[1] : !pair
  %untouched = llvm.extractvalue %changed[1] : !llvm.array<2 x i8>
  %table = llvm.mlir.constant(dense<[3, 4]> : tensor<2xi8>) : !llvm.array<2 x i8>
  %four = llvm.extractvalue %table[1] : !llvm.array<2 x i8>
  %zeros = llvm.mlir.zero : !pair
  %zero = llvm.extractvalue %zeros[1, 1] : !pair
  %same = llvm.shufflevector %v, %v [0] : vector<1xi8>
  llvm.call @use(%inserted, %changed, %untouched, %four, %zero, %same) vararg(!llvm.func<void (...)>)
    : (i8, !llvm.array<2 x i8>, i8, i8, i8, vector<1xi8>) -> ()
  llvm.return
}

llvm.func @constants_are_shared() {
  %0 = llvm.mlir.undef : i8
  %1 = llvm.mlir.undef : i8
  %2 = llvm.mlir.addressof @use : !llvm.ptr
  %3 = llvm.dso_local_equivalent @use : !llvm.ptr
  llvm.call @use(%0, %1, %2, %3) vararg(!llvm.func<void (...)>) : (i8, i8, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
