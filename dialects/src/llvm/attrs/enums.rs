//! The enumerations and sets of flags.

use isopass_ir::def::EnumDef;
use isopass_ir::keywords;

/// Those that are attributes of their own, such as `#llvm.linkage<weak>`.
pub(in crate::llvm) fn enumerations() -> [EnumDef; 8] {
    [
        Linkage::cases("llvm.linkage"),
        CallingConvention::cases("llvm.cconv"),
        TailCallKind::cases("llvm.tailcallkind"),
        FramePointerKind::cases("llvm.framePointerKind"),
        UnwindTableKind::cases("llvm.uwtableKind"),
        ComdatKind::cases("llvm.comdat").bare(),
        fastmath::cases(),
        overflow::cases(),
    ]
}

macro_rules! flags {
    ($(#[$doc:meta])* $module:ident $name:literal $separator:literal: $($flag:ident = $bits:literal => $keyword:literal,)*) => {
        $(#[$doc])*
        pub mod $module {
            $(#[doc = concat!("`", $keyword, "`")] pub const $flag: u64 = $bits;)*

            /// The flags with their keywords.
            pub fn cases() -> isopass_ir::def::EnumDef {
                isopass_ir::def::EnumDef::new($name, [("none", 0), $(($keyword, $flag)),*]).flags($separator)
            }
        }
    };
}

flags! {
    /// The bits of `fastmathFlags`.
    fastmath "llvm.fastmath" ", ":
    NO_NANS = 1 => "nnan",
    NO_INFINITIES = 2 => "ninf",
    NO_SIGNED_ZEROS = 4 => "nsz",
    RECIPROCAL = 8 => "arcp",
    CONTRACT = 16 => "contract",
    APPROXIMATE = 32 => "afn",
    REASSOCIATE = 64 => "reassoc",
    FAST = 127 => "fast",
}

flags! {
    /// The bits of `overflowFlags`.
    overflow "llvm.overflow" ", ":
    NSW = 1 => "nsw",
    NUW = 2 => "nuw",
}

flags! {
    /// The bits of `noWrapFlags`, on `llvm.getelementptr`.
    no_wrap "noWrapFlags" "|":
    IN_BOUNDS_BIT = 1 => "inbounds_flag",
    NUSW = 2 => "nusw",
    NUW = 4 => "nuw",
    IN_BOUNDS = 3 => "inbounds",
}

keywords! {
    /// How the linker treats a symbol.
    pub enum Linkage {
        External = 0 => "external",
        AvailableExternally = 1 => "available_externally",
        Linkonce = 2 => "linkonce",
        LinkonceOdr = 3 => "linkonce_odr",
        Weak = 4 => "weak",
        WeakOdr = 5 => "weak_odr",
        Appending = 6 => "appending",
        Internal = 7 => "internal",
        Private = 8 => "private",
        ExternWeak = 9 => "extern_weak",
        Common = 10 => "common",
    }
}

keywords! {
    /// Which shared objects see a symbol.
    pub enum Visibility {
        Default = 0 => "",
        Hidden = 1 => "hidden",
        Protected = 2 => "protected",
    }
}

keywords! {
    /// Whether a symbol's address means anything.
    pub enum UnnamedAddr {
        None = 0 => "",
        Local = 1 => "local_unnamed_addr",
        Global = 2 => "unnamed_addr",
    }
}

keywords! {
    /// Which of several definitions the linker keeps.
    pub enum ComdatKind {
        Any = 0 => "any",
        ExactMatch = 1 => "exactmatch",
        Largest = 2 => "largest",
        NoDeduplicate = 3 => "nodeduplicate",
        SameSize = 4 => "samesize",
    }
}

keywords! {
    /// Whether a call may or must reuse the frame of its caller.
    pub enum TailCallKind {
        None = 0 => "none",
        Tail = 1 => "tail",
        MustTail = 2 => "musttail",
        NoTail = 3 => "notail",
    }
}

keywords! {
    /// Which functions keep a frame pointer.
    pub enum FramePointerKind {
        None = 0 => "none",
        NonLeaf = 1 => "non-leaf",
        All = 2 => "all",
        Reserved = 3 => "reserved",
        NonLeafNoReserve = 4 => "non-leaf-no-reserve",
    }
}

keywords! {
    /// Which unwind table a function gets.
    pub enum UnwindTableKind {
        None = 0 => "none",
        Sync = 1 => "sync",
        Async = 2 => "async",
    }
}

keywords! {
    /// How an atomic access is ordered among others.
    pub enum AtomicOrdering {
        NotAtomic = 0 => "not_atomic",
        Unordered = 1 => "unordered",
        Monotonic = 2 => "monotonic",
        Acquire = 4 => "acquire",
        Release = 5 => "release",
        AcqRel = 6 => "acq_rel",
        SeqCst = 7 => "seq_cst",
    }
}

keywords! {
    /// What `llvm.atomicrmw` computes.
    pub enum AtomicBinOp {
        Xchg = 0 => "xchg",
        Add = 1 => "add",
        Sub = 2 => "sub",
        And = 3 => "_and",
        Nand = 4 => "nand",
        Or = 5 => "_or",
        Xor = 6 => "_xor",
        Max = 7 => "max",
        Min = 8 => "min",
        Umax = 9 => "umax",
        Umin = 10 => "umin",
        Fadd = 11 => "fadd",
        Fsub = 12 => "fsub",
        Fmax = 13 => "fmax",
        Fmin = 14 => "fmin",
        UincWrap = 15 => "uinc_wrap",
        UdecWrap = 16 => "udec_wrap",
        UsubCond = 17 => "usub_cond",
        UsubSat = 18 => "usub_sat",
        Fmaximum = 19 => "fmaximum",
        Fminimum = 20 => "fminimum",
    }
}

keywords! {
    /// What `llvm.icmp` asks.
    pub enum ICmpPredicate {
        Eq = 0 => "eq",
        Ne = 1 => "ne",
        Slt = 2 => "slt",
        Sle = 3 => "sle",
        Sgt = 4 => "sgt",
        Sge = 5 => "sge",
        Ult = 6 => "ult",
        Ule = 7 => "ule",
        Ugt = 8 => "ugt",
        Uge = 9 => "uge",
    }
}

keywords! {
    /// What `llvm.fcmp` asks.
    pub enum FCmpPredicate {
        False = 0 => "_false",
        Oeq = 1 => "oeq",
        Ogt = 2 => "ogt",
        Oge = 3 => "oge",
        Olt = 4 => "olt",
        Ole = 5 => "ole",
        One = 6 => "one",
        Ord = 7 => "ord",
        Ueq = 8 => "ueq",
        Ugt = 9 => "ugt",
        Uge = 10 => "uge",
        Ult = 11 => "ult",
        Ule = 12 => "ule",
        Une = 13 => "une",
        Uno = 14 => "uno",
        True = 15 => "_true",
    }
}

keywords! {
    /// The syntax of inline assembly for x86.
    pub enum AsmDialect {
        Att = 0 => "att",
        Intel = 1 => "intel",
    }
}

keywords! {
    /// What may be done to one kind of memory.
    pub enum ModRef {
        None = 0 => "none",
        Read = 1 => "read",
        Write = 2 => "write",
        ReadWrite = 3 => "readwrite",
    }
}

keywords! {
    /// How a constrained intrinsic rounds.
    pub enum RoundingMode {
        TowardZero = 0 => "towardzero",
        ToNearest = 1 => "tonearest",
        Upward = 2 => "upward",
        Downward = 3 => "downward",
        ToNearestAway = 4 => "tonearestaway",
        Dynamic = 7 => "dynamic",
    }
}

keywords! {
    /// Whether the floating-point exceptions of a constrained intrinsic matter.
    pub enum ExceptionBehavior {
        Ignore = 0 => "ignore",
        MayTrap = 1 => "maytrap",
        Strict = 2 => "strict",
    }
}

keywords! {
    /// What linking does with two module flags of one key.
    pub enum FlagBehavior {
        Error = 1 => "error",
        Warning = 2 => "warning",
        Require = 3 => "require",
        Override = 4 => "override",
        Append = 5 => "append",
        AppendUnique = 6 => "append_unique",
        Max = 7 => "max",
        Min = 8 => "min",
    }
}

keywords! {
    /// How arguments and results are passed.
    pub enum CallingConvention {
        C = 0 => "ccc",
        Fast = 8 => "fastcc",
        Cold = 9 => "coldcc",
        Ghc = 10 => "cc_10",
        Hipe = 11 => "cc_11",
        Anyreg = 13 => "anyregcc",
        PreserveMost = 14 => "preserve_mostcc",
        PreserveAll = 15 => "preserve_allcc",
        Swift = 16 => "swiftcc",
        CxxFastTls = 17 => "cxx_fast_tlscc",
        Tail = 18 => "tailcc",
        CfguardCheck = 19 => "cfguard_checkcc",
        Swifttail = 20 => "swifttailcc",
        X86Stdcall = 64 => "x86_stdcallcc",
        X86Fastcall = 65 => "x86_fastcallcc",
        ArmApcs = 66 => "arm_apcscc",
        ArmAapcs = 67 => "arm_aapcscc",
        ArmAapcsVfp = 68 => "arm_aapcs_vfpcc",
        Msp430Intr = 69 => "msp430_intrcc",
        X86Thiscall = 70 => "x86_thiscallcc",
        PtxKernel = 71 => "ptx_kernelcc",
        PtxDevice = 72 => "ptx_devicecc",
        SpirFunc = 75 => "spir_funccc",
        SpirKernel = 76 => "spir_kernelcc",
        IntelOclBi = 77 => "intel_ocl_bicc",
        X64Sysv = 78 => "x86_64_sysvcc",
        Win64 = 79 => "win64cc",
        X86Vectorcall = 80 => "x86_vectorcallcc",
        Hhvm = 81 => "hhvmcc",
        HhvmC = 82 => "hhvm_ccc",
        X86Intr = 83 => "x86_intrcc",
        AvrIntr = 84 => "avr_intrcc",
        AvrBuiltin = 86 => "avr_builtincc",
        AmdgpuVs = 87 => "amdgpu_vscc",
        AmdgpuGs = 88 => "amdgpu_gscc",
        AmdgpuCs = 90 => "amdgpu_cscc",
        AmdgpuKernel = 91 => "amdgpu_kernelcc",
        X86Regcall = 92 => "x86_regcallcc",
        AmdgpuHs = 93 => "amdgpu_hscc",
        Msp430Builtin = 94 => "msp430_builtincc",
        AmdgpuLs = 95 => "amdgpu_lscc",
        AmdgpuEs = 96 => "amdgpu_escc",
        Aarch64Vectorcall = 97 => "aarch64_vectorcallcc",
        Aarch64SveVectorcall = 98 => "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke = 99 => "wasm_emscripten_invokecc",
        AmdgpuGfx = 100 => "amdgpu_gfxcc",
        M68kIntr = 101 => "m68k_intrcc",
    }
}
