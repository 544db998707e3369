// RUN: --expand-strided-metadata --split-input-file

func.func @of_allocation(%n: index) -> (memref<f32>, index, index) {
  %m = memref.alloc(%n) : memref<3x?x4xf32>
  %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %m
    : memref<3x?x4xf32> -> memref<f32>, index, index, index, index, index, index, index
  return %base, %sizes#1, %strides#0 : memref<f32>, index, index
}

// -----

func.func @of_views(%m: memref<8x16xf32>, %i: index) -> (index, index) {
  %row = memref.subview %m[%i, 2] [1, 4] [1, 2] : memref<8x16xf32> to memref<4xf32, strided<[2], offset: ?>>
  %cast = memref.cast %row : memref<4xf32, strided<[2], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %cast
    : memref<?xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
  return %offset, %stride : index, index
}
