"""The `bufferization` dialect."""

from ._generated.bufferization import *
from ._generated.bufferization import _Dialect as _Dialect
