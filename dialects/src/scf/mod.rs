//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod execute_region;
mod for_loop;
mod forall;
mod if_else;
mod index_switch;
mod parallel;
mod patterns;
mod syntax;
mod trips;
mod while_loop;

pub use execute_region::ExecuteRegion;
pub use for_loop::For;
pub use forall::{Forall, InParallel};
pub use if_else::If;
pub use index_switch::IndexSwitch;
pub use parallel::{Parallel, Reduce, ReduceReturn};
pub use trips::{LoopRange, LoopRanges};
pub use while_loop::{Condition, While};

use isopass_ir::def::{Dialect, Edge, Traits, TypeConstraint};
use isopass_ir::{Block, Body, Op, Region, ops};

keys! {
    CONDITION = Condition,
    EXECUTE_REGION = ExecuteRegion,
    FOR = For,
    FORALL = Forall,
    IF = If,
    INDEX_SWITCH = IndexSwitch,
    IN_PARALLEL = InParallel,
    PARALLEL = Parallel,
    REDUCE = Reduce,
    REDUCE_RETURN = ReduceReturn,
    WHILE = While,
    YIELD = Yield,
}

/// The dialect's definition.
pub fn dialect() -> Dialect {
    Dialect::new("scf")
        .inlinable()
        .ops([ExecuteRegion::definition(), For::definition(), If::definition()])
        .ops([IndexSwitch::definition(), Yield::definition()])
        .ops([Forall::definition(), InParallel::definition()])
        .ops([Parallel::definition(), Reduce::definition(), ReduceReturn::definition()])
        .ops([While::definition(), Condition::definition()])
}

ops! {
    /// Hands values to the op around it.
    pub op Yield = "scf.yield" {
        variadic_operand results: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([EXECUTE_REGION, FOR, IF, INDEX_SWITCH, WHILE])
        .format("attr-dict ($results^ `:` type($results))?")
    }
}

/// The entry block of a region that the op's definition requires to have one.
#[inline]
#[track_caller]
fn region_block(body: &Body, region: Region) -> Block {
    body.entry_block(region).expect("a verified op has a block in this region")
}

/// The terminator of a block of a verified op.
#[inline]
#[track_caller]
fn block_end(body: &Body, block: Block) -> Op {
    body.last_op(block).expect("a verified block ends with a terminator")
}

/// The edge by which a terminator hands all its operands to the op's results.
#[inline]
fn yield_results(body: &Body, terminator: Op) -> Edge {
    Edge::leave(0..body.operands(terminator).len())
}
