//! Building and rewriting ops.

mod builder;
mod fold;
mod hooks;
mod inlining;
mod pattern;
mod rewriter;
mod slots;

pub use builder::{IntoOpName, OpBuilder};
pub use fold::{Fold, Folded};
pub use inlining::{CallSemantics, InlinedCall};
pub use pattern::{MatchResult, NoMatch, Pattern, ensure};
pub use rewriter::Rewriter;
pub use slots::{Redirect, Slot, SlotAllocation, SlotPart, SlotReach, SlotRole, SlotScope, SlotUser};
