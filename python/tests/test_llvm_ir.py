"""Exporting a module to LLVM IR."""

import pytest

from isopass import ir


def test_a_module_of_the_llvm_dialect_is_exported() -> None:
    with ir.Context():
        module = ir.Module.parse("llvm.func @same(%x: i32) -> i32 { llvm.return %x : i32 }")
        assert "define i32 @same(i32 %0) {\n  ret i32 %0\n}" in module.operation.to_llvm_ir()


def test_an_op_that_is_not_lowered_raises() -> None:
    with ir.Context():
        module = ir.Module.parse("func.func private @f()")
        with pytest.raises(ir.MLIRError, match="must be lowered first"):
            module.operation.to_llvm_ir()
