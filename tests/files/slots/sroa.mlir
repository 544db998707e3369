// RUN: --sroa
// NO-PEER: it splits one level at a time, by members and not by use

llvm.func @nested(%x: i32) -> i16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.struct<(i32, array<100 x i16>)> {alignment = 16} : (i32) -> !llvm.ptr
  llvm.store %x, %slot : i32, !llvm.ptr
  %element = llvm.getelementptr %slot[0, 1, %one] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<100 x i16>)>
  %y = llvm.load %element : !llvm.ptr -> i16
  llvm.return %y : i16
}

// The three bytes of padding are copied too.
llvm.func @copies(%in: !llvm.ptr, %out: !llvm.ptr, %tag: i8, %x: i32) {
  %eight = llvm.mlir.constant(8 : i32) : i32
  %slot = llvm.alloca %x x !llvm.struct<(i8, i32)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy.inline"(%slot, %in) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %tag, %slot : i8, !llvm.ptr
  %second = llvm.getelementptr %slot[4] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %second : i32, !llvm.ptr
  "llvm.intr.memcpy"(%out, %slot, %eight) <{isVolatile = false, arg_attrs = [{llvm.align = 8}, {}, {}]}>
    : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

llvm.func @these_stay(%i: i32, %x: i64) {
  %dynamic = llvm.alloca %i x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %a = llvm.getelementptr %dynamic[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<2 x i64>
  llvm.store %x, %a : i64, !llvm.ptr
  %overrun = llvm.alloca %i x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %b = llvm.getelementptr %overrun[12] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %b : i64, !llvm.ptr
  %underrun = llvm.alloca %i x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %c = llvm.getelementptr %underrun[-1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %x, %c : i64, !llvm.ptr
  // With no data layout, the second field may start at 4 or at 8.
  %unsure = llvm.alloca %i x !llvm.struct<(i32, i64, i64)> : (i32) -> !llvm.ptr
  %d = llvm.getelementptr %unsure[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %x, %d : i64, !llvm.ptr
  llvm.return
}

llvm.func @by_members_under_any_layout(%i: i32, %x: i64) {
  %slot = llvm.alloca %i x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
  llvm.store %i, %slot : i32, !llvm.ptr
  %second = llvm.getelementptr %slot[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.store %x, %second : i64, !llvm.ptr
  llvm.return
}

func.func @memrefs(%x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slot = memref.alloca() : memref<2x2xf32>
  memref.store %x, %slot[%c0, %c1] : memref<2x2xf32>
  %y = memref.load %slot[%c1, %c0] : memref<2x2xf32>
  %dynamic = memref.alloca() : memref<2xf32>
  memref.store %x, %dynamic[%i] : memref<2xf32>
  %overlapping = memref.alloca() : memref<2xf32, affine_map<(i) -> (0)>>
  memref.store %x, %overlapping[%c1] : memref<2xf32, affine_map<(i) -> (0)>>
  return %y : f32
}
