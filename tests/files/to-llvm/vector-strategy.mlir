// RUN: --convert-vector-to-llvm=vector-contract-lowering=llvmintr
// NO-PEER: mlir-opt has this strategy
