"""The parameters of the types and attributes that are defined in Python."""

from __future__ import annotations

import enum
import typing
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

from ._attributes import Attribute
from ._base import Interned
from ._types import Type

__all__ = ["Parameter"]

T = TypeVar("T")
_REQUIRED: Any = object()


class Parameter(Generic[T]):
    """A parameter of a `DynamicType` or a `DynamicAttr`, and the property that reads it.

    It holds a `bool`, an `int`, a `str`, an enumeration, a class of types or attributes, or a `list[...]` of one of
    these. The text leaves out a value that equals `default`, which may be `None`. With `names_type`, a string
    identifies the type, and the other parameters are a body that is set once and may hold the type itself.
    """

    def __init__(self, holds: type[T], *, default: T | None = _REQUIRED, names_type: bool = False) -> None:
        self.is_list = typing.get_origin(holds) is list
        self._element = typing.cast("Any", typing.get_args(holds)[0] if self.is_list else holds)
        self.kind = _kind_of(self._element)
        self._is_enum = self.kind in ("enum", "flag")
        members = self._element.__members__.items() if self._is_enum else ()
        self.cases = [(name, member.value) for name, member in members]
        self.is_optional = default is not _REQUIRED
        if self.is_optional and issubclass(self._element, Interned) and default not in (None, []):
            raise ValueError("a type or an attribute belongs to one context, so it cannot be a default")
        self.plain_default = self.plain(default) if self.is_optional else None
        self.names_type = names_type
        self.name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Interned, owner: type) -> T: ...
    def __get__(self, instance: Any, owner: Any) -> Any:
        if instance is None:
            return self
        value = instance._parts()[owner._PARAMETERS.index(self)]
        if value is None or not self._is_enum:
            return value
        return [self._element(number) for number in value] if self.is_list else self._element(value)

    def plain(self, value: Any) -> Any:
        """The value with numbers in place of cases."""
        if value is None or not self._is_enum:
            return value
        return [self._element(case).value for case in value] if self.is_list else self._element(value).value


class Definition(NamedTuple):
    """What a context needs to know of a class."""

    name: str
    is_type: bool
    assembly_format: str | None
    alias: str | None
    parameters: tuple[Parameter[Any], ...]


def _kind_of(element: Any) -> str:
    if element in (bool, int, str):
        return str(element.__name__)
    if isinstance(element, type) and issubclass(element, enum.Enum):
        return "flag" if issubclass(element, enum.Flag) else "enum"
    if isinstance(element, type) and issubclass(element, Type | Attribute):
        return element._KIND
    raise TypeError(f"a parameter cannot hold {element!r}")
