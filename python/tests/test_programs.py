"""Each program prints what it prints with MLIR's bindings: `python NAME.py jaxlib.mlir > NAME.out`.

That package lacks linalg, so `tensor_builders.py` takes `iree.compiler`, from iree-base-compiler.
"""

import pathlib
import shutil
import subprocess
import sys
import sysconfig

import pytest

from isopass.dialects import BUILT_IN, _generated
from isopass.dialects._derive.__main__ import stub
from isopass.ir import Context

HERE = pathlib.Path(__file__).parent


def run(*command: str | pathlib.Path, text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=300)


@pytest.mark.parametrize("expected", sorted(HERE.glob("programs/*.out")), ids=lambda path: path.stem)
def test_a_program_prints_what_mlir_prints(expected: pathlib.Path) -> None:
    done = run(sys.executable, "-X", "utf8", expected.with_suffix(".py"), "isopass")
    assert (done.stderr, done.stdout) == ("", expected.read_text(encoding="utf-8"))


def test_every_dialect_has_a_module_and_a_current_stub(context: Context) -> None:
    # test_op_definitions.py gives every context a dialect of its own.
    assert set(context._dialect_names()) - {"bank"} == BUILT_IN
    for name in BUILT_IN:
        written = pathlib.Path(_generated.__file__).with_name(f"{name}.pyi").read_text()
        assert written == stub(name), "run `python -m isopass.dialects._derive`"


def test_the_commands_run(tmp_path: pathlib.Path) -> None:
    scripts, trace = pathlib.Path(sysconfig.get_path("scripts")), tmp_path / "trace.json"
    text = "func.func @f() { %0 = arith.constant 1 : i8 return }"
    done = run(scripts / "isopass-opt", "--cse", f"--profile-actions-to={trace}", text=text)
    assert (done.returncode, done.stdout) == (0, "module {\n  func.func @f() {\n    return\n  }\n}\n\n")
    assert "cse" in run(scripts / "isopass-prof", "report", trace).stdout
    assert run(scripts / "isopass-opt", text="nonsense").returncode == 1


def test_the_example_harness_gives_a_row_for_each_setting(tmp_path: pathlib.Path) -> None:
    harness, table = HERE.parent.parent / "examples/python/sweep.py", tmp_path / "sweep.csv"
    done = run(sys.executable, harness, "--functions=4", "--runs=1", "--threads", "1", "2", f"--csv={table}")
    assert done.returncode == 0, done.stderr
    assert len(table.read_text().splitlines()) == 1 + 3 * 2


@pytest.mark.skipif(not shutil.which("lli-22"), reason="needs lli")
def test_the_sweep_of_tile_sizes_computes_one_product_with_each(tmp_path: pathlib.Path) -> None:
    example, picture = HERE.parent.parent / "examples/python/tile_sizes.py", tmp_path / "tiles.png"
    done = run(sys.executable, example, "--size=10", "--runs=1", "--tiles", "0", "3", "5", f"--plot={picture}")
    assert done.returncode == 0, done.stderr
    total = sum((i + 2 * k) % 5 * ((k + 2 * j) % 5) for i in range(10) for j in range(10) for k in range(10))
    assert [line.split()[-1] for line in done.stdout.splitlines()] == [str(total)] * 3
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_examples_of_the_manual_run() -> None:
    manual = (HERE.parent.parent / "docs/python.md").read_text(encoding="utf-8")
    blocks = [block.partition("```")[0] for block in manual.split("```python\n")[1:]]
    done = run(sys.executable, "-", text="\n".join(blocks) + "print(module)")
    assert done.stderr == "" and "arith.shli" in done.stdout
