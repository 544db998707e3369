//! The `ub` dialect.

use isopass_dialects::{llvm, ub};
use isopass_passes::conversion::ConversionPattern;

use super::LlvmTypes;

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        types.renaming(ub::POISON, llvm::Poison::KEY),
        types.renaming(ub::UNREACHABLE, llvm::Unreachable::KEY),
    ]
}
