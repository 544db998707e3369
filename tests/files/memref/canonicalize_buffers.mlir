// RUN: --canonicalize --allow-unregistered-dialect
func.func @constant_sizes(%n: index) -> (memref<?x?xi8>, memref<?xi8>) {
  %c5 = arith.constant 5 : index
  %negative = arith.constant -5 : index
  %0 = memref.alloc(%c5, %n) {alignment = 32} : memref<?x?xi8>
  %1 = memref.alloca(%negative) : memref<?xi8>
  return %0, %1 : memref<?x?xi8>, memref<?xi8>
}

func.func @unread_buffers(%x: i8, %holder: memref<memref<i8>>) {
  %unread = memref.alloc() : memref<i8>
  memref.store %x, %unread[] : memref<i8>
  memref.dealloc %unread : memref<i8>
  %escapes = memref.alloc() : memref<i8>
  memref.store %escapes, %holder[] : memref<memref<i8>>
  return
}

func.func @accesses_skip_casts(%m: memref<7xi8>, %any: memref<*xi8>, %holder: memref<memref<?xi8>>, %i: index) {
  %vague = memref.cast %m : memref<7xi8> to memref<?xi8>
  %ranked = memref.cast %any : memref<*xi8> to memref<?xi8>
  %x = memref.load %vague[%i] : memref<?xi8>
  memref.store %x, %ranked[%i] : memref<?xi8>
  memref.store %vague, %holder[] : memref<memref<?xi8>>
  %old = memref.atomic_rmw addi %x, %vague[%i] : (i8, memref<?xi8>) -> i8
  memref.prefetch %vague[%i], read, locality<0>, data : memref<?xi8>
  memref.dma_start %vague[%i], %vague[%i], %i, %vague[%i] : memref<?xi8>, memref<?xi8>, memref<?xi8>
  memref.dma_wait %vague[%i], %i : memref<?xi8>
  memref.dealloc %vague : memref<?xi8>
  return
}

func.func @copies(%m: memref<7xi8>, %open: memref<?xi8>, %empty: memref<0xi8>) {
  %vague = memref.cast %m : memref<7xi8> to memref<?xi8>
  %precise = memref.cast %open : memref<?xi8> to memref<7xi8>
  memref.copy %vague, %precise : memref<?xi8> to memref<7xi8>
  memref.copy %vague, %m : memref<?xi8> to memref<7xi8>
  memref.copy %open, %empty : memref<?xi8> to memref<0xi8>
  return
}

func.func @sizes(%m: memref<?x?x?xi8>, %bytes: memref<?xi8>, %a: index, %b: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %buffer = memref.alloc(%a, %b) : memref<?x9x?xi8>
  %static = memref.dim %buffer, %c1 : memref<?x9x?xi8>
  %given = memref.dim %buffer, %c2 : memref<?x9x?xi8>
  %missing = memref.dim %m, %c3 : memref<?x?x?xi8>
  %part = memref.subview %m[0, 0, 0] [1, %a, %b] [1, 1, 1] : memref<?x?x?xi8> to memref<?x?xi8, strided<[?, 1]>>
  %reduced = memref.dim %part, %c1 : memref<?x?xi8, strided<[?, 1]>>
  %view = memref.view %bytes[%a][%b] : memref<?xi8> to memref<?xf32>
  %viewed = memref.dim %view, %c0 : memref<?xf32>
  %rank = memref.rank %m : memref<?x?x?xi8>
  "toy.use"(%static, %given, %missing, %reduced, %viewed, %rank) : (index, index, index, index, index, index) -> ()
  return
}

func.func @size_of_reshape(%m: memref<*xi8>, %shape: memref<?xi32>, %i: index, %x: i32) -> (index, index) {
  %0 = memref.reshape %m(%shape) : (memref<*xi8>, memref<?xi32>) -> memref<*xi8>
  memref.store %x, %shape[%i] : memref<?xi32>
  %early = memref.dim %0, %i : memref<*xi8>
  %j = "toy.index"() : () -> index
  %late = memref.dim %0, %j : memref<*xi8>
  return %early, %late : index, index
}

func.func @scopes(%x: i8) -> i8 {
  %0 = memref.alloca_scope -> i8 {
    %twice = arith.addi %x, %x : i8
    memref.alloca_scope.return %twice : i8
  }
  memref.alloca_scope {
    %stays = memref.alloca() : memref<i8>
    "toy.use"(%stays) : (memref<i8>) -> ()
  }
  memref.alloca_scope {
    %ends_with_function = memref.alloca() : memref<i16>
    "toy.use"(%ends_with_function) : (memref<i16>) -> ()
  }
  return %0 : i8
}

func.func @hoisting(%wanted: i1) {
  scf.if %wanted {
    %local = "toy.index"() : () -> index
    memref.alloca_scope {
      %moves = memref.alloca() : memref<8xi8>
      %stays = memref.alloca(%local) : memref<?xi8>
      "toy.use"(%moves, %stays) : (memref<8xi8>, memref<?xi8>) -> ()
    }
  }
  return
}
