"""Makes a dialect's classes and builders from its op records, when its module is imported.

Constructors are compiled from text, so that they have real signatures and cost one call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ... import _cext, _core, _registry, ir
from .._ods_common import get_default_loc_context
from .._structured import build_named
from .enums import enum_classes
from .model import Group, OpModel, Property, models
from .spellings import exported


def define(namespace: str, module: dict[str, Any]) -> None:
    """Fills the globals of a dialect's generated module, and registers what it defines."""
    _cext.globals.register_traceback_file_exclusion(module["__file__"])
    base = {"__module__": module["__name__"]}
    dialect = _registry.register_dialect(type("_Dialect", (ir.Dialect,), {**base, "DIALECT_NAMESPACE": namespace}))
    public: dict[str, Any] = dict(enum_classes(namespace))
    module.update(_Dialect=dialect, _attributes=_attributes, _results=_results, _build_named=build_named)
    for op in models(namespace):
        exec(compile(_constructor(op) + _builder(op), module["__file__"], "exec"), module)
        members = {**base, "OPERATION_NAME": op.name, "__doc__": op.summary}
        view = type(op.class_name, (ir.OpView,), members | _view_members(op) | {"__init__": module.pop("__init__")})
        adaptor = type(f"{op.class_name}Adaptor", (ir.OpAdaptor,), members | _adaptor_members(op))
        _registry.register_op_adaptor(_registry.register_operation(dialect)(view))(adaptor)
        public |= {op.class_name: view, adaptor.__name__: adaptor, op.builder_name: module[op.builder_name]}
    module.update(public, __all__=exported(namespace, public))


def _constructor(op: OpModel) -> str:
    def listed(groups: Sequence[Group]) -> str:
        return "[" + ", ".join(group.parameter for group in groups) + "]"

    given = ", ".join(f"({each.name!r}, {each.builder!r}, {each.parameter})" for each in op.properties)
    attributes = f"_attributes(loc, {given})" if given else "None"
    if given and not any(each.is_required for each in op.properties):
        attributes += " if " + " or ".join(f"{each.parameter} is not None" for each in op.properties) + " else None"
    successors = ", ".join("*" * (each.arity == "variadic") + each.parameter for each in op.successors)
    regions = " + ".join(f"num_{each.name}" if each.arity == "variadic" else "1" for each in op.regions)
    results = "results" if op.infers_results else listed(op.results)
    return (
        f"def __init__(self, {op.signature()}):\n"
        f"    self._create({op.name!r}, {results}, {listed(op.operands)}, {attributes},"
        f" {f'[{successors}]' if successors else None}, {regions or 0}, loc, ip)\n"
    )


def _builder(op: OpModel) -> str:
    ordered = sorted(op.parameters, key=lambda each: each.is_keyword)
    arguments = (f"{each.name}=" * each.is_keyword + each.builder_name for each in ordered)
    made = f"{op.class_name}({', '.join(arguments)})"
    if op.has_implicit_payload:
        options = (f"{each.name}={each.builder_name}" for each in op.options)
        made = f"_build_named({op.class_name}, ins, outs, {', '.join(options)})"
    result = {"op": made, "result": f"{made}.result", "results": f"{made}.results", "any": f"_results({made})"}
    return (
        f"def {op.builder_name}({op.signature(of_builder=True)}):\n"
        f"    {op.summary!r}\n"
        f"    return {result[op.builder_gives]}\n"
    )


def _results(op: ir.OpView) -> Any:
    results = op.results
    return op if not results else results if len(results) > 1 else results[0]


def _attributes(loc: ir.Location | None, *given: tuple[str, str | None, Any]) -> dict[str, Any]:
    attributes = {}
    for name, kind, value in given:
        if value is not None and not isinstance(value, ir.Attribute) and kind in _registry.attribute_builders:
            value = _registry.attribute_builders[kind](value, context=get_default_loc_context(loc))
        if value is not None:
            attributes[name] = value
    return attributes


def _view_members(op: OpModel) -> dict[str, Any]:
    is_open = any(region.arity == "variadic" for region in op.regions)
    members: dict[str, Any] = {"_ODS_REGIONS": (len(op.regions) - is_open, not is_open)}
    if op.has_segments:
        members["_ODS_OPERAND_SEGMENTS"] = [{"one": 1, "optional": 0, "variadic": -1}[it.arity] for it in op.operands]
    for name, (kind, number, group) in op.accessors().items():
        is_fixed = all(each.arity == "one" for each in getattr(op, kind)[: number + 1])
        members[name] = property(
            _item_reader(kind, number) if is_fixed else partial(_read_group, kind, number, group.arity)
        )
    for each in op.properties:
        members[each.parameter] = property(partial(_read, each), partial(_write, each), partial(_remove, each))
    return members


def _adaptor_members(op: OpModel) -> dict[str, Any]:
    members = {each.parameter: property(partial(_read, each)) for each in op.properties}
    for number, group in enumerate(op.operands):
        members[group.parameter] = property(partial(_read_adapted, op, number))
    return members


def _item_reader(kind: str, number: int) -> Callable[[ir.OpView], Any]:
    items = getattr(_core.Op, kind).__get__
    return lambda op: items(op)[number]


def _read_group(kind: str, number: int, arity: str, op: ir.OpView) -> Any:
    items = getattr(_core.Op, kind).__get__(op)
    if kind == "regions":
        return items[number:] if arity == "variadic" else items[number]
    start, end = op._group(number, kind == "results")
    return _pick(items[start:end], arity)


def _read_adapted(op: OpModel, number: int, adaptor: ir.OpAdaptor) -> Any:
    if op.has_segments:
        sizes = list(adaptor.attributes["operandSegmentSizes"])
    else:
        varying = sum(group.arity != "one" for group in op.operands)
        size = (len(adaptor.operands) - len(op.operands) + varying) // max(varying, 1)
        sizes = [1 if group.arity == "one" else size for group in op.operands]
    return _pick(adaptor.operands[sum(sizes[:number]) : sum(sizes[: number + 1])], op.operands[number].arity)


def _pick(items: Any, arity: str) -> Any:
    return items if arity == "variadic" else None if arity == "optional" and not items else items[0]


def _read(prop: Property, op: ir.OpView | ir.OpAdaptor) -> Any:
    if prop.builder == "UnitAttr":
        return prop.name in op.attributes
    return op.attributes.get(prop.name) if prop.is_optional else op.attributes[prop.name]


def _write(prop: Property, op: ir.OpView, value: Any) -> None:
    if prop.builder == "UnitAttr":
        value = ir.UnitAttr.get(op.context) if value else None
    if value is not None:
        op.attributes[prop.name] = value
    elif not prop.is_optional:
        raise ValueError(f"the op cannot do without '{prop.name}'")
    elif prop.name in op.attributes:
        _remove(prop, op)


def _remove(prop: Property, op: ir.OpView) -> None:
    del op.attributes[prop.name]
