"""The `dlti` dialect, which has only attributes. `ir.Attribute.parse` makes those."""

from ._generated.dlti import _Dialect as _Dialect
