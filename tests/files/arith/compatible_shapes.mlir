// RUN: --canonicalize --split-input-file --verify-diagnostics
// NO-PEER: mlir-opt prints these ops with one type, which does not read back.

// The result has the type of the first operand, so the constant must stay first.
func.func @keeps_its_order(%a: tensor<?xf32>) -> tensor<2xf32> {
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %r = "arith.addf"(%c, %a) : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// Only the first of these folds to a value of the right type.
func.func @folds(%a: tensor<?xi32>, %b: tensor<2xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %zero = arith.constant dense<0> : tensor<2xi32>
  %same = "arith.addi"(%a, %zero) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  %none = "arith.muli"(%a, %zero) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  %sum = "arith.addi"(%a, %b) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  %other = arith.subi %sum, %a : tensor<?xi32>
  return %same, %none, %other : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

func.func @adds_a_negation(%a: tensor<?xi32>, %b: tensor<2xi32>) -> (tensor<?xi32>, tensor<2xi32>) {
  %minus_one = arith.constant dense<-1> : tensor<2xi32>
  %negated = arith.muli %b, %minus_one : tensor<2xi32>
  %first = "arith.addi"(%a, %negated) : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  %second = "arith.addi"(%negated, %a) : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  return %first, %second : tensor<?xi32>, tensor<2xi32>
}

func.func @three_operands(%a: tensor<?x3xf32>, %b: tensor<2x?xf32>) -> tensor<?x3xf32> {
  %r = "math.fma"(%a, %a, %b) : (tensor<?x3xf32>, tensor<?x3xf32>, tensor<2x?xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}

// -----

func.func @result_like_the_second(%a: tensor<?xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{needs one type}}
  %r = "arith.addf"(%a, %b) : (tensor<?xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @other_size(%a: tensor<3xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{needs one type}}
  %r = "arith.addf"(%a, %b) : (tensor<3xf32>, tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @other_elements(%a: tensor<?xf32>, %b: tensor<2xf64>) {
  // expected-error @+1 {{needs one type}}
  %r = "arith.addf"(%a, %b) : (tensor<?xf32>, tensor<2xf64>) -> tensor<?xf32>
  return
}

// -----

func.func @unranked(%a: tensor<2xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{needs one type}}
  %r = "arith.addf"(%a, %b) : (tensor<2xf32>, tensor<*xf32>) -> tensor<2xf32>
  return
}
