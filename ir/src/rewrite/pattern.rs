//! Rewrite patterns.

use std::fmt;
use std::sync::Arc;

use super::Rewriter;
use crate::Op;
use crate::definition::{OpKey, Text};

/// Why a pattern did not apply. Traces and the debugger show the reason.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct NoMatch(Text);

/// `Ok` if the pattern changed the IR. A pattern that fails has changed nothing.
pub type MatchResult = Result<(), NoMatch>;

impl NoMatch {
    /// The reason.
    pub fn reason(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for NoMatch {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl From<&'static str> for NoMatch {
    #[inline]
    fn from(reason: &'static str) -> Self {
        Self(reason.into())
    }
}

impl From<String> for NoMatch {
    fn from(reason: String) -> Self {
        Self(reason.into())
    }
}

/// Fails the match with `reason` unless the condition holds.
#[inline]
pub fn ensure(condition: bool, reason: &'static str) -> MatchResult {
    if condition { Ok(()) } else { Err(reason.into()) }
}

type Apply = Arc<dyn Fn(&mut Rewriter<'_>, Op) -> MatchResult + Send + Sync>;

/// A named rewrite of one op and its surroundings.
///
/// ```
/// # use isopass_ir::{Pattern, ensure};
/// let pattern = Pattern::new("DropDoubleNegation", |rewriter, op| {
///     let inner = rewriter.defining_op(rewriter.operand(op, 0)).ok_or("the operand is an argument")?;
///     ensure(rewriter.op_name(inner) == "toy.neg", "the operand is not negated")?;
///     rewriter.replace_op(op, &[rewriter.operand(inner, 0)]);
///     Ok(())
/// })
/// .root("toy.neg");
/// assert_eq!(pattern.root_name(), Some("toy.neg"));
/// ```
#[derive(Clone)]
pub struct Pattern {
    name: Text,
    root: Option<Text>,
    feeder: Option<(usize, OpKey)>,
    benefit: u16,
    is_partial_fold: bool,
    apply: Apply,
}

impl Pattern {
    /// A pattern of benefit 1 that is tried on any op. The rewriter builds before the op, at its location.
    pub fn new(
        name: impl Into<Text>,
        apply: impl Fn(&mut Rewriter<'_>, Op) -> MatchResult + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            root: None,
            feeder: None,
            benefit: 1,
            is_partial_fold: false,
            apply: Arc::new(apply),
        }
    }

    /// Has it tried only on ops of this name.
    #[must_use]
    pub fn root(mut self, op: impl Into<Text>) -> Self {
        self.root = Some(op.into());
        self
    }

    /// Has it tried only on ops whose operand of this number is a result of such an op. Most attempts would fail
    /// on just that, and this way they cost far less and do not crowd a trace.
    #[must_use]
    pub fn fed_by(mut self, operand: usize, feeder: OpKey) -> Self {
        self.feeder = Some((operand, feeder));
        self
    }

    /// Whether an op that has its root's name has the [feeder](Self::fed_by) that it asks for.
    #[inline(always)]
    pub fn is_worth_trying(&self, body: &crate::Body, op: Op) -> bool {
        let Some((operand, key)) = self.feeder else { return true };
        let Some(value) = body.operands(op).get(operand) else { return false };
        body.defined_by(value, key).is_some()
    }

    /// Sets its benefit. Of an op's patterns, those with a higher one are tried first.
    #[must_use]
    pub fn with_benefit(mut self, benefit: u16) -> Self {
        self.benefit = benefit;
        self
    }

    /// Says that it only gives the uses of some results to constants, which it builds before the op. A fold cannot
    /// do that, so constant propagation applies such a pattern too.
    #[must_use]
    pub fn partial_fold(mut self) -> Self {
        self.is_partial_fold = true;
        self
    }

    /// Whether it is a [partial fold](Self::partial_fold).
    pub fn is_partial_fold(&self) -> bool {
        self.is_partial_fold
    }

    /// Its name in traces, breakpoints and options.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the ops that it is tried on, unless that is all.
    pub fn root_name(&self) -> Option<&str> {
        self.root.as_deref()
    }

    /// Its benefit.
    pub fn benefit(&self) -> u16 {
        self.benefit
    }

    /// Tries it on an op that has its root's name.
    #[inline]
    pub fn apply(&self, body: &mut crate::Body, op: Op) -> MatchResult {
        (self.apply)(&mut Rewriter::before(body, op), op)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern").field("name", &self.name).field("root", &self.root).finish_non_exhaustive()
    }
}
