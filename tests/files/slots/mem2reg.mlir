// RUN: --mem2reg=region-simplify=false

llvm.func @use(!llvm.ptr)

// ^exit reads only what ^head has, so it needs no argument.
llvm.func @loop(%start: i32, %again: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %start, %slot : i32, !llvm.ptr
  llvm.br ^head
^head:
  llvm.cond_br %again, ^body, ^exit
^body:
  %old = llvm.load %slot : !llvm.ptr -> i32
  %new = llvm.add %old, %one : i32
  llvm.store %new, %slot : i32, !llvm.ptr
  llvm.br ^head
^exit:
  %last = llvm.load %slot : !llvm.ptr -> i32
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return %last : i32
}

llvm.func @two_edges_to_one_block(%key: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %key, %slot : i32, !llvm.ptr
  llvm.switch %key : i32, ^join(%one : i32) [4: ^join(%key : i32), 5: ^write]
^write:
  llvm.store %one, %slot : i32, !llvm.ptr
  llvm.br ^join(%one : i32)
^join(%given: i32):
  %held = llvm.load %slot : !llvm.ptr -> i32
  %sum = llvm.add %given, %held : i32
  llvm.return %sum : i32
}

llvm.func @address_in_another_slot(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %inner = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %outer = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %inner, %outer : !llvm.ptr, !llvm.ptr
  %address = llvm.load %outer : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %address : i32, !llvm.ptr
  %y = llvm.load %inner : !llvm.ptr -> i32
  llvm.return %y : i32
}

// The two addresses meet in a block argument, so their slots stay.
llvm.func @addresses_that_meet(%c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %chosen = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %b = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %a, %chosen : !llvm.ptr, !llvm.ptr
  llvm.cond_br %c, ^other, ^join
^other:
  llvm.store %b, %chosen : !llvm.ptr, !llvm.ptr
  llvm.br ^join
^join:
  %address = llvm.load %chosen : !llvm.ptr -> !llvm.ptr
  llvm.store %one, %address : i32, !llvm.ptr
  %y = llvm.load %a : !llvm.ptr -> i32
  llvm.return %y : i32
}

llvm.func @these_stay() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %escapes = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%escapes) : (!llvm.ptr) -> ()
  %volatile = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store volatile %one, %volatile : i32, !llvm.ptr
  %too_narrow = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
  llvm.store %one, %too_narrow : i32, !llvm.ptr
  %holds_itself = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %holds_itself, %holds_itself : !llvm.ptr, !llvm.ptr
  llvm.return
}

func.func @memrefs(%c: i1, %x: f32) -> (f32, f32) {
  %slot = memref.alloca() : memref<f32>
  %in_region = memref.alloca() : memref<f32>
  scf.if %c {
    memref.store %x, %in_region[] : memref<f32>
  }
  cf.cond_br %c, ^write, ^join
^write:
  memref.store %x, %slot[] : memref<f32>
  cf.br ^join
^join:
  %y = memref.load %slot[] : memref<f32>
  %z = memref.load %in_region[] : memref<f32>
  return %y, %z : f32, f32
}
