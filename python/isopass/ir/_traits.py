"""What can be asked of an op's definition."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._attributes import Attribute, DictAttr
from ._base import Enum
from ._context import Context, resolve
from ._locations import Location
from ._operations import Operation, OpView, _OperationBase
from ._types import Type
from ._values import Value

__all__ = [
    "ConditionallySpeculatable", "EffectInstance", "InferTypeOpInterface", "IsTerminatorTrait", "MemoryEffect",
    "MemoryEffectsOpInterface", "NoTerminatorTrait", "Speculatability",
]  # fmt: skip


class IsTerminatorTrait:
    """For `has_trait`: the op ends a block."""

    _TRAIT = "TERMINATOR"


class NoTerminatorTrait:
    """For `has_trait`: the op's blocks need no terminator."""

    _TRAIT = "NO_TERMINATOR"


class Interface:
    """A view of an op, or of a class of ops. It raises `ValueError` if their definition lacks the interface."""

    def __init__(self, object: _OperationBase | type[OpView], context: Context | None = None) -> None:
        self._op = object.operation if isinstance(object, _OperationBase) else None
        self._name = getattr(object, "OPERATION_NAME", "") if self._op is None else self._op.name
        self._context = resolve(context if self._op is None else self._op.context)
        if not self._is_offered():
            raise ValueError(f"'{self._name}' does not implement {type(self).__name__}")

    def _is_offered(self) -> bool:
        raise NotImplementedError

    @property
    def operation(self) -> Operation:
        if self._op is None:
            raise TypeError("the interface was made for a class, not for an op")
        return self._op

    @property
    def opview(self) -> OpView:
        return self.operation.opview


class Speculatability(Enum):
    NotSpeculatable = 0
    Speculatable = 1
    RecursivelySpeculatable = 2


class ConditionallySpeculatable(Interface):
    """Tells whether an op may run where the program would not have run it."""

    def _is_offered(self) -> bool:
        traits = self._context._traits(self._name)
        is_pure = self._context._has_effects(self._name) is False and "RECURSIVE_EFFECTS" not in traits
        return is_pure or "SPECULATABLE" in traits or "RECURSIVELY_SPECULATABLE" in traits

    def getSpeculatability(self) -> Speculatability:
        op = self.operation
        if "RECURSIVELY_SPECULATABLE" in self._context._traits(self._name):
            return Speculatability.RecursivelySpeculatable
        return Speculatability.Speculatable if op._is_speculatable() else Speculatability.NotSpeculatable


class MemoryEffect(enum.Flag):
    """What an op may do to memory."""

    READ = 1
    WRITE = 2
    ALLOCATE = 4
    FREE = 8


class EffectInstance(NamedTuple):
    """Something that one op does. Without a `value`, it may touch any memory of the resource."""

    effect: MemoryEffect
    value: Value[Any] | None
    resource: str


class MemoryEffectsOpInterface(Interface):
    """An op that lists its own effects on memory."""

    def _is_offered(self) -> bool:
        is_recursive = "RECURSIVE_EFFECTS" in self._context._traits(self._name)
        known = self._context._has_effects(self._name) if self._op is None else self._op._effects()
        return known is not None and not is_recursive

    def get_effects(self) -> list[EffectInstance]:
        """Each effect of the op, with the operand or result whose memory it touches."""
        listed = self.operation._effects() or []
        return [EffectInstance(one, value, resource) for bits, value, resource in listed for one in MemoryEffect(bits)]


class InferTypeOpInterface(Interface):
    """Works out result types."""

    def _is_offered(self) -> bool:
        return self._context._infers_results(self._name)

    def inferReturnTypes(
        self,
        operands: Sequence[Any] | None = None,
        attributes: Attribute | None = None,
        properties: None = None,
        regions: object = None,
        context: Context | None = None,
        loc: Location | None = None,
    ) -> list[Type]:
        named = {} if attributes is None else {entry.name: entry.attr for entry in DictAttr(attributes)}
        probe = Operation.__new__(Operation)
        probe._create(self._name, None, tuple(operands or ()), named, None, 0, Location.unknown(self._context), False)
        types = probe.results.types
        probe.erase()
        return types
