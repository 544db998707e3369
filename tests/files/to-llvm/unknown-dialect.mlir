// RUN: --convert-to-llvm=filter-dialects=arith,memrf
func.func private @f()
