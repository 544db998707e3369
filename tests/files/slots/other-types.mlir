// RUN: --mem2reg --split-input-file --allow-unregistered-dialect
// NO-PEER: it spreads poison in a partial store, loses padding, and leaves a slot in a loop

llvm.func @parts(%whole: f64, %low: i16) -> f32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x f64 : (i32) -> !llvm.ptr
  llvm.store %whole, %slot : f64, !llvm.ptr
  llvm.store %low, %slot : i16, !llvm.ptr
  %half = llvm.load %slot : !llvm.ptr -> f32
  llvm.return %half : f32
}

llvm.func @fills_and_copies(%byte: i8, %out: !llvm.ptr) {
  %four = llvm.mlir.constant(4 : i32) : i32
  %slot = llvm.alloca %four x f32 : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %four) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memcpy"(%out, %slot, %four) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %padded = llvm.alloca %four x !llvm.struct<(i8, i16)> : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%padded, %out, %four) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%out, %padded, %four) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// Each turn has new memory, so no value goes around.
llvm.func @in_a_loop(%x: i32) {
  llvm.br ^loop
^loop:
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  %fresh = llvm.load %slot : !llvm.ptr -> i32
  "test.use"(%fresh) : (i32) -> ()
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.br ^loop
}

llvm.func @unknown_branch(%x: i32) -> i32 {
  %slot = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  "test.branch"()[^write, ^join] : () -> ()
^write:
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.br ^join
^join:
  %y = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %y : i32
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  llvm.func @high_bytes_first(%whole: i32, %first: i8) -> i16 {
    %slot = llvm.alloca %whole x i32 : (i32) -> !llvm.ptr
    llvm.store %whole, %slot : i32, !llvm.ptr
    llvm.store %first, %slot : i8, !llvm.ptr
    %half = llvm.load %slot : !llvm.ptr -> i16
    llvm.return %half : i16
  }
}
