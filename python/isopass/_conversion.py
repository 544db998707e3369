"""The parts of a conversion: which ops may remain, what types become, and patterns that see converted values."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from . import _core, ir
from ._patterns import OpKind, Pattern, PatternRewriter, default_location, op_name
from .ir._base import Enum

CAST = "builtin.unrealized_conversion_cast"

Values = list[ir.Value[Any]]
Rule = bool | Callable[[Any], object]


class ConversionTarget:
    """Says which ops may remain. What is said of an op counts before what is said of its dialect."""

    def __init__(self, context: ir.Context | None = None) -> None:
        self._ops: dict[str, Rule] = {}
        self._dialects: dict[str, Rule] = {}

    def add_legal_op(self, *ops: OpKind) -> None:
        self._ops.update(dict.fromkeys(map(op_name, ops), True))

    def add_illegal_op(self, *ops: OpKind) -> None:
        self._ops.update(dict.fromkeys(map(op_name, ops), False))

    def add_dynamically_legal_op(self, op: OpKind, is_legal: Callable[[Any], object]) -> None:
        """Such an op must be converted unless `is_legal(op)`, which may only read the IR."""
        self._ops[op_name(op)] = is_legal

    def add_legal_dialect(self, *dialects: str | type) -> None:
        self._dialects.update(dict.fromkeys(map(_namespace, dialects), True))

    def add_illegal_dialect(self, *dialects: str | type) -> None:
        self._dialects.update(dict.fromkeys(map(_namespace, dialects), False))

    def add_dynamically_legal_dialect(self, dialect: str | type, is_legal: Callable[[Any], object]) -> None:
        self._dialects[_namespace(dialect)] = is_legal


def _namespace(dialect: str | type) -> str:
    name = dialect if isinstance(dialect, str) else getattr(dialect, "DIALECT_NAMESPACE", None)
    if name is None:
        raise TypeError(f"expected a dialect's name or class, not {dialect!r}")
    return name


class TypeConverter:
    """Turns each type into any number of others. A type that no function converts stays as it is."""

    def __init__(self) -> None:
        self._conversions: list[Callable[[Any], ir.Type | Sequence[ir.Type] | None]] = []
        self._materializations: list[Callable[[list[ir.Type], Values], Sequence[ir.Value[Any]] | None]] = []

    def add_conversion(self, convert: Callable[[Any], ir.Type | Sequence[ir.Type] | None]) -> None:
        """`convert(type)` gives a type, a list of types, or `None` to leave it to the functions added before."""
        self._conversions.append(convert)

    def add_materialization(self, build: Callable[[list[ir.Type], Values], Sequence[ir.Value[Any]] | None]) -> None:
        """`build(types, inputs)` gives values in place of a cast that is left at the end, or `None` to keep it."""
        self._materializations.append(build)

    def convert_type(self, type: ir.Type) -> ir.Type | None:
        """What a type becomes, if that is one type."""
        converted = self.convert_types([type])
        return converted[0] if len(converted) == 1 else None

    def convert_types(self, types: Iterable[ir.Type]) -> list[ir.Type]:
        """What several types become, one after another."""
        return [new for old in types for new in self._convert(old)]

    def is_legal(self, op: ir._OperationBase) -> bool:
        """Whether no type changes among an op's operands, results, block arguments and function type."""
        op = op.operation
        types = [*op.operands.types, *op.results.types]
        types += [type for region in op.regions for block in region for type in block.arguments.types]
        if signature := _signature(op):
            types += [*signature.inputs, *signature.results]
        return all(self._convert(type) == [type] for type in types)

    def _convert(self, type: ir.Type) -> list[ir.Type]:
        for convert in reversed(self._conversions):
            converted = convert(type.maybe_downcast())
            if converted is not None:
                return [converted] if isinstance(converted, ir.Type) else list(converted)
        return [type]

    def _materialize(self, cast: ir.OpView) -> None:
        for build in reversed(self._materializations):
            with ir.InsertionPoint(cast), default_location(cast):
                values = build(cast.results.types, list(cast.operands))
            if values is not None:
                return cast._replace(list(values))


class Adaptor:
    """An op with converted operands. It has the names of the op's class, as in `adaptor.lhs`.

    An operand that has become several values, or none, is a list.
    """

    def __init__(self, op: ir.OpView, converted: list[Values]) -> None:
        self._op = op
        self._converted = dict(zip(op.operation.operands, converted, strict=True))
        self.operands = [value for values in converted for value in values]

    def __getattr__(self, name: str) -> Any:
        part = getattr(self._op, name)
        if isinstance(part, ir.OpOperandList):
            return [value for old in part for value in self._converted[old]]
        if isinstance(part, ir.Value) and part in self._converted:
            values = self._converted[part]
            return values[0] if len(values) == 1 else values
        return part


class ConversionPatternRewriter(PatternRewriter):
    """What a conversion pattern edits with."""

    def __init__(self, op: ir.OpView) -> None:
        super().__init__(op)
        self._replacements: list[tuple[ir._OperationBase, Values]] = []

    def replace_op(self, op: ir._OperationBase, values: ir._OperationBase | Sequence[ir.Value[Any]]) -> None:
        """Replaces an op with values that may have the converted types. If so, it goes when the pattern returns."""
        new: Values = list(values.results if isinstance(values, ir._OperationBase) else values)
        if [value.type for value in new] == op.results.types:
            op._replace(new)
        else:
            self._replacements.append((op, new))

    def convert_region_types(self, region: ir.Region, type_converter: TypeConverter) -> None:
        """Gives each block arguments of the converted types. The branches to them need patterns of their own."""
        for block in region:
            old_arguments = list(block.arguments)
            if all(type_converter._convert(old.type) == [old.type] for old in old_arguments):
                continue
            start = ir.InsertionPoint.at_block_begin(block)
            for old in old_arguments:
                new: Values = [block.add_argument(type, old.location) for type in type_converter._convert(old.type)]
                if [value.type for value in new] == [old.type]:
                    old.replace_all_uses_with(new[0])
                elif any(True for _ in old.uses):
                    cast = ir.Operation.create(CAST, [old.type], new, loc=old.location, ip=start)
                    old.replace_all_uses_with(cast.results[0])
            for number in reversed(range(len(old_arguments))):
                block.erase_argument(number)


def convert_signature(op: ir.OpView, _: Adaptor, types: TypeConverter, rewriter: ConversionPatternRewriter) -> None:
    """The pattern that converts the type of a function and the arguments of its blocks."""
    signature = _signature(op)
    if signature is None:
        return
    inputs, results = types.convert_types(signature.inputs), types.convert_types(signature.results)
    converted = ir.FunctionType.get(inputs, results)
    if converted != signature:
        op.attributes["function_type"] = ir.TypeAttr.get(converted)
        for name, old_types in (("arg_attrs", signature.inputs), ("res_attrs", signature.results)):
            if name in op.attributes:
                # Each new value gets the attributes of the one that it comes from.
                pairs = zip(op.attributes[name], old_types, strict=True)
                op.attributes[name] = ir.ArrayAttr.get([attrs for attrs, old in pairs for _ in types._convert(old)])
    for region in op.regions:
        rewriter.convert_region_types(region, types)


def _signature(op: ir._OperationBase) -> ir.FunctionType | None:
    declared = op.attributes.get("function_type")
    type = declared.value.maybe_downcast() if isinstance(declared, ir.TypeAttr) else None
    return type if isinstance(type, ir.FunctionType) else None


Convert = Callable[[Any, Any, TypeConverter, ConversionPatternRewriter], object]


@dataclasses.dataclass(frozen=True)
class ConversionPattern:
    name: str
    root: str
    benefit: int
    function: Convert
    types: TypeConverter
    takes_operands: ClassVar[bool] = True

    def invoke(self, op: ir.OpView, operands: list[Values]) -> list[tuple[ir._OperationBase, Values]]:
        rewriter = ConversionPatternRewriter(op)
        with default_location(op):
            self.function(op, Adaptor(op, operands), self.types, rewriter)
        return rewriter._replacements


@dataclasses.dataclass(frozen=True)
class Retyping:
    """The native pattern that keeps an op and converts its types."""

    root: str
    types: TypeConverter
    name: ClassVar[str] = "Retype"
    benefit: ClassVar[int] = 1
    takes_operands: ClassVar[bool] = False
    invoke: ClassVar[None] = None


AnyPattern = Pattern | ConversionPattern | Retyping


class DialectConversionFoldingMode(Enum):
    NEVER = 0
    BEFORE_PATTERNS = 1


@dataclasses.dataclass(slots=True)
class ConversionConfig:
    """Whether an op is folded before its patterns are tried, and whether the materializations run."""

    folding_mode: DialectConversionFoldingMode = DialectConversionFoldingMode.BEFORE_PATTERNS
    build_materializations: bool = True


class Plan(NamedTuple):
    """What the native side needs to know of a conversion."""

    is_full: bool
    folds: bool
    ops: list[tuple[str, Rule]]
    dialects: list[tuple[str, Rule]]
    convert: Callable[[ir.Type], list[ir.Type]]
    patterns: list[AnyPattern]


def apply(
    op: ir.Operation, target: ConversionTarget, patterns: list[AnyPattern], config: ConversionConfig, *, is_full: bool
) -> None:
    converters = {pattern.types for pattern in patterns if not isinstance(pattern, Pattern)}
    if len(converters) > 1:
        raise ValueError("the patterns of one conversion must share one TypeConverter")
    types = converters.pop() if converters else TypeConverter()
    folds = config.folding_mode != DialectConversionFoldingMode.NEVER
    ops, dialects = list(target._ops.items()), list(target._dialects.items())
    _core.apply_conversion(op, Plan(is_full, folds, ops, dialects, types._convert, patterns))
    if config.build_materializations and types._materializations:
        with op.context:
            for inner in ir.get_ops_of_type(op):
                if inner.operation.name == CAST:
                    types._materialize(inner)
