"""The `index` dialect."""

from ._generated.index import *
from ._generated.index import _Dialect as _Dialect
