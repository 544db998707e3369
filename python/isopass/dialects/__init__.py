"""One module for each built-in dialect, with a class and a builder function for each op."""

BUILT_IN = frozenset({
    "affine", "arith", "bufferization", "builtin", "cf", "complex", "dlti", "func", "index", "linalg",
    "llvm", "math", "memref", "scf", "tensor", "transform", "ub", "vector",
})  # fmt: skip
