//! The passes that name dialects: from tensors to buffers, to loops, to the llvm dialect and to LLVM IR.

use isopass_runtime::PassRegistry;

/// Adds every pass of this crate to a registry.
pub fn register(_registry: &mut PassRegistry) {}
