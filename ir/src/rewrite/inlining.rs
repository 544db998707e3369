//! What a kind of function can tell the inliner.

use crate::{Body, NamedAttr, Op, Rewriter, StackBytes, Value, interface};

/// A call that the inliner may replace with a copy of its callee.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct InlinedCall<'a> {
    /// The call, in the caller's body.
    pub op: Op,
    /// The body whose root is the function that is called.
    pub callee: &'a Body,
    /// The discardable attributes of the symbol table around both, such as a data layout.
    pub table_attrs: &'a [NamedAttr],
}

impl<'a> InlinedCall<'a> {
    /// Puts them together.
    pub fn new(op: Op, callee: &'a Body, table_attrs: &'a [NamedAttr]) -> Self {
        Self { op, callee, table_attrs }
    }
}

/// An interface of a function for which a call means more than running its blocks.
#[derive(Clone, Copy, Debug)]
pub struct CallSemantics {
    /// What one copy of the root adds to its caller's frame, however often it runs, or `None` if the function
    /// must never be inlined. The other hooks must free any further stack memory where the copy returns.
    pub frame: fn(&Body) -> Option<StackBytes>,
    /// Whether this call may be inlined. That includes that its types fit.
    pub suits: fn(&Body, InlinedCall<'_>) -> bool,
    /// Runs first, with the rewriter before the call. It may replace the arguments.
    pub prepare: fn(&mut Rewriter<'_>, InlinedCall<'_>, &mut [Value]),
    /// Gets the new ops in pre-order. The call and the copied returns are still there.
    pub finish: fn(&mut Rewriter<'_>, InlinedCall<'_>, &[Op]),
}

interface!(CallSemantics);
