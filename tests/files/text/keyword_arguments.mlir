// RUN: --cse
func.func @f(%x: i32) -> i32 {
  %0 = "builtin.unrealized_conversion_cast"() {isopass.keyword_argument = "bias"} : () -> i32
  %1 = arith.addi %x, %0 : i32
  return %1 : i32
}
// NO-PEER: it prints the cast in its custom form.
