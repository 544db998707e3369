"""Ops that are defined in Python. Every context knows them, verifies them, and reads and prints their syntax."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from . import _registry, ir
from .ir._context import define_everywhere

__all__ = ["Op", "Operand", "Property", "Region", "Result"]

_NO_EFFECTS = ir.MemoryEffect(0)


class _Part:
    """A part of an op's definition, and the property that reads it."""

    name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Op | None, owner: type) -> Any:
        return self if instance is None else self._read(instance)

    def _read(self, op: Op) -> Any:
        raise NotImplementedError


class _Group(_Part):
    def __init__(
        self,
        holds: type[ir.Type] | str = ir.Type,
        *,
        optional: bool = False,
        variadic: bool = False,
        effects: ir.MemoryEffect = _NO_EFFECTS,
    ) -> None:
        if not isinstance(holds, str) and not (isinstance(holds, type) and issubclass(holds, ir.Type)):
            raise TypeError(f"expected a class of types or the text of a type, not {holds!r}")
        self.is_exact = isinstance(holds, str)
        self.kind = holds if isinstance(holds, str) else holds._KIND
        self.is_optional, self.is_variadic = optional, variadic
        self.effect_bits = effects.value

    def _pick(self, values: Any, start: int, end: int) -> Any:
        if self.is_variadic:
            return values[start:end]
        return values[start] if start < end else None


class Operand(_Group):
    """An operand, or a group of them. `holds` is a class of types, or one type as text, such as `"index"`.

    `effects` says what the op does to the memory of each.
    """

    def _read(self, op: Op) -> Any:
        return self._pick(op.operation.operands, *op._group(op._DEFINITION.operands.index(self), False))


class Result(_Group):
    """A result, or a group of them. It takes what `Operand` takes."""

    def _read(self, op: Op) -> Any:
        return self._pick(op.operation.results, *op._group(op._DEFINITION.results.index(self), True))


class Property(_Part):
    """An attribute that belongs to the op. `holds` is a class of attributes, or `int` for an `i64`."""

    def __init__(self, holds: type[ir.Attribute] | type[int] = ir.Attribute, *, optional: bool = False) -> None:
        if holds is int:
            self.kind = "int"
        elif isinstance(holds, type) and issubclass(holds, ir.Attribute):
            self.kind = holds._KIND
        else:
            raise TypeError(f"expected a class of attributes or int, not {holds!r}")
        self.is_optional = optional or holds is ir.UnitAttr

    def _read(self, op: Op) -> Any:
        return op.operation.attributes.get(self.name)


class Region(_Part):
    """A region."""

    def _read(self, op: Op) -> Any:
        return op.operation.regions[op._DEFINITION.regions.index(self.name)]


_P = TypeVar("_P", bound=_Part)


class _Definition(NamedTuple):
    """What a context needs to know of a class."""

    name: str
    assembly_format: str | None
    traits: list[str]
    effects: int | None
    same_types: list[list[str]]
    operands: list[Operand]
    results: list[Result]
    properties: list[Property]
    regions: list[str]


class Op(ir.OpView):
    """`class Load(Op, name="toy.load")` defines an op, whose parts are the members of the class.

    `effects` are those that may touch any memory. Once it or a part names effects, those must be all. With none,
    the op may have any. `pure` says that it has none and is speculatable.
    """

    _DEFINITION: ClassVar[_Definition]

    def __init_subclass__(
        cls,
        name: str | None = None,
        assembly_format: str | None = None,
        effects: ir.MemoryEffect | None = None,
        pure: bool = False,
        traits: Iterable[str] = (),
        same_types: Iterable[Sequence[str]] = (),
    ) -> None:
        super().__init_subclass__()
        if name is None:
            return
        if not re.fullmatch(r"[A-Za-z_]\w*(\.\w+)+", name, re.ASCII):
            raise ValueError(f"expected a name such as 'dialect.name', not '{name}'")
        members = {key: member for base in reversed(cls.__mro__) for key, member in vars(base).items()}

        def parts(sort: type[_P]) -> list[_P]:
            return [member for member in members.values() if isinstance(member, sort)]

        trait_names = [trait.upper() for trait in traits]
        if pure:
            if effects or any(group.effect_bits for group in parts(_Group)):
                raise ValueError(f"'{name}' cannot be pure and have effects")
            trait_names.append("SPECULATABLE")
        if effects is None and (pure or "RECURSIVE_EFFECTS" in trait_names):
            effects = _NO_EFFECTS
        cls._DEFINITION = _Definition(
            name=name,
            assembly_format=assembly_format,
            traits=trait_names,
            effects=None if effects is None else effects.value,
            same_types=[list(names) for names in same_types],
            operands=parts(Operand),
            results=parts(Result),
            properties=parts(Property),
            regions=[region.name for region in parts(Region)],
        )
        _check(cls._DEFINITION)
        cls.OPERATION_NAME, cls._ODS_REGIONS = name, (len(cls._DEFINITION.regions), True)
        _registry.add_operation(name, cls, replace=False)
        define_everywhere(cls._DEFINITION)

    @classmethod
    def of(
        cls,
        *result_types: ir.Type,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | Literal[False] | None = None,
        **parts: Any,
    ) -> Self:
        """Makes such an op from its operands and properties, by name. Result types may be left out if they follow."""
        definition, context = cls._DEFINITION, None if loc is None else loc.context
        operands = [parts.pop(group.name, None) for group in definition.operands]
        attributes = {}
        for prop in definition.properties:
            value = parts.pop(prop.name, None)
            if prop.kind == "int" and isinstance(value, int):
                value = ir.IntegerAttr.get(ir.IntegerType.get_signless(64, context), value)
            if value is not None:
                attributes[prop.name] = value
        if parts:
            raise TypeError(f"'{definition.name}' has no operand or property '{next(iter(parts))}'")
        needs_results = any(not (group.is_optional or group.is_variadic) for group in definition.results)
        results = None if needs_results and not result_types else result_types
        op = cls.__new__(cls)
        op._create(definition.name, results, operands, attributes, None, len(definition.regions), loc, ip)
        return op


def _check(definition: _Definition) -> None:
    """Tries the definition in a context of its own, so that a faulty one reaches no other."""
    context = ir.Context()
    context._define(definition)
    problems = context._definition_problems(definition.name.partition(".")[0])
    if own := [problem for problem in problems if problem.startswith(f"{definition.name}:")]:
        raise ValueError("; ".join(own))
