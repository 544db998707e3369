//! The `llvm` dialect: LLVM IR as MLIR ops, types and attributes.

mod attrs;
mod constraints;
mod inlining;
mod intrinsics;
mod ops;
mod slots;
mod types;

pub use attrs::*;
pub use intrinsics::*;
use isopass_ir::def::Dialect;
pub use ops::*;
pub use types::*;

/// The dialect's definition.
pub fn dialect() -> Dialect {
    let dialect = Dialect::new("llvm")
        .type_defs(type_definitions())
        .attr_defs(attr_definitions())
        .directives(op_directives())
        .ops(op_definitions())
        .ops(intrinsic_definitions())
        .constants(materialize)
        .inlinable()
        .inlined_return(Br::KEY);
    enumerations().into_iter().fold(dialect, Dialect::enumeration)
}
