"""An op's record, as the parts of a Python class."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from ... import _core, ir
from . import spellings
from .class_names import class_name


@dataclasses.dataclass(frozen=True)
class Group:
    name: str
    arity: str

    @property
    def parameter(self) -> str:
        return spellings.identifier(self.name)


@dataclasses.dataclass(frozen=True)
class Property:
    name: str
    builder: str | None
    """The kind of the attribute builder that takes plain values for it."""
    is_optional: bool
    is_required: bool

    @property
    def parameter(self) -> str:
        return spellings.identifier(self.name)


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str
    is_keyword: bool = False
    is_optional: bool = False

    @property
    def builder_name(self) -> str:
        return spellings.snake_case(self.name)


class OpModel:
    def __init__(self, record: dict[str, Any]) -> None:
        self.name: str = record["name"]
        self.summary: str = record["summary"]
        self.class_name, self.builder_name = class_name(self.name), spellings.builder_name(self.name)
        self.operands, self.results, self.regions, self.successors = (
            [Group(spellings.GROUP_NAMES.get((self.name, name), name), arity) for name, arity in record[kind]]
            for kind in ("operands", "results", "regions", "successors")
        )
        self.infers_results = record["infers_results"] and self.results and self.name not in spellings.TAKES_RESULTS
        self.has_segments = sum(group.arity != "one" for group in self.operands) > 1
        self.properties = [
            Property(it["name"], spellings.builder_kind(it), it["optional"], not (it["optional"] or it["has_default"]))
            for it in record["properties"]
            if it["name"] != "operandSegmentSizes"
        ]
        self.parameters = self._parameters()

    @property
    def has_implicit_payload(self) -> bool:
        """Whether it is a named op of `linalg`, whose builder takes `*ins` and `outs=`, and fills the region."""
        return self.name != "linalg.generic" and [it.name for it in self.results] == ["result_tensors"]

    def signature(self, *, of_builder: bool = False, typed: bool = False) -> str:
        def spell(each: Parameter) -> str:
            name = each.builder_name if of_builder else each.name
            if typed:
                return f"{name}: {each.annotation}" + " | None = None" * each.is_optional
            return name + "=None" * each.is_optional

        if of_builder and self.has_implicit_payload:
            ins, outs = Parameter("*ins", "_Value"), Parameter("outs", "_Iterable[_Value] | _ir._OperationBase")
            return ", ".join(map(spell, [ins, outs, *self.options]))
        positional = [spell(each) for each in self.parameters if not each.is_keyword]
        return ", ".join([*positional, "*", *(spell(each) for each in self.parameters if each.is_keyword)])

    @property
    def options(self) -> list[Parameter]:
        """The parameters behind the results and the operands, for an op that has them first."""
        return self.parameters[len(self.results) + len(self.operands) :]

    @property
    def builder_gives(self) -> str:
        """`op`, `result`, `results`, or `any` if that depends on the number of results."""
        if any(group.arity != "one" for group in self.results):
            return "any"
        return ("op", "result", "results")[min(len(self.results), 2)]

    def accessors(self) -> dict[str, tuple[str, int, Group]]:
        """The named groups, each with the list that it is in and its number. Every op has `result`."""
        lists = {"results": self.results, "operands": self.operands, "regions": self.regions}
        return {
            group.parameter: (kind, number, group)
            for kind, groups in lists.items()
            for number, group in enumerate(groups)
            if (kind, group.name) != ("results", "result")
        }

    def _parameters(self) -> list[Parameter]:
        def of(group: Group, item: str) -> Parameter:
            if group.arity == "variadic":
                return Parameter(group.parameter, f"_Iterable[{item}]" + " | _ir._OperationBase" * (item == "_Value"))
            if group.arity == "optional" and item == "_Value":
                return _keyword(group.parameter, item)
            return Parameter(group.parameter, item + " | None" * (group.arity == "optional"))

        def of_property(each: Property) -> Parameter:
            if spellings.POSITIONAL.get(self.name) == each.name:
                # Nothing that is required may follow a parameter with a default.
                return Parameter(each.parameter, "_Any", is_optional=not self.successors)
            return Parameter(each.parameter, "_Any") if each.is_required else _keyword(each.parameter, "_Any")

        arguments = [of(group, "_Value") for group in self.operands] + [*map(of_property, self.properties)]
        order = spellings.ARGUMENT_ORDER.get(self.name, {})
        for argument in [each for each in arguments if each.name in order]:
            arguments.remove(argument)
            arguments.insert(order[argument.name], argument)
        return [
            *([] if self.infers_results else [of(group, "_ir.Type") for group in self.results]),
            *arguments,
            *(of(group, "_ir.Block") for group in self.successors),
            *(Parameter(f"num_{group.name}", "int") for group in self.regions if group.arity == "variadic"),
            *([_keyword("results", "_Iterable[_ir.Type]")] if self.infers_results else []),
            _keyword("loc", "_ir.Location"),
            _keyword("ip", "_ir.InsertionPoint | _Literal[False]"),
        ]


def _keyword(name: str, annotation: str) -> Parameter:
    return Parameter(name, annotation, is_keyword=True, is_optional=True)


@functools.cache
def catalogue() -> ir.Context:
    """The context whose records are read."""
    return ir.Context()


def models(namespace: str) -> list[OpModel]:
    return [OpModel(record) for record in _core.op_records(catalogue(), namespace)]
