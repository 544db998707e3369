// RUN: --split-input-file --verify-diagnostics -o /dev/null
// NO-PEER: the messages are worded differently
func.func @f(%n: i32) {
  // expected-error @+1 {{element type}}
  vector.broadcast %n : i32 to vector<4xf32>
  return
}
// -----
func.func @f(%r3: vector<3xf32>) {
  // expected-error @+1 {{to be 1, or that of its result}}
  vector.broadcast %r3 : vector<3xf32> to vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{to be 1, or that of its result}}
  vector.broadcast %r : vector<4xf32> to vector<[4]xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{number of elements}}
  vector.shape_cast %m : vector<2x4xf32> to vector<7xf32>
  return
}
// -----
func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{of scalable dimensions}}
  vector.shape_cast %s : vector<[4]xf32> to vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{different element types}}
  vector.shape_cast %r : vector<4xf32> to vector<4xi32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{each dimension once}}
  vector.transpose %m, [0, 0] : vector<2x4xf32> to vector<2x4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{not the permuted one}}
  vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<2x4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{only the size of the last dimension}}
  vector.bitcast %m : vector<2x4xf32> to vector<1x4xf64>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{number of bits}}
  vector.bitcast %r : vector<4xf32> to vector<4xi16>
  return
}
// -----
func.func @f(%gaps: memref<8xf32, strided<[2]>>) {
  // expected-error @+1 {{identity layout}}
  vector.type_cast %gaps : memref<8xf32, strided<[2]>> to memref<vector<8xf32>>
  return
}
// -----
func.func @f(%b: memref<8xf32>) {
  // expected-error @+1 {{memory space}}
  vector.type_cast %b : memref<8xf32> to memref<vector<8xf32>, 1>
  return
}
// -----
func.func @f(%b2: memref<2x4xf32>) {
  // expected-error @+1 {{shape of memref and vector together}}
  vector.type_cast %b2 : memref<2x4xf32> to memref<vector<4x2xf32>>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{more indices}}
  vector.extract %r[0, 0] : f32 from vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{the index 4 for a dimension of size 4}}
  vector.extract %r[4] : f32 from vector<4xf32>
  return
}
// -----
func.func @f(%x: f32, %r: vector<4xf32>) {
  // expected-error @+1 {{the index -2}}
  vector.insert %x, %r[-2] : f32 into vector<4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{not that of the part}}
  vector.extract %m[0] : vector<3xf32> from vector<2x4xf32>
  return
}
// -----
func.func @f(%n: i32, %r: vector<4xf32>) {
  // expected-error @+1 {{different element types}}
  vector.insert %n, %r[0] : i32 into vector<4xf32>
  return
}
// -----
func.func @f(%z: vector<f32>, %r: vector<4xf32>) {
  // expected-error @+1 {{takes a scalar}}
  vector.insert %z, %r[0] : vector<f32> into vector<4xf32>
  return
}
// -----
func.func @f(%x: f32, %m: vector<2x4xf32>) {
  // expected-error @+1 {{an index for each dimension}}
  vector.insert %x, %m[0] : f32 into vector<2x4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{as many offsets}}
  vector.extract_strided_slice %m {offsets = [0], sizes = [1, 4], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{more offsets}}
  vector.extract_strided_slice %r {offsets = [0, 0], sizes = [1, 1], strides = [1, 1]} : vector<4xf32> to vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{strides of 1}}
  vector.extract_strided_slice %r {offsets = [0], sizes = [2], strides = [2]} : vector<4xf32> to vector<2xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{does not fit dimension 0}}
  vector.extract_strided_slice %r {offsets = [2], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}
// -----
func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{does not fit dimension 0}}
  vector.extract_strided_slice %s {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{not the slice's}}
  vector.extract_strided_slice %r {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{more dimensions than its destination}}
  vector.insert_strided_slice %m, %r {offsets = [0], strides = [1, 1]} : vector<2x4xf32> into vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %m: vector<2x4xf32>) {
  // expected-error @+1 {{an offset for each}}
  vector.insert_strided_slice %r, %m {offsets = [0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %m: vector<2x4xf32>) {
  // expected-error @+1 {{a stride of 1}}
  vector.insert_strided_slice %r, %m {offsets = [0, 0], strides = [2]} : vector<4xf32> into vector<2x4xf32>
  return
}
// -----
func.func @f(%r3: vector<3xf32>, %m: vector<2x4xf32>) {
  // expected-error @+1 {{does not fit dimension 1}}
  vector.insert_strided_slice %r3, %m {offsets = [0, 2], strides = [1]} : vector<3xf32> into vector<2x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %s: vector<[4]xf32>) {
  // expected-error @+1 {{does not fit dimension 0}}
  vector.insert_strided_slice %r, %s {offsets = [0], strides = [1]} : vector<4xf32> into vector<[4]xf32>
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{one operand for each element}}
  vector.from_elements %x, %x : vector<3xf32>
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{not scalable}}
  vector.from_elements %x : vector<[1]xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %m: vector<2x4xf32>) {
  // expected-error @+1 {{differ only in their first}}
  vector.shuffle %r, %m [0] : vector<4xf32>, vector<2x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %r3: vector<3xf32>) {
  // expected-error @+1 {{picks row 7}}
  vector.shuffle %r, %r3 [7] : vector<4xf32>, vector<3xf32>
  return
}
// -----
func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{multiple of the run's length}}
  vector.scalable.extract %s[2] : vector<3xf32> from vector<[4]xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{one scalable dimension}}
  vector.scalable.insert %r, %r[0] : vector<4xf32> into vector<4xf32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{vector of index}}
  vector.step : vector<4xi32>
  return
}
// -----
func.func @f(%i: index) {
  // expected-error @+1 {{needs 2 bounds}}
  vector.create_mask %i : vector<2x2xi1>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{needs 1 bounds}}
  vector.constant_mask [] : vector<i1>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{the bound 5 for a size of 4}}
  vector.constant_mask [5] : vector<4xi1>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{all or none}}
  vector.constant_mask [2] : vector<[4]xi1>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{all bounds to be 0}}
  vector.constant_mask [0, 1] : vector<2x2xi1>
  return
}
// -----
func.func @f(%k: vector<4xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{takes no mask}}
  vector.mask %k { arith.addf %r, %r : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}
// -----
func.func @f(%k3: vector<3xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{mask of type vector<4xi1>}}
  vector.mask %k3 { vector.reduction <add>, %r : vector<4xf32> into f32 } : vector<3xi1> -> f32
  return
}
// -----
func.func @f(%k: vector<4xi1>, %x: f32, %r: vector<4xf32>) {
  // expected-error @+1 {{takes no passthru}}
  vector.mask %k, %x { vector.reduction <add>, %r : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}
// -----
func.func @f(%k: vector<4xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{values of its results' types}}
  vector.mask %k { vector.reduction <add>, %r : vector<4xf32> into f32 } : vector<4xi1> -> i32
  return
}
// -----
func.func @f(%k: vector<4xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{only one op}}
  vector.mask %k { %a = vector.reduction <add>, %r : vector<4xf32> into f32 %c = vector.reduction <add>, %r : vector<4xf32> into f32 vector.yield %c : f32 } : vector<4xi1> -> f32
  return
}
// -----
func.func @f(%k: vector<4xi1>, %r: vector<4xf32>, %x: f32) {
  // expected-error @+1 {{results of the op that it holds}}
  vector.mask %k { %a = vector.reduction <add>, %r : vector<4xf32> into f32 vector.yield %x : f32 } : vector<4xi1> -> f32
  return
}
// -----
func.func @f(%ints: vector<4xi32>) {
  // expected-error @+1 {{vector of floats}}
  vector.fma %ints, %ints, %ints : vector<4xi32>
  return
}
// -----
func.func @f(%s: vector<[4]xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{scalable second operand}}
  vector.outerproduct %s, %r : vector<[4]xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{by 'xor'}}
  vector.outerproduct %r, %r {kind = #vector.kind<xor>} : vector<4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{one dimension}}
  vector.outerproduct %m, %r : vector<2x4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %x: f32) {
  // expected-error @+1 {{three indexing maps}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>], iterator_types = ["reduction"]} %r, %r, %x : vector<4xf32>, vector<4xf32> into f32
  return
}
// -----
func.func @f(%u: vector<4xui8>, %n: i32) {
  // expected-error @+1 {{signless}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %u, %u, %n : vector<4xui8>, vector<4xui8> into i32
  return
}
// -----
func.func @f(%r: vector<4xf32>, %r3: vector<3xf32>, %x: f32) {
  // expected-error @+1 {{size of loop 0}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %r, %r3, %x : vector<4xf32>, vector<3xf32> into f32
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>, %x: f32) {
  // expected-error @+1 {{needs map 0}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %m, %r, %x : vector<2x4xf32>, vector<4xf32> into f32
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{reduction along both}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["parallel"]} %r, %r, %r : vector<4xf32>, vector<4xf32> into vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %x: f32) {
  // expected-error @+1 {{along neither factor}}
  vector.contract {indexing_maps = [affine_map<(j, k) -> (k)>, affine_map<(j, k) -> (k)>, affine_map<(j, k) -> ()>], iterator_types = ["parallel", "reduction"]} %r, %r, %x : vector<4xf32>, vector<4xf32> into f32
  return
}
// -----
func.func @f(%r: vector<4xf32>, %z: vector<f32>) {
  // expected-error @+1 {{scalar result}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %r, %r, %z : vector<4xf32>, vector<4xf32> into vector<f32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>) {
  // expected-error @+1 {{at most one dimension}}
  vector.reduction <add>, %m : vector<2x4xf32> into f32
  return
}
// -----
func.func @f(%r: vector<4xf32>) {
  // expected-error @+1 {{by 'minsi'}}
  vector.reduction <minsi>, %r : vector<4xf32> into f32
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{dimensions that it keeps}}
  vector.multi_reduction <add>, %m, %r [1] : vector<2x4xf32> to vector<4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{dimension that its source lacks}}
  vector.scan <add>, %m, %r {inclusive = true, reduction_dim = 2} : vector<2x4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%m: vector<2x4xf32>, %r: vector<4xf32>) {
  // expected-error @+1 {{other dimensions of its source}}
  vector.scan <add>, %m, %r {inclusive = true, reduction_dim = 1} : vector<2x4xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{beside a string}}
  vector.print %x : f32 str "x"
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index) {
  // expected-error @+1 {{2 indices for a base of rank 1}}
  vector.load %b[%i, %i] : memref<8xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index) {
  // expected-error @+1 {{memref of its vector's elements}}
  vector.load %b[%i] : memref<8xf32>, vector<4xi32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index) {
  // expected-error @+1 {{more dimensions than its memref}}
  vector.load %b[%i] : memref<8xf32>, vector<2x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %gaps: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @+1 {{stride of 1}}
  vector.store %r, %gaps[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %b: memref<8xf32>, %i: index) {
  // expected-error @+1 {{power of two}}
  vector.store %r, %b[%i] {alignment = 3} : memref<8xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %k3: vector<3xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{mask to have the shape}}
  vector.maskedload %b[%i], %k3, %r : memref<8xf32>, vector<3xi1>, vector<4xf32> into vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %k: vector<4xi1>, %ints: vector<4xi32>) {
  // expected-error @+1 {{different element types}}
  vector.maskedstore %b[%i], %k, %ints : memref<8xf32>, vector<4xi1>, vector<4xi32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %k3: vector<3xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{mask to have the length}}
  vector.expandload %b[%i], %k3, %r : memref<8xf32>, vector<3xi1>, vector<4xf32> into vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %ks: vector<[4]xi1>, %s: vector<[4]xf32>) {
  // expected-error @+1 {{fixed dimensions}}
  vector.compressstore %b[%i], %ks, %s : memref<8xf32>, vector<[4]xi1>, vector<[4]xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %ints: vector<4xi32>, %k3: vector<3xi1>, %r3: vector<3xf32>) {
  // expected-error @+1 {{indices to have the shape}}
  vector.gather %b[%i][%ints], %k3, %r3 : memref<8xf32>, vector<4xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %ints: vector<4xi32>, %k3: vector<3xi1>, %r: vector<4xf32>) {
  // expected-error @+1 {{mask to have the shape}}
  vector.scatter %b[%i][%ints], %k3, %r : memref<8xf32>, vector<4xi32>, vector<3xi1>, vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{needs a permutation_map}}
  vector.transfer_read %b[%i], %x : memref<8xf32>, vector<2x4xf32>
  return
}
// -----
func.func @f(%b2: memref<2x4xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{a result for each dimension}}
  vector.transfer_read %b2[%i, %i], %x {permutation_map = affine_map<(a, b) -> (a)>} : memref<2x4xf32>, vector<2x4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{a dimension for each index}}
  vector.transfer_read %b[%i], %x {permutation_map = affine_map<(a, b) -> (a)>} : memref<8xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%b2: memref<2x4xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{distinct dimensions, or 0}}
  vector.transfer_read %b2[%i, %i], %x {permutation_map = affine_map<(a, b) -> (a, a)>} : memref<2x4xf32>, vector<2x4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{an entry of 'in_bounds'}}
  vector.transfer_read %b[%i], %x {in_bounds = [true, true]} : memref<8xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%b: memref<8xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{has 'masked'}}
  vector.transfer_read %b[%i], %x {masked = [true]} : memref<8xf32>, vector<4xf32>
  return
}
// -----
func.func @f(%bw: memref<8xi128>, %i: index, %w: i128) {
  // expected-error @+1 {{whole number}}
  vector.transfer_read %bw[%i], %w : memref<8xi128>, vector<3xf32>
  return
}
// -----
func.func @f(%rows: memref<8xvector<4xf32>>, %i: index, %r: vector<4xf32>, %km: vector<2xi1>) {
  // expected-error @+1 {{no mask for a base of vectors}}
  vector.transfer_read %rows[%i], %r, %km : memref<8xvector<4xf32>>, vector<2x4xf32>
  return
}
// -----
func.func @f(%r: vector<4xf32>, %b: memref<8xf32>, %i: index) {
  // expected-error @+1 {{repeated dimension}}
  vector.transfer_write %r, %b[%i] {permutation_map = affine_map<(a) -> (0)>} : vector<4xf32>, memref<8xf32>
  return
}
