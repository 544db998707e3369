// RUN: --finalize-memref-to-llvm="use-aligned-alloc use-generic-functions" --convert-func-to-llvm --convert-to-llvm=filter-dialects=cf --reconcile-unrealized-casts
// NO-PEER: mlir-opt builds more constants, and promises that no stride is negative
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func private @printf(i32) attributes {func.varargs = true}

  func.func @f(%any: memref<?xi32, strided<[?]>>, %n: index) {
    %buffer = memref.alloc(%n) : memref<?xvector<8xf32>>
    %element = memref.load %any[%n] : memref<?xi32, strided<[?]>>
    %twice = arith.addi %element, %element : i32
    call @printf(%twice) : (i32) -> ()
    memref.dealloc %buffer : memref<?xvector<8xf32>>
    cf.br ^end
  ^end:
    return
  }
}
