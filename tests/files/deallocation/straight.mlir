// RUN: --buffer-deallocation-pipeline
// NO-PEER: mlir-opt compares the result of a call with the other buffers at run time
func.func private @use(memref<4xf32>)
func.func private @make() -> memref<4xf32>

func.func @temporaries_end_with_their_block(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %stack = memref.alloca() : memref<4xf32>
  %made = call @make() : () -> memref<4xf32>
  scf.if %c {
    %b = memref.alloc() : memref<4xf32>
    func.call @use(%b) : (memref<4xf32>) -> ()
  }
  call @use(%a) : (memref<4xf32>) -> ()
  call @use(%stack) : (memref<4xf32>) -> ()
  return
}

func.func @a_returned_view_keeps_its_buffer() -> memref<2x2xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  call @use(%b) : (memref<4xf32>) -> ()
  %square = memref.expand_shape %a [[0, 1]] output_shape [2, 2] : memref<4xf32> into memref<2x2xf32>
  return %square : memref<2x2xf32>
}

func.func @an_argument_is_cloned(%given: memref<4xf32>) -> memref<4xf32> {
  return %given : memref<4xf32>
}

func.func @manual() {
  %a = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  call @use(%a) : (memref<4xf32>) -> ()
  memref.dealloc %a {bufferization.manual_deallocation} : memref<4xf32>
  return
}

func.func @parallel(%n: index) {
  scf.forall (%i) in (%n) {
    %a = memref.alloc() : memref<4xf32>
    func.call @use(%a) : (memref<4xf32>) -> ()
  }
  return
}
