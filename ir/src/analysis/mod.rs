//! Facts that are worked out from the IR: dominance, effects, guards, stack use and symbols.

mod dominance;
mod effects;
mod guards;
mod stack;
mod symbols;

pub use dominance::{Dominance, DominatorTree};
pub use guards::{InliningRule, NeedsGuard, RunsAtLeastOnce};
pub use stack::{Repetitions, StackBytes};
pub use symbols::{SymbolTable, Symbols};
