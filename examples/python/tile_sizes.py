"""Tiles a matrix product with each of some sizes, and plots compile time and run time. LLVM's lli runs the code.

python examples/python/tile_sizes.py --size 512 --tiles 0 8 32 128 --plot tiles.png
"""

import argparse
import pathlib
import statistics
import subprocess
import time
from dataclasses import dataclass
from string import Template

from isopass import ir
from isopass.passmanager import PassManager

# @main prints how many microseconds the product took, and the sum of its elements.
PROGRAM = Template("""
!matrix = tensor<${size}x${size}xf64>
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  llvm.mlir.global private constant @format("%ld %.0f\\0A\\00")
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func @clock() -> i64

  func.func @product(%a: !matrix, %b: !matrix) -> !matrix {
    %zero = arith.constant 0.0 : f64
    %empty = tensor.empty() : !matrix
    %zeros = linalg.fill ins(%zero : f64) outs(%empty : !matrix) -> !matrix
    %c = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
    return %c : !matrix
  }

  func.func @main() -> i32 {
    %a = tensor.generate {
    ^bb0(%row: index, %column: index):
      %digit = affine.apply affine_map<(i, j) -> ((i + 2 * j) mod 5)>(%row, %column)
      %integer = arith.index_cast %digit : index to i64
      %element = arith.sitofp %integer : i64 to f64
      tensor.yield %element : f64
    } : !matrix
    %start = llvm.call @clock() : () -> i64
    %c = func.call @product(%a, %a) : (!matrix, !matrix) -> !matrix
    %end = llvm.call @clock() : () -> i64

    %zero = arith.constant dense<0.0> : tensor<f64>
    %sums = linalg.reduce { arith.addf } ins(%c : !matrix) outs(%zero : tensor<f64>) dimensions = [0, 1]
    %sum = tensor.extract %sums[] : tensor<f64>
    %time = arith.subi %end, %start : i64
    %format = llvm.mlir.addressof @format : !llvm.ptr
    llvm.call @printf(%format, %time, %sum) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, f64) -> i32
    %status = arith.constant 0 : i32
    return %status : i32
  }

  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %size = transform.param.constant $tile : i64 -> !transform.any_param
    %product = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:3 = transform.structured.tile_using_for %product tile_sizes [%size, %size, %size]
      : (!op, !transform.any_param, !transform.any_param, !transform.any_param) -> (!op, !op, !op, !op)
    transform.yield
  }
}
""")

LOWERING = """builtin.module(
  canonicalize, cse,
  one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},
  canonicalize, cse, canonicalize, convert-linalg-to-loops, expand-strided-metadata, lower-affine,
  loop-invariant-code-motion, convert-scf-to-cf, convert-to-llvm, reconcile-unrealized-casts)"""


@dataclass
class Row:
    tile: int
    compile_ms: float
    run_ms: float
    checksum: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=512, help="the rows and the columns of each matrix")
    parser.add_argument("--tiles", nargs="+", type=int, default=[0, 4, 8, 16, 32, 64, 128], help="0 does not tile")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--lli", default="lli-22", help="the program that runs LLVM IR")
    parser.add_argument("--plot", type=pathlib.Path, help="draw the times here, which needs matplotlib")
    args = parser.parse_args()

    with ir.Context():
        rows = [measure(args.size, tile, args.runs, args.lli) for tile in args.tiles]
    for row in rows:
        print(f"tile {row.tile:4}  compile {row.compile_ms:7.1f} ms  run {row.run_ms:8.1f} ms  sum {row.checksum}")
    if len({row.checksum for row in rows}) > 1:
        raise SystemExit("the products differ")
    if args.plot:
        plot(rows, args.plot)


def measure(size: int, tile: int, runs: int, lli: str) -> Row:
    source, compile_ms, run_ms = PROGRAM.substitute(size=size, tile=tile), [], []
    for _ in range(runs):
        start = time.perf_counter()
        code = to_llvm_ir(source)
        compile_ms.append(1000 * (time.perf_counter() - start))
        printed = subprocess.run([lli, "-O2"], input=code, stdout=subprocess.PIPE, text=True, check=True).stdout
        microseconds, checksum = map(int, printed.split())
        run_ms.append(microseconds / 1000)
    return Row(tile, statistics.median(compile_ms), statistics.median(run_ms), checksum)


def to_llvm_ir(source: str) -> str:
    module = ir.Module.parse(source)
    PassManager.parse("builtin.module(transform-interpreter)").run(module.operation)
    *_, script = module.body.operations
    script.operation.erase()
    PassManager.parse(LOWERING).run(module.operation)
    return module.operation.to_llvm_ir()


def plot(rows: list[Row], path: pathlib.Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.5), layout="constrained")
    labels = [str(row.tile or "none") for row in rows]
    series = {"compile": [row.compile_ms for row in rows], "run": [row.run_ms for row in rows]}
    for place, (name, times) in enumerate(series.items(), start=1):
        axes = figure.add_subplot(1, len(series), place)
        axes.bar(labels, times)
        axes.set(xlabel="tile size", ylabel=f"median {name} time (ms)")
    figure.savefig(path)


if __name__ == "__main__":
    main()
