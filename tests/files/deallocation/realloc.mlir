// RUN: --expand-realloc --canonicalize
func.func @dynamic(%a: memref<?xf32>, %n: index) -> memref<?xf32> {
  %b = memref.realloc %a(%n) {alignment = 16} : memref<?xf32> to memref<?xf32>
  return %b : memref<?xf32>
}

func.func @grows(%a: memref<2xf32>) -> memref<4xf32> {
  %b = memref.realloc %a : memref<2xf32> to memref<4xf32>
  return %b : memref<4xf32>
}
