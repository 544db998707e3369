//! MLIR's textual form. [`read()`] parses a whole file, and [`write()`] prints one.
//!
//! Both `parse` and `print` have two levels: `values` knows tokens, types and attributes, and `ops` builds on it.

mod blob;
mod directive;
pub(crate) mod directives;
mod fragments;
mod functions;
mod hooks;
mod keyword_arguments;
mod mixed;
mod parse {
    pub(super) mod ops;
    pub(super) mod values;
}
mod print {
    pub(super) mod ops;
    pub(super) mod values;
}
mod resources;
#[cfg(test)]
mod tests;

pub use blob::{Blob, BlobStore};
pub use directive::{DirectiveArg, OpDirective, ParsedArg, PrintedArg};
pub use fragments::{Fragment, Fragments};
pub use functions::FunctionSignature;
pub use hooks::ArgumentNames;
pub use keyword_arguments::{keyword_argument_spec, read_back as read_keyword_argument};
pub use parse::ops::{Argument, OpParser, Operand, OperandList, Parsed, ReadOptions, read};
pub use parse::values::{AffineValues, ParseResult, Parser, Pos, Progress};
pub use print::ops::{OpPrinter, Part, RegionStyle, write};
pub use print::values::{PrintOptions, Writer};
pub use resources::{Resource, ResourceSection, Resources};
