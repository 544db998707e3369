//! Tells the ops apart. Each name is looked at once for a module.

use isopass_dialects::llvm::Intrinsic;
use isopass_ir::{Body, Op};

/// The flags that may follow an opcode, with the slot of the property that holds them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::llvm_ir) enum Flags {
    None,
    Overflow(usize),
    FastMath(usize),
    Keyword(usize, &'static str),
}

/// How an op is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::llvm_ir) enum Kind {
    Func,
    Global,
    Alias,
    IFunc,
    /// It says something of the whole module.
    ModuleLevel,

    Constant,
    Zero,
    Undef,
    Poison,
    AddressOf,
    DsoLocalEquivalent,
    BlockAddress,

    Binary(&'static str, Flags),
    Cast(&'static str, Flags),
    FNeg,
    ICmp,
    FCmp,
    Select,
    Freeze,
    GetElementPtr,
    ExtractValue,
    InsertValue,
    ExtractElement,
    InsertElement,
    ShuffleVector,

    Alloca,
    Load,
    Store,
    AtomicRmw,
    CmpXchg,
    Fence,
    VaArg,

    Call,
    Invoke,
    CallIntrinsic,
    InlineAsm,
    Intrinsic,
    DbgDeclare,
    DbgValue,
    DbgLabel,

    Br,
    CondBr,
    Switch,
    IndirectBr,
    Return,
    Unreachable,
    LandingPad,
    Resume,
    BlockTag,

    /// It is not of the llvm dialect.
    Foreign,
}

const BINARY: [&str; 18] = [
    "add", "sub", "mul", "shl", "udiv", "sdiv", "lshr", "ashr", "urem", "srem", "and", "or", "xor", "fadd",
    "fsub", "fmul", "fdiv", "frem",
];
const CASTS: [&str; 13] = [
    "bitcast",
    "addrspacecast",
    "inttoptr",
    "ptrtoint",
    "sext",
    "zext",
    "trunc",
    "sitofp",
    "uitofp",
    "fptosi",
    "fptoui",
    "fpext",
    "fptrunc",
];

impl Kind {
    pub(in crate::llvm_ir) fn of(body: &Body, op: Op) -> Self {
        let Some(name) = body.op_name(op).strip_prefix("llvm.") else { return Self::Foreign };
        if let Some(opcode) = BINARY.into_iter().find(|&opcode| opcode == name) {
            return Self::Binary(opcode, Flags::of(body, op));
        }
        if let Some(opcode) = CASTS.into_iter().find(|&opcode| opcode == name) {
            return Self::Cast(opcode, Flags::of(body, op));
        }
        match name {
            "func" => Self::Func,
            "mlir.global" => Self::Global,
            "mlir.alias" => Self::Alias,
            "mlir.ifunc" => Self::IFunc,
            "comdat" | "mlir.global_ctors" | "mlir.global_dtors" | "linker_options" | "module_flags" => {
                Self::ModuleLevel
            }
            "mlir.constant" => Self::Constant,
            "mlir.zero" | "mlir.none" => Self::Zero,
            "mlir.undef" => Self::Undef,
            "mlir.poison" => Self::Poison,
            "mlir.addressof" => Self::AddressOf,
            "dso_local_equivalent" => Self::DsoLocalEquivalent,
            "blockaddress" => Self::BlockAddress,
            "fneg" => Self::FNeg,
            "icmp" => Self::ICmp,
            "fcmp" => Self::FCmp,
            "select" => Self::Select,
            "freeze" => Self::Freeze,
            "getelementptr" => Self::GetElementPtr,
            "extractvalue" => Self::ExtractValue,
            "insertvalue" => Self::InsertValue,
            "extractelement" => Self::ExtractElement,
            "insertelement" => Self::InsertElement,
            "shufflevector" => Self::ShuffleVector,
            "alloca" => Self::Alloca,
            "load" => Self::Load,
            "store" => Self::Store,
            "atomicrmw" => Self::AtomicRmw,
            "cmpxchg" => Self::CmpXchg,
            "fence" => Self::Fence,
            "va_arg" => Self::VaArg,
            "call" => Self::Call,
            "invoke" => Self::Invoke,
            "call_intrinsic" => Self::CallIntrinsic,
            "inline_asm" => Self::InlineAsm,
            "intr.dbg.declare" => Self::DbgDeclare,
            "intr.dbg.value" => Self::DbgValue,
            "intr.dbg.label" => Self::DbgLabel,
            "br" => Self::Br,
            "cond_br" => Self::CondBr,
            "switch" => Self::Switch,
            "indirectbr" => Self::IndirectBr,
            "return" => Self::Return,
            "unreachable" => Self::Unreachable,
            "landingpad" => Self::LandingPad,
            "resume" => Self::Resume,
            "blocktag" => Self::BlockTag,
            _ if Intrinsic::of(body, op).is_some() => Self::Intrinsic,
            _ => Self::Foreign,
        }
    }
}

impl Flags {
    fn of(body: &Body, op: Op) -> Self {
        let slot = |name: &str| body.info(op).prop_slot(name.as_bytes());
        let keywords = [("isExact", " exact"), ("isDisjoint", " disjoint"), ("nonNeg", " nneg")];
        let keyword = keywords.into_iter().find_map(|(name, word)| Some(Self::Keyword(slot(name)?, word)));
        let set = slot("overflowFlags").map(Self::Overflow).or(slot("fastmathFlags").map(Self::FastMath));
        keyword.or(set).unwrap_or(Self::None)
    }
}
