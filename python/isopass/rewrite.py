"""Rewrite patterns and conversions that are written in Python."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

from . import _conversion, _core, ir
from ._conversion import (
    ConversionConfig,
    ConversionPatternRewriter,
    ConversionTarget,
    DialectConversionFoldingMode,
    TypeConverter,
)
from ._patterns import OpKind, Pattern, PatternRewriter, op_name
from .ir._base import Enum
from .ir._context import resolve

__all__ = [
    "ConversionConfig", "ConversionPatternRewriter", "ConversionTarget", "DialectConversionFoldingMode",
    "FrozenRewritePatternSet", "GreedyRewriteConfig", "GreedySimplifyRegionLevel", "PatternRewriter",
    "RewritePatternSet", "TypeConverter", "apply_full_conversion", "apply_partial_conversion",
    "apply_patterns_and_fold_greedily", "walk_and_apply_patterns",
]  # fmt: skip


def apply_patterns_and_fold_greedily(
    op: ir.Module | ir._OperationBase, set: FrozenRewritePatternSet, config: GreedyRewriteConfig | None = None
) -> None:
    """Folds, rewrites and erases the ops under `op` until nothing changes. Reaching a limit is an error."""
    if not _core.apply_patterns(op.operation, set._plain_patterns(), config or GreedyRewriteConfig()):
        raise RuntimeError("the patterns did not converge")


def walk_and_apply_patterns(op: ir._OperationBase, set: FrozenRewritePatternSet) -> None:
    """Tries the patterns once on each op under `op`, and folds nothing."""
    _core.apply_patterns(op, set._plain_patterns(), None)


def apply_partial_conversion(
    op: ir.Module | ir._OperationBase,
    target: ConversionTarget,
    set: FrozenRewritePatternSet,
    config: ConversionConfig | None = None,
) -> None:
    """Converts the ops under `op` until none is illegal. Those that the target does not mention may stay."""
    _conversion.apply(op.operation, target, set._patterns, config or ConversionConfig(), is_full=False)


def apply_full_conversion(
    op: ir.Module | ir._OperationBase,
    target: ConversionTarget,
    set: FrozenRewritePatternSet,
    config: ConversionConfig | None = None,
) -> None:
    """Converts the ops under `op` until the target calls each one legal."""
    _conversion.apply(op.operation, target, set._patterns, config or ConversionConfig(), is_full=True)


class RewritePatternSet:
    def __init__(self, context: ir.Context | None = None) -> None:
        self._context = resolve(context)
        self._patterns: list[_conversion.AnyPattern] = []

    def add(self, root: OpKind, fn: Callable[[Any, PatternRewriter], object], benefit: int = 1) -> None:
        """Has `fn(op, rewriter)` tried on the ops of a name or a class. It has applied if it changed the IR."""
        name = op_name(root)
        self._patterns.append(Pattern(getattr(fn, "__name__", name), name, benefit, fn))

    def add_conversion(
        self, root: OpKind, fn: _conversion.Convert, type_converter: TypeConverter, benefit: int = 1
    ) -> None:
        """Like `add`, for `fn(op, adaptor, type_converter, rewriter)`. The adaptor has the converted operands."""
        name = op_name(root)
        pattern = _conversion.ConversionPattern(getattr(fn, "__name__", name), name, benefit, fn, type_converter)
        self._patterns.append(pattern)

    def add_type_conversion(self, roots: Iterable[OpKind], type_converter: TypeConverter) -> None:
        """Has these ops kept, with converted types. It suits functions, calls, returns, branches and loops."""
        for name in map(op_name, roots):
            if "FUNCTION" in self._context._traits(name):
                self.add_conversion(name, _conversion.convert_signature, type_converter)
            else:
                self._patterns.append(_conversion.Retyping(name, type_converter))

    def freeze(self) -> FrozenRewritePatternSet:
        return FrozenRewritePatternSet(self._patterns)


class FrozenRewritePatternSet:
    def __init__(self, patterns: Iterable[_conversion.AnyPattern]) -> None:
        self._patterns = list(patterns)

    def _plain_patterns(self) -> list[_conversion.AnyPattern]:
        if not all(isinstance(pattern, Pattern) for pattern in self._patterns):
            raise ValueError("conversion patterns need apply_partial_conversion or apply_full_conversion")
        return self._patterns


class GreedySimplifyRegionLevel(Enum):
    DISABLED = 0
    NORMAL = 1
    AGGRESSIVE = 2


@dataclasses.dataclass(slots=True)
class GreedyRewriteConfig:
    """How far the greedy driver goes. A limit of -1 is none."""

    max_iterations: int = 10
    max_num_rewrites: int = -1
    use_top_down_traversal: bool = False
    enable_folding: bool = True
    enable_constant_cse: bool = True
    region_simplification_level: GreedySimplifyRegionLevel = GreedySimplifyRegionLevel.AGGRESSIVE

    @property
    def _region_level(self) -> int:
        return self.region_simplification_level.value
