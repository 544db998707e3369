"""Prints the input of docs/profiling.md: many small kernels, and one whose guarded loop was unrolled."""

KERNELS = 100
STEPS = 20
UNROLLED_STEPS = 6_000


def function(name: str, steps: int) -> str:
    """Each step computes one product twice and adds a zero, so both cse and canonicalize have work."""
    lines = [
        f"func.func @{name}(%x0: i32, %k: i32, %is_logged: i1, %log: memref<i32>) -> i32 {{",
        "  %zero = arith.constant 0 : i32",
    ]
    for n in range(steps):
        lines += [
            f"  %a{n} = arith.muli %x{n}, %k : i32",
            f"  %b{n} = arith.muli %x{n}, %k : i32",
            f"  %c{n} = arith.addi %b{n}, %zero : i32",
            f"  %x{n + 1} = arith.addi %a{n}, %c{n} : i32",
            f"  scf.if %is_logged {{ memref.store %x{n + 1}, %log[] : memref<i32> }}",
        ]
    return "\n".join([*lines, f"  return %x{steps} : i32", "}"])


if __name__ == "__main__":
    for kernel in range(KERNELS):
        print(function(f"kernel_{kernel}", STEPS))
    print(function("unrolled", UNROLLED_STEPS))
