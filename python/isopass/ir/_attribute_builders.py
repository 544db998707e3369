"""Attribute builders: functions that make an attribute of a named kind from a plain Python value."""

from __future__ import annotations

import array
from collections.abc import Callable
from typing import Any, TypeVar

from .. import _registry
from . import _dense
from ._affine_maps import AffineMapAttr, IntegerSetAttr
from ._attributes import (
    ArrayAttr,
    BoolAttr,
    DictAttr,
    FlatSymbolRefAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
)  # fmt: skip
from ._context import Context
from ._types import RankedTensorType, Type

__all__ = ["AttrBuilder", "register_attribute_builder"]

Builder = Callable[..., Any]
F = TypeVar("F", bound=Builder)


def register_attribute_builder(kind: str, replace: bool = False, allow_existing: bool = False) -> Callable[[F], F]:
    """Registers the decorated `builder(value, context)`. With `allow_existing`, an earlier one stays."""

    def register(builder: F) -> F:
        AttrBuilder.insert(kind, builder, replace, allow_existing)
        return builder

    return register


class AttrBuilder:
    @staticmethod
    def contains(attribute_kind: str) -> bool:
        return attribute_kind in _registry.attribute_builders

    @staticmethod
    def get(attribute_kind: str) -> Builder:
        return _registry.attribute_builders[attribute_kind]

    @staticmethod
    def insert(attribute_kind: str, attr_builder: Builder, replace: bool = False, allow_existing: bool = False) -> None:
        _registry.add_attribute_builder(attribute_kind, attr_builder, replace, allow_existing)


def integer_builder(type: str) -> Builder:
    return lambda x, context: IntegerAttr.get(Type.parse(type, context), x)


def array_builder(element: Builder) -> Builder:
    return lambda x, context: ArrayAttr.get([element(item, context) for item in x], context)


def _elements_of(type: str, code: str) -> Builder:
    def build(x: Any, context: Context | None) -> Any:
        # A NumPy array keeps its shape.
        values, shape = (x.flat, x.shape) if hasattr(x, "flat") else (x, [len(x)])
        tensor = RankedTensorType.get(shape, Type.parse(type, context))
        return _dense.DenseElementsAttr.get(array.array(code, values), type=tensor)

    return build


def _symbol_ref(x: str | list[str], context: Context | None) -> Any:
    return SymbolRefAttr.get(x, context) if isinstance(x, list) else FlatSymbolRefAttr.get(x, context)


def _built_in() -> dict[str, Builder]:
    scalars: dict[str, Builder] = {
        f"{sign.upper()}{width}": integer_builder(f"{sign}{width}")
        for sign in ("i", "si", "ui")
        for width in (1, 8, 16, 32, 64)
    }
    scalars |= {
        "AffineMap": lambda x, context: x if isinstance(x, AffineMapAttr) else AffineMapAttr.get(x),
        "IntegerSet": lambda x, context: IntegerSetAttr.get(x),
        "Unit": lambda x, context: UnitAttr.get(context) if x else None,
        "Index": integer_builder("index"),
        "Array": ArrayAttr.get,
        "Bool": BoolAttr.get,
        "Dictionary": DictAttr.get,
        "F32": FloatAttr.get_f32,
        "F64": FloatAttr.get_f64,
        "FlatSymbolRef": FlatSymbolRefAttr.get,
        "MemRefType": TypeAttr.get,
        "Str": StringAttr.get,
        "SymbolName": StringAttr.get,
        "SymbolRef": _symbol_ref,
        "Type": TypeAttr.get,
    }
    listed = ("AffineMap", "Bool", "F32", "F64", "FlatSymbolRef", "I32", "I64", "Str", "SymbolRef", "Type")
    arrays = {f"{name}Array": array_builder(scalars[name]) for name in listed}
    arrays |= {"DictArray": array_builder(DictAttr.get), "I64SmallVectorArray": arrays["I64Array"]}
    arrays |= {"IndexListArray": array_builder(arrays["I64Array"])}
    for name in ("Bool", "I8", "I16", "I32", "I64", "F32", "F64"):
        arrays[f"Dense{name}Array"] = getattr(_dense, f"Dense{name}ArrayAttr").get
    for name, code in {"F64": "d", "I32": "i", "I64": "q", "Index": "q"}.items():
        arrays[f"{name}Elements"] = _elements_of(name.lower(), code)
    return {f"{name}Attr": builder for name, builder in (scalars | arrays).items()}


_registry.attribute_builders.update(_built_in())
