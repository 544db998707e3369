//! The rewrite drivers and the generic passes. They ask traits and interfaces, and name no dialect.
//!
//! The functions here work inside one op of one body and do not enter nested bodies; as passes, they fan out.

mod calls;
mod canonicalize;
pub mod conversion;
mod cse;
pub mod dataflow;
mod equivalence;
mod fixed_point;
mod greedy;
mod inline;
mod licm;
mod memory_slots;
mod op_stats;
mod pattern_pass;
mod regions;
mod sccp;
mod strip_debuginfo;
mod symbol_dce;
mod symbol_privatize;
pub mod tags;

pub use cse::eliminate_common_subexpressions;
pub use greedy::{Convergence, GreedyConfig, PatternSet, RegionSimplification, apply_greedily, apply_once};
pub use licm::hoist_loop_invariants;
pub use pattern_pass::pattern_pass;

use isopass_runtime::PassRegistry;

/// Adds every pass of this crate to a registry.
pub fn register(registry: &mut PassRegistry) {
    registry.register(canonicalize::pass());
    registry.register(conversion::reconcile_pass());
    registry.register(cse::pass());
    registry.register(fixed_point::pass());
    registry.register(inline::pass());
    registry.register(licm::pass());
    registry.register(memory_slots::mem2reg_pass());
    registry.register(memory_slots::sroa_pass());
    registry.register(op_stats::pass());
    registry.register(sccp::pass());
    registry.register(strip_debuginfo::pass());
    registry.register(symbol_dce::pass());
    registry.register(symbol_privatize::pass());
}
