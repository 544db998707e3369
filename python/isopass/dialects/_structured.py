"""What the builders of linalg's structured ops share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .. import ir
from ._ods_common import ValueLike, get_op_results_or_values


def element_types(values: Iterable[ir.Value[Any]]) -> list[ir.Type]:
    """What a payload sees of each operand. A vector counts as one element."""
    return [
        it.type.element_type if isinstance(it.type, ir.RankedTensorType | ir.MemRefType) else it.type for it in values
    ]


def result_types(inits: Iterable[ir.Value[Any]]) -> list[ir.Type]:
    """An op has a result for each init that is a tensor."""
    return [init.type for init in inits if isinstance(init.type, ir.RankedTensorType)]


def build_named(
    cls: type[Any], ins: Iterable[ValueLike], outs: Iterable[ValueLike] | ir._OperationBase, **options: Any
) -> ir.OpView:
    """Makes a named op with its payload. If the operands allow none, it raises `ValueError` and leaves no op."""
    inits = get_op_results_or_values(outs)
    op: ir.OpView = cls(result_types(inits), get_op_results_or_values(ins), inits, **options)
    try:
        op._add_payload()
    except ValueError:
        op.erase()
        raise
    return op
