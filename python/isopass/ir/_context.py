"""Contexts and their dialects."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from .. import _core, _registry
from ._base import ClassProperty, Scope
from ._diagnostics import Diagnostic, DiagnosticHandler

__all__ = [
    "Context", "Dialect", "DialectDescriptor", "DialectRegistry", "Dialects", "ThreadPool",
    "append_load_on_create_dialect", "get_dialect_registry", "get_load_on_create_dialects",
]  # fmt: skip

_definitions: list[object] = []
_contexts: weakref.WeakSet[Context] = weakref.WeakSet()
_defining = threading.RLock()


def define_everywhere(definition: object) -> None:
    """Adds an op, a type or an attribute to every context, and to those that are made later."""
    with _defining:
        existing = list(_contexts)
        # A new context shows a fault before any other has taken the definition.
        for context in [Context(), *existing]:
            context._define(definition)
        _definitions.append(definition)


class Context(_core.Context, Scope):
    """Owns types, attributes and locations, and knows every built-in dialect.

    Its runs use `threads` threads, or one for each core.
    """

    current: ClassProperty[Context | None] = ClassProperty(lambda _: _core.current()[0])

    def __init__(
        self,
        load_on_create_dialects: Iterable[str] | None = None,
        thread_pool: ThreadPool | None = None,
        *,
        threads: int | None = None,
    ) -> None:
        self.emit_error_diagnostics = False
        """Whether errors go to the diagnostic handlers, rather than into an `MLIRError`."""
        self._handlers: list[DiagnosticHandler] = []
        with _defining:
            for definition in _definitions:
                self._define(definition)
            _contexts.add(self)
        if thread_pool is not None:
            self.set_thread_pool(thread_pool)
        if threads is not None:
            self.set_num_threads(threads)
        for name in load_on_create_dialects or ():
            self.dialects[name]

    @property
    def dialects(self) -> Dialects:
        return Dialects(self)

    @property
    def d(self) -> Dialects:
        return self.dialects

    def get_dialect_descriptor(self, dialect_name: str) -> DialectDescriptor:
        if dialect_name not in self._dialect_names():
            raise ValueError(f"there is no dialect '{dialect_name}'")
        return DialectDescriptor(dialect_name)

    def attach_diagnostic_handler(self, callback: Callable[[Diagnostic], object]) -> DiagnosticHandler:
        """Gives `callback` the diagnostics before older handlers. It returns true for those that it handled."""
        return DiagnosticHandler(self._handlers, callback)

    def set_num_threads(self, threads: int) -> None:
        if not 1 <= threads <= MAX_THREADS:
            raise ValueError(f"the number of threads must be from 1 to {MAX_THREADS}")
        self._set_threads(threads)

    def enable_multithreading(self, enable: bool) -> None:
        self._set_threads(0 if enable else 1)

    def set_thread_pool(self, pool: ThreadPool, /) -> None:
        self.set_num_threads(pool.get_max_concurrency())

    def append_dialect_registry(self, registry: DialectRegistry) -> None:
        """Changes nothing: a context starts with all dialects."""

    def load_all_available_dialects(self) -> None:
        """Changes nothing: a context starts with all dialects."""


MAX_THREADS = 1024


def resolve(context: Context | None) -> Context:
    """The given context, or else the current one."""
    context = context or Context.current
    if context is None:
        raise RuntimeError("no context is current: pass context=, or use `with Context():`")
    return context


class ThreadPool:
    """One thread for each core. Contexts with the same number of threads always share them."""

    def get_max_concurrency(self) -> int:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class DialectRegistry:
    """Stands for the built-in dialects, in scripts that pass a registry around."""


_DIALECT_REGISTRY = DialectRegistry()
_LOAD_ON_CREATE: list[str] = []


def get_dialect_registry() -> DialectRegistry:
    return _DIALECT_REGISTRY


def append_load_on_create_dialect(dialect: str) -> None:
    """Only adds to the list: a context starts with all dialects."""
    _LOAD_ON_CREATE.append(dialect)


def get_load_on_create_dialects() -> list[str]:
    return _LOAD_ON_CREATE


class DialectDescriptor:
    def __init__(self, namespace: str) -> None:
        self.namespace = namespace

    def __repr__(self) -> str:
        return f"<DialectDescriptor {self.namespace}>"


class Dialect:
    """The base of the classes that `register_dialect` takes."""

    DIALECT_NAMESPACE: ClassVar[str]

    def __init__(self, descriptor: DialectDescriptor) -> None:
        self.descriptor = descriptor

    def __repr__(self) -> str:
        return f"<Dialect {self.descriptor.namespace} (class {type(self).__module__}.{type(self).__name__})>"


class Dialects:
    """A context's dialects, by key or by attribute, each as an object of its registered class."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __getitem__(self, name: str, /) -> Any:
        return self._find(name, IndexError)

    def __getattr__(self, name: str, /) -> Any:
        return self._find(name, AttributeError)

    def _find(self, name: str, error: type[Exception]) -> Any:
        if name.startswith("_") or name not in self._context._dialect_names():
            raise error(f"there is no dialect '{name}'")
        _registry.load_dialect_module(name)
        return _registry.dialect_classes.get(name, Dialect)(DialectDescriptor(name))
