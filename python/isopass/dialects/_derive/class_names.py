"""The names that MLIR's bindings give to the classes of ops."""

import re

# A class is named after the words of its op, but for these.
_SILENT_WORDS = {"experimental", "intr", "mlir"}

# Names that have more capitals than words, without their `Op`.
_CAPITALS = {
    "arith": """
        AddF AddI AddUIExtended AndI CeilDivSI CeilDivUI CmpF CmpI DivF DivSI DivUI ExtF ExtSI ExtUI FloorDivSI FPToSI
        FPToUI IndexCastUI MaximumF MaxNumF MaxSI MaxUI MinimumF MinNumF MinSI MinUI MulF MulI MulSIExtended
        MulUIExtended NegF OrI RemF RemSI RemUI ScalingExtF ScalingTruncF ShLI ShRSI ShRUI SIToFP SubF SubI TruncF
        TruncI UIToFP XOrI
    """,
    "index": """
        CastS CastU CeilDivS CeilDivU DivS DivU FloorDivS MaxS MaxU MinS MinU RemS RemU ShrS ShrU SizeOf XOr
    """,
    "linalg": "NegF PowF UnPack",
    "llvm": """
        ACos AddressOf AddrSpaceCast AShr ASin ATan ATan2 AtomicRMW BitReverse BlockAddress BlockTag CopySign CtPop
        DSOLocalEquivalent ExtractElement ExtractValue FAbs FAdd FCmp FDiv FMA FMul FMulAdd FNeg FPExt FPToSI FPToUI
        FPTrunc FRem FSub ICmp IFunc IndirectBr InsertElement InsertValue IntToPtr LShr MaxNum MinNum NoAliasScopeDecl
        PowI PtrMask PtrToInt RoundEven SAddWithOverflow SCmp SDiv SExt ShuffleVector SIToFP SMax SMin
        SMulWithOverflow SRem SSACopy SSubWithOverflow StackRestore StackSave StepVector UAddWithOverflow UCmp UDiv
        UIToFP UMax UMin UMulWithOverflow URem USubWithOverflow VaCopy VaEnd VaStart VPAdd VPAnd VPAShr VPFAdd VPFDiv
        VPFma VPFMul VPFMulAdd VPFNeg VPFPExt VPFPToSI VPFPToUI VPFPTrunc VPFRem VPFSub VPIntToPtr VPLoad VPLShr VPMul
        VPOr VPPtrToInt VPReduceAdd VPReduceAnd VPReduceFAdd VPReduceFMax VPReduceFMin VPReduceFMul VPReduceMul
        VPReduceOr VPReduceSMax VPReduceSMin VPReduceUMax VPReduceUMin VPReduceXor VPSDiv VPSExt VPShl VPSIToFP VPSMax
        VPSMin VPSRem VPStore VPStridedLoad VPStridedStore VPSub VPTrunc VPUDiv VPUIToFP VPUMax VPUMin VPURem VPXor
        VPZExt XOr ZExt
    """,
    "math": "AbsF AbsI ClampF CopySign CtPop ExpM1 FPowI IPowI IsFinite IsInf IsNaN IsNormal PowF RoundEven",
    "memref": "AtomicRMW GenericAtomicRMW SubView",
    "vector": "BitCast CompressStore ExpandLoad FMA MaskedLoad MaskedStore OuterProduct",
}

# Names in `llvm` that do not end with `Op`.
_BARE = """
    Annotation ConstrainedSIToFP ConstrainedUIToFP DebugTrap IsFPClass masked_compressstore masked_expandload
    masked_gather masked_scatter Prefetch PtrAnnotation SAddSat SSHLSat SSubSat Trap UAddSat UBSanTrap USHLSat USubSat
    VarAnnotation vector_deinterleave2 vector_extract vector_insert vector_interleave2 vector_reduce_add
    vector_reduce_and vector_reduce_fadd vector_reduce_fmax vector_reduce_fmaximum vector_reduce_fmin
    vector_reduce_fminimum vector_reduce_fmul vector_reduce_mul vector_reduce_or vector_reduce_smax vector_reduce_smin
    vector_reduce_umax vector_reduce_umin vector_reduce_xor vscale
"""

_OTHER_WORDS = {
    "cf.br": "BranchOp",
    "cf.cond_br": "CondBranchOp",
    "math.ctlz": "CountLeadingZerosOp",
    "math.cttz": "CountTrailingZerosOp",
    "scf.forall.in_parallel": "InParallelOp",
    "complex.eq": "EqualOp",
    "complex.neq": "NotEqualOp",
    "llvm.cmpxchg": "AtomicCmpXchgOp",
    "llvm.func": "LLVMFuncOp",
    "llvm.getelementptr": "GEPOp",
    "llvm.intr.bswap": "ByteSwapOp",
    "llvm.intr.ceil": "FCeilOp",
    "llvm.intr.ctlz": "CountLeadingZerosOp",
    "llvm.intr.cttz": "CountTrailingZerosOp",
    "llvm.intr.experimental.constrained.fpext": "ConstrainedFPExtIntr",
    "llvm.intr.experimental.constrained.fptrunc": "ConstrainedFPTruncIntr",
    "llvm.intr.floor": "FFloorOp",
    "llvm.intr.frexp": "FractionExpOp",
    "llvm.intr.ldexp": "LoadExpOp",
    "llvm.intr.trunc": "FTruncOp",
    "llvm.intr.vp.merge": "VPMergeMinOp",
    "llvm.intr.vp.select": "VPSelectMinOp",
    "llvm.mlir.none": "NoneTokenOp",
    "vector.contract": "ContractionOp",
    "vector.multi_reduction": "MultiDimReductionOp",
    "vector.vscale": "VectorScaleOp",
}

_BY_LETTERS = {(dialect, name.lower()): f"{name}Op" for dialect, names in _CAPITALS.items() for name in names.split()}
_BY_LETTERS |= {("llvm", name.lower().replace("_", "")): name for name in _BARE.split()}


def class_name(op_name: str) -> str:
    dialect, *words = (word for word in re.split(r"[._]", op_name) if word not in _SILENT_WORDS)
    # `conv_2d` gives `Conv2D`.
    regular = re.sub(r"(?<=\d)d", "D", "".join(word.capitalize() for word in words)) + "Op"
    prefix = "Affine" if dialect == "affine" else ""
    return _OTHER_WORDS.get(op_name) or _BY_LETTERS.get((dialect, "".join(words)), prefix + regular)
