// RUN: --convert-to-llvm
// NO-PEER: mlir-opt makes invalid IR of these
func.func @a_conditional_holds_one_block(%c: i1, %ok: i1) {
  scf.if %c {
    cf.assert %ok, "stays until the conditional is lowered"
  }
  return
}

func.func @powi_takes_one_exponent(%x: vector<2xf32>, %n: vector<2xi32>) {
  %0 = math.fpowi %x, %n : vector<2xf32>, vector<2xi32>
  return
}
