//! Printing tokens, types, attributes and locations.

mod affine;
mod aliases;
mod attrs;
mod bulk;
mod elements;
mod hooks;
mod locations;
mod mentions;
mod options;
mod resources;
mod structured;
mod types;
mod writer;

pub(crate) use aliases::Aliases;
pub(crate) use bulk::Formatted;
pub(crate) use mentions::Mentions;
pub use options::PrintOptions;
pub use writer::Writer;
