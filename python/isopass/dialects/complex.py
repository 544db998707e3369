"""The `complex` dialect."""

from ._generated.complex import *
from ._generated.complex import _Dialect as _Dialect
