"""The classes and builders of the `linalg` ops."""

from .._derive import define

define("linalg", globals())
