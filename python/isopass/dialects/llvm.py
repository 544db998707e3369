"""The `llvm` dialect, and its commonest types. `ir.Type.parse` and `ir.Attribute.parse` make the rest."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, Self

from .. import ir
from ._generated import llvm as _generated
from ._generated.llvm import *
from ._generated.llvm import _Dialect as _Dialect


def mlir_constant(
    value: ir.Attribute, *, loc: ir.Location | None = None, ip: ir.InsertionPoint | None = None
) -> ir.OpResult[Any]:
    """A constant of the attribute's own type."""
    return _generated.mlir_constant(value.type, value, loc=loc, ip=ip)


class PointerType(ir.Type, kind="type.dialect.llvm.ptr"):
    @classmethod
    def get(cls, address_space: int | None = None, *, context: ir.Context | None = None) -> Self:
        return cls._make(context, cls._KIND, address_space or 0)

    @property
    def address_space(self) -> int:
        return int(self._parts()[0])


class ArrayType(ir.Type, kind="type.dialect.llvm.array"):
    @classmethod
    def get(cls, element_type: ir.Type, num_elements: int) -> Self:
        return cls._make(element_type.context, cls._KIND, num_elements, element_type)

    @property
    def num_elements(self) -> int:
        return int(self._parts()[0])

    @property
    def element_type(self) -> Any:
        return self._parts()[1]


class FunctionType(ir.Type, kind="type.dialect.llvm.func"):
    @classmethod
    def get(cls, result_type: ir.Type, argument_types: Iterable[ir.Type], *, is_var_arg: bool = False) -> Self:
        return cls._make(result_type.context, cls._KIND, result_type, argument_types, is_var_arg)

    @property
    def return_type(self) -> Any:
        return self._parts()[0]

    @property
    def inputs(self) -> list[Any]:
        return list(self._parts()[1])

    @property
    def num_inputs(self) -> int:
        return len(self.inputs)

    @property
    def is_var_arg(self) -> bool:
        return bool(self._parts()[2])


class StructType(ir.Type, kind="type.dialect.llvm.struct"):
    @classmethod
    def get_literal(
        cls, elements: Iterable[ir.Type], *, packed: bool = False, context: ir.Context | None = None
    ) -> Self:
        return cls._make(context, cls._KIND, None, elements, packed, False)

    @classmethod
    def get_identified(cls, name: str, *, context: ir.Context | None = None) -> Self:
        """The struct of this name. A new one has no fields until `set_body`, so they may hold the struct itself."""
        return cls._make(context, cls._KIND, name, None, False, False)

    @classmethod
    def get_opaque(cls, name: str, context: ir.Context | None = None) -> Self:
        return cls._make(context, cls._KIND, name, None, False, True)

    @classmethod
    def new_identified(
        cls, name: str, elements: Iterable[ir.Type], *, packed: bool = False, context: ir.Context | None = None
    ) -> Self:
        """A struct that did not exist. If the name is taken, it gets `.1`, `.2` and so on."""
        names = itertools.chain([name], (f"{name}.{number}" for number in itertools.count(1)))
        structs = (cls.get_identified(each, context=context) for each in names)
        struct = next(each for each in structs if each._is_only_declared())
        struct.set_body(elements, packed=packed)
        return struct

    def set_body(self, elements: Iterable[ir.Type], *, packed: bool = False) -> None:
        """Raises `ValueError` unless the struct has a name, and has no other fields yet."""
        if self.name is None:
            raise ValueError("a struct with no name keeps its fields")
        try:
            self._make(self.context, self._KIND, self.name, elements, packed, False)
        except ir.MLIRError as error:
            raise ValueError(f"the struct '{self.name}' cannot have these fields") from error

    def _is_only_declared(self) -> bool:
        _, body, _, is_opaque = self._parts()
        return body is None and not is_opaque

    @property
    def name(self) -> str | None:
        name: str | None = self._parts()[0]
        return name

    @property
    def body(self) -> list[Any] | None:
        body: list[Any] | None = self._parts()[1]
        return body

    @property
    def packed(self) -> bool:
        return bool(self._parts()[2])

    @property
    def opaque(self) -> bool:
        return self.body is None
