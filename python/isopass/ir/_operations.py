"""Operations, and the views that dialects' classes extend."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, overload

from .. import _core
from ._attributes import Attribute, NamedAttribute
from ._base import Enum, callback_error
from ._context import Context, resolve
from ._dense import DenseI32ArrayAttr, DenseResourceElementsAttr
from ._listeners import Listener, ListenerHandle
from ._printing import AsmState, PrintOptions
from ._values import OpOperand, OpOperands, Value

if TYPE_CHECKING:
    from . import Block, InsertionPoint, Location, Module

__all__ = [
    "OpAdaptor", "OpAttributeMap", "OpView", "Operation", "WalkOrder", "WalkResult", "_OperationBase",
    "get_ops_of_type", "get_parent_of_type",
]  # fmt: skip

V = TypeVar("V", bound="OpView")

_PLAIN = PrintOptions()


class WalkOrder(Enum):
    PRE_ORDER = 0
    POST_ORDER = 1


class WalkResult(Enum):
    ADVANCE = 0
    INTERRUPT = 1
    SKIP = 2


class _OperationBase(_core.Op):
    """What `Operation` and `OpView` share. Using an op that was erased raises `RuntimeError`."""

    __slots__ = ()

    @property
    def attributes(self) -> OpAttributeMap:
        return OpAttributeMap(self)

    @property
    def op_operands(self) -> OpOperands:
        op = self.operation
        return OpOperands(OpOperand(op, number) for number in range(len(op.operands)))

    @property
    def attached(self) -> bool:
        return self._block() is not None or self._is_anchor() or self._is_module()

    @property
    def parent(self) -> Operation | None:
        """The op around it. A module has none, nor does the op that a callback was given."""
        block = self._block()
        if block is None and not self.attached:
            raise ValueError("a detached op has no parent")
        return None if block is None else block._parent()[0]

    def _is_module(self) -> bool:
        return self.operation.name == "builtin.module"

    def move_before(self, other: _OperationBase) -> None:
        self._move(other, False)

    def move_after(self, other: _OperationBase) -> None:
        self._move(other, True)

    def is_before_in_block(self, other: _OperationBase) -> bool:
        return self._is_before(other)

    def detach_from_parent(self) -> OpView:
        self._detach()
        return self.operation.opview

    def clone(self, ip: InsertionPoint | Literal[False] | None = None) -> OpView:
        """A copy at `ip`, or at the current insertion point. With neither, or with `False`, it is detached."""
        return self._clone(ip)

    def walk(
        self,
        callback: Callable[[Operation], WalkResult],
        walk_order: WalkOrder = WalkOrder.POST_ORDER,
        op_class: type[OpView] | None = None,
    ) -> None:
        """Visits the op and all under it, or those of `op_class`. The callback may erase any of them.

        Its exception becomes the cause of a `RuntimeError`.
        """

        def filtered(op: Operation) -> WalkResult:
            return callback(op) if op_class and isinstance(op.opview, op_class) else WalkResult.ADVANCE

        try:
            self._walk(callback if op_class is None else filtered, walk_order is WalkOrder.PRE_ORDER)
        except RuntimeError:
            raise
        except Exception as error:
            raise callback_error(error) from error

    def add_listener(self, listener: Listener, *, subtree: bool = False) -> ListenerHandle:
        """Tells `listener` of the edits to this op, or with `subtree` of those to all ops under it."""
        return ListenerHandle(self, listener, subtree)

    def get_asm(self, binary: bool = False, *options: Any, **named: Any) -> Any:
        """The op as `str`, or as `bytes`. The options are those of `PrintOptions`."""
        text = self._text(PrintOptions(*options, **named))
        return text if binary else text.decode(errors="replace")

    def print(self, *options: Any, file: IO[Any] | None = None, binary: bool = False, **named: Any) -> None:
        """Writes what `get_asm` gives to `file`, or to the standard output."""
        state = options[0] if options and isinstance(options[0], AsmState) else named.get("state")
        if state is not None:
            file = options[1] if len(options) > 1 else file
            options, named = (), {"use_local_scope": state._use_local_scope}
        (sys.stdout if file is None else file).write(self.get_asm(binary, *options, **named))

    def write_bytecode(self, file: IO[bytes], desired_version: int | None = None) -> None:
        """Writes the op, with the resources that it uses, to a binary file."""
        version = _core.BYTECODE_VERSION if desired_version is None else desired_version
        if not 0 <= version <= _core.BYTECODE_VERSION:
            raise ValueError(f"Unable to honor desired bytecode version {version}")
        file.write(memoryview(self._bytecode(version)))

    def get_resource(self, resource: str | Attribute) -> memoryview:
        """The bytes behind a `dense_resource` attribute or its key. They are read-only, and not a copy."""
        key = resource if isinstance(resource, str) else DenseResourceElementsAttr(resource).key
        blob = self._blob(key)
        if blob is None:
            raise KeyError(f"the resource '{key}' has no data")
        return memoryview(blob)

    def dump(self) -> None:
        builtins.print(self, file=sys.stderr)

    def __str__(self) -> str:
        return self._text(_PLAIN).decode(errors="replace")


class Operation(_OperationBase):
    __slots__ = ()

    def __init__(self) -> None:
        raise TypeError("an Operation comes from Operation.create or Operation.parse")

    create = staticmethod(_core.create_operation)

    @staticmethod
    def parse(source: str | bytes, *, source_name: str = "", context: Context | None = None) -> OpView:
        """Reads and verifies exactly one op."""
        data = source.encode() if isinstance(source, str) else source
        return _core.parse(context, data, source_name or "-", False).opview

    @property
    def block(self) -> Block:
        block = self._block()
        if block is None:
            raise ValueError("the op is in no block")
        return block

    def replace_uses_of_with(self, of: Value[Any], with_: Value[Any]) -> None:
        operands = self.operands
        for number, operand in enumerate(operands):
            if Value.__eq__(operand, of):
                operands[number] = with_

    def has_trait(self, trait_cls: Any) -> bool:
        return trait_cls._TRAIT in self.context._traits(self.name)


class OpView(_OperationBase):
    """The base of the classes of ops. It wraps an op, or makes one from a name and the `_ODS_` values."""

    OPERATION_NAME: ClassVar[str]
    _ODS_REGIONS: ClassVar[tuple[int, bool]] = (0, True)
    """The least number of regions, and whether that is also the most."""
    _ODS_OPERAND_SEGMENTS: ClassVar[list[int] | None] = None
    """For each group of operands: 1 for one value, 0 for an optional one, -1 for any number."""
    _ODS_RESULT_SEGMENTS: ClassVar[list[int] | None] = None

    def __init__(self, operation: _OperationBase | str | None = None, *parts: Any, **named: Any) -> None:
        if not isinstance(operation, _core.Op):
            operation = _build(**named) if operation is None else _build(operation, *parts, **named)
        self._become(operation)

    @classmethod
    def build_generic(
        cls,
        results: Sequence[Any] | None = None,
        operands: Sequence[Any] | None = None,
        attributes: dict[str, Attribute] | None = None,
        successors: Sequence[Block] | None = None,
        regions: int | None = None,
        loc: Location | None = None,
        ip: InsertionPoint | Literal[False] | None = None,
    ) -> Operation:
        """Makes such an op. If the class has segments, `operands` or `results` has an item for each."""
        shape = (cls._ODS_REGIONS, cls._ODS_OPERAND_SEGMENTS, cls._ODS_RESULT_SEGMENTS)
        return _build(cls.OPERATION_NAME, *shape, results, operands, attributes, successors, regions, loc, ip)

    @classmethod
    def parse(cls, source: str, *, source_name: str = "", context: Context | None = None) -> Self:
        from ._diagnostics import MLIRError

        op = Operation.parse(source, source_name=source_name, context=context).operation
        if op.name != cls.OPERATION_NAME:
            raise MLIRError(f"Expected a '{cls.OPERATION_NAME}' op, got: '{op.name}'")
        view = cls.__new__(cls)
        view._become(op)
        return view

    @classmethod
    def has_trait(cls, trait_cls: Any, context: Context | None = None) -> bool:
        return trait_cls._TRAIT in resolve(context)._traits(cls.OPERATION_NAME)


def _build(
    name: str,
    opRegionSpec: tuple[int, bool],
    operandSegmentSpecObj: list[int] | None = None,
    resultSegmentSpecObj: list[int] | None = None,
    results: Sequence[Any] | None = None,
    operands: Sequence[Any] | None = None,
    attributes: dict[str, Attribute] | None = None,
    successors: Sequence[Block] | None = None,
    regions: int | None = None,
    loc: Location | None = None,
    ip: InsertionPoint | Literal[False] | None = None,
) -> Operation:
    least, is_exact = opRegionSpec
    regions = least if regions is None else regions
    if regions < least or (is_exact and regions > least):
        raise ValueError(f"'{name}' has {'' if is_exact else 'at least '}{least} regions, not {regions}")
    attributes, context = dict(attributes or {}), None if loc is None else loc.context
    for key, segments, groups in (
        ("operandSegmentSizes", operandSegmentSpecObj, operands),
        ("resultSegmentSizes", resultSegmentSpecObj, results),
    ):
        if segments is not None:
            if key in attributes:
                raise ValueError(f"'{key}' is worked out, and cannot be given")
            attributes[key] = DenseI32ArrayAttr.get(_sizes(name, segments, groups or ()), context)
    op = Operation.__new__(Operation)
    is_inferred = results is None and resolve(context)._infers_results(name)
    op._create(
        name, None if is_inferred else results or (), tuple(operands or ()), attributes, successors, regions, loc, ip
    )
    return op


def _sizes(name: str, segments: list[int], groups: Sequence[Any]) -> Iterator[int]:
    if len(groups) != len(segments):
        raise ValueError(f"'{name}' has {len(segments)} segments, not {len(groups)}")
    for number, (segment, group) in enumerate(zip(segments, groups, strict=True)):
        is_list = isinstance(group, Sequence)
        if (group is None and segment == 1) or (group is not None and is_list != (segment == -1)):
            raise ValueError(f"segment {number} of '{name}' must be {'a list' if segment == -1 else 'one item'}")
        yield len(group) if is_list else group is not None


class OpAttributeMap:
    """An op's properties and attributes, by name or, sorted by name, by position."""

    __slots__ = ("_op",)

    def __init__(self, op: _OperationBase) -> None:
        self._op = op

    @overload
    def __getitem__(self, key: str, /) -> Any: ...
    @overload
    def __getitem__(self, key: int, /) -> NamedAttribute: ...
    def __getitem__(self, key: str | int, /) -> Any:
        if not isinstance(key, str):
            return NamedAttribute(*self.items()[key])
        found = self._op._attribute(key)
        if found is None:
            raise KeyError(f"the op has no attribute '{key}'")
        return found

    def __setitem__(self, name: str, attr: Attribute) -> None:
        if attr is None:
            raise TypeError("expected an Attribute; `del` removes one")
        self._op._set_attribute(name, attr)

    def __delitem__(self, name: str) -> None:
        self._op._set_attribute(name, None)

    def __contains__(self, name: str) -> bool:
        return self._op._attribute(name) is not None

    def __len__(self) -> int:
        return len(self.items())

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def get(self, key: str, default: Any = None) -> Any:
        found = self._op._attribute(key)
        return default if found is None else found

    def items(self) -> list[tuple[str, Attribute]]:
        return self._op._attributes()

    def keys(self) -> list[str]:
        return [name for name, _ in self.items()]

    def values(self) -> list[Attribute]:
        return [attr for _, attr in self.items()]


Mapping.register(OpAttributeMap)


class OpAdaptor:
    """Names operands and attributes as an op's class does, for values that need not be the op's."""

    OPERATION_NAME: ClassVar[str]

    def __init__(
        self,
        operands: list[Value[Any]],
        attributes: OpAttributeMap | OpView | None = None,
        *,
        opview: OpView | None = None,
    ) -> None:
        source = attributes if opview is None else opview
        if not isinstance(operands, list) or not isinstance(source, OpAttributeMap | OpView):
            raise TypeError("expected a list of values, and an op or its attributes")
        self.operands = operands
        self.attributes = source.attributes if isinstance(source, OpView) else source


def get_parent_of_type(op: _OperationBase, op_class: type[V]) -> V | None:
    """The nearest op of a class around `op`."""
    if not (isinstance(op_class, type) and issubclass(op_class, OpView)):
        raise TypeError(f"expected a subclass of OpView, not {op_class!r}")
    while (block := op._block()) is not None:
        op = block.owner
        if isinstance(op, op_class):
            return op
    return None


def get_ops_of_type(root: _OperationBase | Module, op_class: type[OpView] | None = None) -> list[OpView]:
    """The ops of a class at or under `root`, in post-order."""
    found = []

    def add(op: Operation) -> WalkResult:
        found.append(op.opview)
        return WalkResult.ADVANCE

    root.operation.walk(add, op_class=op_class)
    return found
