//! MLIR IR: storage, op definitions, text and verification. This crate starts no thread.

mod analysis;
mod body;
mod builtin;
mod context;
pub mod def;
mod diagnostic;
mod jobs;
pub mod limits;
pub mod num;
mod rewrite;
pub mod text;
mod verify;

pub use analysis::{Dominance, DominatorTree, SymbolTable, Symbols, Visibility};
pub use analysis::{NeedsGuard, Repetitions, RunsAtLeastOnce, StackBytes};
pub use body::{
    Block, Blocks, Body, BodyId, Changes, Edit, EditError, FromProp, InsertPoint, IntoProp, Listener,
    Mapping, Mixed, MixedList, Op, OpEvent, OpEventRecord, OpRef, OpSpec, Operands, Ops, PropSlot, Region,
    Results, Scope, Snapshot, Splicer, Successors, SymbolPlace, Use, Value, ValueDef, Walk, WalkOrder,
};
pub use builtin::is_upstream_dialect;
pub use builtin::{
    AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, Attr, AttrKind, DYNAMIC, DenseArray,
    DenseElements, Descend, FilePosition, IntegerSet, Loc, LocKind, MODULE, NamedAttr, Opaque, Param, Shape,
    Signedness, Structured, Type, TypeKind, TypeList, TypeOrAttr, UNREALIZED_CAST,
};
pub use context::{Context, Ident, OnceTable};
pub use diagnostic::{Diagnostic, Severity, Sources};
pub use jobs::{FanOut, InOrder, Job, Jobs};
pub use rewrite::{Fold, Folded, IntoOpName, MatchResult, NoMatch, OpBuilder, Pattern, Rewriter, ensure};
pub use text::Resources;
