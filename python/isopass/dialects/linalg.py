"""The `linalg` dialect. The builder of a named op takes `*ins` and `outs=`, and makes the payload."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .. import ir
from ..extras.meta import region_op
from ._generated import linalg as _generated
from ._generated.linalg import *
from ._generated.linalg import _Dialect as _Dialect
from ._ods_common import MixedValues, ValueLike, get_op_results_or_values, split_mixed
from ._structured import element_types, result_types


def fill_builtin_region(op: ir._OperationBase) -> None:
    """Gives a named op that was made through its class its payload."""
    if op.operation.name not in ("linalg.broadcast", "linalg.transpose"):
        return op._add_payload()
    if op.regions[0].blocks:
        raise ValueError(f"'{op.operation.name}' has a payload already")
    block = op.regions[0].blocks.append(*element_types(op.operands), arg_locs=[op.location] * 2)
    _generated.YieldOp([block.arguments[0]], loc=op.location, ip=ir.InsertionPoint(block))
    return None


class GenericOp_(_generated.GenericOp):
    """A `GenericOp` with its results, and with a block that takes an element of each operand."""

    def __init__(
        self,
        inputs: Iterable[ValueLike],
        outputs: Iterable[ValueLike],
        indexing_maps: Any,
        iterator_types: Any,
        *,
        doc: Any = None,
        library_call: Any = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        inits = get_op_results_or_values(outputs)
        parts = (result_types(inits), inputs, inits, indexing_maps, iterator_types)
        super().__init__(*parts, doc=doc, library_call=library_call, loc=loc, ip=ip)
        self.regions[0].blocks.append(*element_types(self.operands), arg_locs=[self.location] * len(self.operands))


generic = region_op(GenericOp_, terminator=_generated.YieldOp)
map = region_op(_generated.MapOp, terminator=_generated.YieldOp)
reduce = region_op(_generated.ReduceOp, terminator=_generated.YieldOp)


def transpose(
    input: ValueLike,
    *,
    outs: Sequence[ValueLike],
    permutation: Sequence[int] | ir.Attribute,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> _generated.TransposeOp:
    init = _only_init(outs)
    op = _generated.TransposeOp(result_types([init]), input, init, permutation, loc=loc, ip=ip)
    fill_builtin_region(op)
    return op


def broadcast(
    input: ValueLike,
    *,
    outs: Sequence[ValueLike],
    dimensions: Sequence[int] | ir.Attribute,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> _generated.BroadcastOp:
    init = _only_init(outs)
    op = _generated.BroadcastOp(result_types([init]), input, init, dimensions, loc=loc, ip=ip)
    fill_builtin_region(op)
    return op


def _only_init(outs: Sequence[ValueLike]) -> Any:
    inits = get_op_results_or_values(outs)
    if len(inits) != 1:
        raise ValueError(f"outs must hold one value, not {len(inits)}")
    return inits[0]


def pack(
    source: ValueLike,
    dest: ValueLike,
    inner_dims_pos: Sequence[int] | ir.Attribute,
    inner_tiles: MixedValues,
    *,
    padding_value: ValueLike | None = None,
    outer_dims_perm: Sequence[int] | ir.Attribute | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult[Any]:
    """Takes numbers and values in any mix for `inner_tiles`."""
    parts = (source, dest, inner_dims_pos, *split_mixed(inner_tiles))
    return _generated.pack(*parts, padding_value=padding_value, outer_dims_perm=outer_dims_perm, loc=loc, ip=ip)


def unpack(
    source: ValueLike,
    dest: ValueLike,
    inner_dims_pos: Sequence[int] | ir.Attribute,
    inner_tiles: MixedValues,
    *,
    outer_dims_perm: Sequence[int] | ir.Attribute | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult[Any]:
    """Takes numbers and values in any mix for `inner_tiles`."""
    parts = (source, dest, inner_dims_pos, *split_mixed(inner_tiles))
    return _generated.unpack(*parts, outer_dims_perm=outer_dims_perm, loc=loc, ip=ip)
