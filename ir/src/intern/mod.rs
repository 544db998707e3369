//! The tables in which a context keeps one copy of each value, and the handles that point into them.

mod handle;
mod interner;
mod once_table;
mod words;

pub(crate) use handle::{Handle, Marks};
pub(crate) use interner::Interner;
pub use once_table::OnceTable;
pub(crate) use words::{WordMap, Words};
