//! Op definitions, as data. Built-in dialects, an embedder's and those loaded from files all fill an [`OpDef`].

mod constraints;
mod declare;
mod dialect;
mod directive;
mod effects;
mod enums;
pub(crate) mod flat;
pub(crate) mod format;
mod info;
mod interface_table;
mod interfaces;
pub(crate) mod layout;
mod op;
mod registry;
pub(crate) mod structured;
mod traits;

pub use constraints::{Arity, AttrConstraint, AttrSyntax, Prop, RegionShape, Slot, TypeConstraint};
pub use declare::{PartCounts, expansion};
pub use dialect::Dialect;
pub use directive::{DirectiveArg, OpDirective, ParsedArg, PrintedArg};
pub use effects::{Effect, Resource};
pub use enums::{EnumDef, EnumId};
pub(crate) use info::{Groups, Known};
pub use info::{OpInfo, OpKey, OpName};
pub use interface_table::{Interface, InterfaceIndex, InterfaceTable};
pub use interfaces::{Branch, Edge, RegionBranch};
pub use op::{OpDef, Verdict};
pub use registry::RegisterError;
pub(crate) use registry::Registry;
pub use structured::{
    AttrDef, AttrKey, ParamDef, ParamKind, ParamParser, ParamPrinter, ParamType, ParamView, Replacer, Roles,
    StructuredDef, StructuredInfo, StructuredKey, TypeDef, TypeKey, Untyped,
};
pub use traits::{Effects, Traits};

/// A name or a phrase in a definition: a literal, or text that was loaded.
pub type Text = std::borrow::Cow<'static, str>;
