"""The `vector` dialect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .. import ir
from .._registry import register_operation
from ._generated import vector as _generated
from ._generated.vector import *
from ._generated.vector import _Dialect as _Dialect
from ._ods_common import ValueLike, get_op_result_or_value


@register_operation(_Dialect, replace=True)
class ExtractOp(_generated.ExtractOp):
    def __init__(
        self,
        source: ValueLike,
        dynamic_position: Iterable[ValueLike],
        static_position: Sequence[int] | ir.DenseI64ArrayAttr,
        *,
        results: Sequence[ir.Type] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        whole, indexed = ir.VectorType(get_op_result_or_value(source).type), len(static_position)
        if results:
            (part,) = results
        elif shape := whole.shape[indexed:]:
            part = ir.VectorType.get(shape, whole.element_type, scalable=whole.scalable_dims[indexed:], loc=loc)
        else:
            part = whole.element_type
        super().__init__(part, source, dynamic_position, static_position, loc=loc, ip=ip)


def extract(
    source: ValueLike,
    dynamic_position: Iterable[ValueLike],
    static_position: Sequence[int] | ir.DenseI64ArrayAttr,
    *,
    results: Sequence[ir.Type] | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult[Any]:
    return ExtractOp(source, dynamic_position, static_position, results=results, loc=loc, ip=ip).result
