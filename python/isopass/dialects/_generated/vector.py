"""The classes and builders of the `vector` ops."""

from .._derive import define

define("vector", globals())
