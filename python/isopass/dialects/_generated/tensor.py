"""The classes and builders of the `tensor` ops."""

from .._derive import define

define("tensor", globals())
