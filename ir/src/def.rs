//! Op definitions, as data. Built-in dialects, an embedder's and those loaded from files all fill an [`OpDef`].

// Each of these is defined in the layer that knows its types.
pub use crate::body::{Branch, Edge, Effect, RegionBranch};
pub use crate::definition::*;
pub use crate::diagnostic::Verdict;
pub use crate::text::{DirectiveArg, OpDirective, ParsedArg, PrintedArg};
