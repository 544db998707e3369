"""The `affine` dialect. The constructors here also make the blocks of their ops, without terminators."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from .. import ir
from .._registry import register_operation
from ._generated import affine as _generated
from ._generated.affine import *
from ._generated.affine import _Dialect as _Dialect
from ._ods_common import ValueLike, get_default_loc_context, get_op_result_or_value, get_op_results_or_values

Bound: TypeAlias = int | ValueLike | ir.AffineMap
Values: TypeAlias = ir._OperationBase | Iterable[ValueLike]


@register_operation(_Dialect, replace=True)
class AffineForOp(_generated.AffineForOp):
    """A bound is a number, a value, or a map that has its operands beside it."""

    def __init__(
        self,
        lower_bound: Bound,
        upper_bound: Bound,
        step: int | ir.Attribute | None = None,
        iter_args: Values | None = None,
        *,
        lower_bound_operands: Values | None = None,
        upper_bound_operands: Values | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        context, carried = get_default_loc_context(loc), get_op_results_or_values(iter_args or ())
        lower_map, lower_operands = _as_map(lower_bound, lower_bound_operands, context)
        upper_map, upper_operands = _as_map(upper_bound, upper_bound_operands, context)
        types, stride = [value.type for value in carried], 1 if step is None else step
        super().__init__(types, lower_operands, upper_operands, carried, lower_map, upper_map, stride, loc=loc, ip=ip)
        self.region.blocks.append(ir.IndexType.get(context), *types, arg_locs=[self.location] * (1 + len(types)))

    @property
    def body(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def induction_variable(self) -> ir.BlockArgument[Any]:
        return self.body.arguments[0]

    @property
    def inner_iter_args(self) -> ir.BlockArgumentList:
        return self.body.arguments[1:]


def _as_map(bound: Bound, operands: Values | None, context: ir.Context | None) -> tuple[ir.AffineMap, list[Any]]:
    values = list(get_op_results_or_values(operands or ()))
    if isinstance(bound, ir.AffineMap):
        if len(values) != bound.n_inputs:
            raise ValueError(f"the bound {bound} needs {bound.n_inputs} operands, not {len(values)}")
        return bound, values
    if values:
        raise ValueError("only a bound that is a map takes operands")
    if isinstance(bound, int):
        return ir.AffineMap.get_constant(bound, context), []
    if not isinstance(bound, ir.Value | ir._OperationBase):
        raise ValueError("a bound is an integer, a value or an affine map")
    return ir.AffineMap.get_identity(1, context), [get_op_result_or_value(bound)]


def for_(
    start: Bound,
    stop: Bound,
    step: int | None = None,
    iter_args: Sequence[ValueLike] | None = None,
    *,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> Iterator[Any]:
    """For a `for` statement whose body is built into the loop's.

    It gives the induction variable. With `iter_args`, it gives that and the carried values.
    """
    loop = AffineForOp(start, stop, step, iter_args, loc=loc, ip=ip)
    counter, *carried = loop.body.arguments
    with ir.InsertionPoint(loop.body):
        if len(carried) == 1:
            yield counter, carried[0]
        else:
            yield (counter, tuple(carried)) if carried else counter


@register_operation(_Dialect, replace=True)
class AffineIfOp(_generated.AffineIfOp):
    def __init__(
        self,
        cond: ir.IntegerSet,
        results_: Sequence[ir.Type] | None = None,
        *,
        cond_operands: Values | None = None,
        has_else: bool = False,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        operands = get_op_results_or_values(cond_operands or ())
        if len(operands) != cond.n_inputs:
            raise ValueError(f"the condition {cond} needs {cond.n_inputs} operands, not {len(operands)}")
        super().__init__(results_ or (), operands, cond, loc=loc, ip=ip)
        for region in self.regions[: 2 if has_else else 1]:
            region.blocks.append()

    @property
    def then_block(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def else_block(self) -> ir.Block | None:
        return next(iter(self.regions[1]), None)
