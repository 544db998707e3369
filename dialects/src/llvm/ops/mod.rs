//! The dialect's ops, other than the intrinsics.

mod address;
mod aggregates;
mod arithmetic;
mod atomics;
mod branches;
mod bundles;
mod calls;
mod casts;
mod compare;
mod constants;
mod exceptions;
mod function;
mod globals;
mod memory;
mod module;
mod parameters;
mod references;
mod switch;
mod symbols;

pub use address::*;
pub use aggregates::*;
pub use arithmetic::*;
pub use atomics::*;
pub use branches::*;
pub use bundles::*;
pub use calls::*;
pub use casts::*;
pub use compare::*;
pub use constants::*;
pub use exceptions::*;
pub use function::*;
pub use globals::*;
use isopass_ir::def::{AttrConstraint, OpDef, OpDirective};
pub use memory::*;
pub use module::*;
pub use references::*;
pub use switch::*;

/// The default of `fastmathFlags`.
pub(super) const NO_FASTMATH: &str = "#llvm.fastmath<none>";

pub(super) fn fastmath_flags() -> AttrConstraint {
    AttrConstraint::dialect_enum("llvm.fastmath")
}

pub(super) fn op_definitions() -> impl Iterator<Item = OpDef> {
    let groups = [
        vec![GetElementPtr::definition()],
        aggregates::definitions(),
        arithmetic::definitions(),
        atomics::definitions(),
        branches::definitions(),
        calls::definitions(),
        casts::definitions(),
        compare::definitions(),
        constants::definitions(),
        exceptions::definitions(),
        vec![Func::definition()],
        globals::definitions(),
        memory::definitions(),
        module::definitions(),
        references::definitions(),
        switch::definitions(),
    ];
    groups.into_iter().flatten()
}

pub(super) fn op_directives() -> impl Iterator<Item = OpDirective> {
    [address::directive(), bundles::directive()]
        .into_iter()
        .chain(aggregates::directives())
        .chain(compare::directives())
}
