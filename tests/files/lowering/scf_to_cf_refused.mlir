// RUN: --convert-scf-to-cf --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are our own

func.func @in_one_block(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{inside 'affine.for', which holds only one block}}
    scf.if %c {
    }
  }
  return
}

// -----

func.func @on_tensors(%t: tensor<4xf32>) {
  // expected-error @below {{must be bufferized first}}
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}
