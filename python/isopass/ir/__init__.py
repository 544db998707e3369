"""The IR, under the names of MLIR's bindings."""

from .._registry import TypeID as TypeID
from .._registry import register_type_caster as register_type_caster
from .._registry import register_value_caster as register_value_caster
from ._affine_exprs import *
from ._affine_maps import *
from ._attribute_builders import *
from ._attributes import *
from ._blocks import *
from ._context import *
from ._dense import *
from ._diagnostics import *
from ._dynamic import *
from ._listeners import *
from ._locations import *
from ._module import *
from ._operations import *
from ._parameters import *
from ._symbols import *
from ._tracebacks import *
from ._traits import *
from ._types import *
from ._values import *
