// RUN: --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map'
// NO-PEER: the order of ops and the place of some copies differ

func.func @swapping_needs_no_copy(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%old = %a, %spare = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %new = linalg.exp ins(%old : tensor<4xf32>) outs(%spare : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %new, %old : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0 : tensor<4xf32>
}

func.func @threads_get_their_own_scratch(%out: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %scratch = tensor.empty() : tensor<1xf32>
  %r = scf.forall (%i) in (8) shared_outs(%o = %out) -> tensor<8xf32> {
    %one = linalg.fill ins(%x : f32) outs(%scratch : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

func.func @loop_of_branches_is_in_place(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  cf.br ^header(%t : tensor<4xf32>)
^header(%carried: tensor<4xf32>):
  cf.cond_br %c, ^body, ^exit
^body:
  %u = tensor.insert %x into %carried[%i] : tensor<4xf32>
  cf.br ^header(%u : tensor<4xf32>)
^unreachable:
  cf.br ^header(%u : tensor<4xf32>)
^exit:
  return %carried : tensor<4xf32>
}

func.func private @table() -> tensor<2xf32> {
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return %table : tensor<2xf32>
}

func.func @returned_constant_is_not_written(%x: f32, %i: index) -> tensor<2xf32> {
  %t = call @table() : () -> tensor<2xf32>
  %u = tensor.insert %x into %t[%i] : tensor<2xf32>
  return %u : tensor<2xf32>
}

func.func private @may_write(tensor<*xf32>)
func.func private @only_reads(tensor<*xf32> {bufferization.access = "read"})

func.func @unranked_argument_is_copied() {
  %t = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %u = tensor.cast %t : tensor<2xf32> to tensor<*xf32>
  call @only_reads(%u) : (tensor<*xf32>) -> ()
  call @may_write(%u) : (tensor<*xf32>) -> ()
  return
}

func.func @carried_buffer_survives_forgetting_its_rank(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<4xf32> {
    %u = tensor.cast %a : tensor<4xf32> to tensor<*xf32>
    %b = tensor.cast %u : tensor<*xf32> to tensor<4xf32>
    scf.yield %b : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
