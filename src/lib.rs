//! A multi-threaded pass runtime for MLIR IR, which shows where the time went.
//!
//! This crate is all that an embedder needs. Start with [`Compiler`] and the [`prelude`]; `docs/embedding.md` is the
//! guide. The modules are the layers under them.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `cli` (default) | `opt`, the command line as a library, and the two programs |
//! | `lowering` (default) | `lowering`, the passes that lower tensors and loops to LLVM IR |
//! | `ods` (default) | `ods`, which loads dialects from the JSON of `llvm-tblgen` |
//! | `profile` | `profile`, which reads traces and reports on them |
//! | `tracing` | Actions as `tracing` spans, and `tracing` spans in a trace |
//! | `transform` (default) | `transform`, the dialect and the passes that run scripts. Its ops for tiling need `lowering` too. |

mod compiler;
#[cfg(feature = "cli")]
pub mod opt;
pub mod prelude;

pub use compiler::{CompileError, Compiled, Compiler, Input};
pub use isopass_bytecode as bytecode;
pub use isopass_dialects as dialects;
pub use isopass_ir as ir;
#[cfg(feature = "lowering")]
pub use isopass_lowering as lowering;
pub use isopass_observers as observers;
#[cfg(feature = "ods")]
pub use isopass_ods as ods;
pub use isopass_passes as passes;
#[cfg(feature = "profile")]
pub use isopass_profile as profile;
#[cfg(feature = "cli")]
pub use isopass_record as record;
pub use isopass_runtime as runtime;
#[cfg(feature = "transform")]
pub use isopass_transform as transform;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

/// A context with the built-in dialects.
pub fn context() -> ir::Context {
    with_dialects(ir::Context::new())
}

/// Gives a new context the built-in dialects.
///
/// # Panics
/// If it has the transform dialect already.
pub fn with_dialects(ctx: ir::Context) -> ir::Context {
    dialects::register_all(&ctx);
    #[cfg(feature = "transform")]
    ctx.register_lazily("transform", transform::dialect).expect("a new context lacks the dialect");
    ctx
}

/// A registry with the built-in passes.
pub fn pass_registry() -> runtime::PassRegistry {
    let mut registry = runtime::PassRegistry::new();
    passes::register(&mut registry);
    #[cfg(feature = "lowering")]
    lowering::register(&mut registry);
    #[cfg(feature = "transform")]
    transform::register(&mut registry);
    registry
}
