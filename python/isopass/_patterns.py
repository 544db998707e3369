"""What a pattern is, and what it edits with."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from . import ir

OpKind = str | type[ir.OpView]


class PatternRewriter:
    """What a pattern edits with. Edits that it makes directly on the ops count as well."""

    def __init__(self, op: ir.OpView) -> None:
        self._op = op

    @property
    def ip(self) -> ir.InsertionPoint:
        """The place before the op that is matched."""
        return ir.InsertionPoint(self._op)

    def replace_op(self, op: ir._OperationBase, values: ir._OperationBase | Sequence[ir.Value[Any]]) -> None:
        """Gives the uses of the op's results to values, or to another op's results, and erases it."""
        op._replace(list(values.results if isinstance(values, ir._OperationBase) else values))

    def erase_op(self, op: ir._OperationBase) -> None:
        op.erase()


@dataclasses.dataclass(frozen=True)
class Pattern:
    name: str
    root: str
    benefit: int
    function: Callable[[Any, PatternRewriter], object]
    takes_operands: ClassVar[bool] = False

    def invoke(self, op: ir.OpView) -> None:
        with default_location(op):
            self.function(op, PatternRewriter(op))


def default_location(op: ir.OpView) -> contextlib.AbstractContextManager[object]:
    """Gives new ops the location of `op`, unless the caller has set one."""
    return op.location if ir.Location.current is None else contextlib.nullcontext()


def op_name(kind: OpKind) -> str:
    name = kind if isinstance(kind, str) else getattr(kind, "OPERATION_NAME", None)
    if name is None:
        raise TypeError(f"expected an op's name or class, not {kind!r}")
    return name
