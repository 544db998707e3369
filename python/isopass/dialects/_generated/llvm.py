"""The classes and builders of the `llvm` ops."""

from .._derive import define

define("llvm", globals())
