"""How MLIR's bindings spell what an op's record does not say."""

import keyword
import re
from collections.abc import Iterable
from typing import Any

from .enum_names import builder_kind_of

_RESERVED = {
    "attributes", "context", "create", "ip", "loc", "operands", "operation", "print", "regions", "results", "self",
    "type",
}  # fmt: skip

# Ops whose constructors take their result types, though those could be inferred.
TAKES_RESULTS = {
    "affine.load",
    "arith.addui_extended",
    "llvm.intr.vector.interleave2",
    "memref.generic_atomic_rmw",
    "vector.contract",
    "vector.expandload",
    "vector.gather",
    "vector.maskedload",
    "vector.outerproduct",
    "vector.reduction",
}

# Properties that are passed by position, though the op can do without them.
POSITIONAL = {
    "affine.linearize_index": "disjoint",
    "linalg.contract": "indexing_maps",
    "llvm.getelementptr": "noWrapFlags",
    **{f"llvm.{name}": "overflowFlags" for name in ("add", "mul", "shl", "sub", "trunc")},
    **{f"llvm.{name}": "op_bundle_sizes" for name in ("call", "call_intrinsic", "intr.assume", "invoke")},
}

# Groups of operands or results that have another name there.
GROUP_NAMES = {
    ("affine.max", "mapOperands"): "operands",
    ("affine.min", "mapOperands"): "operands",
    ("func.call", "results"): "result",
    ("linalg.reduce", "results"): "result",
    ("scf.execute_region", "results"): "result",
    ("scf.reduce", "values"): "operands",
}

# Where properties stand among the operands. The others follow them.
ARGUMENT_ORDER = {
    "affine.apply": {"map": 0},
    "affine.max": {"map": 0},
    "affine.min": {"map": 0},
    "affine.parallel": {"mapOperands": 6},
    "affine.prefetch": {"map": 5},
    "arith.cmpf": {"predicate": 0},
    "arith.cmpi": {"predicate": 0},
    "func.call": {"callee": 0},
    "index.cmp": {"pred": 0},
    "linalg.pack": {"inner_dims_pos": 3},
    "linalg.unpack": {"inner_dims_pos": 2},
    "llvm.atomicrmw": {"bin_op": 0},
    "llvm.call_intrinsic": {"intrin": 0},
    "llvm.fcmp": {"predicate": 0},
    "llvm.icmp": {"predicate": 0},
    "llvm.intr.experimental.constrained.fptrunc": {"roundingmode": 1},
    "llvm.intr.experimental.constrained.sitofp": {"roundingmode": 1},
    "llvm.intr.experimental.constrained.uitofp": {"roundingmode": 1},
    "llvm.intr.invariant.end": {"size": 1},
    "llvm.intr.invariant.start": {"size": 0},
    "llvm.intr.memcpy.inline": {"len": 2},
    "llvm.intr.memset.inline": {"len": 2},
    "llvm.mlir.alias": {"alias_type": 0},
    "llvm.mlir.global": {"global_type": 0},
    "memref.atomic_rmw": {"kind": 0},
    "memref.expand_shape": {"reassociation": 1},
    "scf.forall": {"outputs": 6},
    "tensor.concat": {"dim": 0},
    "tensor.expand_shape": {"reassociation": 1},
    "vector.multi_reduction": {"kind": 0},
    "vector.reduction": {"kind": 0},
    "vector.scan": {"kind": 0},
    "vector.transfer_read": {"permutation_map": 2},
}

_KINDS_BY_NAME = {
    "alignment": "I64Attr",
    "localityHint": "I32Attr",
    "mapping": "ArrayAttr",
    "permutation": "AffineMapAttr",
    "reassociation": "IndexListArrayAttr",
    "sym_name": "SymbolNameAttr",
    "type": "TypeAttr",
}

_KINDS_BY_DESCRIPTION = {
    "a bool": "BoolAttr",
    "a dense list of i64": "I64ElementsAttr",
    "a dictionary": "DictionaryAttr",
    "a function type": "TypeAttr",
    "a string": "StrAttr",
    "a symbol reference": "SymbolRefAttr",
    "a symbol reference with one name": "FlatSymbolRefAttr",
    "a type": "TypeAttr",
    "a unit attribute": "UnitAttr",
    "a unit or a boolean": "UnitAttr",
    "an affine map": "AffineMapAttr",
    "an array": "ArrayAttr",
    "an array of #vector.iterator_type": "Vector_IteratorTypeArrayAttr",
    "an array of affine maps": "AffineMapArrayAttr",
    "an array of bools": "BoolArrayAttr",
    "an array of dictionaries": "DictArrayAttr",
    "an array of i32": "I32ArrayAttr",
    "an array of i64": "I64ArrayAttr",
    "an array of i64 constants": "I64ArrayAttr",
    "an array of iterator types": "IteratorTypeArrayAttr",
    "an array of kinds of reduction": "I64ArrayAttr",
    "an array of strings": "StrArrayAttr",
    "an array of symbol references": "FlatSymbolRefArrayAttr",
    "an array<i32>": "DenseI32ArrayAttr",
    "an array<i64>": "DenseI64ArrayAttr",
    "an f64": "F64Attr",
    "an i32": "I32Attr",
    "an i32 that is not negative": "I32Attr",
    "an i64": "I64Attr",
    "an i8": "I8Attr",
    "an index": "IndexAttr",
    "an integer set": "IntegerSetAttr",
    "an LLVM function type": "TypeAttr",
    "an LLVM type that a global can have": "TypeAttr",
    "dense i32 elements": "I32ElementsAttr",
}


# What a dialect's module defines anew. A type checker would keep the first of two definitions.
_HAND_WRITTEN = {
    "affine": {"AffineForOp", "AffineIfOp", "for_"},
    "arith": {"ConstantOp", "constant"},
    "builtin": {"ModuleOp", "module"},
    "func": {"CallOp", "ConstantOp", "FuncOp", "func"},
    "linalg": {"broadcast", "generic", "map", "pack", "reduce", "transpose", "unpack"},
    "llvm": {"mlir_constant"},
    "memref": {"ExtractStridedMetadataOp", "extract_strided_metadata", "subview"},
    "scf": {"ForOp", "ForallOp", "IfOp", "InParallelOp", "IndexSwitchOp", "for_", "index_switch"},
    "tensor": {"EmptyOp", "empty", "generate"},
    "vector": {"ExtractOp", "extract"},
}


def exported(namespace: str, names: Iterable[str]) -> list[str]:
    return sorted(set(names) - _HAND_WRITTEN.get(namespace, set()))


def builder_name(op_name: str) -> str:
    return identifier(op_name.partition(".")[2].replace(".", "_"))


def identifier(name: str) -> str:
    return name + "_" * (keyword.iskeyword(name) or name in _RESERVED)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def builder_kind(prop: dict[str, Any]) -> str | None:
    if prop["keyword"] or prop["enumeration"]:
        return builder_kind_of(prop["keyword"][0] if prop["keyword"] else {"name": prop["enumeration"]})
    described = _KINDS_BY_DESCRIPTION.get(prop["description"])
    if prop["name"] == "alignment" and "i32" in prop["description"]:
        return "I32Attr"
    if described and prop["name"] != "sym_name":
        return described
    return _KINDS_BY_NAME.get(prop["name"], "ArrayAttr" if prop["description"].startswith("an array of") else None)
