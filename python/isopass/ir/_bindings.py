"""Modules from and to MLIR's own bindings, such as `jaxlib.mlir` and `iree.compiler`.

They travel in generic form. Bytecode would be quicker for large weights, but only text names each property, so only
text is safe between two releases of MLIR, and for ops that one side does not know.
"""

from __future__ import annotations

import sys
from typing import Any


def generic_text(module: Any) -> bytes:
    """A module or an op of any binding, with its locations and resources."""
    text: bytes = module.operation.get_asm(binary=True, print_generic_op_form=True, enable_debug_info=True)
    return text


def module_class(context: Any) -> Any:
    """The class `Module` of the binding that a context is from."""
    for base in type(context).__mro__:
        found = getattr(sys.modules.get(base.__module__), "Module", None)
        if hasattr(found, "parse"):
            return found
    raise TypeError(f"expected the Context of one of MLIR's bindings, not {type(context).__name__}")
