!matrix = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func private @transpose(!matrix) -> !matrix
func.func private @erase_and_sum(memref<*xi32>) -> (memref<*xi32>, i32)

func.func @entry(%input: !matrix) -> (!matrix, memref<*xi32>, i32) attributes {llvm.emit_c_interface} {
  %transposed = call @transpose(%input) : (!matrix) -> !matrix
  %unranked = memref.cast %transposed : !matrix to memref<*xi32>
  %erased, %sum = call @erase_and_sum(%unranked) : (memref<*xi32>) -> (memref<*xi32>, i32)
  return %transposed, %erased, %sum : !matrix, memref<*xi32>, i32
}
