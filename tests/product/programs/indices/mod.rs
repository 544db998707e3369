//! Random programs of affine loops, index arithmetic and views store the same values at the same addresses before and
//! after each pass.

mod generate;
mod interpret;

use isopass::dialects::memref::Store;
use isopass::ir::text::{self, ReadOptions};
use isopass::ir::{InOrder, WalkOrder};
use isopass::runtime::Pipeline;

use super::{hash, printed, run};

const INPUTS: [[i64; 2]; 4] = [[-7, 3], [0, 1], [13, 5], [-24, 2]];
const VIEWS: [&str; 3] = ["memref.subview", "memref.expand_shape", "memref.collapse_shape"];

#[test]
fn canonicalize() {
    check("canonicalize", &[]);
}

#[test]
fn hoist_and_share() {
    check("loop-invariant-code-motion,cse,sccp", &[]);
}

#[test]
fn lower_affine() {
    check("lower-affine", &["affine."]);
}

#[test]
fn expand_strided_metadata() {
    check("expand-strided-metadata", &VIEWS);
}

#[test]
fn fold_aliases() {
    // The source of a collapsed view may stay, since its sizes are asked for.
    check("fold-memref-alias-ops", &[]);
}

#[test]
fn down_to_branches() {
    check("canonicalize,expand-strided-metadata,lower-affine,convert-scf-to-cf", &["affine.", "scf."]);
}

/// No op whose name starts with one of `gone` may be left.
fn check(passes: &str, gone: &[&str]) {
    let seeds: u64 = std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse().unwrap());
    let ctx = isopass::context();
    let pipeline = Pipeline::parse(&format!("any({passes})"), &isopass::pass_registry(), &ctx).unwrap();
    for seed in (0..40 * seeds).map(|number| hash((passes, number))) {
        let source = generate::function(seed);
        let before = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
        before.verify(before.root()).unwrap_or_else(|errors| panic!("{errors:?}\n{source}"));
        let after = printed(&run(&pipeline, &before, 1, None));
        let reread = text::read(&ctx, after.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
        let [old, new] =
            [&before, &reread].map(|module| module.resolve(module.first_inside(module.root()).unwrap()));
        let is_left = |op| gone.iter().any(|name| new.0.op_name(op).starts_with(name));
        assert!(!new.0.walk(new.1, WalkOrder::Pre).any(is_left), "an op is left in\n{after}");
        if passes == "fold-memref-alias-ops" {
            let stores = new.0.walk(new.1, WalkOrder::Pre).filter_map(|op| Store::of(new.0, op));
            let mut views = stores.filter_map(|store| new.0.defining_op(store.memref()));
            assert!(!views.any(|op| VIEWS.contains(&new.0.op_name(op))), "a view is written in\n{after}");
        }
        for inputs in INPUTS {
            let (wanted, got) = (interpret::stores(old, inputs), interpret::stores(new, inputs));
            assert!(!wanted.is_empty() && got == wanted, "{inputs:?} is miscompiled:\n{source}\n{after}");
        }
    }
}
