//! The `dlti` dialect: attributes that describe a target, and the sizes and alignments that follow from them.

mod entries;
mod layout;
mod verify;

pub use entries::*;
use isopass_ir::def::Dialect;
pub use layout::DataLayout;
pub(crate) use layout::natural_spec;

/// The dialect's definition.
pub fn dialect() -> Dialect {
    let attrs = [
        Entry::definition(),
        LayoutSpec::definition(),
        Map::definition(),
        SystemSpec::definition(),
        DeviceSpec::definition(),
        FunctionPointerAlignment::definition(),
    ];
    Dialect::new("dlti").attr_defs(attrs).verify_marked_tables(verify::module)
}
