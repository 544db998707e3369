// RUN:
func.func @shapes(%x: i8, %one: vector<i8>, %m: vector<2x6xi8>, %s: vector<1x[4]xi8>, %buffer: memref<2x6xi8>) {
  %0 = vector.broadcast %x : i8 to vector<i8>
  %1 = vector.broadcast %s {note} : vector<1x[4]xi8> to vector<2x3x[4]xi8>
  %2 = vector.shape_cast %s : vector<1x[4]xi8> to vector<[2]x2xi8>
  %3 = vector.transpose %m, [1, 0] : vector<2x6xi8> to vector<6x2xi8>
  %4 = vector.transpose %one, [] : vector<i8> to vector<i8>
  %5 = vector.bitcast %m : vector<2x6xi8> to vector<2x3xf16>
  %6 = vector.type_cast %buffer : memref<2x6xi8> to memref<vector<2x6xi8>>
  %7 = vector.shuffle %m, %m [3, -1, 0] : vector<2x6xi8>, vector<2x6xi8>
  %8 = vector.interleave %one, %one : vector<i8> -> vector<2xi8>
  %9:2 = vector.deinterleave %s : vector<1x[4]xi8> -> vector<1x[2]xi8>
  return
}

func.func @parts(%x: i8, %i: index, %one: vector<i8>, %row: vector<3xi8>, %m: vector<2x3xi8>, %s: vector<[6]xi8>) {
  %0 = vector.extract %m[1, %i] : i8 from vector<2x3xi8>
  %1 = vector.extract %one[] : i8 from vector<i8>
  %2 = vector.insert %row, %m[%i] {note} : vector<3xi8> into vector<2x3xi8>
  %3 = vector.insert %x, %one[] : i8 into vector<i8>
  %4 = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xi8> to vector<1x3xi8>
  %5 = vector.insert_strided_slice %row, %m {offsets = [1, 0], strides = [1]} : vector<3xi8> into vector<2x3xi8>
  %6:3 = vector.to_elements %row : vector<3xi8>
  %7 = vector.from_elements %6#2, %x : vector<2x1xi8>
  %8 = vector.scalable.extract %s[3] : vector<3xi8> from vector<[6]xi8>
  %9 = vector.scalable.insert %row, %s[6] : vector<3xi8> into vector<[6]xi8>
  return
}

func.func @masks(%i: index) {
  %scale = vector.vscale
  %three = arith.constant 3 : index
  %length = arith.muli %three, %scale : index
  %unnamed = arith.muli %i, %scale : index
  %0 = vector.create_mask %i, %length : vector<2x[3]xi1>
  %1 = vector.constant_mask [1] : vector<i1>
  %2 = vector.step : vector<[2]xindex>
  return
}

func.func @arithmetic(%x: f32, %row: vector<3xf32>, %m: vector<3x3xf32>, %some: vector<3xi1>, %grid: vector<3x3xi1>) {
  %0 = vector.fma %row, %row, %row : vector<3xf32>
  %1 = vector.outerproduct %row, %x : vector<3xf32>, f32
  %2 = vector.outerproduct %row, %row, %m : vector<3xf32>, vector<3xf32>
  %3 = vector.outerproduct %row, %row, %m {kind = #vector.kind<minimumf>} : vector<3xf32>, vector<3xf32>
  %4 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                        iterator_types = ["parallel", "reduction"]} %m, %row, %row {note} : vector<3x3xf32>, vector<3xf32> into vector<3xf32>
  %5 = vector.reduction <mul>, %row, %x fastmath<nnan, nsz> : vector<3xf32> into f32
  %6 = vector.mask %some { vector.reduction <maxnumf>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  %7 = vector.mask %grid { vector.multi_reduction <add>, %m, %x [0, 1] : vector<3x3xf32> to f32 } {note} : vector<3x3xi1> -> f32
  %8 = vector.mask %some, %row { vector.yield %0 : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  %9:2 = vector.scan <add>, %m, %row {inclusive = false, reduction_dim = 1} : vector<3x3xf32>, vector<3xf32>
  vector.print %m : vector<3x3xf32>
  vector.print %x : f32 punctuation <comma>
  vector.print punctuation <close>
  vector.print str "done\n"
  return
}

func.func @memory(%m: memref<?x8xf32>, %t: tensor<9xf32>, %i: index, %v: vector<4xf32>, %some: vector<4xi1>, %at: vector<4xi32>) {
  %0 = vector.load %m[%i, %i] {alignment = 16, nontemporal = true} : memref<?x8xf32>, vector<2x4xf32>
  vector.store %v, %m[%i, %i] : memref<?x8xf32>, vector<4xf32>
  %1 = vector.maskedload %m[%i, %i], %some, %v : memref<?x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %some, %v {alignment = 4} : memref<?x8xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.expandload %m[%i, %i], %some, %v : memref<?x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %some, %v : memref<?x8xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.gather %t[%i][%at], %some, %v : tensor<9xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i][%at], %some, %v : memref<?x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %4 = vector.scatter %t[%i][%at], %some, %v : tensor<9xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<9xf32>
  return
}

func.func @transfers(%m: memref<?x8xf32>, %t: tensor<9xf32>, %single: tensor<f32>, %rows: memref<5xvector<4xf32>>,
                     %i: index, %x: f32, %v: vector<4xf32>, %some: vector<4xi1>, %grid: vector<3x2xi1>) {
  %0 = vector.transfer_read %m[%i, %i], %x {in_bounds = [false]} : memref<?x8xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%i, %i], %x, %grid {in_bounds = [true, true, false], permutation_map = affine_map<(a, b) -> (b, 0, a)>} : memref<?x8xf32>, vector<2x5x3xf32>
  %2 = vector.transfer_read %single[], %x : tensor<f32>, vector<f32>
  %3 = vector.transfer_read %rows[%i], %v : memref<5xvector<4xf32>>, vector<2x4xf32>
  %4 = vector.mask %some, %v { vector.transfer_read %t[%i], %x : tensor<9xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %5 = vector.transfer_write %v, %t[%i], %some {in_bounds = [true]} : vector<4xf32>, tensor<9xf32>
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(a, b) -> (a)>} : vector<4xf32>, memref<?x8xf32>
  vector.mask %some { vector.transfer_write %v, %m[%i, %i] : vector<4xf32>, memref<?x8xf32> } : vector<4xi1>
  return
}
