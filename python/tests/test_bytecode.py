import gc
import importlib
import io
import pathlib
import subprocess
import sys
import weakref
from typing import Any

import numpy as np
import pytest
from conftest import functions

from isopass import ir
from isopass.dialects import arith


def bytecode(op: Any, **options: Any) -> bytes:
    file = io.BytesIO()
    op.operation.write_bytecode(file, **options)
    return file.getvalue()


def with_weights(array: Any) -> tuple[ir.Module, ir.Attribute]:
    module, tensor = ir.Module.create(), ir.RankedTensorType.get(list(array.shape), ir.F32Type.get())
    weights = ir.DenseResourceElementsAttr.get_from_buffer(array, "w", tensor)
    with ir.InsertionPoint(module.body):
        arith.constant(tensor, weights)
    return module, weights


@pytest.mark.parametrize("version", [None, 0, 4])
def test_a_module_comes_back_from_bytes_and_from_a_file(version: int | None, tmp_path: pathlib.Path) -> None:
    module = functions(3)
    data = bytecode(module, desired_version=version)
    assert data[:5] == b"ML\xefR" + bytes([2 * (6 if version is None else version) + 1])
    (tmp_path / "m").write_bytes(data)
    assert str(ir.Module.parse(data)) == str(ir.Module.parseFile(tmp_path / "m")) == str(module)


def test_a_function_is_written_by_itself() -> None:
    function = functions(2).body.operations[1]
    assert str(ir.Operation.parse(bytecode(function))).strip() == str(function).strip()


def test_errors() -> None:
    module = functions(1)
    with pytest.raises(ir.MLIRError, match="at byte"):
        ir.Module.parse(bytecode(module)[:-9])
    with pytest.raises(ValueError, match="version"):
        bytecode(module, desired_version=7)
    with pytest.raises(ir.MLIRError, match="by itself"):
        bytecode(module.body.operations[0].regions[0].blocks[0].operations[1])
    with pytest.raises(KeyError, match="absent"):
        module.operation.get_resource("absent")
    with pytest.raises(TypeError, match="string argument"):
        module.operation.write_bytecode(io.StringIO())  # type: ignore[arg-type]


def test_weights_are_never_copied() -> None:
    array = np.arange(6000, dtype=np.float32).reshape(2, 3000)
    module, weights = with_weights(array)
    assert np.shares_memory(np.frombuffer(module.operation.get_resource(weights), np.float32), array)
    data = bytecode(module)
    with ir.Context():
        found = np.frombuffer(ir.Module.parse(data).operation.get_resource("w"), np.float32)
    gc.collect()
    assert np.shares_memory(found, np.frombuffer(data, np.uint8)) and not found.flags.writeable
    assert (found.reshape(2, 3000) == array).all()


def test_the_context_keeps_an_array_alive_and_copies_one_with_gaps() -> None:
    array = np.ones(4, np.float32)
    alive, (module, _) = weakref.ref(array), with_weights(array)
    del array
    assert alive() is not None and "0000803F" * 4 in str(module)
    module, weights = with_weights(np.arange(4, dtype=np.float32)[::2])
    assert list(module.operation.get_resource(weights).cast("f")) == [0, 2]


@pytest.mark.parametrize("binding", ["isopass.ir", "jaxlib.mlir.ir", "iree.compiler.ir"])
def test_a_module_goes_to_another_binding_and_back(binding: str) -> None:
    pytest.importorskip(binding)
    context = importlib.import_module(binding).Context()
    context.allow_unregistered_dialects = ir.Context.current.allow_unregistered_dialects = True
    module = ir.Module.parse(WITH_A_BLOB)
    there = module.to_binding(context)
    assert there.context is context
    shown = [it.operation.get_asm(enable_debug_info=True) for it in (ir.Module.from_binding(there), module)]
    assert shown[0] == shown[1] and "0x010000002A" in shown[0]


WITH_A_BLOB = """
"t.op"() <{p = 1}> {w = dense_resource<w> : tensor<1xi8>} : () -> () loc("here")
{-# dialect_resources: { builtin: { w: "0x010000002A" } } #-}
"""

COMPILING_TEST = """
from isopass import ir, passmanager

def test_compile(isopass_baseline):
    with ir.Context():
        module = ir.Module.parse("func.func @f(%x: i8) {{ {ops} return }}")
        passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
"""


def test_the_fixture_fails_a_test_whose_counts_grow(tmp_path: pathlib.Path) -> None:
    def run(ops: int, *flags: str) -> str:
        text = "".join(f"%v{number} = arith.subi %x, %x : i8 " for number in range(ops))
        (tmp_path / "test_it.py").write_text(COMPILING_TEST.format(ops=text))
        command = [sys.executable, "-B", "-m", "pytest", "-q", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "there is no baseline" in run(2)
    assert "1 passed" in run(2, "--isopass-update-baselines")
    assert (tmp_path / "baselines/test_it/test_compile.json.gz").exists()
    assert "1 passed" in run(2)
    worse = run(3)
    assert "1 failed" in worse and "counts are above" in worse
