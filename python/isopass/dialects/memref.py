"""The `memref` dialect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from .. import ir
from .._registry import register_operation
from . import arith
from ._generated import memref as _generated
from ._generated.memref import *
from ._generated.memref import _Dialect as _Dialect
from ._ods_common import MixedValues, ValueLike, get_op_result_or_value, split_mixed


@register_operation(_Dialect, replace=True)
class ExtractStridedMetadataOp(_generated.ExtractStridedMetadataOp):
    def __init__(
        self,
        source: ValueLike,
        *,
        results: Sequence[ir.Type] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        if results is None:
            given = ir.MemRefType(get_op_result_or_value(source).type)
            base = ir.MemRefType.get([], given.element_type, memory_space=given.memory_space)
            results = [base, *[ir.IndexType.get(given.context)] * (1 + 2 * given.rank)]
        self._create(self.OPERATION_NAME, results, [source], None, None, 0, loc, ip)


def extract_strided_metadata(
    source: ValueLike,
    *,
    results: Sequence[ir.Type] | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResultList:
    return ExtractStridedMetadataOp(source, results=results, loc=loc, ip=ip).results


def subview(
    source: ir.Value[Any],
    offsets: MixedValues | None,
    sizes: MixedValues | None,
    strides: MixedValues | None,
    *,
    result_type: ir.MemRefType | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult[Any]:
    """Takes numbers and values in any mix. The type is inferred if the sizes and strides are constants."""
    lists = [offsets, sizes, strides]
    if result_type is None:
        lists = [[_folded(item) for item in items or ()] for items in lists]
    values: Any
    values, numbers = zip(*map(split_mixed, lists), strict=True)
    result_type = result_type or _subview_type(source.type, *numbers)
    parts: list[Any] = [result_type, source, *values, *numbers]
    return _generated.subview(*parts, loc=loc, ip=ip)


def _folded(item: Any) -> Any:
    owner = item.owner if isinstance(item, ir.Value) else None
    return owner.literal_value if isinstance(owner, arith.ConstantOp) else item


def _subview_type(source: ir.MemRefType, offsets: list[int], sizes: list[int], steps: list[int]) -> ir.MemRefType:
    dynamic, (outer, base) = ir.ShapedType.get_dynamic_size(), source.get_strides_and_offset()
    if dynamic in (*sizes, *steps, *outer):
        raise ValueError("a subview whose sizes or strides are not all constant needs result_type=")
    offset = dynamic if dynamic in (base, *offsets) else base + sum(map(math.prod, zip(offsets, outer, strict=True)))
    strides = list(map(math.prod, zip(steps, outer, strict=True)))
    is_dense = offset == 0 and all(stride == math.prod(sizes[at + 1 :]) for at, stride in enumerate(strides))
    layout = None if is_dense else ir.StridedLayoutAttr.get(offset, strides, source.context)
    return ir.MemRefType.get(sizes, source.element_type, layout, source.memory_space)
