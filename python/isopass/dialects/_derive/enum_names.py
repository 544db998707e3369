"""How MLIR's bindings spell the enumerations of the op records."""

from typing import Any, NamedTuple


class Spelling(NamedTuple):
    class_name: str
    builder_kind: str
    members: str = ""
    """The names of the members in the order of the cases, or `UPPER`. Without it, they are the keywords."""


UPPER = "upper case"

_FLOAT_PREDICATES = "AlwaysFalse OEQ OGT OGE OLT OLE ONE ORD UEQ UGT UGE ULT ULE UNE UNO AlwaysTrue"

_CALLING_CONVENTIONS = """
    C Fast Cold GHC HiPE AnyReg PreserveMost PreserveAll Swift CXX_FAST_TLS Tail CFGuard_Check SwiftTail X86_StdCall
    X86_FastCall ARM_APCS ARM_AAPCS ARM_AAPCS_VFP MSP430_INTR X86_ThisCall PTX_Kernel PTX_Device SPIR_FUNC SPIR_KERNEL
    Intel_OCL_BI X86_64_SysV Win64 X86_VectorCall DUMMY_HHVM DUMMY_HHVM_C X86_INTR AVR_INTR AVR_BUILTIN AMDGPU_VS
    AMDGPU_GS AMDGPU_CS AMDGPU_KERNEL X86_RegCall AMDGPU_HS MSP430_BUILTIN AMDGPU_LS AMDGPU_ES AArch64_VectorCall
    AArch64_SVE_VectorCall WASM_EmscriptenInvoke AMDGPU_Gfx M68k_INTR
"""

_LINKAGES = """
    External AvailableExternally Linkonce LinkonceODR Weak WeakODR Appending Internal Private ExternWeak Common
"""

_ROUNDINGS = "TowardZero NearestTiesToEven TowardPositive TowardNegative NearestTiesToAway Dynamic"

# For each module, the enumerations that it defines, by their `key`.
ENUMS = {
    "arith": {
        "arith.fastmath": Spelling("FastMathFlags", "arith.Arith_FastMathAttr"),
        "arith.overflow": Spelling("IntegerOverflowFlags", "arith.Arith_IntegerOverflowAttr"),
        "float predicate": Spelling("CmpFPredicate", "Arith_CmpFPredicateAttr", _FLOAT_PREDICATES),
        "integer predicate": Spelling("CmpIPredicate", "Arith_CmpIPredicateAttr"),
        "kind": Spelling("AtomicRMWKind", "AtomicRMWKindAttr"),
        "rounding mode": Spelling("RoundingMode", "Arith_RoundingModeAttr"),
    },
    "index": {"index.cmp_predicate": Spelling("IndexCmpPredicate", "IndexCmpPredicateAttr", UPPER)},
    "linalg": {
        "linalg.elementwise_kind": Spelling("ElementwiseKind", "ElementwiseKindAttr"),
        "linalg.iterator_type": Spelling("IteratorType", "IteratorTypeEnum"),
        "linalg.type_fn": Spelling("TypeFn", "TypeFnAttr"),
        "the sizes of a Winograd convolution": Spelling("WinogradConv2DFmr", "WinogradConv2DFmr"),
    },
    "llvm": {
        "asm_dialect": Spelling("AsmDialect", "AsmATTOrIntel", "AD_ATT AD_Intel"),
        "bin_op": Spelling("AtomicBinOp", "AtomicBinOp"),
        "comdat": Spelling("Comdat", "Comdat", "Any ExactMatch Largest NoDeduplicate SameSize"),
        "exceptions": Spelling("FPExceptionBehavior", "FPExceptionBehaviorAttr", "Ignore MayTrap Strict"),
        "llvm.cconv": Spelling("CConv", "CConv", _CALLING_CONVENTIONS),
        "llvm.fastmath": Spelling("FastmathFlags", "LLVM_FastmathFlagsAttr"),
        "llvm.framePointerKind": Spelling(
            "FramePointerKind", "FramePointerKindAttr", "None_ NonLeaf All Reserved NonLeafNoReserve"
        ),
        "llvm.linkage": Spelling("Linkage", "Linkage", _LINKAGES),
        "llvm.overflow": Spelling("IntegerOverflowFlags", "LLVM_IntegerOverflowFlags"),
        "llvm.tailcallkind": Spelling("TailCallKind", "TailCallKind", "None_ Tail MustTail NoTail"),
        "llvm.uwtableKind": Spelling("UWTableKind", "UWTableKindAttr", "None_ Sync Async"),
        "noWrapFlags": Spelling("GEPNoWrapFlags", "GEPNoWrapFlags", "none inboundsFlag nusw nuw inbounds"),
        "ordering": Spelling("AtomicOrdering", "AtomicOrdering"),
        "predicate": Spelling("ICmpPredicate", "ICmpPredicate"),
        "predicate of floats": Spelling("FCmpPredicate", "FCmpPredicate"),
        "rounding": Spelling("RoundingMode", "ValidRoundingModeAttr", _ROUNDINGS),
        "unnamed_addr": Spelling("UnnamedAddr", "UnnamedAddr", "None_ Local Global"),
        "visibility": Spelling("Visibility", "Visibility", "Default Hidden Protected"),
    },
    "vector": {
        "vector.iterator_type": Spelling("IteratorType", "Vector_IteratorTypeEnum"),
        "vector.kind": Spelling("CombiningKind", "Vector_CombiningKindAttr", UPPER),
        "vector.punctuation": Spelling(
            "PrintPunctuation", "Vector_PrintPunctuation", "NoPunctuation NewLine Comma Open Close"
        ),
    },
}

# For the kind of a builder, that of the builder which makes an array of such attributes.
ARRAYS = {"IteratorTypeEnum": "IteratorTypeArrayAttr", "Vector_IteratorTypeEnum": "Vector_IteratorTypeArrayAttr"}

# The kinds of the builders that make an i32 of arith's flags.
PLAIN_FLAGS = ("Arith_IntegerOverflowFlags", "FastMathFlags")


def key(record: dict[str, Any]) -> str:
    """An enumeration's name, except that both of llvm's comparisons call theirs `predicate`."""
    compares_floats = record["name"] == "predicate" and "oeq" in dict(record["cases"])
    return "predicate of floats" if compares_floats else str(record["name"])


def builder_kind_of(record: dict[str, Any]) -> str:
    return next((each[key(record)].builder_kind for each in ENUMS.values() if key(record) in each), "I32Attr")
