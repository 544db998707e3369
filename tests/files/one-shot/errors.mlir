// RUN: --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages differ

func.func @elementwise(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+2 {{was not bufferized}}
  // expected-note @+1 {{allow-unknown-ops}}
  %r = arith.addf %t, %t : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @new_tensor_in_each_iteration(%t: tensor<4xf32>, %n: index, %x: f32) -> tensor<4xf32> {
  // expected-note @+1 {{allow-return-allocs-from-loops}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<4xf32> {
    %new = tensor.splat %x : tensor<4xf32>
    // expected-error @+1 {{does not stem from the carried one}}
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

func.func @destination_is_needed(%s: tensor<4xf32>, %d: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-error @+1 {{must write to its destination's buffer}}
  %r = bufferization.materialize_in_destination %s in %d : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // expected-note @+1 {{it is read here}}
  return %r, %d : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @may_overlap(%m: memref<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{without 'restrict'}}
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}

// -----

func.func private @may_write(tensor<*xf32>)

func.func @unranked(%t: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @+1 {{a new buffer for an unranked tensor}}
  call @may_write(%t) : (tensor<*xf32>) -> ()
  return %t : tensor<*xf32>
}
