"""The `tensor` dialect."""

from __future__ import annotations

from typing import Any

from .. import ir
from .._registry import register_operation
from ..extras.meta import region_op
from ._generated import tensor as _generated
from ._generated.tensor import *
from ._generated.tensor import _Dialect as _Dialect
from ._ods_common import MixedValues, split_mixed


@register_operation(_Dialect, replace=True)
class EmptyOp(_generated.EmptyOp):
    """Takes numbers and values in any mix for `sizes`."""

    def __init__(
        self,
        sizes: MixedValues,
        element_type: ir.Type,
        *,
        encoding: ir.Attribute | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        values, shape = split_mixed(sizes)
        super().__init__(ir.RankedTensorType.get(shape, element_type, encoding, loc), values, loc=loc, ip=ip)


def empty(
    sizes: MixedValues,
    element_type: ir.Type,
    *,
    encoding: ir.Attribute | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult[Any]:
    return EmptyOp(sizes, element_type, encoding=encoding, loc=loc, ip=ip).result


generate = region_op(_generated.GenerateOp, terminator=lambda values: _generated.YieldOp(values[0]))
