//! The passes that name dialects: from tensors to buffers, to loops, to the llvm dialect and to LLVM IR.

mod arith_expand;
mod buffer_flow;
pub mod bufferize;
mod complex_to_standard;
mod control_flow;
mod deallocation;
mod hoisting;
pub mod linalg;
mod llvm_ir;
mod lower_affine;
pub mod memref_views;
pub mod shapes;
pub mod tiling;
mod to_libm;
pub mod to_llvm;
mod vector;

use isopass_runtime::PassRegistry;
pub use llvm_ir::export_llvm_ir;

/// Adds every pass of this crate to a registry.
pub fn register(registry: &mut PassRegistry) {
    registry.register(arith_expand::pass());
    bufferize::passes().for_each(|pass| registry.register(pass));
    registry.register(complex_to_standard::pass());
    registry.register(control_flow::pass());
    deallocation::register(registry);
    hoisting::register(registry);
    linalg::passes().for_each(|pass| registry.register(pass));
    registry.register(lower_affine::pass());
    memref_views::passes().into_iter().for_each(|pass| registry.register(pass));
    registry.register(to_libm::pass());
    to_llvm::register(registry);
    vector::passes().into_iter().for_each(|pass| registry.register(pass));
    shapes::register(registry);
}
