"""Ops whose parts, effects and syntax a Python class declares."""

import pytest

from isopass import ir
from isopass.definitions import Op, Operand, Property, Region, Result
from isopass.ir import MemoryEffect
from isopass.passmanager import PassManager


class New(Op, name="bank.new", assembly_format="custom<DimensionList>($shape) attr-dict `:` type($buffer)"):
    shape = Property(ir.DenseI64ArrayAttr)
    buffer = Result(ir.MemRefType, effects=MemoryEffect.ALLOCATE)


class Peek(
    Op,
    name="bank.peek",
    assembly_format="$buffer `` custom<DynamicIndexList>($offsets, $static_offsets) attr-dict `:` type($buffer)",
):
    buffer = Operand(ir.MemRefType, effects=MemoryEffect.READ)
    offsets = Operand("index", variadic=True)
    static_offsets = Property(ir.DenseI64ArrayAttr)
    value = Result("i32")


class Scale(Op, name="bank.scale", pure=True, same_types=[("input", "output")]):
    input = Operand()
    factor = Property(int)
    output = Result()


class Repeat(Op, name="bank.repeat", assembly_format="$body attr-dict", traits=["no_terminator", "single_block"]):
    body = Region()


PROGRAM = """
func.func @f(%i: index) -> (i32, i32, i32) {
  %unused = bank.new 2x? : memref<2xi32>
  %buffer = bank.new 4x4 : memref<4x4xi32>
  %a = bank.peek %buffer[1, %i] : memref<4x4xi32>
  %b = bank.peek %buffer[1, %i] : memref<4x4xi32>
  bank.repeat {}
  %c = bank.peek %buffer[1, %i] : memref<4x4xi32>
  return %a, %b, %c : i32, i32, i32
}
"""


def test_passes_follow_the_effects_and_the_syntax_survives() -> None:
    module = ir.Module.parse(PROGRAM)
    PassManager.parse("builtin.module(cse)").run(module.operation)
    lines = [line.strip() for line in str(module).splitlines()[2:-3]]
    assert lines == [
        "%0 = bank.new 4x4 : memref<4x4xi32>",
        "%1 = bank.peek %0[1, %arg0] : memref<4x4xi32>",
        "bank.repeat {",
        "}",
        "%2 = bank.peek %0[1, %arg0] : memref<4x4xi32>",
    ]


def test_effects_name_the_value_that_they_touch() -> None:
    _, new, peek, _, repeat, *_ = ir.Module.parse(PROGRAM).body.operations[0].entry_block.operations
    assert ir.MemoryEffectsOpInterface(new).get_effects() == [(MemoryEffect.ALLOCATE, new.buffer, "default")]
    assert ir.MemoryEffectsOpInterface(peek).get_effects() == [(MemoryEffect.READ, new.buffer, "default")]
    with pytest.raises(ValueError, match="does not implement"):
        ir.MemoryEffectsOpInterface(repeat)

    module = ir.Module.parse("func.func @f() { %m = memref.alloca() : memref<f32> return }")
    built_in = module.body.operations[0].entry_block.operations[0]
    assert ir.MemoryEffectsOpInterface(built_in).get_effects() == [(MemoryEffect.ALLOCATE, built_in.result, "stack")]


def test_an_op_is_built_and_read_by_the_names_of_its_parts() -> None:
    module, sizes = ir.Module.create(), ir.DenseI64ArrayAttr.get([4])
    with ir.InsertionPoint(module.body):
        buffer = New.of(ir.Type.parse("memref<4xi32>"), shape=sizes).buffer
        peek = Peek.of(buffer=buffer, static_offsets=sizes)
        scale = Scale.of(input=peek.value, factor=3)
        with pytest.raises(TypeError, match="no operand or property 'factr'"):
            Scale.of(input=peek.value, factr=3)
    assert module.operation.verify() and len(peek.offsets) == 0
    assert (scale.input, scale.factor.value, str(scale.output.type)) == (peek.value, 3, "i32")


def test_the_definition_is_verified() -> None:
    with pytest.raises(ir.MLIRError, match="'buffer' must be"):
        ir.Module.parse("bank.new 2 : tensor<2xi32>")


def test_a_faulty_class_is_refused_and_leaves_its_name_free(context: ir.Context) -> None:
    with pytest.raises(ValueError, match="custom<Missing>"):

        class Faulty(Op, name="bank.late", assembly_format="custom<Missing>() attr-dict"): ...

    with pytest.raises(ValueError, match="no trait 'FAST'"):

        class Unknown(Op, name="bank.late", traits=["fast"]): ...

    with pytest.raises(ValueError, match="registered already"):

        class Taken(Op, name="arith.addi"): ...

    class Late(Op, name="bank.late", assembly_format="attr-dict"): ...

    assert isinstance(ir.Module.parse("bank.late").body.operations[0], Late)
