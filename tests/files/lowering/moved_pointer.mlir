// RUN: --expand-strided-metadata
// NO-PEER: mlir-opt also looks through the view, and so loses its shift

func.func @pointer(%bytes: memref<64xi8>, %shift: index) -> index {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<4xf32>
  %cast = memref.cast %view : memref<4xf32> to memref<?xf32>
  %0 = memref.extract_aligned_pointer_as_index %cast : memref<?xf32> -> index
  return %0 : index
}
