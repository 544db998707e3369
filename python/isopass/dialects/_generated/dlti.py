"""The classes and builders of the `dlti` ops."""

from .._derive import define

define("dlti", globals())
