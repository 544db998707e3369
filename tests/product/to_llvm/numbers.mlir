func.func private @printI64(i64)
func.func private @printF64(f64)
func.func private @printNewline()

func.func @show(%number: i64) {
  call @printI64(%number) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show_index(%index: index) {
  %number = index.casts %index : index to i64
  call @show(%number) : (i64) -> ()
  return
}

func.func @show_byte(%byte: i8) {
  %number = arith.extsi %byte : i8 to i64
  call @show(%number) : (i64) -> ()
  return
}

func.func @show_float(%number: f64) {
  call @printF64(%number) : (f64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @bytes(%least: i8, %three: i8, %minus_two: i8) {
  %0 = arith.ceildivsi %least, %three : i8
  call @show_byte(%0) : (i8) -> ()  // PRINTS -42
  %1 = arith.floordivsi %least, %three : i8
  call @show_byte(%1) : (i8) -> ()  // PRINTS -43
  %2 = arith.floordivsi %three, %minus_two : i8
  call @show_byte(%2) : (i8) -> ()  // PRINTS -2
  %3 = arith.ceildivui %least, %three : i8
  call @show_byte(%3) : (i8) -> ()  // PRINTS 43
  %low, %high = arith.mulsi_extended %least, %three : i8
  call @show_byte(%high) : (i8) -> ()  // PRINTS -2
  %same_low, %unsigned_high = arith.mului_extended %least, %three : i8
  call @show_byte(%unsigned_high) : (i8) -> ()  // PRINTS 1
  %sum, %carry = arith.addui_extended %minus_two, %three : i8, i1
  %4 = arith.select %carry, %sum, %least : i8
  call @show_byte(%4) : (i8) -> ()  // PRINTS 1
  %5 = math.absi %least : i8
  call @show_byte(%5) : (i8) -> ()  // PRINTS -128
  %6 = math.ctlz %three : i8
  call @show_byte(%6) : (i8) -> ()  // PRINTS 6
  %7 = arith.index_castui %minus_two : i8 to index
  cf.switch %three : i8, [default: ^other, 3: ^three(%7 : index)]
^three(%passed: index):
  call @show_index(%passed) : (index) -> ()  // PRINTS 254
  return
^other:
  return
}

func.func @indices(%minus_seven: index, %two: index) {
  %0 = index.ceildivs %minus_seven, %two
  call @show_index(%0) : (index) -> ()  // PRINTS -3
  %1 = index.floordivs %minus_seven, %two
  call @show_index(%1) : (index) -> ()  // PRINTS -4
  %is_less = index.cmp slt(%minus_seven, %two)
  %2 = index.castu %is_less : i1 to index
  call @show_index(%2) : (index) -> ()  // PRINTS 1

  // The least number of any width, halved upwards, is still negative.
  %width = index.sizeof
  %top = index.sub %width, %2
  %least = index.shl %2, %top
  %half = index.ceildivs %least, %two
  %sign = index.shrs %half, %top
  call @show_index(%sign) : (index) -> ()  // PRINTS -1
  return
}

func.func @floats(%four: f64, %zero: f64) {
  %0 = math.rsqrt %four : f64
  call @show_float(%0) : (f64) -> ()  // PRINTS 0.5
  %1 = math.expm1 %four fastmath<nnan> : f64
  %2 = math.log1p %1 : f64
  call @show_float(%2) : (f64) -> ()  // PRINTS 4
  %sine, %cosine = math.sincos %zero : f64
  call @show_float(%cosine) : (f64) -> ()  // PRINTS 1
  %infinity = arith.divf %four, %zero : f64
  %is_infinite = math.isinf %infinity : f64
  %is_finite = math.isfinite %infinity : f64
  %3 = arith.select %is_infinite, %four, %zero : f64
  %4 = arith.select %is_finite, %zero, %3 : f64
  call @show_float(%4) : (f64) -> ()  // PRINTS 4

  %z = complex.create %four, %0 : complex<f64>
  %w = complex.constant [3.0, -4.0] : complex<f64>
  %product = complex.mul %z, %w : complex<f64>
  %5 = complex.im %product : complex<f64>
  call @show_float(%5) : (f64) -> ()  // PRINTS -14.5
  %quotient = complex.div %product, %z : complex<f64>
  %6 = complex.abs %quotient : complex<f64>
  call @show_float(%6) : (f64) -> ()  // PRINTS 5
  return
}

func.func @rows(%matrix: vector<2x2xi8>) {
  %limit = arith.constant dense<2> : vector<2x2xi8>
  %is_large = arith.cmpi sgt, %matrix, %limit : vector<2x2xi8>
  %squares = arith.muli %matrix, %matrix : vector<2x2xi8>
  %chosen = arith.select %is_large, %squares, %matrix : vector<2x2xi1>, vector<2x2xi8>
  %array = builtin.unrealized_conversion_cast %chosen : vector<2x2xi8> to !llvm.array<2 x vector<2xi8>>
  %first = llvm.extractvalue %array[0] : !llvm.array<2 x vector<2xi8>>
  %second = llvm.extractvalue %array[1] : !llvm.array<2 x vector<2xi8>>
  %one = arith.constant 1 : i32
  %0 = llvm.extractelement %first[%one : i32] : vector<2xi8>
  call @show_byte(%0) : (i8) -> ()  // PRINTS 2
  %1 = llvm.extractelement %second[%one : i32] : vector<2xi8>
  call @show_byte(%1) : (i8) -> ()  // PRINTS 16
  return
}

func.func @main() {
  %least = arith.constant -128 : i8
  %three = arith.constant 3 : i8
  %minus_two = arith.constant -2 : i8
  call @bytes(%least, %three, %minus_two) : (i8, i8, i8) -> ()
  %minus_seven = index.constant -7
  %two = arith.constant 2 : index
  call @indices(%minus_seven, %two) : (index, index) -> ()
  %four = arith.constant 4.0 : f64
  %zero = arith.constant 0.0 : f64
  call @floats(%four, %zero) : (f64, f64) -> ()
  %matrix = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  call @rows(%matrix) : (vector<2x2xi8>) -> ()
  return
}
