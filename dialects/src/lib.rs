//! The dialects that come with isopass: their ops, folds and canonicalization patterns.

/// Gives the name of each op a constant of its own, as in `ADDI = AddI`.
macro_rules! keys {
    ($($key:ident = $view:ident,)*) => {$(
        #[doc = concat!("The name of [`struct@", stringify!($view), "`].")]
        pub const $key: isopass_ir::def::OpKey = $view::KEY;
    )*};
}

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod complex;
mod condition;
pub mod dlti;
pub mod func;
pub mod index;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
mod poison;
pub mod scf;
pub mod shaped;
pub mod tensor;
pub mod ub;
pub mod vector;

use isopass_ir::Context;
use isopass_ir::def::{Dialect, RegisterError};

type Constructor = fn() -> Dialect;

const DIALECTS: &[(&str, Constructor)] = &[
    ("affine", affine::dialect),
    ("arith", arith::dialect),
    ("bufferization", bufferization::dialect),
    ("cf", cf::dialect),
    ("complex", complex::dialect),
    ("dlti", dlti::dialect),
    ("func", func::dialect),
    ("index", index::dialect),
    ("linalg", linalg::dialect),
    ("llvm", llvm::dialect),
    ("math", math::dialect),
    ("memref", memref::dialect),
    ("scf", scf::dialect),
    ("tensor", tensor::dialect),
    ("ub", ub::dialect),
    ("vector", vector::dialect),
];

/// Registers the dialects. Each is built when it is first named. If the context has a dialect of the same name, the
/// built-in ops join it, unless it has them all.
///
/// # Panics
/// If the context has only some of a dialect's ops, which therefore have other definitions.
pub fn register_all(ctx: &Context) {
    for &(name, build) in DIALECTS {
        let outcome =
            if ctx.has_dialect(name) { join(ctx, build()) } else { ctx.register_lazily(name, build) };
        outcome.unwrap_or_else(|error| panic!("the built-in dialect '{name}' cannot be registered: {error}"));
    }
}

fn join(ctx: &Context, dialect: Dialect) -> Result<(), RegisterError> {
    let is_there = dialect.op_names().all(|name| ctx.find_op(name).is_some());
    if is_there { Ok(()) } else { ctx.register(dialect) }
}

#[cfg(test)]
mod tests {
    use isopass_ir::Context;
    use isopass_ir::def::{Dialect, OpDef};

    fn context_with(op: &'static str) -> Context {
        let ctx = Context::new();
        ctx.register(Dialect::new("ub").op(OpDef::new(op))).unwrap();
        ctx
    }

    #[test]
    fn the_ops_join_a_dialect_of_the_same_name_once() {
        let ctx = context_with("ub.mine");
        super::register_all(&ctx);
        super::register_all(&ctx);
        assert!(ctx.find_op("ub.mine").is_some() && ctx.find_op("ub.poison").is_some());
    }

    #[test]
    #[should_panic = "'ub.poison' is registered already"]
    fn a_clash_is_reported() {
        super::register_all(&context_with("ub.poison"));
    }

    #[test]
    fn every_definition_is_sound() {
        let ctx = isopass_ir::Context::new();
        super::register_all(&ctx);
        for (name, _) in super::DIALECTS {
            assert_eq!(ctx.definition_problems(name), [""; 0]);
        }
    }
}
