//! The ops `llvm.intr.*`, each of which calls one of LLVM's intrinsics.
//!
//! Those that passes look into have a view. The others are built by name: `rewriter.build("llvm.intr.fabs")`.

mod debug;
mod hints;
mod math;
mod memory;
mod runtime;
mod vectors;

pub use debug::*;
pub use hints::*;
use isopass_ir::def::{AttrConstraint, OpDef, Prop};
use isopass_ir::{Body, Op, interface};
pub use memory::*;
pub use runtime::VA_START;

use super::{NO_FASTMATH, fastmath_flags};

pub(super) fn intrinsic_definitions() -> Vec<OpDef> {
    let mut table = Table(Vec::new());
    for fill in [debug::add, hints::add, math::add, memory::add, runtime::add, vectors::add] {
        fill(&mut table);
    }
    table.0
}

/// An interface of each `llvm.intr.*` op: how its call is written in LLVM IR.
///
/// The *arguments* of the call are the op's operands, with the immediates put in at their places. The name of the
/// function gets a suffix for the type of each overloaded result, and then for that of each overloaded argument.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Intrinsic {
    /// Its name in LLVM with no suffix, such as `llvm.memcpy`.
    pub name: String,
    /// The numbers of the overloaded results.
    pub overloaded_results: &'static [usize],
    /// Whether LLVM has several results, which are the fields of the op's one struct.
    pub has_packed_results: bool,
    /// The numbers of the overloaded arguments.
    pub overloaded_arguments: &'static [usize],
    /// The number of each argument that is a constant, in ascending order, and the property that holds it.
    pub immediates: &'static [(usize, &'static str)],
    /// Whether the call needs more than this says: metadata, an alignment or a missing operand.
    pub is_special: bool,
}

interface!(Intrinsic);

impl Intrinsic {
    /// The description of an op, if it is an intrinsic.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<&Self> {
        body.info(op).interface()
    }

    fn with_immediates(self, immediates: &'static [(usize, &'static str)]) -> Self {
        Self { immediates, ..self }
    }

    fn packed(self) -> Self {
        Self { has_packed_results: true, ..self }
    }

    fn special(self) -> Self {
        Self { is_special: true, ..self }
    }

    /// Names it after its op, which is `llvm.intr.` and then `mnemonic`.
    fn named_after(self, mnemonic: &str) -> Self {
        let name = match mnemonic {
            "vastart" | "vacopy" | "vaend" => format!("llvm.va_{}", &mnemonic[2..]),
            _ => format!("llvm.{mnemonic}"),
        };
        Self { name, ..self }
    }
}

fn overloaded(results: &'static [usize], arguments: &'static [usize]) -> Intrinsic {
    Intrinsic {
        name: String::new(),
        overloaded_results: results,
        has_packed_results: false,
        overloaded_arguments: arguments,
        immediates: &[],
        is_special: false,
    }
}

fn plain() -> Intrinsic {
    overloaded(&[], &[])
}

const PREFIX: &str = "llvm.intr.";

struct Table(Vec<OpDef>);

impl Table {
    /// Adds an op of one shape for each of the names, which spaces separate.
    fn add(&mut self, mnemonics: &str, call: Intrinsic, shape: impl Fn(OpDef) -> OpDef) {
        for mnemonic in mnemonics.split_ascii_whitespace() {
            let call = call.clone().named_after(mnemonic);
            let def = OpDef::new([PREFIX, mnemonic].concat()).summary(format!("Calls `{}`", call.name));
            self.0.push(shape(def).extension(call));
        }
    }

    /// Adds an op that has a view.
    fn add_declared(&mut self, key: isopass_ir::def::OpKey, def: OpDef, call: Intrinsic) {
        self.0.push(def.extension(call.named_after(&key.name()[PREFIX.len()..])));
    }
}

/// `(%a, %b) {attrs} : (type, type) -> type`
const LIKE_A_CALL: &str = "`(` operands `)` attr-dict `:` functional-type(operands, results)";

fn with_fastmath(def: OpDef) -> OpDef {
    def.prop(Prop::new("fastmathFlags", fastmath_flags()).default(NO_FASTMATH))
}

fn i32_prop(name: &'static str) -> Prop {
    Prop::new(name, AttrConstraint::I32)
}
