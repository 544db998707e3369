// RUN: --allow-unregistered-dialect --cse --canonicalize --cse

// Those that read -7 as unsigned mostly depend on the width.
func.func @small() {
  %a = index.constant -7
  %b = index.constant 2
  %0 = index.add %a, %b
  "toy.use"(%0) : (index) -> ()
  %1 = index.sub %a, %b
  "toy.use"(%1) : (index) -> ()
  %2 = index.mul %a, %b
  "toy.use"(%2) : (index) -> ()
  %3 = index.divs %a, %b
  "toy.use"(%3) : (index) -> ()
  %4 = index.divu %a, %b
  "toy.use"(%4) : (index) -> ()
  %5 = index.ceildivs %a, %b
  "toy.use"(%5) : (index) -> ()
  %6 = index.ceildivu %a, %b
  "toy.use"(%6) : (index) -> ()
  %7 = index.floordivs %a, %b
  "toy.use"(%7) : (index) -> ()
  %8 = index.rems %a, %b
  "toy.use"(%8) : (index) -> ()
  %9 = index.remu %a, %b
  "toy.use"(%9) : (index) -> ()
  %10 = index.maxs %a, %b
  "toy.use"(%10) : (index) -> ()
  %11 = index.maxu %a, %b
  "toy.use"(%11) : (index) -> ()
  %12 = index.mins %a, %b
  "toy.use"(%12) : (index) -> ()
  %13 = index.minu %a, %b
  "toy.use"(%13) : (index) -> ()
  %14 = index.shl %a, %b
  "toy.use"(%14) : (index) -> ()
  %15 = index.shrs %a, %b
  "toy.use"(%15) : (index) -> ()
  %16 = index.shru %a, %b
  "toy.use"(%16) : (index) -> ()
  %17 = index.and %a, %b
  "toy.use"(%17) : (index) -> ()
  %18 = index.or %a, %b
  "toy.use"(%18) : (index) -> ()
  %19 = index.xor %a, %b
  "toy.use"(%19) : (index) -> ()
  return
}

// A narrow target takes 2^32 + 1 for 1.
func.func @wide() {
  %a = index.constant 4294967297
  %b = index.constant 2
  %zero = index.constant 0
  %far = index.constant 32
  %0 = index.add %a, %b
  "toy.use"(%0) : (index) -> ()
  %1 = index.divu %a, %b
  "toy.use"(%1) : (index) -> ()
  %2 = index.maxs %a, %b
  "toy.use"(%2) : (index) -> ()
  %3 = index.cmp slt(%a, %b)
  "toy.use"(%3) : (i1) -> ()
  %4 = index.cmp ne(%a, %b)
  "toy.use"(%4) : (i1) -> ()
  %5 = index.rems %b, %zero
  "toy.use"(%5) : (index) -> ()
  %6 = index.shl %b, %far
  "toy.use"(%6) : (index) -> ()
  return
}

// Identities, chains and ranges.
func.func @unknown(%x: index, %y: index) {
  %zero = index.constant 0
  %one = index.constant 1
  %five = index.constant 5
  %0 = index.add %zero, %x
  "toy.use"(%0) : (index) -> ()
  %1 = index.mul %x, %one
  "toy.use"(%1) : (index) -> ()
  %2 = index.mul %x, %zero
  "toy.use"(%2) : (index) -> ()
  %3 = index.add %x, %one
  "toy.use"(%3) : (index) -> ()
  %4 = index.add %3, %five
  "toy.use"(%4) : (index) -> ()
  %5 = index.maxs %x, %five
  "toy.use"(%5) : (index) -> ()
  %6 = index.cmp sgt(%5, %one)
  "toy.use"(%6) : (i1) -> ()
  %7 = index.cmp ugt(%5, %one)
  "toy.use"(%7) : (i1) -> ()
  %8 = index.mins %x, %five
  "toy.use"(%8) : (index) -> ()
  %9 = index.cmp ult(%8, %one)
  "toy.use"(%9) : (i1) -> ()
  %10 = index.cmp sle(%x, %x)
  "toy.use"(%10) : (i1) -> ()
  %11 = index.sub %x, %y
  "toy.use"(%11) : (index) -> ()
  %12 = index.cmp eq(%11, %zero)
  "toy.use"(%12) : (i1) -> ()
  return
}
