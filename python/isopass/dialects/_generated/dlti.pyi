# Written by `python -m isopass.dialects._derive`.
import enum as _enum
from collections.abc import Iterable as _Iterable
from typing import Any as _Any, Literal as _Literal, TypeAlias as _TypeAlias
from ... import ir as _ir
_Value: _TypeAlias = _ir.Value[_Any] | _ir._OperationBase
class _Dialect(_ir.Dialect): ...
__all__ = []
