//! The definitions of a dialect's types and attributes, as data.
//!
//! A [`TypeDef`] or an [`AttrDef`] lists parameters and gives their syntax. [`define_type!`](crate::define_type)
//! and [`define_attr!`](crate::define_attr) write one together with its typed view.

mod definition;
pub(crate) mod format;
mod hooks;
mod info;
mod intern;
mod macros;
mod param;
mod recursion;
mod replace;
mod view;

pub(crate) use definition::Record;
pub use definition::{AttrDef, StructuredDef, TypeDef};
pub use hooks::{ParamParser, ParamPrinter, Pos};
pub(crate) use info::StructuredTable;
pub use info::{AttrKey, StructuredInfo, StructuredKey, TypeKey};
pub(crate) use param::{Meaning, Spelling};
pub use param::{ParamDef, ParamKind};
pub use replace::Replacer;
pub use view::{ParamType, ParamView, Untyped};
