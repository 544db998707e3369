//! The names that most dialects, patterns, passes and observers need: `use isopass::prelude::*`.

pub use crate::ir::def::{
    AttrConstraint, Dialect, Effect, Effects, OpDef, OpKey, Prop, RegionShape, Traits, TypeConstraint,
};
pub use crate::ir::{
    Attr, Block, Body, Context, Diagnostic, Fold, InsertPoint, Loc, MatchResult, Op, Pattern, Region,
    Rewriter, Severity, Type, Value, WalkOrder, ensure, ops,
};
pub use crate::observers::{Trace, TraceFile, TraceOptions};
pub use crate::passes::pattern_pass;
pub use crate::runtime::{
    Action, ActionIr, Analysis, Arg, Breakpoints, Cancellation, Control, Event, Failure, Interest, Message,
    Observer, Outcome, PassCx, PassDef, PassOption, Rewrite, Runtime, Statistic, Tag, Task,
};
pub use crate::{CompileError, Compiler, Input};
