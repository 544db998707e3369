//! The definitions of dialects, ops, types and attributes, as data. Other crates reach them through `def`.

mod constraints;
mod declare;
mod dialect;
mod effects;
mod enums;
pub(crate) mod flat;
pub(crate) mod format;
mod info;
mod interface_table;
pub(crate) mod layout;
mod op;
mod op_names;
mod registry;
pub(crate) mod structured;
mod traits;

pub use crate::builtin::{EnumId, Roles};
pub use constraints::{Arity, AttrConstraint, AttrSyntax, Native, Prop, RegionShape, Slot, TypeConstraint};
pub use declare::{PartCounts, expansion};
pub use dialect::Dialect;
pub use effects::Resource;
pub use enums::EnumDef;
pub(crate) use info::{Groups, Known};
pub use info::{OpInfo, OpKey, OpName};
pub use interface_table::{Interface, InterfaceIndex, InterfaceTable};
pub use op::OpDef;
pub(crate) use op::push;
pub use registry::RegisterError;
pub use structured::{
    AttrDef, AttrKey, ParamDef, ParamKind, ParamParser, ParamPrinter, ParamType, ParamView, Replacer,
    StructuredDef, StructuredInfo, StructuredKey, TypeDef, TypeKey, Untyped,
};
pub use traits::{Effects, Traits};

/// A name or a phrase in a definition: a literal, or text that was loaded.
pub type Text = std::borrow::Cow<'static, str>;
