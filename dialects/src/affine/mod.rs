//! The `affine` dialect: index arithmetic, loops and memory accesses that are described by affine maps.
//!
//! [`apply`], [`min`] and [`max`] build index arithmetic that is composed with what feeds it, and folded:
//!
//! ```
//! # use isopass_dialects::affine;
//! # use isopass_ir::{AffineExpr, Mixed, Rewriter};
//! fn tile_count(rewriter: &mut Rewriter<'_>, size: Mixed, tile: Mixed) -> Mixed {
//!     let [s0, s1] = [0, 1].map(AffineExpr::symbol);
//!     affine::apply(rewriter, &s0.ceil_div(&s1), &[size, tile])
//! }
//! ```

mod access;
mod application;
mod arithmetic;
mod build;
mod conditional;
mod dma;
mod expand;
mod for_loop;
mod indices;
mod inlining;
mod parallel;
mod patterns;
mod ranges;
mod roles;
mod syntax;

use isopass_ir::def::{Dialect, Traits, TypeConstraint, Verdict};
use isopass_ir::{Block, Body, InliningRule, Op, Region, ops};

pub use crate::shaped::index_value as materialize;
pub use access::{Load, Prefetch, Store, VectorLoad, VectorStore};
pub use application::Application;
pub use arithmetic::{Apply, Max, Min, OfMap};
pub use build::{apply, apply_map, delinearize, linearize, max, min};
pub use conditional::If;
pub use dma::{DmaAccess, DmaStart, DmaWait};
pub use expand::{Expander, expand, expand_extreme};
pub use for_loop::For;
pub use indices::{Basis, DelinearizeIndex, LinearizeIndex};
pub use parallel::Parallel;
pub use roles::{Role, role};

ops! {
    /// Hands values to the op around it.
    pub op Yield = "affine.yield" {
        variadic_operand operands: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([For::KEY, If::KEY, Parallel::KEY])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(verify_yield)
    }
}

/// The dialect's definition. Its folds and patterns make `arith` ops, so register [`crate::arith`] too.
pub fn dialect() -> Dialect {
    Dialect::new("affine")
        .ops([Apply::definition(), Min::definition(), Max::definition()])
        .ops([For::definition(), If::definition(), Parallel::definition(), Yield::definition()])
        .ops([Load::definition(), Store::definition(), VectorLoad::definition(), VectorStore::definition()])
        .ops([Prefetch::definition(), DmaStart::definition(), DmaWait::definition()])
        .ops([DelinearizeIndex::definition(), LinearizeIndex::definition()])
        .constants(crate::arith::materialize)
        .inlinable()
        .extension(InliningRule(inlining::allows))
}

fn verify_yield(this: Yield<'_>) -> Verdict {
    let body = this.body;
    let fits = |parent| body.operand_types(this.op).eq(body.result_types(parent));
    this.require(
        body.parent_op(this.op).is_none_or(fits),
        "must hand over the result types of the op around it",
    )
}

/// The block of a region that the op's definition requires to have one.
#[track_caller]
fn block_of(body: &Body, region: Region) -> Block {
    body.entry_block(region).expect("a verified op has a block in this region")
}

/// The terminator of a block of a verified op.
#[track_caller]
fn end_of(body: &Body, block: Block) -> Op {
    body.last_op(block).expect("a verified block ends with a terminator")
}
