"""The classes and builders of the `bufferization` ops."""

from .._derive import define

define("bufferization", globals())
