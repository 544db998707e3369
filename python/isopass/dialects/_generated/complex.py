"""The classes and builders of the `complex` ops."""

from .._derive import define

define("complex", globals())
