// RUN: --allow-unregistered-dialect --canonicalize
// NO-PEER: mlir-opt compares the two terms instead

// A difference is never below zero if it is unsigned, whichever term is greater.
func.func @difference(%x: index, %y: index) {
  %zero = index.constant 0
  %0 = index.sub %x, %y
  "toy.use"(%0) : (index) -> ()
  %1 = index.cmp ult(%0, %zero)
  "toy.use"(%1) : (i1) -> ()
  return
}
