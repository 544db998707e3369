"""The classes and builders of the `affine` ops."""

from .._derive import define

define("affine", globals())
