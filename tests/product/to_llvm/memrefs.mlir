!any = memref<?x?xi64, strided<[?, ?], offset: ?>>

memref.global "private" constant @table : memref<2x3xi64> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @counter : memref<i64> = dense<5>
memref.global "private" @scratch : memref<3x2xi64> = uninitialized

func.func private @printI64(i64)
func.func private @printNewline()

func.func @show(%number: i64) {
  call @printI64(%number) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show_index(%index: index) {
  %number = arith.index_cast %index : index to i64
  call @show(%number) : (i64) -> ()
  return
}

// Prints the elements in row-major order.
func.func @show_all(%unranked: memref<*xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %matrix = memref.cast %unranked : memref<*xi64> to !any
  %rows = memref.dim %unranked, %c0 : memref<*xi64>
  %columns = memref.dim %matrix, %c1 : !any
  %count = arith.muli %rows, %columns : index
  cf.br ^test(%c0, %matrix : index, !any)
^test(%n: index, %carried: !any):
  %more = arith.cmpi ult, %n, %count : index
  cf.cond_br %more, ^print, ^done
^print:
  %row = arith.divui %n, %columns : index
  %column = arith.remui %n, %columns : index
  %element = memref.load %carried[%row, %column] : !any
  call @show(%element) : (i64) -> ()
  %next = arith.addi %n, %c1 : index
  cf.br ^test(%next, %carried : index, !any)
^done:
  return
}

func.func @erased(%table: memref<2x3xi64>) -> (index, memref<*xi64>) {
  %unranked = memref.cast %table : memref<2x3xi64> to memref<*xi64>
  %rank = memref.rank %unranked : memref<*xi64>
  return %rank, %unranked : index, memref<*xi64>
}

func.func @views(%c0: index, %c1: index, %c2: index, %c3: index) {
  %table = memref.get_global @table : memref<2x3xi64>
  %callee = func.constant @erased : (memref<2x3xi64>) -> (index, memref<*xi64>)
  %rank, %erased = call_indirect %callee(%table) : (memref<2x3xi64>) -> (index, memref<*xi64>)
  call @show_index(%rank) : (index) -> ()  // PRINTS 2
  call @show_all(%erased) : (memref<*xi64>) -> ()  // PRINTS 1 2 3 4 5 6

  %transposed = memref.transpose %table (i, j) -> (j, i) : memref<2x3xi64> to memref<3x2xi64, strided<[1, 3]>>
  %scratch = memref.get_global @scratch : memref<3x2xi64>
  memref.copy %transposed, %scratch : memref<3x2xi64, strided<[1, 3]>> to memref<3x2xi64>
  %copied = memref.cast %scratch : memref<3x2xi64> to memref<*xi64>
  call @show_all(%copied) : (memref<*xi64>) -> ()  // PRINTS 1 4 2 5 3 6

  %back = arith.subi %c0, %c1 : index
  %reversed = memref.reinterpret_cast %erased to offset: [5], sizes: [2, %c2], strides: [-3, %back]
    : memref<*xi64> to memref<2x?xi64, strided<[-3, ?], offset: 5>>
  %backwards = memref.cast %reversed : memref<2x?xi64, strided<[-3, ?], offset: 5>> to memref<*xi64>
  call @show_all(%backwards) : (memref<*xi64>) -> ()  // PRINTS 6 5 3 2

  %there = memref.memory_space_cast %backwards : memref<*xi64> to memref<*xi64, 1>
  %again = memref.memory_space_cast %there : memref<*xi64, 1> to memref<*xi64>
  call @show_all(%again) : (memref<*xi64>) -> ()  // PRINTS 6 5 3 2

  %shape = memref.alloca(%c2) : memref<?xindex>
  memref.store %c3, %shape[%c0] : memref<?xindex>
  memref.store %c2, %shape[%c1] : memref<?xindex>
  %tall = memref.reshape %table(%shape) : (memref<2x3xi64>, memref<?xindex>) -> memref<*xi64>
  %rows = memref.dim %tall, %c0 : memref<*xi64>
  call @show_index(%rows) : (index) -> ()  // PRINTS 3
  call @show_all(%tall) : (memref<*xi64>) -> ()  // PRINTS 1 2 3 4 5 6

  %pair = memref.cast %shape : memref<?xindex> to memref<2xindex>
  %ranked = memref.reshape %table(%pair) : (memref<2x3xi64>, memref<2xindex>) -> memref<?x?xi64>
  %fifth = memref.load %ranked[%c2, %c0] : memref<?x?xi64>
  call @show(%fifth) : (i64) -> ()  // PRINTS 5
  %size = memref.dim %ranked, %c1 : memref<?x?xi64>
  call @show_index(%size) : (index) -> ()  // PRINTS 2
  return
}

func.func @buffers(%c0: index, %c1: index, %c2: index, %c3: index) {
  %cube = memref.alloc(%c2, %c3) {alignment = 4096} : memref<?x5x?xi64>
  %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %cube
    : memref<?x5x?xi64> -> memref<i64>, index, index, index, index, index, index, index
  call @show_index(%strides#0) : (index) -> ()  // PRINTS 15
  %address = memref.extract_aligned_pointer_as_index %cube : memref<?x5x?xi64> -> index
  %page = arith.constant 4096 : index
  %excess = arith.remui %address, %page : index
  call @show_index(%excess) : (index) -> ()  // PRINTS 0
  %erased = memref.cast %cube : memref<?x5x?xi64> to memref<*xi64>
  memref.dealloc %erased : memref<*xi64>

  %bytes = memref.alloc() : memref<56xi8>
  %shift = arith.constant 8 : index
  %view = memref.view %bytes[%shift][%c3] : memref<56xi8> to memref<2x?xi64>
  %table = memref.get_global @table : memref<2x3xi64>
  memref.copy %table, %view : memref<2x3xi64> to memref<2x?xi64>
  %all = memref.view %bytes[%c0][] : memref<56xi8> to memref<7xi64>
  %aligned = memref.assume_alignment %all, 8 : memref<7xi64>
  memref.prefetch %aligned[%c0], read, locality<3>, data : memref<7xi64>
  %third = memref.load %aligned[%c3] : memref<7xi64>
  call @show(%third) : (i64) -> ()  // PRINTS 3
  memref.dealloc %bytes : memref<56xi8>
  return
}

func.func @atomics(%three: i64) {
  %counter = memref.get_global @counter : memref<i64>
  %first = memref.atomic_rmw addi %three, %counter[] : (i64, memref<i64>) -> i64
  call @show(%first) : (i64) -> ()  // PRINTS 5
  %second = memref.atomic_rmw muli %three, %counter[] : (i64, memref<i64>) -> i64
  call @show(%second) : (i64) -> ()  // PRINTS 8
  %last = memref.load %counter[] : memref<i64>
  call @show(%last) : (i64) -> ()  // PRINTS 24

  %square, %gave_old = memref.alloca_scope -> (f32, i1) {
    %cell = memref.alloca() : memref<f32>
    %start = arith.sitofp %three : i64 to f32
    memref.store %start, %cell[] : memref<f32>
    %before = memref.generic_atomic_rmw %cell[] : memref<f32> {
    ^bb0(%old: f32):
      %new = arith.mulf %old, %old : f32
      memref.atomic_yield %new : f32
    }
    %is_old = arith.cmpf oeq, %before, %start : f32
    %after = memref.load %cell[] : memref<f32>
    memref.alloca_scope.return %after, %is_old : f32, i1
  }
  cf.assert %gave_old, "an update gives the old value"
  %nine = arith.fptosi %square : f32 to i64
  call @show(%nine) : (i64) -> ()  // PRINTS 9
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %three = arith.constant 3 : i64
  call @views(%c0, %c1, %c2, %c3) : (index, index, index, index) -> ()
  call @buffers(%c0, %c1, %c2, %c3) : (index, index, index, index) -> ()
  call @atomics(%three) : (i64) -> ()
  return
}
