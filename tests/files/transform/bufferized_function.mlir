// RUN: --transform-interpreter
// NO-PEER: it gives the global another name


// The constants of one function become globals.
module attributes {transform.with_named_sequence} {
  func.func @pick(%i: index) -> f32 {
    %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
    %x = tensor.extract %table[%i] : tensor<2xf32>
    return %x : f32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> (!transform.any_op)
    %g = transform.bufferization.one_shot_bufferize %f : (!transform.any_op) -> (!transform.any_op)
    transform.yield
  }
}
