"""Types and attributes whose parameters and syntax a Python class declares."""

import enum

import pytest

from isopass import ir


class Access(enum.Flag):
    none = 0
    read = 1
    write = 2


class Port(ir.DynamicAttr, name="chip.port", assembly_format="`<` struct(params) `>`", alias="port"):
    label = ir.Parameter(str)
    access = ir.Parameter(Access, default=Access.none)
    pins = ir.Parameter(list[int], default=[])


class Wire(ir.DynamicType, name="chip.wire"):
    carries = ir.Parameter(ir.IntegerType)
    port = ir.Parameter(Port, default=None)


class Block(ir.DynamicType, name="chip.block", assembly_format="`<` $name (`:` $parts^)? `>`"):
    name = ir.Parameter(str, names_type=True)
    parts = ir.Parameter(list[ir.Type], default=None)


def test_two_spellings_are_one_value(context: ir.Context) -> None:
    port = ir.Attribute.parse('#chip.port<pins = 1, -2, access = "write|read", label = "a">')
    assert isinstance(port, Port) and port == Port.of("a", Access.read | Access.write, pins=[1, -2])
    assert port.params == ["a", Access.read | Access.write, [1, -2]]
    assert str(Port.of(label="b", access=Access.none)) == '#chip.port<label = "b">'


def test_a_nested_value_goes_without_its_name_or_through_its_alias(context: ir.Context) -> None:
    wire = Wire.of(ir.IntegerType.get_signless(8), Port.of("a"))
    assert str(wire) == '!chip.wire<i8, <label = "a">>' and wire.port.label == "a"
    printed = str(ir.Module.parse(f"func.func private @f({wire})"))
    assert printed.startswith('#port = #chip.port<label = "a">\n') and "@f(!chip.wire<i8, #port>)" in printed


def test_a_named_type_holds_itself(context: ir.Context) -> None:
    declared = Block.of("top")
    assert Block.of("top", [declared]) == declared and declared.parts == [declared]
    assert str(declared) == '!chip.block<"top" : !chip.block<"top">>'


def test_wrong_parameters_are_refused(context: ir.Context) -> None:
    with pytest.raises(ir.MLIRError, match=r"'carries' in !chip\.wire must be"):
        Wire.of(ir.F32Type.get())
    with pytest.raises(ir.MLIRError, match="lacks the parameter 'label'"):
        Port.of()
    with pytest.raises(TypeError, match="once: label, access, pins"):
        Port.of("a", label="b")


def test_a_class_reaches_contexts_that_exist_unless_it_is_faulty(context: ir.Context) -> None:
    with pytest.raises(ValueError, match="lacks the parameter 'width'"):

        class Faulty(ir.DynamicType, name="chip.bus", assembly_format="`<` `>`"):
            width = ir.Parameter(int)

    class Bus(ir.DynamicType, name="chip.bus"):
        width = ir.Parameter(int)

    assert Bus(ir.Type.parse("!chip.bus<0x10>")).width == 16
