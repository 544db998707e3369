//! The dialect's attributes.

mod aliasing;
mod debug_info;
mod dwarf;
mod enums;
mod expression;
mod loops;
mod module;
mod values;

pub use aliasing::*;
pub use debug_info::*;
pub use dwarf::*;
pub use enums::*;
pub use expression::*;
use isopass_ir::AttrKind;
use isopass_ir::def::{AttrConstraint, AttrDef};
pub use loops::*;
pub use module::*;
pub use values::*;

const DISTINCT: AttrConstraint = AttrConstraint::new("a distinct attribute", |ctx, attr| {
    matches!(ctx.attr_kind(attr), AttrKind::Distinct { .. })
});

pub(super) fn attr_definitions() -> impl Iterator<Item = AttrDef> {
    let groups = [
        aliasing::definitions(),
        debug_info::definitions(),
        expression::definitions(),
        loops::definitions(),
        module::definitions(),
        values::definitions(),
    ];
    groups.into_iter().flatten()
}
