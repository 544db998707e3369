// RUN: --canonicalize --split-input-file
func.func @no_padding(%t: tensor<4xi8>, %x: i8, %n: index) -> (tensor<4xi8>, tensor<?xi8>, tensor<4xi8>) {
  %c0 = arith.constant 0 : index
  %0 = tensor.pad %t low[%n] high[%n] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  %1 = tensor.pad %t low[%c0] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>
  %2 = tensor.pad %t nofold low[0] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  return %0, %1, %2 : tensor<4xi8>, tensor<?xi8>, tensor<4xi8>
}
// -----
func.func @static_sizes(%t: tensor<4xi8>, %x: i8, %n: index) -> (tensor<?xi8>, tensor<?xi8>, tensor<9xi8>) {
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %t low[%c2] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } {note} : tensor<4xi8> to tensor<?xi8>
  %vague = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
  %1 = tensor.pad %vague low[1] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
  %longer = tensor.pad %t low[0] high[%n] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>
  %2 = tensor.cast %longer : tensor<?xi8> to tensor<9xi8>
  return %0, %1, %2 : tensor<?xi8>, tensor<?xi8>, tensor<9xi8>
}
// -----
func.func @in_a_row(%t: tensor<4xi8>, %x: i8, %y: i8) -> (tensor<14xi8>, tensor<14xi8>) {
  %first = tensor.pad %t low[1] high[2] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<7xi8>
  %0 = tensor.pad %first low[3] high[4] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<7xi8> to tensor<14xi8>
  %1 = tensor.pad %first low[3] high[4] { ^bb0(%i: index): tensor.yield %y : i8 } : tensor<7xi8> to tensor<14xi8>
  return %0, %1 : tensor<14xi8>, tensor<14xi8>
}
// -----
func.func @tiles(%t: tensor<30x20xi8>, %rows: index, %columns: index, %below: index, %right: index) -> tensor<6x5xi8> {
  %zero = arith.constant 0 : i8
  %band = tensor.extract_slice %t[12, 0] [%rows, 20] [1, 1] : tensor<30x20xi8> to tensor<?x20xi8>
  %full_band = tensor.pad %band low[0, 0] high[%below, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<?x20xi8> to tensor<6x20xi8>
  %tile = tensor.extract_slice %full_band[0, 10] [6, %columns] [1, 1] : tensor<6x20xi8> to tensor<6x?xi8>
  %full_tile = tensor.pad %tile nofold low[0, 0] high[0, %right] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i8
  } : tensor<6x?xi8> to tensor<6x5xi8>
  return %full_tile : tensor<6x5xi8>
}
// -----
func.func @dynamic_amounts(%t: tensor<4xi8>, %x: i8, %m: index, %n: index) -> tensor<?xi8> {
  %first = tensor.pad %t low[%m] high[2] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>
  %0 = tensor.pad %first low[%n] high[%n] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
  return %0 : tensor<?xi8>
}
