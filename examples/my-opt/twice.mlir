func.func @twice(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

func.func @plus(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
