//! MLIR IR: storage, op definitions, text and verification. This crate starts no thread.
//!
//! Its modules are layers, and each imports only from those before it: `limits`, `num`, `intern`, `forward`,
//! `builtin`, `diagnostic`, `definition`, `body`, `jobs`, `analysis`, `verify`, `text`, `rewrite`, `problems`,
//! `builtin_ops`, `def`. Where a layer must store something of a later one, it goes through `forward`.

mod analysis;
mod body;
mod builtin;
mod builtin_ops;
pub mod def;
mod definition;
mod diagnostic;
mod forward;
mod intern;
mod jobs;
pub mod limits;
pub mod num;
mod problems;
mod rewrite;
pub mod text;
mod verify;

pub use analysis::{Dominance, DominatorTree, SymbolTable, Symbols};
pub use analysis::{InliningRule, NeedsGuard, Repetitions, RunsAtLeastOnce, StackBytes};
pub use body::{
    Block, Blocks, Body, BodyId, Changes, Edit, EditError, Filler, FromProp, InsertPoint, IntoProp, Listener,
    MODULE, Mapping, Mixed, MixedList, Op, OpEvent, OpEventRecord, OpParts, OpRef, OpSpec, Operands, Ops,
    PropSlot, Region, Results, Scope, Snapshot, Splicer, Successors, SymbolPlace, UNREALIZED_CAST, Use,
    Value, ValueDef, Visibility, Walk, WalkOrder,
};
pub use body::{Run, Stretch};
pub use builtin::is_upstream_dialect;
pub use builtin::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, Attr, AttrKind, Context, DYNAMIC,
    DenseArray, DenseElements, Descend, FilePosition, Ident, IntegerSet, Loc, LocKind, NamedAttr, Opaque,
    Param, Shape, Signedness, Structured, Type, TypeKind, TypeList, TypeOrAttr,
};
pub use diagnostic::{Diagnostic, Severity, Sources};
pub use intern::OnceTable;
pub use jobs::{FanOut, InOrder, Job, Jobs, map as map_jobs};
pub use rewrite::{CallSemantics, InlinedCall};
pub use rewrite::{Fold, Folded, IntoOpName, MatchResult, NoMatch, OpBuilder, Pattern, Rewriter, ensure};
pub use rewrite::{Redirect, Slot, SlotAllocation, SlotPart, SlotReach, SlotRole, SlotScope, SlotUser};
pub use text::Resources;
