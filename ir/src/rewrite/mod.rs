//! Building and rewriting ops.

mod builder;
mod fold;
mod hooks;
mod pattern;
mod rewriter;

pub use builder::{IntoOpName, OpBuilder};
pub use fold::{Fold, Folded};
pub use pattern::{MatchResult, NoMatch, Pattern, ensure};
pub use rewriter::Rewriter;
