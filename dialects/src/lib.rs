//! The dialects that come with isopass: their ops, folds and canonicalization patterns.

/// Gives the name of each op a constant of its own, as in `ADDI = AddI`.
macro_rules! keys {
    ($($key:ident = $view:ident,)*) => {$(
        #[doc = concat!("The name of [`", stringify!($view), "`].")]
        pub const $key: isopass_ir::def::OpKey = $view::KEY;
    )*};
}

pub mod arith;
pub mod cf;
mod condition;
pub mod dlti;
pub mod func;
pub mod index;
pub mod llvm;
pub mod math;
pub mod memref;
mod poison;
pub mod scf;
pub mod shaped;
pub mod ub;

use isopass_ir::Context;
use isopass_ir::def::Dialect;

type Constructor = fn() -> Dialect;

const DIALECTS: &[(&str, Constructor)] = &[
    ("arith", arith::dialect),
    ("cf", cf::dialect),
    ("dlti", dlti::dialect),
    ("func", func::dialect),
    ("index", index::dialect),
    ("llvm", llvm::dialect),
    ("math", math::dialect),
    ("memref", memref::dialect),
    ("scf", scf::dialect),
    ("ub", ub::dialect),
];

/// Registers each of the dialects that the context does not have yet. Each is built when it is first named.
pub fn register_all(ctx: &Context) {
    for &(name, build) in DIALECTS.iter().filter(|(name, _)| !ctx.has_dialect(name)) {
        ctx.register_lazily(name, build).expect("the context lacks the dialect");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_definition_is_sound() {
        let ctx = isopass_ir::Context::new();
        super::register_all(&ctx);
        for (name, _) in super::DIALECTS {
            assert_eq!(ctx.definition_problems(name), [""; 0]);
        }
    }
}
