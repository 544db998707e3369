// Prints "19 5 7 42 3 -2 2.5 11 1 30" if each part is exported as it is meant.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @format("%d %d %d %d %d %d %.1f %d %d %d\0A\00")
llvm.mlir.global internal @grid(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>) : !llvm.array<2 x array<3 x i32>>
llvm.mlir.global internal @sparse(sparse<[[2]], [30]> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.mlir.global internal @started(0 : i32) : i32
llvm.mlir.global internal @"a node"() : !llvm.struct<"node", (i32, ptr)> {
  %empty = llvm.mlir.undef : !llvm.struct<"node", (i32, ptr)>
  %six = llvm.mlir.constant(6 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %product = llvm.mul %six, %seven : i32
  %grid = llvm.mlir.addressof @grid : !llvm.ptr
  %cell = llvm.getelementptr %grid[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i32>>
  %half = llvm.insertvalue %product, %empty[0] : !llvm.struct<"node", (i32, ptr)>
  %whole = llvm.insertvalue %cell, %half[1] : !llvm.struct<"node", (i32, ptr)>
  llvm.return %whole : !llvm.struct<"node", (i32, ptr)>
}
llvm.mlir.alias internal @other_name : !llvm.array<4 x i32> {
  %target = llvm.mlir.addressof @sparse : !llvm.ptr
  llvm.return %target : !llvm.ptr
}

llvm.mlir.global_ctors ctors = [@start], priorities = [100 : i32], data = [#llvm.zero]
llvm.func internal @start() {
  %flag = llvm.mlir.addressof @started : !llvm.ptr
  %one = llvm.mlir.constant(1 : i32) : i32
  %old = llvm.atomicrmw add %flag, %one seq_cst : !llvm.ptr, i32
  llvm.return
}

llvm.func @choose(%first: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %first, ^join(%a : i32), ^join(%b : i32)
^join(%chosen: i32):
  llvm.return %chosen : i32
}

llvm.func @pick(%key: i32) -> i32 {
  %three = llvm.mlir.constant(3 : i32) : i32
  %negative = llvm.mlir.constant(-2 : i32) : i32
  llvm.switch %key : i32, ^join(%negative : i32) [
    7: ^join(%three : i32),
    8: ^join(%negative : i32)
  ]
^join(%picked: i32):
  llvm.return %picked : i32
}

llvm.func @jump() -> i32 {
  %target = llvm.blockaddress <function = @jump, tag = <id = 4>> : !llvm.ptr
  %eleven = llvm.mlir.constant(11 : i32) : i32
  llvm.indirectbr %target : !llvm.ptr, [^there(%eleven : i32)]
^there(%given: i32):
  llvm.blocktag <id = 4>
  llvm.return %given : i32
}

llvm.func @main() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %no = llvm.mlir.constant(false) : i1
  %lanes = llvm.mlir.constant(dense<[1, 2, 7, 9]> : vector<4xi32>) : vector<4xi32>
  %sum = "llvm.intr.vector.reduce.add"(%lanes) : (vector<4xi32>) -> i32
  %address = llvm.mlir.addressof @"a node" : !llvm.ptr
  %node = llvm.load %address : !llvm.ptr -> !llvm.struct<"node", (i32, ptr)>
  %product = llvm.extractvalue %node[0] : !llvm.struct<"node", (i32, ptr)>
  %cell = llvm.extractvalue %node[1] : !llvm.struct<"node", (i32, ptr)>
  %five = llvm.load %cell : !llvm.ptr -> i32
  %second = llvm.call @choose(%no, %zero, %seven) : (i1, i32, i32) -> i32
  %case = llvm.call @pick(%seven) : (i32) -> i32
  %default = llvm.call @pick(%zero) : (i32) -> i32
  %square = llvm.mlir.constant(6.25 : f32) : f32
  %root = llvm.intr.sqrt(%square) : (f32) -> f32
  %wide = llvm.fpext %root : f32 to f64
  %jumped = llvm.call @jump() : () -> i32
  %flag = llvm.mlir.addressof @started : !llvm.ptr
  %started = llvm.load %flag : !llvm.ptr -> i32
  %table = llvm.mlir.addressof @other_name : !llvm.ptr
  %entry = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %thirty = llvm.load %entry : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %length = llvm.call @printf(%format, %sum, %five, %second, %product, %case, %default, %wide, %jumped, %started, %thirty)
      vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32, i32, i32, i32, f64, i32, i32, i32) -> i32
  llvm.return %zero : i32
}
