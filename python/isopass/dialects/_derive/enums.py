"""The enumerations of the op records, as Python enums with attribute builders."""

from __future__ import annotations

import enum
import functools
from typing import Any

from ... import _core, ir
from ...ir._attribute_builders import array_builder, integer_builder
from . import enum_names
from .enum_names import Spelling
from .model import catalogue


def enum_classes(namespace: str) -> dict[str, type[enum.Enum]]:
    """Those that a dialect's module offers. Other dialects' ops need the attribute builders of arith's too."""
    _define("arith")
    return _define(namespace)


@functools.cache
def _define(namespace: str) -> dict[str, type[enum.Enum]]:
    spellings, classes = enum_names.ENUMS.get(namespace, {}), {}
    for key, (record, type) in _records(namespace).items():
        spelling = spellings[key]
        classes[spelling.class_name] = _enum_class(namespace, spelling, record)
        builder = integer_builder(type) if type else functools.partial(_build_attribute, record)
        ir.AttrBuilder.insert(spelling.builder_kind, builder, allow_existing=True)
        if kind := enum_names.ARRAYS.get(spelling.builder_kind):
            ir.AttrBuilder.insert(kind, array_builder(builder), allow_existing=True)
    for kind in enum_names.PLAIN_FLAGS:
        ir.AttrBuilder.insert(kind, integer_builder("i32"), allow_existing=True)
    return classes


def _records(namespace: str) -> dict[str, tuple[dict[str, Any], str | None]]:
    """Each enumeration of a module, and the type of the integer if it is stored as one."""
    wanted = enum_names.ENUMS.get(namespace, {})
    if not wanted:
        return {}
    # `AtomicRMWKind` is in arith's module, though only an op of memref has it.
    dialects = (namespace, "memref") if namespace == "arith" else (namespace,)
    props = (prop for it in dialects for op in _core.op_records(catalogue(), it) for prop in op["properties"])
    keywords = {enum_names.key(prop["keyword"][0]): prop["keyword"] for prop in props if prop["keyword"]}
    return {key: keywords.get(key) or (_core.enum_record(catalogue(), key) or {}, None) for key in wanted}


def _enum_class(namespace: str, spelling: Spelling, record: dict[str, Any]) -> type[enum.Enum]:
    keywords, values = zip(*record["cases"], strict=True)
    is_upper = spelling.members == enum_names.UPPER
    names = [keyword.upper() for keyword in keywords] if is_upper else spelling.members.split() or keywords
    base: Any = enum.IntFlag if record["separator"] else enum.IntEnum
    cls = base(spelling.class_name, dict(zip(names, values, strict=True)), module=f"isopass.dialects.{namespace}")
    cls.__str__ = lambda self: _spell(record, self.value)
    return cls  # type: ignore[no-any-return]


def _spell(record: dict[str, Any], value: int) -> str:
    exact = [case for case, number in record["cases"] if number == value]
    single = [case for case, number in record["cases"] if number & value and number.bit_count() == 1]
    return str(record["separator"].join(single or exact) if record["separator"] else exact[0])


def _build_attribute(record: dict[str, Any], x: object, context: ir.Context | None) -> ir.Attribute:
    """Takes a member, its text, or the attribute itself."""
    if isinstance(x, ir.Attribute):
        return x
    name, case = record["name"], f'"{x!s}"' if "-" in str(x) else str(x)
    # This one has no brackets of its own.
    text = f"#index<cmp_predicate {case}>" if name == "index.cmp_predicate" else f"#{name}<{case}>"
    return ir.Attribute.parse(text, context)
