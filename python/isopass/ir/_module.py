"""Top-level modules."""

from __future__ import annotations

import os
import pathlib
from typing import Any

from .. import _core
from ._bindings import generic_text, module_class
from ._blocks import Block
from ._context import Context
from ._diagnostics import MLIRError
from ._locations import Location
from ._operations import Operation

__all__ = ["Module"]


class Module:
    def __init__(self, operation: Operation) -> None:
        self.operation = operation

    @staticmethod
    def parse(asm: str | bytes, context: Context | None = None) -> Module:
        """Reads and verifies text or bytecode. Ops that are not one module are wrapped in one."""
        return Module(_core.parse(context, asm.encode() if isinstance(asm, str) else asm, "-", True))

    @staticmethod
    def parseFile(path: str | os.PathLike[str], context: Context | None = None) -> Module:
        try:
            text = pathlib.Path(path).read_bytes()
        except OSError as error:
            raise MLIRError(f"Unable to parse module assembly: {error}") from error
        return Module(_core.parse(context, text, os.fspath(path), True))

    @staticmethod
    def from_binding(module: Any, context: Context | None = None) -> Module:
        """A copy of a module or an op of another binding, such as `jaxlib.mlir`.

        Dialects that are unknown here need `allow_unregistered_dialects`.
        """
        return Module.parse(generic_text(module), context)

    def to_binding(self, context: Any) -> Any:
        """A copy in the context of another binding, as a `Module` of that."""
        parser = Module if isinstance(context, Context) else module_class(context)
        return parser.parse(generic_text(self), context)

    @staticmethod
    def create(loc: Location | None = None) -> Module:
        operation = Operation.create("builtin.module", regions=1, loc=loc, ip=False)
        operation._add_block(0)
        return Module(operation)

    @property
    def context(self) -> Context:
        return self.operation.context

    @property
    def body(self) -> Block:
        return self.operation._blocks(0)[0]

    def dump(self) -> None:
        self.operation.dump()

    def __str__(self) -> str:
        return str(self.operation)

    def __eq__(self, other: object, /) -> bool:
        return isinstance(other, Module) and self.operation == other.operation

    def __hash__(self) -> int:
        return hash(self.operation)
