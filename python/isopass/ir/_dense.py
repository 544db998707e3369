"""Dense arrays, and dense elements, which speak the buffer protocol."""

from __future__ import annotations

import array as arrays
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from .. import _core, _registry
from ._attributes import Attribute, element_at
from ._base import ClassProperty, Cursor
from ._context import Context, resolve
from ._types import IntegerType, RankedTensorType, ShapedType, Type

__all__ = [
    "DenseBoolArrayAttr", "DenseBoolArrayIterator", "DenseElementsAttr", "DenseF32ArrayAttr", "DenseF32ArrayIterator",
    "DenseF64ArrayAttr", "DenseF64ArrayIterator", "DenseFPElementsAttr", "DenseI8ArrayAttr", "DenseI8ArrayIterator",
    "DenseI16ArrayAttr", "DenseI16ArrayIterator", "DenseI32ArrayAttr", "DenseI32ArrayIterator", "DenseI64ArrayAttr",
    "DenseI64ArrayIterator", "DenseIntElementsAttr", "DenseResourceElementsAttr",
]  # fmt: skip

N = TypeVar("N", bound=float)

_FORMATS = {"?": "i1", "e": "f16", "f": "f32", "d": "f64", "Zf": "complex<f32>", "Zd": "complex<f64>"}


# fmt: off
class DenseBoolArrayIterator(Cursor[bool]): ...
class DenseF32ArrayIterator(Cursor[float]): ...
class DenseF64ArrayIterator(Cursor[float]): ...
class DenseI8ArrayIterator(Cursor[int]): ...
class DenseI16ArrayIterator(Cursor[int]): ...
class DenseI32ArrayIterator(Cursor[int]): ...
class DenseI64ArrayIterator(Cursor[int]): ...
# fmt: on


class DenseArray(Attribute, Generic[N]):
    _CODE: ClassVar[str]
    _ITERATOR: ClassVar[type[Cursor[Any]]]

    @classmethod
    def get(cls, values: Iterable[N], context: Context | None = None) -> Self:
        try:
            data = arrays.array(cls._CODE, [bool(value) for value in values] if cls._CODE == "B" else list(values))
        except OverflowError as error:
            raise TypeError(f"a value does not fit a {cls.__name__}") from error
        return cls._make(context, "attr.dense_array", Type.parse(cls._KIND.split(".")[-1], context), data.tobytes())

    def _values(self) -> Any:
        return memoryview(self._parts()[0]).cast(cast(Any, "?" if self._CODE == "B" else self._CODE))

    def __len__(self) -> int:
        return len(self._values())

    def __getitem__(self, index: int, /) -> N:
        return cast(N, self._values()[index])

    def __iter__(self) -> Iterator[N]:
        return self._ITERATOR(self._values())

    def __add__(self, more: Sequence[N], /) -> Self:
        return self.get([*self, *more], self.context)


class DenseBoolArrayAttr(DenseArray[bool], kind="attr.dense_array.i1", has_id=False):
    _CODE, _ITERATOR = "B", DenseBoolArrayIterator


class DenseI8ArrayAttr(DenseArray[int], kind="attr.dense_array.i8", has_id=False):
    _CODE, _ITERATOR = "b", DenseI8ArrayIterator


class DenseI16ArrayAttr(DenseArray[int], kind="attr.dense_array.i16", has_id=False):
    _CODE, _ITERATOR = "h", DenseI16ArrayIterator


class DenseI32ArrayAttr(DenseArray[int], kind="attr.dense_array.i32", has_id=False):
    _CODE, _ITERATOR = "i", DenseI32ArrayIterator


class DenseI64ArrayAttr(DenseArray[int], kind="attr.dense_array.i64", has_id=False):
    _CODE, _ITERATOR = "q", DenseI64ArrayIterator


class DenseF32ArrayAttr(DenseArray[float], kind="attr.dense_array.f32", has_id=False):
    _CODE, _ITERATOR = "f", DenseF32ArrayIterator


class DenseF64ArrayAttr(DenseArray[float], kind="attr.dense_array.f64", has_id=False):
    _CODE, _ITERATOR = "d", DenseF64ArrayIterator


_registry.define_kind("attr.dense_array", Attribute, True)


class DenseElementsAttr(Attribute, _core.Elements, kind="attr.dense"):
    """`numpy.asarray` reads the elements without a copy."""

    attr_name: ClassProperty[str] = ClassProperty(lambda _: "builtin.dense_int_or_fp_elements")

    @classmethod
    def get(
        cls,
        array: Any = None,
        signless: bool | Type = True,
        type: Type | None = None,
        shape: Sequence[int] | None = None,
        context: Context | None = None,
        *,
        attrs: Sequence[Attribute] | None = None,
    ) -> Self:
        """Copies a buffer, such as a NumPy array, or takes a list of integer or float attributes.

        `type` is the element type or the whole type. The buffer's bytes are then taken as they are.
        """
        if isinstance(signless, Type):
            type = signless
        if attrs is not None or isinstance(array, list | tuple):
            return cls._of_attributes(array if attrs is None else attrs, type, context)
        view = memoryview(array)
        if not view.c_contiguous:
            raise ValueError("the buffer is not contiguous in C order")
        if type is None:
            type = _element_type(view, bool(signless), resolve(context))
        elif shape is not None and isinstance(type, ShapedType):
            raise ValueError("a shaped type has a shape already")
        if not type._kind.startswith("type.shaped"):
            type = RankedTensorType.get((view.shape or ()) if shape is None else shape, type)
        return cls._make(type.context, "attr.dense", type, view.tobytes())

    @classmethod
    def _of_attributes(cls, attrs: Sequence[Attribute], type: Type | None, context: Context | None) -> Self:
        if not all(isinstance(attr, Attribute) for attr in attrs):
            raise TypeError("expected a buffer or a list of attributes")
        if not attrs:
            raise ValueError("the list of attributes is empty")
        shaped = _static(RankedTensorType.get([len(attrs)], attrs[0].type) if type is None else type)
        element_type = shaped.element_type
        for attr in attrs:
            if attr.type != element_type:
                raise ValueError(f"{attr} is not an element of {shaped}")
        return cls._make(context or shaped.context, "attr.dense_list", shaped, attrs)

    @classmethod
    def get_splat(cls, shaped_type: Type, element_attr: Attribute) -> Self:
        return cls._of_attributes([element_attr], shaped_type, None)

    @property
    def is_splat(self) -> bool:
        return bool(self._parts()[1])

    def get_splat_value(self) -> Attribute:
        value: Attribute | None = self._element(0) if self.is_splat else None
        if value is None:
            raise ValueError("the attribute is not a splat of an integer or a float")
        return value

    def __len__(self) -> int:
        return int(self._parts()[0])


class DenseIntElementsAttr(DenseElementsAttr, kind="attr.dense.int", has_id=False):
    def __getitem__(self, index: int, /) -> int:
        return int(element_at(self, index, len(self)).value)


class DenseFPElementsAttr(DenseElementsAttr, kind="attr.dense.float", has_id=False):
    def __getitem__(self, index: int, /) -> float:
        return float(element_at(self, index, len(self)).value)


class DenseResourceElementsAttr(Attribute, kind="attr.dense_resource"):
    attr_name: ClassProperty[str] = ClassProperty(lambda _: "builtin.dense_resource_elements")

    @staticmethod
    def get_from_buffer(
        array: Any,
        name: str,
        type: Type,
        alignment: int | None = None,
        is_mutable: bool = False,
        context: Context | None = None,
    ) -> DenseResourceElementsAttr:
        """The context shares a contiguous buffer, and copies any other. If the name is taken, it gets a suffix."""
        view, shaped = memoryview(array), ShapedType(type)
        data = view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
        name = shaped.context._add_blob(name, data, alignment or view.itemsize & -view.itemsize)
        return DenseResourceElementsAttr._make(context or shaped.context, "attr.dense_resource", shaped, name)

    @property
    def key(self) -> str:
        """The name of its resource."""
        return bytes(self._parts()[0]).decode()


def _static(type: Type) -> ShapedType:
    shaped = ShapedType(type)
    if not shaped.has_static_shape:
        raise ValueError(f"the shape of {type} is not static")
    return shaped


def _element_type(view: memoryview, signless: bool, context: Context) -> Type:
    code = view.format.lstrip("@=<")
    if code in _FORMATS:
        return Type.parse(_FORMATS[code], context)
    if len(code) != 1 or code not in "bhilqBHILQ":
        raise ValueError(f"the buffer's format '{view.format}' has no element type; pass type=")
    signedness = IntegerType.SIGNLESS if signless else IntegerType.UNSIGNED if code.isupper() else IntegerType.SIGNED
    return IntegerType.get(8 * view.itemsize, signedness, context)
