//! Actions: descriptions of work that takes time or changes IR.

mod address;
mod frame;
mod rewrite;
mod tag;

use isopass_ir::{Body, Loc, Op};

use crate::PassInstance;
pub(crate) use address::Place;
pub use address::{Address, AddressError};
pub(crate) use frame::TaskOrigin;
pub use frame::{Frame, Subject};
pub use rewrite::{Attempt, Rewrite, RewriteTotal};
pub(crate) use tag::TOTALS_BIT;
pub use tag::Tag;

/// Describes a piece of work. It is plain borrowed data: nothing is formatted until somebody asks.
///
/// [`Task::execute`](crate::Task::execute) and [`Task::phase`](crate::Task::phase) run one.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    tag: Tag<'a>,
    name: &'a str,
    op: Option<Op>,
    args: &'a [(&'a str, Arg<'a>)],
    pub(crate) role: Role<'a>,
}

/// What the runtime knows of its own actions.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Other,
    Pass(&'a PassInstance),
    /// The share of a pass that fanned out.
    PartOfPass(&'a PassInstance),
    NestedPipeline,
    /// It changes IR only through the actions in it.
    Group,
    Rewrite(&'a Rewrite),
    /// Work on an op that is not lent.
    About(&'a Subject),
}

/// The value of an action's extra field.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Arg<'a> {
    /// Text.
    Text(&'a str),
    /// A number.
    Int(i64),
    /// A location in the context of the action's IR, such as a place in a script. Breakpoints match it.
    Loc(Loc),
    /// A file, a line and a column, for compilers with no isopass IR. Breakpoints match it.
    Position(&'a str, u32, u32),
}

impl<'a> Action<'a> {
    /// An action with this tag and name.
    #[inline]
    pub fn new(tag: Tag<'a>, name: &'a str) -> Self {
        Self { tag, name, op: None, args: &[], role: Role::Other }
    }

    /// Says which op of the lent body it acts on.
    #[inline]
    #[must_use]
    pub fn on(self, op: Op) -> Self {
        Self { op: Some(op), ..self }
    }

    /// Adds fields, which a trace shows in `args`. An action with no op may give `op`, `symbol` and `loc` here.
    #[inline]
    #[must_use]
    pub fn with_args(self, args: &'a [(&'a str, Arg<'a>)]) -> Self {
        Self { args, ..self }
    }

    /// Says that it changes IR only through the actions in it, as a driver's sweep does. Bisection never blames
    /// such an action, and timing reports give it no row.
    #[inline]
    #[must_use]
    pub fn grouping(self) -> Self {
        self.with_role(Role::Group)
    }

    #[inline]
    pub(crate) fn with_role(self, role: Role<'a>) -> Self {
        Self { role, ..self }
    }

    /// Its kind.
    #[inline]
    pub fn tag(&self) -> Tag<'a> {
        self.tag
    }

    /// The name of the pass, the pattern and so on.
    #[inline]
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The op that it acts on. Afterwards, that op may be gone.
    #[inline]
    pub fn op(&self) -> Option<Op> {
        self.op
    }

    /// Its extra fields.
    #[inline]
    pub fn args(&self) -> &'a [(&'a str, Arg<'a>)] {
        self.args
    }

    /// The pass that it runs, whole or [in part](Self::is_part_of_pass).
    pub fn pass(&self) -> Option<&'a PassInstance> {
        match self.role {
            Role::Pass(pass) | Role::PartOfPass(pass) => Some(pass),
            _ => None,
        }
    }

    /// Whether it is one nested body's share of a pass that is anchored further out.
    pub fn is_part_of_pass(&self) -> bool {
        matches!(self.role, Role::PartOfPass(_))
    }

    /// Whether it runs a nested pipeline on all its anchors.
    pub fn is_nested_pipeline(&self) -> bool {
        matches!(self.role, Role::NestedPipeline)
    }

    /// Whether it only [groups](Self::grouping) other actions. Nested pipelines and their tasks do.
    pub fn is_group(&self) -> bool {
        matches!(self.role, Role::Group | Role::NestedPipeline)
    }

    /// The rewrite that it tries.
    #[inline]
    pub fn rewrite(&self) -> Option<&'a Rewrite> {
        match self.role {
            Role::Rewrite(rewrite) => Some(rewrite),
            _ => None,
        }
    }
}

/// What an action works on. Observers may read its body before and after. With no isopass IR, use `()`.
pub trait ActionIr {
    /// The body that holds the action's op.
    fn body(&self) -> Option<&Body> {
        None
    }
}

impl ActionIr for () {}

impl ActionIr for Body {
    fn body(&self) -> Option<&Body> {
        Some(self)
    }
}

impl<T: ActionIr + ?Sized> ActionIr for &T {
    fn body(&self) -> Option<&Body> {
        T::body(self)
    }
}

impl<T: ActionIr + ?Sized> ActionIr for &mut T {
    fn body(&self) -> Option<&Body> {
        T::body(self)
    }
}

/// What an action returns. Observers are told whether it failed.
pub trait ActionResult {
    /// Whether the action failed.
    fn is_failure(&self) -> bool {
        false
    }
}

impl ActionResult for () {}

impl ActionResult for bool {}

impl<T, E> ActionResult for Result<T, E> {
    fn is_failure(&self) -> bool {
        self.is_err()
    }
}
