// RUN: --cse --loop-invariant-code-motion
func.func @a_store_separates_loads(%m: memref<8xi8>, %i: index, %v: vector<4xi8>) -> (vector<4xi8>, vector<4xi8>, vector<4xi8>) {
  %0 = vector.load %m[%i] : memref<8xi8>, vector<4xi8>
  %1 = vector.load %m[%i] : memref<8xi8>, vector<4xi8>
  vector.transfer_write %v, %m[%i] : vector<4xi8>, memref<8xi8>
  %2 = vector.load %m[%i] : memref<8xi8>, vector<4xi8>
  %unused = vector.load %m[%i] : memref<8xi8>, vector<2xi8>
  return %0, %1, %2 : vector<4xi8>, vector<4xi8>, vector<4xi8>
}

func.func @only_tensors_are_read_before_the_loop(%m: memref<8xi8>, %t: tensor<8xi8>, %n: index, %x: i8) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %a = vector.transfer_read %t[%one], %x : tensor<8xi8>, vector<4xi8>
    %b = vector.transfer_read %m[%one], %x : memref<8xi8>, vector<4xi8>
    %c = vector.broadcast %x : i8 to vector<4xi8>
    vector.print %a : vector<4xi8>
    vector.print %b : vector<4xi8>
    vector.print %c : vector<4xi8>
  }
  return
}
