"""The classes and builders of the `index` ops."""

from .._derive import define

define("index", globals())
