!matrix = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func private @sum(!matrix) -> i32 attributes {llvm.emit_c_interface}

func.func @transpose(%input: !matrix) -> !matrix {
  %transposed = memref.transpose %input (i, j) -> (j, i) : !matrix to !matrix
  return %transposed : !matrix
}

func.func @erase_and_sum(%unranked: memref<*xi32>) -> (memref<*xi32>, i32) {
  %ranked = memref.cast %unranked : memref<*xi32> to !matrix
  %sum = call @sum(%ranked) : (!matrix) -> i32
  return %unranked, %sum : memref<*xi32>, i32
}
