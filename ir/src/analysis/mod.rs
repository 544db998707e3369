//! Facts that are worked out from the IR: dominance, effects and symbols.

mod dominance;
mod effects;
mod symbols;

pub use dominance::{Dominance, DominatorTree};
pub(crate) use symbols::Symbol;
pub use symbols::{SymbolTable, Symbols, Visibility};
