"""Types and attributes that are defined in Python.

A class that has `Parameter`s or an `assembly_format` gives every context a definition. The values of any other are
kept as text: `!dialect.name<attributes>` or `#dialect.name<attributes>`, which needs `allow_unregistered_dialects`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from .. import _registry
from ._attributes import ArrayAttr, Attribute
from ._base import ClassProperty, Interned, text
from ._context import Context, define_everywhere
from ._parameters import Definition, Parameter
from ._types import Type

__all__ = ["DynamicAttr", "DynamicType"]


class Dynamic(Interned):
    _DEFINITIONS: ClassVar[dict[str, Any]]
    _NAME: ClassVar[str]
    _PARAMETERS: ClassVar[tuple[Parameter[Any], ...]]
    _IS_TEXT: ClassVar[bool]

    def __init_subclass__(
        cls, name: str | None = None, assembly_format: str | None = None, alias: str | None = None
    ) -> None:
        if name is None:
            return super().__init_subclass__()
        if not re.fullmatch(r"[A-Za-z_]\w*(\.\w+)+", name, re.ASCII):
            raise ValueError(f"expected a name such as 'dialect.name', not '{name}'")
        family = cls._KIND.partition(".")[0]
        members = {key: member for base in reversed(cls.__mro__) for key, member in vars(base).items()}
        cls._PARAMETERS = tuple(member for member in members.values() if isinstance(member, Parameter))
        cls._IS_TEXT = not cls._PARAMETERS and assembly_format is None and alias is None
        if name in cls._DEFINITIONS:
            raise RuntimeError(f"a class for '{name}' is registered already")
        if not cls._IS_TEXT:
            define_everywhere(Definition(name, family == "type", assembly_format, alias, cls._PARAMETERS))
        super().__init_subclass__(kind=f"{family}.{'opaque' if cls._IS_TEXT else 'dialect'}.{name}")
        cls._DEFINITIONS[name], cls._NAME = cls, name

    def __init__(self, cast_from_type: Interned) -> None:
        super().__init__(cast_from_type)
        if self._kind.split(".", 2)[-1] not in self._DEFINITIONS:
            raise ValueError(f"{self} is not defined in Python")

    @classmethod
    def _definition(cls, name: str) -> Any:
        _registry.load_dialect_module(name.partition(".")[0])
        if name not in cls._DEFINITIONS:
            raise IndexError(f"'{name}' is not defined")
        return cls._DEFINITIONS[name]

    @classmethod
    def get(cls, name: str, attributes: Sequence[Any], context: Context | None = None) -> Any:
        """The value of a defined class with these parameters."""
        return cls._definition(name).of(*attributes, context=context)

    @classmethod
    def of(cls, *params: Any, context: Context | None = None, **named: Any) -> Self:
        """The value of this class with these parameters."""
        if not cls._IS_TEXT:
            return cls._make(context, cls._KIND, *cls._in_order(params, named))
        if named:
            raise TypeError(f"'{cls._NAME}' has no named parameters")
        dialect, _, name = cls._NAME.partition(".")
        data = f"{name}<{', '.join(map(str, params))}>" if params else name
        return cls._make(context, f"{cls._KIND.partition('.')[0]}.opaque", dialect, data.encode(), None)

    @classmethod
    def _in_order(cls, params: Sequence[Any], named: dict[str, Any]) -> list[Any]:
        names = [parameter.name for parameter in cls._PARAMETERS]
        if len(params) > len(names) or not named.keys() <= set(names[len(params) :]):
            raise TypeError(f"'{cls._NAME}' takes each of these parameters once: {', '.join(names)}")
        given = dict(zip(names, params, strict=False)) | named
        return [parameter.plain(given.get(parameter.name)) for parameter in cls._PARAMETERS]

    @classmethod
    def lookup_typeid(cls, name: str, context: Context | None = None) -> _registry.TypeID:
        return _registry.type_id(cls._definition(name)._KIND)

    @property
    def params(self) -> list[Any]:
        defined = self._DEFINITIONS[self._kind.split(".", 2)[-1]]
        if not defined._IS_TEXT:
            return [parameter.__get__(self, defined) for parameter in defined._PARAMETERS]
        listed = text(self._parts()[1]).partition("<")[2].removesuffix(">")
        return list(ArrayAttr(Attribute.parse(f"[{listed}]", self.context)))


class DynamicType(Dynamic, Type):
    """`class Pointer(DynamicType, name="toy.ptr")` defines a type, with a type id of its own."""

    _DEFINITIONS: ClassVar[dict[str, Any]] = {}
    type_name: ClassProperty[str] = ClassProperty(lambda cls: cls._NAME)


class DynamicAttr(Dynamic, Attribute):
    """`class Colour(DynamicAttr, name="toy.colour")` defines an attribute, with a type id of its own."""

    _DEFINITIONS: ClassVar[dict[str, Any]] = {}
    attr_name: ClassProperty[str] = ClassProperty(lambda cls: cls._NAME)
