//! MLIR's textual form. `parse` and `print` know tokens, types and attributes; `read` and `write` know ops.

mod functions;
mod keyword_arguments;
pub(crate) mod mixed;
mod parse;
mod print;
mod read;
mod resources;
#[cfg(test)]
mod tests;
mod write;

pub use functions::FunctionSignature;
pub(crate) use functions::{parse_function, print_function};
pub use parse::{ParseResult, Parser, Pos};
pub use print::{PrintOptions, Writer};
pub use read::{Argument, OpParser, Operand, OperandList, Parsed, Progress, ReadOptions, read};
pub use resources::{Resource, ResourceSection, Resources};
pub use write::{OpPrinter, Part, RegionStyle, write};
