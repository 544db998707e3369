// RUN: --convert-vector-to-llvm="reassociate-fp-reductions use-vector-alignment" --convert-to-llvm --reconcile-unrealized-casts
// NO-PEER: mlir-opt builds more constants, and unrolls without a limit
func.func @options(%m: memref<f32>, %v: vector<4xf32>, %sum: f32) -> (f32, vector<4xf32>) {
  %total = vector.reduction <add>, %v, %sum fastmath<nnan> : vector<4xf32> into f32
  %row = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<f32> to memref<4xf32>
  %zero = arith.constant 0 : index
  %loaded = vector.load %row[%zero] : memref<4xf32>, vector<4xf32>
  return %total, %loaded : f32, vector<4xf32>
}

func.func @scalable(%v: vector<2x[4]xf32>, %n: index) -> (vector<[8]xf32>, vector<[4]xi1>, vector<[4]xf32>) {
  %flat = vector.shape_cast %v : vector<2x[4]xf32> to vector<[8]xf32>
  %mask = vector.create_mask %n : vector<[4]xi1>
  %even, %odd = vector.deinterleave %flat : vector<[8]xf32> -> vector<[4]xf32>
  return %flat, %mask, %odd : vector<[8]xf32>, vector<[4]xi1>, vector<[4]xf32>
}

func.func @these_stay(%big: vector<4096x4096xf32>, %v: vector<2x4xf32>, %s: vector<2x[4]xf32>, %i: index) {
  %0 = vector.transpose %big, [1, 0] : vector<4096x4096xf32> to vector<4096x4096xf32>
  %1 = vector.extract %v[%i] : vector<4xf32> from vector<2x4xf32>
  %2 = vector.transpose %s, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  vector.print %0 : vector<4096x4096xf32>
  vector.print %1 : vector<4xf32>
  vector.print %2 : vector<[4]x2xf32>
  return
}
